package report

import (
	"math"
	"slices"
	"time"

	"flakeboard/internal/analysis/flake"
	"flakeboard/internal/history"
)

// Runs answers any question about when and where one test ran. It takes a bit
// for every build on the farm, so use it and let it go.
type Runs struct {
	report *Report
	test   history.TestID
	record *flake.Record
	// red holds, in order, the builds that this test helped to turn red; seconds sums their times, from 0.
	red     []history.BuildID
	seconds []int64
}

// RunsOf gathers the runs of a test of the history.
func (r *Report) RunsOf(test history.TestID) *Runs {
	runs := &Runs{report: r, test: test, record: r.Judgement.Record(test), seconds: []int64{0}}
	first, end := r.History.FailuresOf(test)
	for _, f := range r.History.Failures[first:end] {
		if !f.Retried && runs.record.Flaky.Test(uint(f.Build)) && r.Judgement.Red.Test(uint(f.Build)) {
			runs.seconds = append(runs.seconds, runs.seconds[len(runs.red)]+int64(r.Build(f.Build).Seconds))
			runs.red = append(runs.red, f.Build)
		}
	}
	return runs
}

// tally counts the builds with first <= id < end.
func (r *Runs) tally(first, end history.BuildID) Tally {
	tally := Tally{Rate: r.record.Rate(first, end)}
	if tally.Flaky > 0 {
		from, _ := slices.BinarySearch(r.red, first)
		to, _ := slices.BinarySearch(r.red, end)
		tally.Red, tally.Seconds = to-from, r.seconds[to]-r.seconds[from]
	}
	return tally
}

// InWeek counts the runs on these builders in the week of that index.
func (r *Runs) InWeek(week int, builders ...*Builder) Tally {
	var sum Tally
	for _, builder := range builders {
		sum = sum.Plus(r.tally(builder.buildsIn(week)))
	}
	return sum
}

// Between counts the runs on these builders that started in [from, to).
func (r *Runs) Between(from, to time.Time, builders ...*Builder) Tally {
	var sum Tally
	for _, builder := range builders {
		sum = sum.Plus(r.tally(r.report.History.BuildsBetween(builder.ID, from.Unix(), to.Unix())))
	}
	return sum
}

// LastDays counts the runs on these builders in the last days of the history.
func (r *Runs) LastDays(days int, builders ...*Builder) Tally {
	end := r.report.End.Add(time.Second)
	return r.Between(end.AddDate(0, 0, -days), end, builders...)
}

// Measure counts the runs on these builders from a moment on, which may be zero. Its State rests on all their runs.
func (r *Runs) Measure(since time.Time, builders ...*Builder) Measure {
	m := noMeasure()
	for _, builder := range builders {
		first, end := r.report.History.BuildsBetween(builder.ID, since.Unix(), math.MaxInt64)
		tally := r.tally(first, end)
		m.Tally = m.Plus(tally)
		if tally.Flaky > 0 {
			oldest, _ := r.record.Flaky.NextSet(uint(first))
			newest, _ := r.record.Flaky.PreviousSet(uint(end - 1))
			r.report.widen(&m, history.BuildID(oldest), history.BuildID(newest))
		}
	}
	if len(builders) > 0 {
		m.State = r.record.Course(builderIDs(builders)...).At(r.report.End)
	}
	return m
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
	var strip []Run
	for build := builder.Newest; build >= s.Builders[builder.ID].First && len(strip) < most; build-- {
		if failure >= first && s.Failures[failure].Build == build {
			strip = append(strip, Run{build, failure})
			failure--
		} else if r.record.Runs.Test(uint(build)) || r.record.TryRuns.Test(uint(build)) {
			strip = append(strip, Run{build, -1})
		}
	}
	slices.Reverse(strip)
	return strip
}
