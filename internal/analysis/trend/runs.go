package trend

import (
	"slices"
	"sync"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

// TestRuns is what counts towards one test's rates. Its sets are indexed by BuildID and
// take a bit for every build on the farm, so keep its answers and let it go.
type TestRuns struct {
	// Runs are on a main line, and outside the test's regressions and all outages. Flaky are among them.
	Runs, Flaky *bitset.BitSet
	// Try is the rate of confirmed flakes over all runs in try builds.
	Try stats.Rate

	farm  *Farm
	tests []history.TestID
	// ran is Runs, and the runs inside regressions too. Without those, the two are one set.
	ran *bitset.BitSet
	// retried holds the flakes that passed on a retry.
	retried map[history.BuildID]bool
	whole   func() *Timeline
	// comesInStreaks is set with the whole timeline.
	comesInStreaks bool
}

// RunsOf gathers a test's runs.
func (f *Farm) RunsOf(test history.TestID) *TestRuns {
	r := f.runsOf(test)
	var flakes []int32
	for i, end := f.Snapshot.FailuresOf(test); i < end; i++ {
		if f.Of(i) == verdict.Flaky {
			flakes = append(flakes, int32(i))
		}
	}
	r.Runs = f.withoutRegressions(r.ran, test)
	r.addFlakes(flakes)
	return r
}

// RunsOfGroup treats some tests as one, which runs when any of them does, and flakes only with the given failures.
func (f *Farm) RunsOfGroup(tests []history.TestID, flakes []int32) *TestRuns {
	r := f.runsOf(tests...)
	r.Runs = bitset.New(r.ran.Len())
	own := bitset.New(r.ran.Len())
	for _, test := range tests {
		f.Snapshot.AddRuns(own.ClearAll(), test, f.Counted)
		r.Runs.InPlaceUnion(f.withoutRegressions(own, test))
	}
	r.addFlakes(flakes)
	return r
}

// withoutRegressions returns the set itself if it has no build in a regression of the test, or an outage.
func (f *Farm) withoutRegressions(ran *bitset.BitSet, test history.TestID) *bitset.BitSet {
	runs := ran
	for i, end := f.Snapshot.FailuresOf(test); i < end; i++ {
		build := uint(f.Snapshot.Failures[i].Build)
		if cause := f.Of(i); (cause == verdict.Regression || cause == verdict.Infra) && ran.Test(build) {
			if runs == ran {
				runs = ran.Clone()
			}
			runs.Clear(build)
		}
	}
	return runs
}

// addFlakes needs Runs. A build counts as retried only if all its flakes were.
func (r *TestRuns) addFlakes(flakes []int32) {
	r.Flaky, r.retried = bitset.New(r.ran.Len()), map[history.BuildID]bool{}
	inTry := map[history.BuildID]bool{}
	for _, i := range flakes {
		failure := &r.farm.Snapshot.Failures[i]
		switch build := uint(failure.Build); {
		case r.RanInTry(failure.Build):
			inTry[failure.Build] = true
		case !r.Runs.Test(build):
		case !failure.Retried:
			delete(r.retried, failure.Build)
			r.Flaky.Set(build)
		case !r.Flaky.Test(build):
			r.retried[failure.Build] = true
			r.Flaky.Set(build)
		}
	}
	r.Try.Flaky = len(inTry)
}

// RanInTry reports whether a build is a try build that ran the test.
func (r *TestRuns) RanInTry(build history.BuildID) bool {
	s := r.farm.Snapshot
	return r.farm.Try.Test(uint(build)) && s.Tested.Test(uint(build)) &&
		slices.ContainsFunc(r.tests, func(test history.TestID) bool {
			edgesPassed, _ := slices.BinarySearch(s.Edges[test], build+1)
			return edgesPassed%2 == 1
		})
}

// runsOf leaves Runs and the flakes to its caller.
func (f *Farm) runsOf(tests ...history.TestID) *TestRuns {
	r := &TestRuns{farm: f, tests: tests, ran: bitset.New(uint(len(f.Snapshot.Builds)))}
	for _, test := range tests {
		f.Snapshot.AddRuns(r.ran, test, f.Snapshot.Tested)
	}
	r.Try.Runs = int(r.ran.IntersectionCardinality(f.Try))
	r.ran.InPlaceIntersection(f.Counted)
	r.whole = sync.OnceValue(func() *Timeline {
		t := r.wholeTimeline()
		t.search = t.fit()
		return t
	})
	return r
}

// Rate counts the builds with first <= id < end.
func (r *TestRuns) Rate(first, end history.BuildID) stats.Rate {
	return stats.Rate{Flaky: history.Count(r.Flaky, first, end), Runs: history.Count(r.Runs, first, end)}
}

func (r *TestRuns) rateOn(builder history.BuilderID) stats.Rate {
	return r.Rate(r.farm.Order.Between(builder, history.Beginning, history.End))
}
