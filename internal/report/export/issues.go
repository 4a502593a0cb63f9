package export

import (
	"slices"

	"flakeboard/internal/analysis/issuefacts"
	"flakeboard/internal/report"
)

type issueRow struct {
	Number    *int `json:"number"`
	Title     text `json:"title"`
	Flaky     bool `json:"flaky"`
	Tests     list `json:"tests"`
	Builders  list `json:"builders"`
	Platforms list `json:"platforms"`
	FixedBy   list `json:"fixed_by"`
	Fix       text `json:"fix"`
	Page      text `json:"page"`
	State     text `json:"state"`
	Opened    text `json:"opened"`
	Closed    text `json:"closed"`
	URL       text `json:"url"`
}

func (e *exporter) issues(yield func(issueRow) bool) {
	for _, issue := range e.Issues {
		row := issueRow{
			Number: positive(issue.Number), Title: text(issue.Title), Flaky: issue.Flaky,
			Builders: issuefacts.Names(issue.Facts.Builders), Platforms: issue.Facts.PlatformNames(),
			FixedBy: issuefacts.Names(issue.Facts.FixedBy), Fix: text(issue.FixOutcome()),
			Page: text(issue.Path), State: text(issue.State),
			Opened: timestamp(issue.Opened), Closed: timestamp(issue.Closed), URL: text(issue.URL),
		}
		for _, test := range issue.Tests {
			row.Tests = append(row.Tests, test.Name)
		}
		if e.hasIssue(issue) && !yield(row) {
			return
		}
	}
}

// hasIssue keeps the issues that name the filter's tests and builders, and were not closed before its day.
func (e *exporter) hasIssue(issue *report.Issue) bool {
	hasTest := func(test report.IssueTest) bool { return e.hasTest(test.Test) }
	hasBuilder := func(builder issuefacts.Mention) bool { return matches(e.filter.Builders, builder.Name) }
	return (len(e.filter.Tests) == 0 || slices.ContainsFunc(issue.Tests, hasTest)) &&
		(len(e.filter.Builders) == 0 || slices.ContainsFunc(issue.Facts.Builders, hasBuilder)) &&
		(issue.Closed.IsZero() || !issue.Closed.Before(e.filter.Since))
}
