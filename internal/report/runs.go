package report

import (
	"slices"
	"time"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/analysis/state"
	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/history"
)

// Runs counts the runs of a test, or of a cause's tests, in any place and period. A build counts once,
// unless it repeated the test.
// It takes a bit for every build on the farm, so keep its results, and not the Runs itself.
type Runs struct {
	past    *Past
	tests   []history.TestID
	records state.Set
	runs    *trend.Runs
	extra   extraRuns
	// failed holds, in order, the builds that the flake failed. red holds those that flakes alone turned red,
	// and seconds[n] is how long the first n red builds took.
	failed, red []history.BuildID
	seconds     []int64
}

// RunsOf gathers the runs of a test of the history.
func (p *Past) RunsOf(test history.TestID) *Runs {
	slot := &p.recentRuns[int(test)%len(p.recentRuns)]
	runs := slot.Load()
	if runs == nil || runs.tests[0] != test {
		runs = p.newRuns([]history.TestID{test}, p.State.OfTest(test), p.State.BuildsOf(test))
		slot.Store(runs)
	}
	return runs
}

type causeRuns struct {
	cause *Cause
	runs  *Runs
}

// RunsOfCause gathers the builds in which any of a cause's tests ran.
func (p *Past) RunsOfCause(c *Cause) *Runs {
	if !c.HasPage() {
		return p.RunsOf(c.Lead().ID)
	}
	if c.OfMachine {
		return c.machineRuns()
	}
	slot := &p.recentCauses[int(c.id)%len(p.recentCauses)]
	if recent := slot.Load(); recent != nil && recent.cause == c {
		return recent.runs
	}
	tests := c.TestIDs()
	builds := p.State.BuildsOf(tests[0])
	for _, test := range tests[1:] {
		builds.InPlaceUnion(p.State.BuildsOf(test))
	}
	runs := p.newRuns(tests, c.Records, builds)
	slot.Store(&causeRuns{c, runs})
	return runs
}

func (p *Past) newRuns(tests []history.TestID, records state.Set, builds *bitset.BitSet) *Runs {
	flakes := slices.DeleteFunc(records.Failures(), func(i int32) bool { return p.Verdicts.IsOfOneChange(int(i)) })
	r := &Runs{past: p, tests: tests, records: records, runs: p.State.NewRuns(builds, flakes), seconds: []int64{0}}
	r.extra = newExtraRuns(p.History, tests, r.runs, flakes)
	for _, i := range flakes {
		if f := &p.History.Failures[i]; f.FailedTheJob() && builds.Test(uint(f.Build)) {
			r.failed = append(r.failed, f.Build)
		}
	}
	slices.Sort(r.failed)
	r.failed = slices.Compact(r.failed)
	for _, build := range r.failed {
		if p.Verdicts.Red.Test(uint(build)) {
			r.seconds = append(r.seconds, r.seconds[len(r.red)]+int64(p.Build(build).Seconds))
			r.red = append(r.red, build)
		}
	}
	return r
}

// counts counts the builds with first <= id < end.
func (r *Runs) counts(first, end history.BuildID) Counts {
	extra := r.extra.between(first, end)
	counts := Counts{Rate: r.runs.Rate(first, end).Plus(extra), extra: extra}
	if counts.Flaky > 0 {
		from, _ := slices.BinarySearch(r.red, first)
		to, _ := slices.BinarySearch(r.red, end)
		counts.Red, counts.Seconds = to-from, r.seconds[to]-r.seconds[from]
		from, _ = slices.BinarySearch(r.failed, first)
		to, _ = slices.BinarySearch(r.failed, end)
		counts.Failed = to - from
	}
	return r.past.withHarm(counts)
}

// On counts all the runs on some builders.
func (r *Runs) On(builders ...*Builder) (sum Counts) {
	for _, builder := range builders {
		sum = sum.Plus(r.counts(r.past.History.Builders[builder.ID].First, builder.Newest+1))
	}
	return sum
}

// InWeek counts the runs on some builders in the week of an index.
func (r *Runs) InWeek(week int, builders ...*Builder) (sum Counts) {
	for _, builder := range builders {
		sum = sum.Plus(r.counts(builder.weekStarts[week], builder.weekStarts[week+1]))
	}
	return sum
}

// Between counts the runs on some builders that started in [from, to). A zero "to" stands for the present.
func (r *Runs) Between(from, to time.Time, builders ...*Builder) (sum Counts) {
	for _, builder := range builders {
		sum = sum.Plus(r.counts(r.past.Verdicts.Order.Between(builder.ID, from.Unix(), unix(to))))
	}
	return sum
}

// InPeriod is Between for a step of a chart.
func (r *Runs) InPeriod(p Period, builders ...*Builder) Counts {
	if p.Span == p.Week.Span {
		return r.InWeek(p.Week.Index, builders...)
	}
	return r.Between(p.Start, p.End, builders...)
}

// LastDays counts the runs on some builders in the last days of the history.
func (r *Runs) LastDays(days int, builders ...*Builder) Counts {
	return r.Between(r.past.End.Add(time.Second).AddDate(0, 0, -days), time.Time{}, builders...)
}

// inTryBuilds counts the runs that were in try builds.
func (r *Runs) inTryBuilds() stats.Rate {
	try := r.past.Verdicts.Try
	rate := stats.Rate{Flaky: int(r.runs.Flaky.IntersectionCardinality(try)), Runs: int(r.runs.Runs.IntersectionCardinality(try))}
	for _, build := range r.extra.builds {
		if try.Test(uint(build)) {
			rate = rate.Plus(r.extra.between(build, build+1))
		}
	}
	return rate
}

// NewestOn returns the start of the newest run on some builders, or else the start of the history.
func (r *Runs) NewestOn(builders []*Builder) time.Time {
	newest := r.past.Start
	for _, builder := range builders {
		build, found := r.runs.Runs.PreviousSet(uint(builder.Newest))
		if found && r.past.Build(history.BuildID(build)).Builder == builder.ID {
			newest = latest(newest, r.past.TimeOf(history.BuildID(build)))
		}
	}
	return newest
}

// ByBranch counts a builder's runs on each branch, without those of pull requests.
func (r *Runs) ByBranch(builder *Builder) map[string]stats.Rate {
	rates := map[string]stats.Rate{}
	for id := r.past.History.Builders[builder.ID].First; id <= builder.Newest; id++ {
		if build := r.past.Build(id); r.runs.Runs.Test(uint(id)) && build.Change == "" {
			rates[build.Branch] = rates[build.Branch].Plus(stats.Rate{Flaky: count(r.runs.Flaky.Test(uint(id))), Runs: 1})
		}
	}
	return rates
}
