package view

import (
	"fmt"

	"flakeboard/internal/report"
	"flakeboard/internal/report/export"
	"flakeboard/internal/text/plain"
)

// Drafts returns the new issues, the most costly first, and then a comment for each open issue that needs an update.
func (v *View) Drafts(execute Execute) (drafts []export.Draft, err error) {
	for _, cause := range v.ToReport() {
		_, text, err := v.draft(cause.Draft, execute)
		if err != nil {
			return nil, err
		}
		drafts = append(drafts, export.Draft{Cause: cause, Title: titleOf(text), Body: bodyOf(text)})
	}
	for _, issue := range v.NeedUpdates() {
		text, err := execute("snippets/update.md", &Data{
			Site: v.Site, Path: "/" + issue.Path, Issue: v.issueData(issue), Update: v.updateData(issue),
		})
		if err != nil {
			return nil, err
		}
		drafts = append(drafts, export.Draft{Issue: issue, Title: quietTitle(issue.Title), Body: string(text.Markdown)})
	}
	return drafts, nil
}

func (v *View) updateData(issue *report.Issue) *Update {
	weeks, link := v.HeadlineWeeks, issue.Decisive()
	update := &Update{Mark: report.UpdateMark + " " + v.newestWeek().Name}
	if len(issue.Causes) == 1 && len(issue.Tests) > 1 && len(issue.Causes[0].Tests) > 1 {
		cause := issue.Causes[0]
		update.Latest = fmt.Sprintf("This cause has %s. It occurred in %s of builds %s.",
			plain.Count(len(cause.Tests), "test"), Rate(cause.In(weeks).Rate), v.periodOf(weeks))
	} else if in := v.LatestOf(link); in.Runs > 0 {
		update.Latest = fmt.Sprintf("Newest builds, %s: the test flaked in %s of %s.", days(v.Covered(weeks)),
			plain.Number(in.Flaky), plain.Count(in.Runs, "run"))
	}
	return update
}
