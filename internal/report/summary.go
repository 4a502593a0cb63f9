package report

import (
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

// TestSummary is what is known of any test, whether or not it has a page.
type TestSummary struct {
	// Runs counts every build in which it ran, try builds and assumed passes included.
	Runs     int
	Failures VerdictCounts
	// LastFailure is the newest build in which it failed, or history.NoBuild.
	LastFailure history.BuildID
}

// TestSummary is cheap enough to ask of every test.
func (r *Report) TestSummary(test history.TestID) TestSummary {
	record := TestSummary{LastFailure: history.NoBuild}
	for first, end := range r.History.Spans(test) {
		record.Runs += int(r.testedBefore[end] - r.testedBefore[first])
	}
	first, end := r.History.FailuresOf(test)
	for i := first; i < end; i++ {
		record.Failures[r.Verdicts.Of(i)]++
		if build := r.History.Failures[i].Build; i == first || r.StartOf(build) > r.StartOf(record.LastFailure) {
			record.LastFailure = build
		}
	}
	return record
}

// Total is the number of failures.
func (v VerdictCounts) Total() int {
	return v[verdict.Undecided] + v[verdict.Flaky] + v[verdict.Regression] + v[verdict.Infra]
}
