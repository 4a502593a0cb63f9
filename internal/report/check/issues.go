package check

import (
	"slices"

	"flakeboard/internal/analysis/issuefacts"
	"flakeboard/internal/analysis/platform"
	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/report"
)

// reportedTest returns the test of this name that only issues know, or nil.
func (c *checker) reportedTest(name string) *report.Test {
	for _, test := range c.Tests {
		if test.ID == report.NoTest && testname.Same(test.Name, name) {
			return test
		}
	}
	return nil
}

// reportedFlake finds an open report of a flake that names the test, and shows this very failure.
func (c *checker) reportedFlake(e evidence, finding *Finding) bool {
	if e.page == nil || e.Signature.Blank {
		return false
	}
	for _, issue := range e.page.Issues {
		pasted := slices.ContainsFunc(issue.Facts.Failures, func(f issuefacts.PastedFailure) bool {
			return f.Signature.Key == e.Signature.Key
		})
		if !issue.Flaky || issue.IsClosed() || !pasted {
			continue
		}
		finding.Issue = c.issue(issue)
		finding.Answer, finding.Reason = KnownFlake,
			"An open issue reports it as flaky, with this same failure; no run on record gives a rate"
		covers := func(seen issuefacts.PlatformMention) bool { return platform.Covers(seen.Platform, *c.place) }
		if c.place != nil && len(issue.Facts.Platforms) > 0 && !slices.ContainsFunc(issue.Facts.Platforms, covers) {
			finding.Answer, finding.Reason = NewPlatform,
				"An open issue reports this same failure as a flake, but not on "+c.name
		}
		return true
	}
	return false
}
