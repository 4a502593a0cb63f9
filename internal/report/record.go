package report

import (
	"flakeboard/internal/analysis/flake"
	"flakeboard/internal/history"
)

// OnRecord is what is known of any test, whether or not it has a page.
type OnRecord struct {
	// Runs counts every build in which it ran, try builds and assumed passes included.
	Runs     int
	Failures Verdicts
	// LastFailure is the newest build in which it failed, or flake.NoBuild.
	LastFailure history.BuildID
}

// OnRecord is cheap enough to ask of every test.
func (r *Report) OnRecord(test history.TestID) OnRecord {
	record := OnRecord{LastFailure: flake.NoBuild}
	for first, end := range r.History.Spans(test) {
		record.Runs += int(r.testedBefore[end] - r.testedBefore[first])
	}
	first, end := r.History.FailuresOf(test)
	for i := first; i < end; i++ {
		record.Failures.add(r.Judgement.Verdict(i))
		if build := r.History.Failures[i].Build; record.LastFailure == flake.NoBuild || r.Build(build).Start > r.Build(record.LastFailure).Start {
			record.LastFailure = build
		}
	}
	return record
}
