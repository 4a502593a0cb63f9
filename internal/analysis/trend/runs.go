// Package trend measures a flake: how often, where, since when, and whether a fix held.
// Everything is a pure function of the verdicts. docs/method.md explains the rules.
package trend

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

// Farm is what the measuring of every test shares. It is safe for concurrent use.
type Farm struct {
	*verdict.Verdicts
	// buildsByWorker leaves out the builds that name none.
	buildsByWorker map[string][]history.BuildID
	// assumed and unnamedRetries hold the builds that raise Caveats.
	assumed, unnamedRetries *bitset.BitSet
}

// NewFarm indexes the builds of a history.
func NewFarm(v *verdict.Verdicts) *Farm {
	size := uint(len(v.Snapshot.Builds))
	f := &Farm{
		Verdicts: v, buildsByWorker: map[string][]history.BuildID{},
		assumed: bitset.New(size), unnamedRetries: bitset.New(size),
	}
	for id := range size {
		build := &v.Snapshot.Builds[id]
		f.assumed.SetTo(id, build.Coverage == history.Assumed)
		f.unnamedRetries.SetTo(id, build.UnnamedRetries)
		if build.Worker != "" {
			f.buildsByWorker[build.Worker] = append(f.buildsByWorker[build.Worker], history.BuildID(id))
		}
	}
	return f
}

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
	// flakeStarts are the starts of the builds in Flaky, in rising order.
	flakeStarts []int64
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
	for build := range r.Flaky.EachSet() {
		r.flakeStarts = append(r.flakeStarts, f.Order.Starts[build])
	}
	slices.Sort(r.flakeStarts)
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
	return r.rateBetween(builder, history.Beginning, history.End)
}

// rateBetween counts a builder's builds that started in [from, to), in Unix seconds.
func (r *TestRuns) rateBetween(builder history.BuilderID, from, to int64) stats.Rate {
	return r.Rate(r.farm.Order.Between(builder, from, to))
}

// flakedBetween reports whether the test flaked on any builder in [from, to).
func (r *TestRuns) flakedBetween(from, to int64) bool {
	next, _ := slices.BinarySearch(r.flakeStarts, from)
	return next < len(r.flakeStarts) && r.flakeStarts[next] < to
}
