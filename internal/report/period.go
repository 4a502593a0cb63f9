package report

import (
	"slices"
	"sort"
	"time"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/history"
)

// shortHistory is the span under which weeks would be too few to draw, so that charts go by day.
const shortHistory = 21 * day

// Period is one step of a chart over time: a week, or a day within it.
type Period struct {
	// Index is its place in Report.Periods.
	Index      int
	Start, End time.Time
	Week       *Week
}

// IsDaily reports whether the periods are days.
func (r *Report) IsDaily() bool { return r.End.Sub(r.Start) < shortHistory }

func (r *Report) addPeriods() {
	step := week
	if r.IsDaily() {
		step = day
	}
	for _, w := range r.Weeks {
		for start := w.Start; start.Before(w.End); start = start.Add(step) {
			if end := start.Add(step); end.After(r.Start) && !start.After(r.End) {
				r.Periods = append(r.Periods, Period{len(r.Periods), start, end, w})
			}
		}
	}
	r.FailuresByPeriod = r.CountByPeriod(0, len(r.History.Failures))
}

// PeriodOf returns the index of the period in which a build started.
func (r *Report) PeriodOf(build history.BuildID) int {
	start := r.StartOf(build)
	return sort.Search(len(r.Periods), func(i int) bool { return r.Periods[i].End.Unix() > start })
}

// CountByPeriod counts the failures with first <= index < end.
func (r *Report) CountByPeriod(first, end int) []VerdictCounts {
	counts := make([]VerdictCounts, len(r.Periods))
	for i := first; i < end; i++ {
		counts[r.PeriodOf(r.History.Failures[i].Build)][r.Verdicts.Of(i)]++
	}
	return counts
}

// TotalsIn sums up some builders' builds in a period.
func (r *Report) TotalsIn(p Period, builders []*Builder) (sum Totals) {
	for _, builder := range builders {
		for build, end := r.Verdicts.Order.Between(builder.ID, p.Start.Unix(), p.End.Unix()); build < end; build++ {
			sum.add(r.totalsOf(build))
		}
	}
	return sum
}

// WeeksOf returns the weeks that a period lies in.
func (r *Report) WeeksOf(p Period) []*Week {
	return r.WeeksTo(p.Week.Index, max(1, int(p.End.Sub(p.Start)/week)))
}

// PeriodRate is a point of a chart.
type PeriodRate struct {
	Period
	stats.Rate
}

// RatesOver gives a rate for each period. Where many weeks have too few runs for one, it pools
// them by four, from the newest back. Such a period has the Index and Week of its last.
func (r *Report) RatesOver(periods []Period, rateIn func(Period) stats.Rate) (points []PeriodRate, pooled bool) {
	const fewRuns, minWeeks, pool = 5, 12, 4 * week
	known, thin := 0, 0
	for _, p := range periods {
		rate := rateIn(p)
		points = append(points, PeriodRate{p, rate})
		known += count(rate.Runs > 0)
		thin += count(rate.Runs > 0 && rate.Runs < fewRuns)
	}
	if r.IsDaily() || known < minWeeks || 3*thin < known {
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
