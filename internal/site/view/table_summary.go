package view

import (
	"cmp"
	"strings"
	"time"

	"flakeboard/internal/report"
	"flakeboard/internal/site/table"
	"flakeboard/internal/text/plain"
)

// summary is the main figures of the builds in the block's scope.
func (q *query) summary() listing {
	weeks := q.weeks(true)
	sum := q.In(weeks)
	if place := q.place(); place != nil {
		sum = place.In(weeks)
	}
	l := tiles(
		tile("lead", q.leadTitle(), q.leadCell(sum.Lead)),
		tile("hours", "Hours lost", hoursCell(sum.Counts).Over("in red builds")),
		tile("failed", "Builds failed by a flake", numberCell(sum.Failed).Over(plain.Number(sum.Red)+" by flakes alone")),
		tile("red", "Red builds", numberCell(sum.Red)),
		tile("rate", "Builds with a flake", rateCell(sum.Rate)),
		tile("tests", "Flaky tests", numberCell(len(q.flaked()))),
		tile("builds", "Builds", numberCell(sum.Builds).Over(when(sum.Runs < sum.Builds, "%s left out of rates", plain.Number(sum.Builds-sum.Runs)))),
		text("untracked", "Causes with no issue", func(struct{}) table.Cell {
			return numberCell(len(q.Untracked(q.week))).Over(strings.TrimPrefix(q.recentPeriod(), "from "))
		}),
	).hiding("red", "rate", "untracked", cmp.Or(when(q.LeadsWithFailures, "hours"), "failed"))
	return l.titled("", q.period())
}

// wholeWeekBefore returns the week before w, or nil if the history lacks its first day or it has too few builds to compare.
func (v *View) wholeWeekBefore(w *report.Week) *report.Week {
	weeks := v.WeeksTo(w.Index, 2)
	if len(weeks) < 2 || weeks[0].Runs < report.BuildsToChange || !v.Start.Before(weeks[0].Start.AddDate(0, 0, 1)) {
		return nil
	}
	return weeks[0]
}

// testSummary gives a flake's cost for the same period as its rate, and on all builders.
func (q *query) testSummary(subject flakeSubject) listing {
	f, draft := subject.flake()
	h := f.Headline
	period := when(h.Runs > 0, "%s", days(h.From, h.To))
	var cost report.Counts
	if h.Runs > 0 {
		cost = subject.runs(q.View).Between(h.From, h.To.Add(time.Second), f.FlakyBuilders()...)
	}
	return tiles(
		tile("status", "Status", statusCell(f.Status)),
		tile("rate", "Rate", headlineCell(h, "")),
		tile("failed", "Failed builds", numberCell(cost.Failed).Over(period)),
		tile("red", "Red builds", numberCell(cost.Red).Over(details(when(cost.Seconds > 0, "%s lost", timeSpent(cost.Seconds)), period))),
		tile("first_seen", "First seen", q.seenCell(f.FirstSeen)),
		tile("last_seen", "Last seen", q.seenCell(f.LastSeen)),
		tile("issue", "Issue", trackerCell(f, draft, time.Time{})),
	).hiding(cmp.Or(when(q.RedAnyway, "red"), "failed"))
}

func tile(key, title string, cell table.Cell) column[struct{}] {
	return text(key, title, func(struct{}) table.Cell { return cell })
}

func tiles(columns ...column[struct{}]) listing {
	return list(make([]struct{}, 1), "", columns...).as(table.Tiles)
}
