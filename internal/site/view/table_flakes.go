package view

import (
	"cmp"
	"slices"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/report"
	"flakeboard/internal/site/table"
)

// flaked lists the tests that flaked within the block's weeks and place, the most harmful first.
func (q *query) flaked() []report.Ranked {
	if place := q.place(); place != nil {
		return q.FlakedAt(place, q.weeks(true))
	}
	return q.FlakedIn(q.weeks(true))
}

// rank leaves out the flakes that are over, if the block asks what hurts now by giving a window of weeks.
func (q *query) rank() []report.Ranked {
	if q.window > 0 {
		return report.StillActive(q.flaked())
	}
	return q.flaked()
}

func (q *query) flakes() listing {
	return list(q.rank(), "No flakes.",
		text("test", "Test", func(r report.Ranked) table.Cell {
			return testCell(r.Test).Over(when(q.place() == nil, "%s", listed(r.FlakyPlatforms(), 2)))
		}),
		text("status", "Status", func(r report.Ranked) table.Cell { return statusCell(r.StatusThere) }),
		text("trend", "By week", q.rankedTrend),
		figure("rate", "Rate", func(r report.Ranked) table.Cell { return rateCell(r.Within.Rate) }),
		figure("interval", "95% interval", func(r report.Ranked) table.Cell {
			return table.Text(Rate(r.Within.Rate).Interval())
		}),
		figure("red", "Red builds", func(r report.Ranked) table.Cell { return numberCell(r.Within.Red) }),
		figure("hours", "Hours", func(r report.Ranked) table.Cell { return hoursCell(r.Within) }),
		text("first_seen", "First seen", func(r report.Ranked) table.Cell { return q.seenCell(r.FirstSeen) }),
		text("last_seen", "Last seen", func(r report.Ranked) table.Cell { return q.seenCell(r.LastSeen) }),
		text("issue", "Issue", func(r report.Ranked) table.Cell { return trackerCell(r.Test) }),
		text("owner", "Owner", func(r report.Ranked) table.Cell { return q.ownerCell(r.Owners, r.Tracker()) }),
		text("assignee", "Assignee", func(r report.Ranked) table.Cell { return assigneeCell(r.Tracker()) }),
		filter("platform", "Platform", func(r report.Ranked) []string {
			if place := q.place(); place != nil {
				return []string{place.Builders[0].Platform.Name}
			}
			return r.FlakyPlatforms()
		}),
		filter("status", "Status", func(r report.Ranked) []string { return []string{r.StatusThere.String()} }),
		filter("issue", "Issue", func(r report.Ranked) []string { return tracking(r.Test) }),
		filter("owner", "Owner", func(r report.Ranked) []string { return q.ownerValues(r.Owners) }),
	).hiding("interval", "first_seen", "last_seen", "owner", "assignee").fullIn("all flaky tests", testsPath)
}

func (q *query) rankedTrend(r report.Ranked) table.Cell {
	if q.place() == nil {
		return trendCell(q.weeksSoFar(), 0, func(week *report.Week) stats.Rate { return r.Weeks[week.Index].Here })
	}
	runs := q.RunsOf(r.ID)
	return trendCell(q.Weeks, 0, func(week *report.Week) stats.Rate {
		return runs.InWeek(week.Index, q.builders()...).Rate
	})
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
