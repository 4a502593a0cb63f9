package view

import (
	"sort"
	"time"

	"flakeboard/internal/analysis/flake"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
)

// shortHistory is the span under which weeks would be too few to draw, so that charts go by day.
const shortHistory = 21 * 24 * time.Hour

// period is one step of a chart over time: a week, or a day within it.
type period struct {
	index      int
	start, end time.Time
	week       *report.Week
}

func isDaily(r *report.Report) bool { return r.End.Sub(r.Start) < shortHistory }

// periodsOf divides the whole history, oldest first.
func periodsOf(r *report.Report) []period {
	var periods []period
	for _, week := range r.Weeks {
		if !isDaily(r) {
			periods = append(periods, period{len(periods), week.Start, week.End, week})
			continue
		}
		for day := week.Start; day.Before(week.End); day = day.AddDate(0, 0, 1) {
			if end := day.AddDate(0, 0, 1); end.After(r.Start) && !day.After(r.End) {
				periods = append(periods, period{len(periods), day, end, week})
			}
		}
	}
	return periods
}

func (v *View) periodUnit() string {
	if isDaily(v.Report) {
		return "day"
	}
	return "week"
}

func (v *View) periodName(p period) string {
	if isDaily(v.Report) {
		return date(p.start)
	}
	return p.week.Name
}

// periodOf returns the index of the period in which a build started.
func (v *View) periodOf(build history.BuildID) int {
	start := v.Build(build).Start
	return sort.Search(len(v.periods), func(i int) bool { return v.periods[i].end.Unix() > start })
}

// verdictsByPeriod counts the failures with first <= index < end.
func (v *View) verdictsByPeriod(first, end int) []map[flake.Verdict]int {
	counts := transform(v.periods, func(period) map[flake.Verdict]int { return map[flake.Verdict]int{} })
	for i := first; i < end; i++ {
		counts[v.periodOf(v.History.Failures[i].Build)][v.Judgement.Verdict(i)]++
	}
	return counts
}

// coveredPeriods are those within the block's weeks.
func (q *query) coveredPeriods() []period {
	weeks := q.weeks(false)
	return keep(q.periods, func(p period) bool {
		return p.week.Index >= weeks[0].Index && p.week.Index <= weeks[len(weeks)-1].Index
	})
}

// buildsIn counts the builds of the subject's place in a period, and gives the rate at which flakes hit them.
func (q *query) buildsIn(p period) (builds int, hit flake.Rate) {
	if !isDaily(q.Report) {
		totals := q.totalsIn(p.week)
		return totals.Builds, totals.Rate
	}
	for _, builder := range q.builders() {
		first, end := q.History.BuildsBetween(builder.ID, p.start.Unix(), p.end.Unix())
		builds += int(end - first)
		hit.Runs += int(q.Judgement.Tested.OnesBetween(uint(first), uint(end)))
		hit.Flaky += int(q.Judgement.Hit.OnesBetween(uint(first), uint(end)))
	}
	return builds, hit
}
