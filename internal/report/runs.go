package report

import (
	"math"
	"slices"
	"time"

	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

// Runs answers any question about when and where one test ran. It takes a bit
// for every build on the farm, so use it and let it go.
type Runs struct {
	report *Report
	test   history.TestID
	// others are the rest of a cause's tests.
	others []history.TestID
	runs   *trend.TestRuns
	// regressions are the test's, newest first.
	regressions []*verdict.RegressionRecord
	// failed holds, in order, the builds that the flake failed, and red those that
	// it helped to turn red; seconds sums the times of the latter, from 0.
	failed, red []history.BuildID
	seconds     []int64
}

// RunsOf gathers the runs of a test of the history.
func (r *Report) RunsOf(test history.TestID) *Runs {
	slot := &r.recentRuns[int(test)%len(r.recentRuns)]
	runs := slot.Load()
	if runs == nil || runs.test != test {
		runs = r.gatherRuns(test)
		slot.Store(runs)
	}
	return runs
}

func (r *Report) gatherRuns(test history.TestID) *Runs {
	runs := &Runs{report: r, test: test, runs: r.farm.RunsOf(test)}
	var failed []history.BuildID
	first, end := r.History.FailuresOf(test)
	for i := first; i < end; i++ {
		f := r.History.Failures[i]
		if regression := r.Verdicts.RegressionOf(i); regression != nil && !slices.Contains(runs.regressions, regression) {
			runs.regressions = append(runs.regressions, regression)
		}
		if !f.Retried {
			failed = append(failed, f.Build)
		}
	}
	runs.countHarm(failed)
	slices.SortFunc(runs.regressions, func(a, b *verdict.RegressionRecord) int {
		return r.TimeOf(b.FirstBad).Compare(r.TimeOf(a.FirstBad))
	})
	return runs
}

// countHarm takes, in rising order, the builds with a failure that no retry made good.
func (r *Runs) countHarm(failed []history.BuildID) {
	r.failed = slices.DeleteFunc(failed, func(build history.BuildID) bool { return !r.runs.Flaky.Test(uint(build)) })
	r.seconds = []int64{0}
	for _, build := range r.failed {
		if r.report.Verdicts.Red.Test(uint(build)) {
			r.seconds = append(r.seconds, r.seconds[len(r.red)]+int64(r.report.Build(build).Seconds))
			r.red = append(r.red, build)
		}
	}
}

// counts counts the builds with first <= id < end.
func (r *Runs) counts(first, end history.BuildID) Counts {
	counts := Counts{Rate: r.runs.Rate(first, end)}
	if counts.Flaky > 0 {
		from, _ := slices.BinarySearch(r.red, first)
		to, _ := slices.BinarySearch(r.red, end)
		counts.Red, counts.Seconds = to-from, r.seconds[to]-r.seconds[from]
		from, _ = slices.BinarySearch(r.failed, first)
		to, _ = slices.BinarySearch(r.failed, end)
		counts.Failed = to - from
	}
	return r.report.withHarm(counts)
}

// On counts all the runs on a builder.
func (r *Runs) On(builder *Builder) Counts {
	return r.counts(r.report.History.Builders[builder.ID].First, builder.Newest+1)
}

// IsNewest reports whether no later build of the same builder ran the test on a main line.
func (r *Runs) IsNewest(build history.BuildID) bool {
	return r.runs.Rate(build+1, r.report.BuilderOf(build).Newest+1).Runs == 0
}

// InWeek counts the runs on these builders in the week of that index.
func (r *Runs) InWeek(week int, builders ...*Builder) Counts {
	var sum Counts
	for _, builder := range builders {
		sum = sum.Plus(r.counts(builder.buildsIn(week)))
	}
	return sum
}

// Between counts the runs on these builders that started in [from, to).
func (r *Runs) Between(from, to time.Time, builders ...*Builder) Counts {
	var sum Counts
	for _, builder := range builders {
		sum = sum.Plus(r.counts(r.report.Verdicts.Order.Between(builder.ID, from.Unix(), to.Unix())))
	}
	return sum
}

// InPeriod is Between for a step of a chart.
func (r *Runs) InPeriod(p Period, builders ...*Builder) Counts {
	if r.report.IsDaily() {
		return r.Between(p.Start, p.End, builders...)
	}
	return r.InWeek(p.Week.Index, builders...)
}

// LastDays counts the runs on these builders in the last days of the history.
func (r *Runs) LastDays(days int, builders ...*Builder) Counts {
	end := r.report.End.Add(time.Second)
	return r.Between(end.AddDate(0, 0, -days), end, builders...)
}

// Stats counts the runs on these builders from a moment on, which may be zero. Its State rests on all their runs.
func (r *Runs) Stats(since time.Time, builders ...*Builder) Stats {
	m := noStats()
	for _, builder := range builders {
		first, end := r.report.Verdicts.Order.Between(builder.ID, since.Unix(), math.MaxInt64)
		counts := r.counts(first, end)
		m.Counts = m.Plus(counts)
		if counts.Flaky > 0 {
			oldest, _ := r.runs.Flaky.NextSet(uint(first))
			newest, _ := r.runs.Flaky.PreviousSet(uint(end - 1))
			r.report.widen(&m, history.BuildID(oldest), history.BuildID(newest))
		}
	}
	if len(builders) > 0 {
		m.State = r.stateAt(r.runs.Timeline(builderIDs(builders)...), builders, r.report.End)
	}
	return m
}

// stateAt is the state of a flake on some builders, unless the test is broken there.
func (r *Runs) stateAt(timeline *trend.Timeline, builders []*Builder, moment time.Time) trend.State {
	state := timeline.At(moment)
	if regression := r.brokenOn(builders, moment); regression != nil {
		state.Status = trend.StatusBroken
		state.Change = trend.Window{After: regression.LastGood, By: regression.FirstBad}
	}
	return state
}

func builderIDs(builders []*Builder) []history.BuilderID {
	ids := make([]history.BuilderID, len(builders))
	for i, builder := range builders {
		ids[i] = builder.ID
	}
	return ids
}

// Run is one build in a test's strip.
type Run struct {
	Build history.BuildID
	// Failure indexes History.Failures, and is -1 for a pass.
	Failure int
}

// Strip returns the test's latest passes and failures on a builder, at most so many, oldest first.
func (r *Runs) Strip(builder *Builder, most int) []Run {
	s := r.report.History
	first, end := s.FailuresOf(r.test)
	failure, _ := slices.BinarySearchFunc(s.Failures[first:end], builder.Newest+1,
		func(f history.FailureRecord, build history.BuildID) int { return int(f.Build - build) })
	failure += first - 1
	strip := make([]Run, 0, most)
	for build := builder.Newest; build >= s.Builders[builder.ID].First && len(strip) < most; build-- {
		if failure >= first && s.Failures[failure].Build == build {
			strip = append(strip, Run{build, failure})
			failure--
		} else if r.runs.Runs.Test(uint(build)) || r.runs.RanInTry(build) {
			strip = append(strip, Run{build, -1})
		}
	}
	slices.Reverse(strip)
	return strip
}
