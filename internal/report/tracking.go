package report

import (
	"slices"
	"time"

	"flakeboard/internal/analysis/verdict"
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
	passedBy := func(link IssueTest) bool { return link.Test == t && slices.ContainsFunc(link.stillFlakyOn, wanted) }
	for _, issue := range t.Issues {
		if issue.existedAt(moment) && (!issue.closedAt(moment) || issue.Flaky &&
			!slices.ContainsFunc(issue.Tests, passedBy)) {
			return issue
		}
	}
	return nil
}

// IssueOf returns the issue that a failure, by its index in History.Failures, belongs to, or nil.
// A regression or an outage is not the flake that an issue reports, unless the issue links to that very build.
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
	cause := r.Verdicts.Of(failure)
	if cause == verdict.Flaky || cause == verdict.Undecided {
		return test.TrackerOn(r.BuilderOf(f.Build))
	}
	for _, issue := range test.Issues {
		if !issue.Flaky && cause == verdict.Regression && !issue.closedAt(r.Build(f.Build).Time()) {
			return issue
		}
	}
	return nil
}

// IssueOn is TrackerOn or, where the test has not flaked on these builders, any issue that names it.
func (t *Test) IssueOn(builders ...*Builder) *Issue {
	flakedHere := slices.ContainsFunc(t.builders, func(on builderCounts) bool {
		return slices.Contains(builders, on.builder)
	})
	if tracker := t.TrackerOn(builders...); tracker != nil || flakedHere || len(t.Issues) == 0 {
		return tracker
	}
	return t.Issues[0]
}
