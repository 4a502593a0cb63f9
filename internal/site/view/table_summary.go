package view

import (
	"cmp"
	"strings"
	"time"

	"flakeboard/internal/report"
	"flakeboard/internal/site/table"
	"flakeboard/internal/text/plain"
)

// summary is the headline figures of the builds in the block's scope.
func (q *query) summary() listing {
	weeks := q.weeks(true)
	sum := q.In(weeks)
	if place := q.place(); place != nil {
		sum = place.In(weeks)
	}
	// A single week is set against the one before, if the history covers that. Anything longer is only described.
	var before *report.Week
	if len(weeks) == 1 && q.place() == nil {
		before = q.wholeWeekBefore(weeks[0])
	}
	against := func(figure func(*report.Week) int, otherwise string) string {
		if before == nil {
			return otherwise
		}
		return plain.Number(figure(before)) + " in " + when(weeks[0].InProgress, "all of ") + before.Name[len("2026-"):]
	}
	failed := tile("failed", "Builds failed by a flake", numberCell(sum.Failed).Over(plain.Number(sum.Red)+" by flakes alone"))
	red := tile("red", "Builds turned red", numberCell(sum.Red).Over(against(func(w *report.Week) int { return w.Red }, "by flakes alone")))
	l := tiles(
		tile("rate", "Builds hit by a flake", rateCell(sum.Rate).Over(when(sum.Runs > 0, "%s · 95%% interval %s",
			Rate(sum.Rate).Counts(), Rate(sum.Rate).Interval()))),
		failed, red,
		tile("hours", "Hours lost", hoursCell(sum.Counts).Over("in those builds")),
		tile("tests", "Tests that flaked",
			numberCell(len(q.flaked())).Over(against(func(w *report.Week) int { return len(q.FlakedIn([]*report.Week{w})) }, ""))),
		tile("builds", "Builds", numberCell(sum.Builds).Over(plain.Number(sum.Runs)+" count towards the rate")),
		tile("untracked", "Causes with no issue", numberCell(len(q.Untracked(q.week))).Over(strings.TrimPrefix(q.recentPeriod(), "from "))),
	).hiding(cmp.Or(when(q.RedAnyway, "red"), "failed")).titled("", q.period())
	if q.week != nil {
		return l.hiding("builds")
	}
	return l.hiding("untracked")
}

// wholeWeekBefore returns the week before w, or nil if the history lacks its first day or it has too few builds to compare.
func (v *View) wholeWeekBefore(w *report.Week) *report.Week {
	weeks := v.WeeksTo(w.Index, 2)
	if len(weeks) < 2 || weeks[0].Runs < report.BuildsToChange || !v.Start.Before(weeks[0].Start.AddDate(0, 0, 1)) {
		return nil
	}
	return weeks[0]
}

func (q *query) testSummary(subject flakeSubject) listing {
	f, draft := subject.flake()
	whole := when(f.Runs > 0, "%s", days(q.Start, q.End))
	return tiles(
		tile("status", "Status", statusCell(f.Status)),
		tile("rate", "Rate", headlineCell(f.Headline, "")),
		tile("failed", "Builds failed", numberCell(f.Failed).Over(whole)),
		tile("red", "Builds turned red", numberCell(f.Red).Over(details(when(f.Seconds > 0, "%s", timeSpent(f.Seconds)), whole))),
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
