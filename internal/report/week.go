package report

import (
	"fmt"
	"maps"
	"slices"
	"sort"
	"time"

	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

const (
	day  = 24 * time.Hour
	week = 7 * day
	// longestGap bounds the empty weeks that are filled in, so that one stray date does not make thousands of pages.
	longestGap = 53 * week
)

// Week is an ISO week. A build belongs to the week in which it started.
type Week struct {
	// Index is its place in Report.Weeks, and Name is like "2026-W37".
	Index      int
	Name, Path string
	// Start is its Monday, and End the next one.
	Start, End time.Time
	// InProgress means that the history stops before the week's last day has ended.
	InProgress bool
	Totals
	// Change compares it with the week before.
	Change Comparison
	// FlakyTests counts those that flaked in it.
	FlakyTests int
	// Changed are the tests whose status at its end is not that of the week before, and is not steady.
	Changed []*Test
	// Regressions and Outages started in it. They are slices of the Verdicts's.
	Regressions []verdict.RegressionRecord
	Outages     []verdict.OutageRecord
	// Broken are the regressions that were still going on at its end, newest first.
	Broken []verdict.RegressionRecord
	Work   Work
}

// TestCounts is one test's part in a place.
type TestCounts struct {
	Test *Test
	Counts
	Status trend.Status
}

func (r *Report) addWeeks() {
	mondays := map[int64]bool{}
	for i := range r.History.Builds {
		start := r.History.Builds[i].Time()
		if r.Start.IsZero() || start.Before(r.Start) {
			r.Start = start
		}
		// Go's zero time is a Monday.
		mondays[start.Truncate(week).Unix()] = true
	}
	for _, seconds := range slices.Sorted(maps.Keys(mondays)) {
		monday := time.Unix(seconds, 0).UTC()
		for n := len(r.Weeks); n > 0 && r.Weeks[n-1].End.Before(monday) && monday.Sub(r.Weeks[n-1].End) < longestGap; n++ {
			r.addWeek(r.Weeks[n-1].End)
		}
		r.addWeek(monday)
	}
}

func (r *Report) addWeek(monday time.Time) {
	year, number := monday.ISOWeek()
	name := fmt.Sprintf("%04d-W%02d", year, number)
	end := monday.Add(week)
	r.Weeks = append(r.Weeks, &Week{
		Index: len(r.Weeks), Name: name, Path: "weeks/" + name + ".html", Start: monday, End: end,
		InProgress: r.End.Before(end),
	})
}

// WeekOf returns the week in which a build started.
func (r *Report) WeekOf(id history.BuildID) *Week {
	start := r.StartOf(id)
	return r.Weeks[sort.Search(len(r.Weeks), func(i int) bool { return r.Weeks[i].End.Unix() > start })]
}

// lastMoment is the week's last second or, while it is in progress, the end of the history.
func (r *Report) lastMoment(w *Week) time.Time {
	if r.End.Before(w.End) {
		return r.End
	}
	return w.End.Add(-time.Second)
}

func (r *Report) fillWeeks() {
	regressions, outages := r.Verdicts.Regressions, r.Verdicts.Outages
	for _, w := range r.Weeks {
		w.Regressions, regressions = splitWhile(regressions, func(b *verdict.RegressionRecord) bool {
			return r.WeekOf(b.FirstBad).Index <= w.Index
		})
		w.Outages, outages = splitWhile(outages, func(o *verdict.OutageRecord) bool {
			return r.WeekOf(o.Builds[0]).Index <= w.Index
		})
		w.Change = r.Compare(r.Builders, w.Index)
		w.Work = r.workOf(w)
		for _, test := range r.Tests {
			now := test.Weeks[w.Index]
			w.FlakyTests += count(now.Flaky > 0)
			if test.isNews(now.Status) && (w.Index == 0 || test.Weeks[w.Index-1].Status != now.Status) {
				w.Changed = append(w.Changed, test)
			}
		}
	}
}

func splitWhile[T any](items []T, belongs func(*T) bool) (front, rest []T) {
	n := 0
	for n < len(items) && belongs(&items[n]) {
		n++
	}
	return items[:n:n], items[n:]
}

// isNews is false for what a rename explains, and for the end of a test that has flaked only once.
func (t *Test) isNews(status trend.Status) bool {
	switch status {
	case trend.StatusNone, trend.StatusSteady:
		return false
	case trend.StatusDisabled:
		return !t.Summary && t.Flaky > 1 && t.NewName == ""
	case trend.StatusNew:
		return !t.Summary && !t.isSuccessor
	default:
		return !t.Summary
	}
}
