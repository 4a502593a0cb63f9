package trend

import (
	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

// Runs are the builds that count towards a flake's rate. The two sets are indexed by BuildID. They take a bit for
// every build on the farm, so keep the results of a Runs, and not the Runs itself.
type Runs struct {
	// Flaky is a subset of Runs.
	Runs, Flaky *bitset.BitSet

	farm *Farm
	// retried holds the builds in which every flaky failure passed on a retry.
	retried map[history.BuildID]bool
}

// RunsOf returns a test's runs with all its flakes.
func (f *Farm) RunsOf(test history.TestID) *Runs {
	var flakes []int32
	for i, end := f.Snapshot.FailuresOf(test); i < end; i++ {
		if f.Of(i) == verdict.Flaky {
			flakes = append(flakes, int32(i))
		}
	}
	return f.NewRuns(f.BuildsOf(test), flakes)
}

// BuildsOf returns the builds that count towards a test's rate. A regression, an outage and a failure that a change
// may have caused are no runs of a flake. A flake is always a run, even in a build that was cut short.
func (f *Farm) BuildsOf(test history.TestID) *bitset.BitSet {
	runs := bitset.New(uint(len(f.Snapshot.Builds)))
	f.Snapshot.AddRuns(runs, test, f.Counted)
	for i, end := f.Snapshot.FailuresOf(test); i < end; i++ {
		switch build := uint(f.Snapshot.Failures[i].Build); f.Of(i) {
		case verdict.Regression, verdict.Infra:
			runs.Clear(build)
		case verdict.Flaky:
			runs.SetTo(build, f.Counts(i))
		case verdict.Undecided:
			runs.SetTo(build, runs.Test(build) && !f.Try.Test(build))
		}
	}
	return runs
}

// NewRuns marks some flaky failures, given by their index in Snapshot.Failures, among some builds.
func (f *Farm) NewRuns(builds *bitset.BitSet, flakes []int32) *Runs {
	if len(flakes) == 0 {
		return &Runs{Runs: builds, Flaky: f.noBuilds, farm: f}
	}
	r := &Runs{Runs: builds, Flaky: bitset.New(builds.Len()), farm: f, retried: map[history.BuildID]bool{}}
	for _, i := range flakes {
		failure := &f.Snapshot.Failures[i]
		switch build := uint(failure.Build); {
		case !builds.Test(build) || f.IsOfOneChange(int(i)):
		case failure.FailedTheJob():
			delete(r.retried, failure.Build)
			r.Flaky.Set(build)
		case !r.Flaky.Test(build):
			r.retried[failure.Build] = true
			r.Flaky.Set(build)
		}
	}
	return r
}

// Rate counts the builds with first <= id < end.
func (r *Runs) Rate(first, end history.BuildID) stats.Rate {
	return stats.Rate{Flaky: history.Count(r.Flaky, first, end), Runs: history.Count(r.Runs, first, end)}
}

func (r *Runs) rateOn(builder history.BuilderID) stats.Rate {
	return r.Rate(r.farm.Order.Between(builder, history.Beginning, history.End))
}

// FlakyBuilders returns the builders that have a flaky run, in rising order.
func (r *Runs) FlakyBuilders() (builders []history.BuilderID) {
	s := r.farm.Snapshot
	for build, ok := r.Flaky.NextSet(0); ok; {
		builder := s.Builds[build].Builder
		builders = append(builders, builder)
		build, ok = r.Flaky.NextSet(uint(s.Builders[builder].End))
	}
	return builders
}
