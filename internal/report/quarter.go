package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/history"
)

const (
	// daysToCompare is the least that a quarter must cover for its rate to answer whether things are getting better.
	daysToCompare = 14
	// daysToBeNew is how long a builder must be on record before a first flake there is more than the first seen.
	daysToBeNew = 28
)

// Quarter is a calendar quarter that has builds. Its statuses are as they stood at its end.
type Quarter struct {
	// Index is its place in Report.Quarters, and Name is like "2026-Q3".
	Index      int
	Name, Path string
	Span
	// Covered is the whole days of it that the history reaches.
	Covered Span
	// Before is the quarter just before it, or nil if that has no builds.
	Before *Quarter
	Totals
	Change Comparison
	// FlakyTests counts those that flaked in it.
	FlakyTests int
	// Appeared are the flakes that began or came back in it, and struck more than once. Fixed are those that runs
	// showed in it to be fixed. Hidden became disabled or masked in it, and still were at its end.
	Appeared, Fixed, Hidden []QuarterFlake
}

// QuarterFlake is a flake in one quarter.
type QuarterFlake struct {
	Test *Test
	// Counts are within the quarter, on the builders where it had flaked by then.
	Counts
	// State is at the quarter's end, and Tracker is the issue that tracked it then, or nil.
	trend.State
	Tracker *Issue
	// First and Last are the first and last flakes since it began or came back, up to the quarter's end.
	First, Last history.BuildID
	// Returned means that it had been fixed before First, and Older that it may have begun before the history.
	Returned, Older bool
}

// testQuarter is a test in one quarter. Its Test is nil if it had not flaked by the end.
type testQuarter struct {
	QuarterFlake
	// flakes counts those from First to Last.
	flakes int
}

// InProgress means that the history stops before the quarter's last day.
func (q *Quarter) InProgress() bool { return q.Covered.End.Before(q.End) }

func (r *Report) addQuarters() {
	if len(r.Weeks) == 0 {
		return
	}
	starts := r.Verdicts.Order
	whole := r.wholeDays()
	for position := 0; position < len(starts.Builds); {
		year, month, _ := r.TimeOf(starts.Builds[position]).Date()
		number := int(month+2) / 3
		q := &Quarter{Index: len(r.Quarters), Name: fmt.Sprintf("%04d-Q%d", year, number)}
		q.Path = "quarters/" + q.Name + ".html"
		q.Start = time.Date(year, time.Month(3*number-2), 1, 0, 0, 0, 0, time.UTC)
		q.End = q.Start.AddDate(0, 3, 0)
		q.Covered = q.Span
		if q.holds(whole.Start) {
			q.Covered.Start = whole.Start
		}
		if q.holds(whole.End) {
			q.Covered.End = whole.End
		}
		if q.Index > 0 && r.Quarters[q.Index-1].End.Equal(q.Start) {
			q.Before = r.Quarters[q.Index-1]
		}
		r.Quarters = append(r.Quarters, q)
		position = starts.After(q.End.Unix() - 1)
	}
}

// wholeDays runs from the day on which the first build started to the end of that on which the last did.
func (r *Report) wholeDays() Span {
	builds := r.Verdicts.Order.Builds
	return Span{r.Start.Truncate(day), r.TimeOf(builds[len(builds)-1]).Truncate(day).Add(day)}
}

// endOf is a quarter's last second or, while it is in progress, the end of the history.
func (r *Report) endOf(q *Quarter) time.Time {
	if r.End.Before(q.End) {
		return r.End
	}
	return q.End.Add(-time.Second)
}

// measureQuarters needs the test's weeks. It shares their timeline, which is costly to make.
func (r *Report) measureQuarters(test *Test, runs *Runs, timeline *trend.Timeline) {
	test.quarters = make([]testQuarter, len(r.Quarters))
	builders := test.FlakyBuilders()
	for i, q := range r.Quarters {
		state := runs.stateAt(timeline, r.Builders, r.endOf(q))
		if state.End.After == history.NoBuild {
			continue
		}
		in := &test.quarters[i]
		in.QuarterFlake = QuarterFlake{Test: test, State: state, Last: state.End.After}
		since := Span{r.Start, q.End}
		if fixed := r.lastFixedWeek(test, in.Last); fixed != nil {
			since.Start = fixed.End
			in.Returned = true
		}
		in.First, in.flakes = runs.firstFlake(builders, since)
		for _, builder := range builders {
			if runs.Between(r.Start, q.End, builder).Flaky > 0 {
				in.Counts = in.Plus(runs.Between(q.Start, q.End, builder))
			}
		}
		in.Older = !in.Returned && state.Onset.After == history.NoBuild && r.isEarly(test.ID, in.First)
	}
}

// lastFixedWeek returns the latest week before a build's at whose end the flake was fixed, or nil.
func (r *Report) lastFixedWeek(test *Test, build history.BuildID) *Week {
	for _, w := range slices.Backward(r.Weeks[:r.WeekOf(build).Index]) {
		if test.Weeks[w.Index].Status == trend.StatusFixed {
			return w
		}
	}
	return nil
}

