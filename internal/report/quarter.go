package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"flakeboard/internal/analysis/state"
	"flakeboard/internal/history"
)

// Quarter is a calendar quarter that has builds.
type Quarter struct {
	// Index is its place in Report.Quarters, and Name is like "2026-Q3".
	Index      int
	Name, Path string
	Span
	// Covered is the whole days of the quarter that the history reaches.
	Covered Span
	// Before is the previous quarter, or nil if that has no builds.
	Before *Quarter
	Totals
	Change Comparison
	// FlakyTests counts the tests that flaked in the quarter.
	FlakyTests int
	// These are the quarter's events, the most harmful first. Appeared includes the flakes that returned.
	Appeared, Fixed, Hidden []QuarterFlake
}

// QuarterFlake is an event, with its test's figures in the quarter.
type QuarterFlake struct {
	Event
	Counts
	// StatusAtEnd is the test's status at the end of the quarter, and Tracker is the issue that tracked it then, or nil.
	StatusAtEnd state.Status
	Tracker     *Issue
	// Lasted is the time from the flake's first failure to its last. Older means that it may have begun before that.
	Lasted time.Duration
	Older  bool
}

// InProgress means that the history stops before the quarter's last day.
func (q *Quarter) InProgress() bool { return q.Covered.End.Before(q.End) }

func newQuarters(c *Catalog, comparer *Comparer) (quarters []*Quarter) {
	p, order := c.past, c.past.Verdicts.Order
	for position := 0; position < len(order.Builds); {
		year, month, _ := p.TimeOf(order.Builds[position]).Date()
		number := int(month+2) / 3
		q := &Quarter{Index: len(quarters), Name: fmt.Sprintf("%04d-Q%d", year, number)}
		q.Path = "quarters/" + q.Name + ".html"
		q.Start = time.Date(year, time.Month(3*number-2), 1, 0, 0, 0, 0, time.UTC)
		q.End = q.Start.AddDate(0, 3, 0)
		if q.Covered = (Span{latest(q.Start, p.wholeDays().Start), q.End}); q.holds(p.wholeDays().End) {
			q.Covered.End = p.wholeDays().End
		}
		if q.Index > 0 && quarters[q.Index-1].End.Equal(q.Start) {
			q.Before = quarters[q.Index-1]
		}
		q.Totals, q.Change = p.TotalsIn(q.Span, c.places.Builders), comparer.CompareQuarter(c.places.Builders, q)
		fillQuarter(c, q)
		quarters = append(quarters, q)
		position = order.After(q.End.Unix() - 1)
	}
	return quarters
}

// wholeDays runs from the day on which the first build started to the end of the day on which the last build started.
func (p *Past) wholeDays() Span {
	builds := p.Verdicts.Order.Builds
	return Span{p.Start.Truncate(day), p.TimeOf(builds[len(builds)-1]).Truncate(day).Add(day)}
}

func fillQuarter(c *Catalog, q *Quarter) {
	var end time.Time
	if c.past.End.After(q.End) {
		end = q.End.Add(-time.Second)
	}
	for _, test := range c.Tests {
		q.FlakyTests += count(test.Flaky > 0 && q.holds(c.past.TimeOf(test.Records.LastFlakeUntil(q.End.Unix()-1))))
	}
	lists := map[state.EventKind]*[]QuarterFlake{
		state.Appeared: &q.Appeared, state.CameBack: &q.Appeared, state.WasFixed: &q.Fixed, state.WasHidden: &q.Hidden,
	}
	for _, e := range c.EventsIn(q.Span) {
		if list := lists[e.Kind]; list != nil {
			*list = append(*list, QuarterFlake{
				Event: e, Counts: c.past.RunsOf(e.Test.ID).Between(q.Start, q.End, e.Test.builders...),
				StatusAtEnd: e.Test.At(unix(end)), Tracker: e.Test.TrackerAt(end),
				Lasted: c.past.TimeOf(e.Last).Sub(c.past.TimeOf(e.First)),
				Older:  e.First == e.Test.FirstSeen && e.Test.Onset().After == history.NoBuild,
			})
		}
	}
	for _, flakes := range [][]QuarterFlake{q.Appeared, q.Fixed, q.Hidden} {
		slices.SortStableFunc(flakes, func(a, b QuarterFlake) int { return CompareHarm(a.Counts, b.Counts) })
	}
}

// CompareQuarter compares a quarter with the previous quarter, on some builders.
func (x *Comparer) CompareQuarter(builders []*Builder, q *Quarter) Comparison {
	if q.Before == nil {
		return Comparison{}
	}
	return x.CompareSpans(builders, q.Before.Span, q.Span)
}

// TimeToFix is the median time that the quarter's fixed flakes lasted. There must be at least one.
// atLeast means that the true median may be longer, because some flakes may be older than the history.
func (q *Quarter) TimeToFix() (median time.Duration, atLeast bool) {
	flakes := slices.SortedStableFunc(slices.Values(q.Fixed), func(a, b QuarterFlake) int { return cmp.Compare(a.Lasted, b.Lasted) })
	low, high := (len(flakes)-1)/2, len(flakes)/2
	atLeast = slices.ContainsFunc(flakes[:high+1], func(flake QuarterFlake) bool { return flake.Older })
	return (flakes[low].Lasted + flakes[high].Lasted) / 2, atLeast
}

// Progress answers whether the farm is getting better.
type Progress struct {
	Comparison
	Earlier, Later Span
	// Quarter is the later span. It is nil if the two halves of the history are compared.
	Quarter *Quarter
}

// Progress compares the newest two quarters that have enough days and builds, or else the halves of the history.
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
