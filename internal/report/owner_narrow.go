package report

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

// OwnedBy returns the report with its lists of tests, causes and regressions narrowed to an owner's. All else is shared.
func (r *Report) OwnedBy(o *Owner) *Report {
	owned := make(map[*Test]bool, len(o.Tests))
	for _, test := range o.Tests {
		owned[test] = true
	}
	narrowed := *r
	isOwned := func(c *Cause) bool {
		return slices.ContainsFunc(c.Tests, func(test Counted[*Test]) bool { return owned[test.Item] })
	}
	narrowed.Tests, narrowed.Causes = o.Tests, filter(r.Causes, isOwned)
	narrowed.Weeks = make([]*Week, len(r.Weeks))
	regressions := o.Regressions
	for i, whole := range r.Weeks {
		w := *whole
		w.Changed = filter(w.Changed, func(test *Test) bool { return owned[test] })
		w.Work = Work{Untracked: filter(w.Work.Untracked, func(row RankedCause) bool { return isOwned(row.Cause) })}
		w.Regressions, regressions = splitWhile(regressions, func(b *verdict.RegressionRecord) bool {
			return r.WeekOf(b.FirstBad).Index <= i
		})
		w.Broken = nil
		narrowed.Weeks[i] = &w
	}
	narrowed.addBroken(o.Regressions)
	return &narrowed
}

// HarmOf counts, for each week, the farm's tested builds, and those that the flakes of an owner's tests hit
// and turned red. A build counts once, however many of them flaked in it.
func (r *Report) HarmOf(o *Owner) []Counts {
	var hit, failed bitset.BitSet
	for _, test := range o.Tests {
		if test.Flaky == 0 {
			continue
		}
		for i, end := r.History.FailuresOf(test.ID); i < end; i++ {
			if f := &r.History.Failures[i]; r.Verdicts.Of(i) == verdict.Flaky && r.Verdicts.Hit.Test(uint(f.Build)) {
				hit.Set(uint(f.Build))
				if !f.Retried {
					failed.Set(uint(f.Build))
				}
			}
		}
	}
	weeks := make([]Counts, len(r.Weeks))
	for i, w := range r.Weeks {
		weeks[i].Runs = w.Runs
	}
	for build := range hit.EachSet() {
		in := &weeks[r.WeekOf(history.BuildID(build)).Index]
		in.Flaky++
		if failed.Test(build) {
			harm := r.totalsOf(history.BuildID(build)).Counts
			harm.Rate = stats.Rate{}
			*in = in.Plus(harm)
		}
	}
	return weeks
}

func filter[T any](items []T, wanted func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return slices.Clip(kept)
}
