package flake

import (
	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

// weighHarm fills in Tested, Hit and Red from the verdicts.
func (j *Judgement) weighHarm() {
	s := j.snapshot
	size := uint(len(s.Builds))
	j.Tested = bitset.New(size).Union(s.Tested).Difference(j.tries)
	for _, outage := range j.Outages {
		for _, build := range outage.Builds {
			j.Tested.Clear(uint(build))
		}
	}

	j.Hit, j.Red = bitset.New(size), bitset.New(size)
	otherCause := bitset.New(size)
	finalFlakes := make([]int32, size)
	for i, f := range s.Failures {
		flaky := j.Verdict(i) == VerdictFlaky
		if flaky && j.Tested.Test(uint(f.Build)) {
			j.Hit.Set(uint(f.Build))
		}
		switch {
		case f.Retried:
		case flaky:
			finalFlakes[f.Build]++
		default:
			otherCause.Set(uint(f.Build))
		}
	}
	for id := range j.Hit.Difference(otherCause).EachSet() {
		j.Red.SetTo(id, redBy(&s.Builds[id], finalFlakes[id]))
	}
}

// redBy reports whether a build is red, and so many failed tests are all that is wrong with it.
func redBy(build *history.BuildRecord, failures int32) bool {
	red := build.Result == history.ResultFailure || build.Result == history.ResultUnknown
	return red && failures > 0 && failures >= build.Counts.Failed && !build.Partial
}
