package view

import (
	"cmp"
	"slices"

	"flakeboard/internal/analysis/flake"
	"flakeboard/internal/report"
	"flakeboard/internal/site/table"
)

// ranked is a flaky test within the weeks and the place that a block covers.
type ranked struct {
	*report.Test
	// tally's rate is at the block's place or, without one, on the builders where the test flakes.
	tally  report.Tally
	status flake.Status
}

// flaked lists the tests that flaked within the block's scope.
func (q *query) flaked() []ranked {
	var rows []ranked
	if place := q.place(); place != nil {
		rows = transform(place.Flakes, q.rankAtPlace)
	} else if weeks := q.weeks(true); len(weeks) > 0 {
		rows = transform(q.Tests, func(test *report.Test) ranked { return rankInWeeks(test, weeks) })
	}
	return keep(rows, func(row ranked) bool { return row.tally.Flaky > 0 })
}

// rank orders them by harm. Over a window of weeks the question is what hurts now, so a flake that is over drops out.
func (q *query) rank() []ranked {
	rows := keep(q.flaked(), func(row ranked) bool { return q.window == 0 || !row.status.Over() })
	slices.SortStableFunc(rows, func(a, b ranked) int { return report.CompareHarm(a.tally, b.tally) })
	return rows
}

func rankInWeeks(test *report.Test, weeks []*report.Week) ranked {
	row := ranked{Test: test, status: test.Weeks[weeks[len(weeks)-1].Index].Status}
	for _, week := range weeks {
		in := test.Weeks[week.Index]
		in.Rate = in.Here
		row.tally = row.tally.Plus(in.Tally)
	}
	return row
}

func (q *query) rankAtPlace(share report.Share) ranked {
	row := ranked{Test: share.Test, tally: share.Tally}
	platform := q.builders()[0].Platform
	for _, on := range share.Test.Platforms {
		if on.Platform == platform {
			row.status = on.Status
		}
	}
	if q.window > 0 {
		row.tally = q.RunsOf(row.ID).Between(q.weeks(true)[0].Start, q.newestWeek().End, q.builders()...)
	}
	return row
}

// Worst returns the tests that the front page ranks first, with their figures there.
func (v *View) Worst(most int) []report.Share {
	q := &query{View: v, window: report.RecentWeeks}
	return transform(first(q.rank(), most), func(row ranked) report.Share { return report.Share{Test: row.Test, Tally: row.tally} })
}

func (q *query) flakes() listing {
	return list(q.rank(), "No flakes.",
		text("test", "Test", func(r ranked) table.Cell {
			return testCell(r.Test).Over(when(q.place() == nil, "%s", listed(r.FlakyPlatforms(), 2)))
		}),
		text("status", "Status", func(r ranked) table.Cell { return statusCell(r.status) }),
		text("trend", "By week", q.rankedTrend),
		figure("rate", "Rate", func(r ranked) table.Cell { return rateCell(r.tally.Rate) }),
		figure("interval", "95% interval", func(r ranked) table.Cell { return table.Text(Rate(r.tally.Rate).Interval()) }),
		figure("red", "Red builds", func(r ranked) table.Cell { return numberCell(r.tally.Red) }),
		figure("hours", "Hours", func(r ranked) table.Cell { return hoursCell(r.tally) }),
		text("first_seen", "First seen", func(r ranked) table.Cell { return q.seenCell(r.FirstSeen) }),
		text("last_seen", "Last seen", func(r ranked) table.Cell { return q.seenCell(r.LastSeen) }),
		text("issue", "Issue", func(r ranked) table.Cell { return trackerCell(r.Test) }),
	).hiding("interval", "first_seen", "last_seen").fullIn("all flaky tests", testsPath)
}

func (q *query) rankedTrend(r ranked) table.Cell {
	if q.place() == nil {
		return trendCell(q.weeksSoFar(), 0, func(week *report.Week) flake.Rate { return r.Weeks[week.Index].Here })
	}
	runs := q.RunsOf(r.ID)
	return trendCell(q.Weeks, 0, func(week *report.Week) flake.Rate { return runs.InWeek(week.Index, q.builders()...).Rate })
}

func (q *query) tryFlakes() listing {
	type row = *report.Test
	rows := keep(q.Tests, hasFlakedInTry)
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(b.Try.Flaky, a.Try.Flaky) })
	return list(rows, "No flakes in try builds.",
		text("test", "Test", testCell),
		figure("try", "In try builds", func(t row) table.Cell { return rateCell(t.Try) }),
		figure("rate", "On the main lines", func(t row) table.Cell { return rateCell(t.Rate) }),
		text("issue", "Issue", trackerCell),
	).fullIn("all flaky tests", testsPath+"#in-try-builds")
}

// weeksSoFar end with the block's week, or with the newest.
func (q *query) weeksSoFar() []*report.Week {
	if q.week != nil {
		return q.Weeks[:q.week.Index+1]
	}
	return q.Weeks
}
