package report

import (
	"slices"
	"sort"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/history"
)

// Period is one step of a chart over time: a week, or a day within it.
type Period struct {
	// Index is its place in Calendar.Periods.
	Index int
	Span
	Week *Week
}

// IsDaily reports whether the periods are days.
func (c *Calendar) IsDaily() bool { return c.past.End.Sub(c.past.Start) < shortHistory }

func (c *Calendar) addPeriods() {
	step := week
	if c.IsDaily() {
		step = day
	}
	for _, w := range c.Weeks {
		for start := w.Start; start.Before(w.End); start = start.Add(step) {
			if end := start.Add(step); end.After(c.past.Start) && !start.After(c.past.End) {
				c.Periods = append(c.Periods, Period{len(c.Periods), Span{start, end}, w})
			}
		}
	}
}

// PeriodOf returns the index of the period in which a build started.
func (c *Calendar) PeriodOf(build history.BuildID) int {
	start := c.past.StartOf(build)
	return sort.Search(len(c.Periods), func(i int) bool { return c.Periods[i].End.Unix() > start })
}

// CountByPeriod counts the failures with first <= index < end.
func (c *Calendar) CountByPeriod(first, end int) []VerdictCounts {
	counts := make([]VerdictCounts, len(c.Periods))
	for i := first; i < end; i++ {
		counts[c.PeriodOf(c.past.History.Failures[i].Build)][c.past.Verdicts.Of(i)]++
	}
	return counts
}

// WeeksOf returns the weeks that a period lies in.
func (c *Calendar) WeeksOf(p Period) []*Week {
	return c.WeeksTo(p.Week.Index, max(1, int(p.End.Sub(p.Start)/week)))
}

// PeriodRate is a point of a chart.
type PeriodRate struct {
	Period
	stats.Rate
}

// RatesOver gives a rate for each period. If many weeks have too few runs for a rate, it pools the weeks in
// fours, from the newest back. A pooled period has the Index and Week of its last week.
func (c *Calendar) RatesOver(periods []Period, rateIn func(Period) stats.Rate) (points []PeriodRate, pooled bool) {
	const fewRuns, minWeeks, pool = 5, 12, 4 * week
	known, thin := 0, 0
	for _, p := range periods {
		rate := rateIn(p)
		points = append(points, PeriodRate{p, rate})
		known += count(rate.Runs > 0)
		thin += count(rate.Runs > 0 && rate.Runs < fewRuns)
	}
	if c.IsDaily() || known < minWeeks || 3*thin < known {
		return points, false
	}
	var pools []PeriodRate
	for _, p := range slices.Backward(points) {
		if n := len(pools) - 1; n >= 0 && pools[n].Start.Equal(p.End) && pools[n].End.Sub(p.Start) <= pool {
			pools[n].Start, pools[n].Rate = p.Start, pools[n].Plus(p.Rate)
		} else {
			pools = append(pools, p)
		}
	}
	slices.Reverse(pools)
	return pools, true
}
