package view

import (
	"cmp"
	"slices"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/report"
	"flakeboard/internal/site/table"
	"flakeboard/internal/text/plain"
)

// flaked lists the tests that flaked within the block's weeks and place, the most harmful first.
func (q *query) flaked() []report.Ranked {
	if place := q.place(); place != nil {
		return q.FlakedAt(place, q.weeks(true))
	}
	return q.FlakedIn(q.weeks(true))
}

// rank is like flaked. With a weeks key, it leaves out the flakes that had ended before the last week.
func (q *query) rank() []report.Ranked {
	if q.window > 0 {
		return keep(q.flaked(), report.Ranked.Hurts)
	}
	return q.flaked()
}

// rankedFlake is a row of a ranking, whether it is a test or a cause.
type rankedFlake struct {
	*report.Flake
	report.Share
	subject flakeSubject
	draft   *report.Draft
	owners  []string
}

// flakeFigures are the figures of a row of a ranking, on the whole farm or on one platform.
type flakeFigures struct {
	report.Share
	stats    *report.Stats
	headline report.Headline
}

func (r rankedFlake) figures() flakeFigures { return flakeFigures{r.Share, &r.Stats, r.Headline} }

// showsHeadlines reports whether a ranking describes the present, and so shows each flake's headline rate.
func (q *query) showsHeadlines() bool {
	return q.place() == nil && q.moment().IsZero() && (q.window == q.RecentWeeks || q.week == nil && q.window == 0)
}

// ranking lists tests or causes, with the column that names them first.
func ranking[Row any](q *query, rows []Row, name column[Row], of func(Row) rankedFlake, trend func(Row) table.Cell) listing {
	figures := figureColumns(q, func(r Row) flakeFigures { return of(r).figures() })
	// The trend comes after the first of the figures, which is the status.
	figures = slices.Insert(figures, 1, text("trend", "By week", trend))
	// A filter by platform needs each platform's own figures. Those cost too much to work out for every past week.
	isRecent := q.week == nil || q.week.Index >= q.Recent()[0].Index
	names := []column[Row]{name}
	if isRecent {
		names = append(names, platformFilter(q, of))
	}
	l := list(rows, "No test flaked.", slices.Concat(names, figures, workColumns(q, of))...)
	if q.place() == nil && isRecent {
		l.byPlatform = func(shown int) []platformListing { return q.rankByPlatform(transform(first(rows, shown), of)) }
	}
	return l.hiding("interval", "red", "first_seen", "last_seen", "owner", "assignee")
}

func platformFilter[Row any](q *query, of func(Row) rankedFlake) column[Row] {
	return filter("platform", "Platform", func(r Row) []string {
		if place := q.place(); place != nil {
			return []string{place.Builders[0].Platform.Name}
		}
		return of(r).FlakyPlatformsBy(q.moment())
	})
}

// figureColumns are the columns and the filter of a ranking that differ from one platform to another.
func figureColumns[Row any](q *query, of func(Row) flakeFigures) []column[Row] {
	rate := func(r Row) report.Headline { return of(r).headline }
	title := "Rate"
	if !q.showsHeadlines() && len(q.Weeks) > 0 {
		from, to := q.coveredUntil(q.weeks(true), q.newestOf(q.subject))
		rate = func(r Row) report.Headline { return report.Headline{Counts: of(r).Within, From: from, To: to} }
		title = cmp.Or(when(q.place() != nil, "Rate here"), "Rate in this period")
	}
	// A headline rate has its own dates, so the other figures say that they cover all time.
	period, allTime := q.period(), when(q.showsHeadlines() && q.window == 0, ", all time")
	return []column[Row]{
		text("status", "Status", func(r Row) table.Cell { return statusCell(of(r).StatusThere) }),
		figure("rate", title, func(r Row) table.Cell { return headlineCell(rate(r), period) }),
		figure("interval", "95% interval", func(r Row) table.Cell { return table.Text(Rate(rate(r).Rate).Interval()) }),
		figure("harm", q.harmTitle()+allTime, func(r Row) table.Cell { return numberCell(of(r).Within.Harm) }),
		figure("red", "Red builds"+allTime, func(r Row) table.Cell { return numberCell(of(r).Within.Red) }),
		figure("hours", "Hours lost"+allTime, func(r Row) table.Cell { return hoursCell(of(r).Within) }),
		text("first_seen", "First seen", func(r Row) table.Cell { return q.seenCell(of(r).stats.FirstSeen) }),
		text("last_seen", "Last seen", func(r Row) table.Cell { return q.seenCell(of(r).stats.LastSeen) }),
		filter("status", "Status", func(r Row) []string { return []string{of(r).StatusThere.String()} }),
	}
}