// firstFlake returns the first flaky run on some builders in a span, or history.NoBuild, and how many there are.
func (r *Runs) firstFlake(builders []*Builder, span Span) (first history.BuildID, flakes int) {
	seen := noStats()
	for _, builder := range builders {
		builds := r.report.buildsOf(builder, span)
		if n := history.Count(r.runs.Flaky, builds.first, builds.end); n > 0 {
			oldest, _ := r.runs.Flaky.NextSet(uint(builds.first))
			r.report.widen(&seen, history.BuildID(oldest), history.BuildID(oldest))
			flakes += n
		}
	}
	return seen.FirstSeen, flakes
}

// isEarly reports whether a build is among its builder's first on record, and the test is as old as that builder.
func (r *Report) isEarly(test history.TestID, build history.BuildID) bool {
	first := r.History.Builders[r.Build(build).Builder].First
	if r.TimeOf(build).Sub(r.TimeOf(first)) >= daysToBeNew*day {
		return false
	}
	for start, end := range r.History.Spans(test) {
		if end > first {
			return r.TimeOf(max(start, first)).Sub(r.TimeOf(first)) < day
		}
	}
	return true
}

func (r *Report) fillQuarters() {
	for _, q := range r.Quarters {
		for _, builder := range r.Builders {
			builds := r.buildsOf(builder, q.Span)
			for build := builds.first; build < builds.end; build++ {
				q.add(r.totalsOf(build))
			}
		}
		q.Change = r.CompareQuarter(r.Builders, q)
		for _, test := range r.Tests {
			if test.quarters != nil && test.quarters[q.Index].Test != nil {
				r.sortInto(q, test)
			}
		}
		for _, flakes := range [][]QuarterFlake{q.Appeared, q.Fixed, q.Hidden} {
			slices.SortStableFunc(flakes, func(a, b QuarterFlake) int { return CompareHarm(a.Counts, b.Counts) })
		}
	}
}

// sortInto puts a test on those of a quarter's lists that it belongs to.
func (r *Report) sortInto(q *Quarter, test *Test) {
	in := test.quarters[q.Index]
	var before testQuarter
	if q.Index > 0 {
		before = test.quarters[q.Index-1]
	}
	q.FlakyTests += count(in.Flaky > 0)
	if in.flakes < 2 {
		return
	}
	var moment time.Time
	if q.Index < len(r.Quarters)-1 {
		moment = r.endOf(q)
	}
	in.Tracker = test.TrackerAt(moment)
	if q.holds(r.TimeOf(in.First)) && !in.Older {
		q.Appeared = append(q.Appeared, in.QuarterFlake)
	}
	status := r.outcomeOf(in)
	switch {
	case status == r.outcomeOf(before) && in.First == before.First:
	case status == trend.StatusFixed:
		q.Fixed = append(q.Fixed, in.QuarterFlake)
	case status == trend.StatusDisabled, status == trend.StatusMasked:
		q.Hidden = append(q.Hidden, in.QuarterFlake)
	}
}

// outcomeOf is a test's status, except that a flake which was fixed before its test stopped running is not hidden.
func (r *Report) outcomeOf(in testQuarter) trend.Status {
	if in.Status == trend.StatusDisabled && r.wasFixedBefore(in.Test, in.Change.By) {
		return trend.StatusFixed
	}
	return in.Status
}

// CompareQuarter sets a quarter against the one before on these builders.
func (r *Report) CompareQuarter(builders []*Builder, q *Quarter) Comparison {
	if q.Before == nil {
		return Comparison{}
	}
	return r.CompareSpans(builders, q.Before.Span, q.Span)
}

// Lasted is the time from a flake's first failure to its last.
func (r *Report) Lasted(flake QuarterFlake) time.Duration {
	return r.TimeOf(flake.Last).Sub(r.TimeOf(flake.First))
}

// TimeToFix is the median time that a quarter's fixed flakes lasted, of which there must be some.
// It is only the least that it can be if a flake at or below it may be older than the history.
func (r *Report) TimeToFix(q *Quarter) (median time.Duration, atLeast bool) {
	flakes := slices.SortedStableFunc(slices.Values(q.Fixed), func(a, b QuarterFlake) int {
		return cmp.Compare(r.Lasted(a), r.Lasted(b))
	})
	low, high := (len(flakes)-1)/2, len(flakes)/2
	atLeast = slices.ContainsFunc(flakes[:high+1], func(flake QuarterFlake) bool { return flake.Older })
	return (r.Lasted(flakes[low]) + r.Lasted(flakes[high])) / 2, atLeast
}

// Progress answers whether the farm is getting better.
type Progress struct {
	Comparison
	Earlier, Later Span
	// Quarter is the later span, and nil where the history is cut in halves for want of two quarters.
	Quarter *Quarter
}

// Progress compares the newest two quarters that have enough days and builds or, without any, the history's halves.
func (r *Report) Progress() Progress {
	for _, q := range slices.Backward(r.Quarters[max(0, len(r.Quarters)-2):]) {
		if q.Change.Direction != Incomparable && min(q.Covered.Days(), q.Before.Covered.Days()) >= daysToCompare {
			return Progress{q.Change, q.Before.Covered, q.Covered, q}
		}
	}
	if len(r.Quarters) == 0 || r.wholeDays().Days() < daysToCompare {
		return Progress{}
	}
	whole := r.wholeDays()
	middle := whole.Start.AddDate(0, 0, whole.Days()/2)
	earlier, later := Span{whole.Start, middle}, Span{middle, whole.End}
	return Progress{Comparison: r.CompareSpans(r.Builders, earlier, later), Earlier: earlier, Later: later}
}
