package trend

import (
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
	// TryRuns are in try builds, and TryFlaky are the confirmed flakes among them.
	TryRuns, TryFlaky *bitset.BitSet

	farm *Farm
	// ran is Runs, and the runs inside regressions too.
	ran *bitset.BitSet
	// retried holds the flakes that passed on a retry.
	retried *bitset.BitSet
	whole   func() *Timeline
	// comesInStreaks is set with the whole timeline.
	comesInStreaks bool
}

// RunsOf gathers a test's runs.
func (f *Farm) RunsOf(test history.TestID) *TestRuns {
	s := f.Snapshot
	all := s.Runs(test)
	r := &TestRuns{farm: f, ran: all.Intersection(f.Counted), TryRuns: all.Intersection(f.Try)}
	r.Runs = r.ran.Clone()
	r.retried = bitset.New(uint(len(s.Builds)))
	flaky := bitset.New(uint(len(s.Builds)))
	for i, end := s.FailuresOf(test); i < end; i++ {
		switch build := uint(s.Failures[i].Build); f.Of(i) {
		case verdict.Flaky:
			flaky.Set(build)
			r.retried.SetTo(build, s.Failures[i].Retried)
		case verdict.Regression, verdict.Infra:
			r.Runs.Clear(build)
		case verdict.Undecided:
		}
	}
	r.Flaky, r.TryFlaky = flaky.Intersection(r.Runs), flaky.Intersection(r.TryRuns)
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

// TryRate is the rate of confirmed flakes over all try runs.
func (r *TestRuns) TryRate() stats.Rate {
	return stats.Rate{Flaky: int(r.TryFlaky.Count()), Runs: int(r.TryRuns.Count())}
}

func (r *TestRuns) rateOn(builder history.BuilderID) stats.Rate {
	return r.Rate(r.farm.Order.Between(builder, history.Beginning, history.End))
}
