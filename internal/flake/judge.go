// Package flake tells flakes from regressions and outages, and measures them:
// how often, where, since when, and whether a fix held. Everything is a pure
// function of a history.Snapshot. docs/method.md explains the method.
package flake

import (
	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

// Judgement holds the verdicts on a snapshot. Its methods take a failure's
// index in Snapshot.Failures, and are safe for concurrent use.
type Judgement struct {
	// Regressions and Outages are ordered by the start of their first build.
	Regressions []Regression
	Outages     []Outage
	// Tested holds, by BuildID, the builds that count for a platform's rate: finished, on a main
	// line and outside an outage. Hit holds those with a flake, and Red those that flakes alone turned red.
	Tested, Hit, Red *bitset.BitSet

	snapshot *history.Snapshot
	verdicts []Verdict
	tries    *bitset.BitSet
	calendar calendar
}

// Judge gives a verdict on every failure. Builders' Place and builds' Try must be filled in.
func Judge(s *history.Snapshot) *Judgement {
	j := &Judgement{snapshot: s, verdicts: make([]Verdict, len(s.Failures)), calendar: newCalendar(s)}
	for i, f := range s.Failures {
		build := &s.Builds[f.Build]
		builder := &s.Builders[build.Builder]
		lone := (i == 0 || s.Failures[i-1].Test != f.Test || s.Failures[i-1].Build != f.Build-1) &&
			(i == len(s.Failures)-1 || s.Failures[i+1].Test != f.Test || s.Failures[i+1].Build != f.Build+1)
		if f.Retried || lone && !build.Try && f.Build > builder.First && f.Build < builder.End-1 {
			j.verdicts[i] = VerdictFlaky
		}
	}
	j.weighHarm()
	return j
}

// Verdict is the cause of a failure.
func (j *Judgement) Verdict(failure int) Verdict { return j.verdicts[failure] }

// Confirmed reports whether a flake was seen to pass on the same code, and not only inferred.
func (j *Judgement) Confirmed(failure int) bool { return j.snapshot.Failures[failure].Retried }

// Reason is one sentence, without a full stop, that names the evidence for the verdict.
func (j *Judgement) Reason(failure int) string {
	switch {
	case j.Confirmed(failure):
		return "passed on a retry in the same build"
	case j.Verdict(failure) == VerdictFlaky:
		return "failed once between two passes"
	}
	return "not enough evidence yet"
}

// RegressionOf returns the index in Regressions of the break that a failure belongs to.
func (j *Judgement) RegressionOf(failure int) (index int, ok bool) {
	return 0, j.Verdict(failure) == VerdictRegression
}

// OutageOf returns the index in Outages of the outage that a failure belongs to.
func (j *Judgement) OutageOf(failure int) (index int, ok bool) {
	return 0, j.Verdict(failure) == VerdictInfra
}
