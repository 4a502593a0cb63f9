package export

import (
	"slices"

	"flakeboard/internal/analysis/flake"
	"flakeboard/internal/analysis/issuefacts"
	"flakeboard/internal/report"
)

func (e *exporter) issues() error {
	for _, issue := range e.Issues {
		if !e.hasIssue(issue) {
			continue
		}
		var tests []string
		for _, test := range issue.Tests {
			tests = append(tests, test.Name)
		}
		fix := ""
		if issue.Fix.Outcome != flake.OutcomeUnknown {
			fix = issue.Fix.Outcome.String()
		}
		if issue.Number > 0 {
			e.row.counts(issue.Number)
		} else {
			e.row.null()
		}
		e.row.texts(issue.Title)
		e.row.flags(issue.Flaky)
		e.row.list(tests)
		e.row.list(issuefacts.Names(issue.Facts.Builders))
		e.row.list(issue.Facts.PlatformNames())
		e.row.list(issuefacts.Names(issue.Facts.FixedBy))
		e.row.texts(fix, issue.Path, issue.State)
		e.row.time(issue.Opened)
		e.row.time(issue.Closed)
		e.row.texts(issue.URL)
		if err := e.row.end(); err != nil {
			return err
		}
	}
	return nil
}

// hasIssue keeps the issues that name the filter's tests and builders, and were not closed before its day.
func (e *exporter) hasIssue(issue *report.Issue) bool {
	hasTest := func(test report.IssueTest) bool { return e.hasTest(test.Test) }
	hasBuilder := func(builder issuefacts.Mention) bool { return matches(e.filter.Builders, builder.Name) }
	return (len(e.filter.Tests) == 0 || slices.ContainsFunc(issue.Tests, hasTest)) &&
		(len(e.filter.Builders) == 0 || slices.ContainsFunc(issue.Facts.Builders, hasBuilder)) &&
		(issue.Closed.IsZero() || !issue.Closed.Before(e.filter.Since))
}

func (e *exporter) issueRef(issue *report.Issue) {
	if issue == nil {
		e.row.null()
	} else {
		e.row.id(issue.Ref())
	}
}
