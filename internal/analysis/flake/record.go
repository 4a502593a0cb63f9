package flake

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

// Record is what counts towards one test's rates. Its sets are indexed by BuildID and
// take a bit for every build on the farm, so keep its answers and let it go.
type Record struct {
	// Runs are on a main line, and outside the test's regressions and all outages. Flaky are among them.
	Runs, Flaky *bitset.BitSet
	// TryRuns are in try builds, and TryFlaky are the confirmed flakes among them.
	TryRuns, TryFlaky *bitset.BitSet

	judgement *Judgement
	// ran is Runs, and the runs inside regressions too.
	ran *bitset.BitSet
	// retried holds the flakes that passed on a retry.
	retried *bitset.BitSet
	// flakeStarts are the starts of the builds in Flaky, in rising order.
	flakeStarts []int64
	// signatures are those of its flakes, in rising order.
	signatures []history.SignatureID
	// regressions are indices into Judgement.Regressions, in rising order.
	regressions []int32
}

// Record gathers a test's runs.
func (j *Judgement) Record(test history.TestID) *Record {
	s := j.snapshot
	all := s.Runs(test)
	r := &Record{judgement: j, ran: all.Intersection(j.Tested), TryRuns: all.Intersection(j.tries)}
	r.Runs = r.ran.Clone()
	flaky := bitset.New(uint(len(s.Builds)))
	r.retried = flaky.Clone()
	for i, end := s.FailuresOf(test); i < end; i++ {
		switch build := uint(s.Failures[i].Build); j.Verdict(i) {
		case VerdictFlaky:
			flaky.Set(build)
			r.signatures = insert(r.signatures, s.Failures[i].Signature)
			r.retried.SetTo(build, s.Failures[i].Retried)
		case VerdictRegression:
			r.Runs.Clear(build)
			r.regressions = insert(r.regressions, j.findings[i].evidence)
		case VerdictUndecided, VerdictInfra:
		}
	}
	r.Flaky, r.TryFlaky = flaky.Intersection(r.Runs), flaky.Intersection(r.TryRuns)
	for build := range r.Flaky.EachSet() {
		r.flakeStarts = append(r.flakeStarts, j.calendar.starts[build])
	}
	slices.Sort(r.flakeStarts)
	return r
}

// Rate counts the builds with first <= id < end, as Snapshot.calendar.between gives them.
func (r *Record) Rate(first, end history.BuildID) Rate {
	return Rate{Flaky: countBetween(r.Flaky, first, end), Runs: countBetween(r.Runs, first, end)}
}

// TryRate is the rate of confirmed flakes over all try runs.
func (r *Record) TryRate() Rate {
	return Rate{Flaky: int(r.TryFlaky.Count()), Runs: int(r.TryRuns.Count())}
}

func (r *Record) rateOn(builder history.BuilderID) Rate {
	b := &r.judgement.snapshot.Builders[builder]
	return r.Rate(b.First, b.End)
}

// rateBetween counts a builder's builds that started in [from, to), in Unix seconds.
func (r *Record) rateBetween(builder history.BuilderID, from, to int64) Rate {
	return r.Rate(r.judgement.calendar.between(builder, from, to))
}

// flakedBetween reports whether the test flaked on any builder in [from, to).
func (r *Record) flakedBetween(from, to int64) bool {
	next, _ := slices.BinarySearch(r.flakeStarts, from)
	return next < len(r.flakeStarts) && r.flakeStarts[next] < to
}

func countBetween[T ~int | ~int32](set *bitset.BitSet, first, end T) int {
	return int(set.OnesBetween(uint(first), uint(end)))
}
