package verdict

import (
	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

// countHarm fills in Counted, Hit, Failed and Red from the verdicts.
func (v *Verdicts) countHarm() {
	s := v.Snapshot
	size := uint(len(s.Builds))
	v.Counted = bitset.New(size).Union(s.Tested).Difference(v.Try)
	for _, outage := range v.Outages {
		for _, build := range outage.Builds {
			v.Counted.Clear(uint(build))
		}
	}

	v.Hit, v.Failed, v.Red = bitset.New(size), bitset.New(size), bitset.New(size)
	otherCause := bitset.New(size)
	finalFlakes := make([]int32, size)
	for i, f := range s.Failures {
		flaky := v.Of(i) == Flaky
		if flaky && v.Counted.Test(uint(f.Build)) {
			v.Hit.Set(uint(f.Build))
		}
		switch {
		case f.Retried:
		case flaky:
			finalFlakes[f.Build]++
			v.Failed.SetTo(uint(f.Build), v.Counted.Test(uint(f.Build)))
		default:
			otherCause.Set(uint(f.Build))
		}
	}
	for id := range v.Hit.Difference(otherCause).EachSet() {
		v.Red.SetTo(id, redBy(&s.Builds[id], finalFlakes[id]))
	}
}

// redBy reports whether a build is red, and the given number of failed tests is all that is wrong with it.
func redBy(build *history.BuildRecord, failures int32) bool {
	red := build.Result == history.ResultFailure || build.Result == history.ResultUnknown
	return red && failures > 0 && failures >= build.Counts.Failed && !build.Partial
}
