package verdict

import (
	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

// countHarm fills in Counted, Hit, Failed and Red from the verdicts.
func (v *Verdicts) countHarm() {
	s := v.Snapshot
	size := uint(len(s.Builds))
	v.Counted = bitset.New(size).Union(s.Tested)
	for _, outage := range v.Outages {
		for _, build := range outage.Builds {
			v.Counted.Clear(uint(build))
		}
	}
	v.Hit, v.Failed, v.Red = bitset.New(size), bitset.New(size), bitset.New(size)
	otherCause, rerun := bitset.New(size), bitset.New(size)
	finalFlakes := make([]int32, size)
	for i, f := range s.Failures {
		build, hits := uint(f.Build), v.Hits(i)
		if hits {
			v.Hit.Set(build)
		}
		switch {
		case !f.FailedTheJob():
		case !hits:
			otherCause.Set(build)
		case !f.StayedFailed():
			v.Failed.Set(build)
			rerun.Set(build)
		default:
			v.Failed.Set(build)
			finalFlakes[build]++
		}
	}
	for id := range v.Failed.Difference(otherCause).EachSet() {
		// A job that was run again was red, even if the build is green in the end.
		build := &s.Builds[id]
		isRed := build.Result == history.ResultFailure || build.Result == history.ResultUnknown
		hasOtherTrouble := finalFlakes[id] < build.Counts.Failed || build.Partial
		v.Red.SetTo(id, (isRed || rerun.Test(id)) && !hasOtherTrouble)
	}
}

// Hits reports whether a failure puts its build into Hit.
func (v *Verdicts) Hits(failure int) bool {
	return (v.Counts(failure) || v.IsMachineFault(failure)) && v.Counted.Test(uint(v.Snapshot.Failures[failure].Build))
}
