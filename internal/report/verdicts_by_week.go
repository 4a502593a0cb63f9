package report

import "flakeboard/internal/history"

// VerdictsByWeek counts a test's failures in each week.
func (r *Report) VerdictsByWeek(test history.TestID) []Verdicts {
	weeks := make([]Verdicts, len(r.Weeks))
	for i, end := r.History.FailuresOf(test); i < end; i++ {
		weeks[r.WeekOf(r.History.Failures[i].Build).Index].add(r.Judgement.Verdict(i))
	}
	return weeks
}
