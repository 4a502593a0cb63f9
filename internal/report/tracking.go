package report

import (
	"slices"
	"time"

	"flakeboard/internal/analysis/flake"
)

// Tracker returns the issue that tracks the flake wherever it occurs, or nil.
func (t *Test) Tracker() *Issue { return t.trackerAt(time.Time{}) }

// TrackerOn returns the issue that tracks the flake on these builders, or nil.
func (t *Test) TrackerOn(builders ...*Builder) *Issue {
	return t.findTracker(time.Time{}, func(b *Builder) bool { return slices.Contains(builders, b) })
}

// trackerAt looks at a past moment, or at the present if that is zero.
func (t *Test) trackerAt(moment time.Time) *Issue {
	return t.findTracker(moment, func(*Builder) bool { return true })
}

// findTracker takes an issue that is still open, or a report of a flake whose fix did not pass a wanted builder by.
func (t *Test) findTracker(moment time.Time, wanted func(*Builder) bool) *Issue {
	passedBy := func(link IssueTest) bool { return link.Test == t && slices.ContainsFunc(link.unmended, wanted) }
	for _, issue := range t.Issues {
		if issue.existedAt(moment) && (!issue.closedAt(moment) || issue.Flaky && !slices.ContainsFunc(issue.Tests, passedBy)) {
			return issue
		}
	}
	return nil
}

// IssueOf returns the issue that a failure, by its index in History.Failures, belongs to, or nil.
// A break or an outage is not the flake that an issue reports, unless the issue links to that very build.
func (r *Report) IssueOf(failure int) *Issue {
	f := r.History.Failures[failure]
	test := r.tests[f.Test]
	if test == nil {
		return nil
	}
	for _, issue := range test.Issues {
		if slices.Contains(issue.Builds, f.Build) {
			return issue
		}
	}
	verdict := r.Judgement.Verdict(failure)
	if verdict == flake.VerdictFlaky || verdict == flake.VerdictUndecided {
		return test.TrackerOn(r.BuilderOf(f.Build))
	}
	for _, issue := range test.Issues {
		if !issue.Flaky && verdict == flake.VerdictRegression && !issue.closedAt(r.Build(f.Build).Time()) {
			return issue
		}
	}
	return nil
}
