package report

import (
	"slices"
	"sort"
	"time"

	"flakeboard/internal/analysis/state"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

// Event is a state.Event, with its test and its cause. Cause may be nil.
type Event struct {
	*state.Event
	Test  *Test
	Cause *Cause
}

// listEvents leaves out job summaries, which only repeat what their tests did.
func listEvents(c *Catalog) (events []Event) {
	for i := range c.past.State.Events {
		e := &c.past.State.Events[i]
		if test := c.tests[e.Test]; test != nil && !test.IsSummary {
			events = append(events, Event{e, test, c.cause(e.Cause)})
		}
	}
	return events
}

// EventsIn returns the events of a span, oldest first.
func (c *Catalog) EventsIn(span Span) []Event {
	return within(c.Events, span, func(e Event) int64 { return e.Time })
}

// within returns the items whose time lies in a span. The items must be oldest first.
func within[T any](items []T, span Span, timeOf func(T) int64) []T {
	before := func(moment time.Time) int {
		return sort.Search(len(items), func(i int) bool { return timeOf(items[i]) >= moment.Unix() })
	}
	return slices.Clip(items[before(span.Start):before(span.End)])
}

// Regression is some tests that broke together, with their streaks of failures on each builder.
type Regression struct {
	verdict.RegressionRecord
	Streaks []*state.Streak
}

func listRegressions(c *Catalog) []Regression {
	all := c.past.Verdicts.Regressions
	streaks := map[*verdict.RegressionRecord][]*state.Streak{}
	for _, test := range c.Tests {
		for _, streak := range test.Records.Streaks {
			streaks[streak.Regression] = append(streaks[streak.Regression], streak)
		}
	}
	regressions := make([]Regression, len(all))
	for i := range all {
		regressions[i] = Regression{all[i], streaks[&all[i]]}
	}
	return regressions
}

// narrowed returns the part of a regression that some of its streaks make up.
func (r Regression) narrowed(wanted func(*state.Streak) bool) Regression {
	r.Streaks = filter(r.Streaks, wanted)
	if len(r.Streaks) == 0 {
		return r
	}
	r.Tests, r.Builders = nil, nil
	for _, streak := range r.Streaks {
		r.Tests, r.Builders = append(r.Tests, streak.Test), append(r.Builders, streak.Builder)
	}
	slices.Sort(r.Tests)
	slices.Sort(r.Builders)
	r.Tests, r.Builders = slices.Compact(r.Tests), slices.Compact(r.Builders)
	return r
}

// IsStale reports whether the regression is still open only on builders that no longer run its tests.
func (r Regression) IsStale() bool {
	open := filter(r.Streaks, func(k *state.Streak) bool { return k.IsBroken(state.Proven) })
	return len(open) > 0 && !slices.ContainsFunc(open, func(k *state.Streak) bool { return !k.Stale })
}

// RegressionsIn returns the regressions that began in some weeks, oldest first.
func (c *Catalog) RegressionsIn(weeks []*Week) []Regression {
	return within(c.Regressions, SpanOf(weeks), func(r Regression) int64 { return c.past.StartOf(r.FirstBad) })
}

// OutagesIn returns the outages that began in some weeks, oldest first.
func (p *Past) OutagesIn(weeks []*Week) []verdict.OutageRecord {
	return within(p.Verdicts.Outages, SpanOf(weeks), func(o verdict.OutageRecord) int64 { return p.StartOf(o.Builds[0]) })
}

// BrokenAt returns the tests and builders that were broken at the end of a week, by regression. Stale regressions
// come last, and otherwise the newest comes first. For a nil week it returns all that are broken now. For any other
// week it leaves out those that last failed before the recent weeks.
func (c *Catalog) BrokenAt(w *Week) (broken []Regression) {
	moment, oldest := unix(c.calendar.MomentOf(w)), int64(history.Beginning)
	if w != nil {
		oldest = c.calendar.RecentTo(w.Index)[0].Start.Unix()
	}
	isBroken := func(k *state.Streak) bool {
		return c.past.State.WasBroken(k, moment) && (!k.Stale || c.past.StartOf(k.Last) >= oldest)
	}
	for _, regression := range slices.Backward(c.Regressions) {
		if c.past.StartOf(regression.FirstBad) <= moment && slices.ContainsFunc(regression.Streaks, isBroken) {
			broken = append(broken, regression.narrowed(isBroken))
		}
	}
	slices.SortStableFunc(broken, func(a, b Regression) int { return count(a.IsStale()) - count(b.IsStale()) })
	return broken
}
