package view

import (
	"flakeboard/internal/report"
	"flakeboard/internal/site/table"
	"flakeboard/internal/text/plain"
)

// summary is the headline figures of the builds in the block's scope.
func (q *query) summary() listing {
	weeks := q.weeks(true)
	var sum report.Counts
	builds := 0
	for _, week := range weeks {
		sum, builds = sum.Plus(q.totalsIn(week).Counts), builds+q.totalsIn(week).Builds
	}
	// A single week is set against the one before, and anything longer is only described.
	var before *report.Week
	if len(weeks) == 1 && weeks[0].Index > 0 && q.place() == nil {
		before = q.Weeks[weeks[0].Index-1]
	}
	against := func(figure func(*report.Week) string, otherwise string) string {
		if before == nil {
			return otherwise
		}
		return figure(before) + " in " + when(weeks[0].InProgress, "all of ") + before.Name[len("2026-"):]
	}
	l := tiles(
		tile("rate", "Builds hit by a flake", rateCell(sum.Rate).Over(when(sum.Runs > 0, "%s · 95%% interval %s",
			Rate(sum.Rate).Counts(), Rate(sum.Rate).Interval()))),
		tile("red", "Builds turned red", numberCell(sum.Red).Over(against(func(w *report.Week) string { return plain.Number(w.Red) }, "by flakes alone"))),
		tile("hours", "Hours lost", hoursCell(sum).Over(against(func(w *report.Week) string { return hoursCell(w.Counts).Spans[0].Text }, "in those builds"))),
		tile("tests", "Tests that flaked",
			numberCell(len(q.flaked())).Over(against(func(w *report.Week) string { return plain.Number(len(w.Flakes)) }, ""))),
		tile("builds", "Builds", numberCell(builds).Over(plain.Number(sum.Runs)+" count towards the rate")),
		tile("untracked", "Flakes with no issue", numberCell(len(q.work().Untracked)).Over("seen in the last four weeks")),
	)
	if q.week != nil {
		return l.hiding("builds")
	}
	return l.hiding("untracked")
}

func (q *query) testSummary() listing {
	t := q.test
	var recent report.Counts
	if t.Flaky > 0 {
		recent = q.RunsOf(t.ID).LastDays(30, t.FlakyBuilders()...)
	}
	return tiles(
		tile("status", "Status", statusCell(t.Status)),
		tile("rate", "Last 30 days", rateCell(recent.Rate).Over(when(recent.Runs > 0, "%s where it flakes",
			Rate(recent.Rate).Counts()))),
		tile("red", "Builds turned red", numberCell(t.Red).Over(when(t.Seconds > 0, "which took %s", timeSpent(t.Seconds)))),
		tile("first_seen", "First seen", q.seenCell(t.FirstSeen)),
		tile("last_seen", "Last seen", q.seenCell(t.LastSeen)),
		tile("issue", "Issue", trackerCell(t)),
	)
}

func tile(key, title string, cell table.Cell) column[struct{}] {
	return text(key, title, func(struct{}) table.Cell { return cell })
}

func tiles(columns ...column[struct{}]) listing {
	return list(make([]struct{}, 1), "", columns...).as(table.Tiles)
}