// workColumns are the columns and filters of a ranking that say who is working on a flake.
func workColumns[Row any](q *query, of func(Row) rankedFlake) []column[Row] {
	return []column[Row]{
		text("issue", "Issue", func(r Row) table.Cell { return q.rankedTracker(of(r)) }),
		text("owner", "Owner", func(r Row) table.Cell { return q.ownerCell(of(r).owners, of(r).TrackerAt(q.moment())) }),
		text("assignee", "Assignee", func(r Row) table.Cell { return assigneeCell(of(r).TrackerAt(q.moment())) }),
		filter("issue", "Issue", func(r Row) []string { return q.tracking(of(r).Flake, of(r).draft, q.moment()) }),
		filter("owner", "Owner", func(r Row) []string { return q.ownerValues(of(r).owners) }),
	}
}

func (q *query) rankedTracker(r rankedFlake) table.Cell {
	if moment := q.moment(); r.draft == nil && !moment.IsZero() && !r.StatusThere.Over() && r.TrackerAt(moment) == nil {
		return table.Text("no issue") // The flake has since ended or been reported, so it has no draft.
	}
	if place := q.place(); place != nil && r.Tracker() != nil && r.TrackerOn(place.Builders...) == nil {
		return trackerCell(&report.Flake{}, r.draft, q.moment())
	}
	return trackerCell(r.Flake, r.draft, q.moment())
}

func (v *View) harmTitle() string { return cmp.Or(when(v.RedAnyway, "Failed builds"), "Red builds") }

// harmCount is like "3 red builds".
func (v *View) harmCount(counts report.Counts) string {
	return plain.Count(counts.Harm, cmp.Or(when(v.RedAnyway, "failed build"), "red build"))
}

func (q *query) flakes() listing {
	type row = report.Ranked
	name := text("test", "Test", func(r row) table.Cell {
		platforms := when(q.place() == nil, "%s", listed(r.FlakyPlatformsBy(q.moment()), 2))
		return testCell(r.Test).Over(details(when(r.IsSummary, "summary of a job"), platforms))
	})
	of := func(r row) rankedFlake { return rankedFlake{&r.Flake, r.Share, testSubject{r.Test}, r.Draft, r.Owners} }
	return ranking(q, q.rank(), name, of, q.rankedTrend).titled("Flaky tests", q.period())
}

func (q *query) rankedTrend(r report.Ranked) table.Cell {
	if q.place() == nil {
		return q.flakeTrend(&r.Flake)
	}
	runs := q.RunsOf(r.ID)
	return trendCell(q.Weeks, 0, func(week *report.Week) stats.Rate {
		return runs.InWeek(week.Index, q.builders()...).Rate
	})
}

func (q *query) flakeTrend(flake *report.Flake) table.Cell {
	return trendCell(q.weeksSoFar(), 0, func(week *report.Week) stats.Rate { return flake.In([]*report.Week{week}).Rate })
}

func (q *query) tryFlakes() listing {
	type row = *report.Test
	rows := keep(q.Tests, hasFlakedInTry)
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(b.Try.Flaky, a.Try.Flaky) })
	return list(rows, "No flakes in pre-merge builds.",
		text("test", "Test", testCell),
		figure("try", "Pre-merge rate", func(t row) table.Cell { return rateCell(t.Try) }),
		figure("rate", "Main-line rate", func(t row) table.Cell { return rateCell(t.MainLine()) }),
		text("issue", "Issue", testTrackerCell),
	).titled("Flakes before and after the merge", q.periodOf(q.Weeks))
}

// weeksSoFar end with the block's week, or with the newest.
func (q *query) weeksSoFar() []*report.Week {
	if q.week != nil {
		return q.Weeks[:q.week.Index+1]
	}
	return q.Weeks
}
