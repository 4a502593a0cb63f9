package export

import (
	"slices"
	"strings"

	"flakeboard/internal/report"
)

// Draft is the words of a new issue for a cause, or of a comment on an open issue.
type Draft struct {
	Cause       *report.Cause
	Issue       *report.Issue
	Title, Body string
}

type draftRow struct {
	Issue id   `json:"issue"`
	Title text `json:"title"`
	Body  text `json:"body"`
	Tests list `json:"tests"`
	Owner text `json:"owner"`
	Cause text `json:"cause"`
}

// Drafts is not among Tables, since only a site's theme can word its rows.
func Drafts(drafts []Draft) Table {
	return table("drafts", "an issue to open, or a comment for an open one", func(e *exporter, yield func(draftRow) bool) {
		for _, d := range drafts {
			row := draftRow{Issue: issueID(d.Issue), Title: text(d.Title), Body: text(d.Body), Cause: causeKey(d.Cause)}
			var owners []string
			switch {
			case d.Cause != nil && e.hasCause(d.Cause):
				row.Tests, owners = testsOf(d.Cause), d.Cause.Owners()
			case d.Issue != nil && e.hasIssue(d.Issue):
				for _, test := range d.Issue.Tests {
					row.Tests, owners = append(row.Tests, test.Name), append(owners, test.Owners...)
				}
				owners = slices.Compact(slices.Sorted(slices.Values(owners)))
			default:
				continue
			}
			if row.Owner = text(strings.Join(owners, " ")); !yield(row) {
				return
			}
		}
	})
}
