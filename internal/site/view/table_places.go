package view

import (
	"cmp"
	"slices"
	"strings"

	"flakeboard/internal/report"
	"flakeboard/internal/site/chart"
	"flakeboard/internal/site/table"
	"flakeboard/internal/text/plain"
)

// countColumns are the figures of any group of builds.
func countColumns[Row any](v *View, totalsOf func(Row) report.Totals) []column[Row] {
	return []column[Row]{
		figure("lead", v.leadTitle(), func(r Row) table.Cell { return v.leadCell(totalsOf(r).Lead) }),
		figure("rate", "Builds with a flake", func(r Row) table.Cell { return rateCell(totalsOf(r).Rate) }),
		figure("interval", "95% interval", func(r Row) table.Cell {
			return table.Text(cmp.Or(when(totalsOf(r).Runs > 0, "%s", Rate(totalsOf(r).Rate).Interval()), nothing))
		}),
		figure("harm", v.harmTitle(), func(r Row) table.Cell { return numberCell(totalsOf(r).Harm) }),
		figure("red", "Red builds", func(r Row) table.Cell { return numberCell(totalsOf(r).Red) }),
		figure("hours", "Hours lost", func(r Row) table.Cell { return hoursCell(totalsOf(r).Counts) }),
	}
}

// minorCounts are the countColumns that a table shows only on request.
func (v *View) minorCounts() []string {
	return present("rate", "interval", "red", when(!v.LeadsWithFailures, "harm"))
}

// placeRow is a platform or a builder within the block's weeks.
type placeRow struct {
	*report.Place
	Within report.Totals
	// builder is nil for a platform.
	builder *report.Builder
	detail  string
}

func (q *query) placeRow(place *report.Place, builder *report.Builder, detail string) placeRow {
	return placeRow{place, place.In(q.weeks(true)), builder, detail}
}

// placeList ranks places by harm.
func (q *query) placeList(key, title string, rows []placeRow, more ...column[placeRow]) listing {
	rows = keep(rows, func(r placeRow) bool { return r.Within.Builds > 0 })
	slices.SortStableFunc(rows, func(a, b placeRow) int { return report.CompareHarm(a.Within.Counts, b.Within.Counts) })
	// The sparklines share a scale. It comes from the overall rates, since a week with few builds can have an extreme rate.
	top := 0.0
	for _, row := range rows {
		top = max(top, row.Within.Lead.Mean())
	}
	return list(rows, "No builds.", slices.Concat([]column[placeRow]{
		text(key, title, func(r placeRow) table.Cell { return table.Of(placeSpan(r.Place)).Over(r.detail) }),
		text("trend", "By week", func(r placeRow) table.Cell {
			weeks := last(q.weeksSoFar(), trendWeeks)
			points := transform(weeks, func(w *report.Week) chart.Point { return q.leadPoint(r.Weeks[w.Index].Lead, w.InProgress) })
			words := transform(weeks, func(w *report.Week) string { return q.leadCell(r.Weeks[w.Index].Lead).Spans[0].Text })
			return table.Of(smallSpan(chart.Sparkline(points, top, "By week: "+listed(words, len(words)))))
		}),
	}, countColumns(q.View, func(r placeRow) report.Totals { return r.Within }), more)...).
		hiding(q.minorCounts()...).titled(title+"s", q.period())
}

func (q *query) platformTable() listing {
	rows := transform(q.Platforms, func(p *report.Platform) placeRow {
		return q.placeRow(&p.Place, nil, plain.Count(len(p.Builders), "builder"))
	})
	return q.placeList("platform", "Platform", rows)
}

func (q *query) builderTable() listing {
	rows := transform(q.builders(), func(b *report.Builder) placeRow {
		return q.placeRow(&b.Place, b, strings.Join(present(when(q.place() == nil, "%s", shortName(b.Platform.Name)),
			when(b.Try == b.Builds, "pre-merge builds only")), " · "))
	})
	return q.placeList("builder", "Builder", rows,
		figure("builds", "Builds", func(r placeRow) table.Cell { return numberCell(r.Within.Builds) }),
		figure("assumed", "Passes assumed", func(r placeRow) table.Cell { return numberCell(r.Within.Assumed) }),
		figure("pruned", "Logs deleted", func(r placeRow) table.Cell { return numberCell(r.Within.Pruned) }),
		text("last_seen", "Last build", func(r placeRow) table.Cell {
			cell := q.seenCell(r.builder.Newest)
			if r.builder.Silent {
				cell.Spans = append(cell.Spans, table.Span{Text: " stopped reporting", Label: labelWarning})
			}
			return cell
		}),
		filter("platform", "Platform", func(r placeRow) []string { return []string{r.builder.Platform.Name} }),
		filter("status", "Status", func(r placeRow) []string { return []string{cmp.Or(when(r.builder.Silent, "silent"), "building")} }),
	)
}

func (q *query) workers(builder builderSubject) listing {
	rows := slices.SortedStableFunc(slices.Values(q.WorkersOf(builder.Builder)), func(a, b report.Worker) int {
		return report.CompareHarm(a.Counts, b.Counts)
	})
	return list(rows, "No worker's name was recorded.", slices.Concat(
		[]column[report.Worker]{text("name", "Worker",
			func(w report.Worker) table.Cell { return table.Of(nameSpan(w.Name, "")) })},
		countColumns(q.View, func(w report.Worker) report.Totals { return w.Totals }),
	)...).hiding(q.minorCounts()...).titled("Workers", q.periodOf(q.Weeks))
}

func (q *query) weekTable() listing {
	weeks := slices.Clone(q.weeks(false))
	slices.Reverse(weeks)
	type week = *report.Week
	l := list(weeks, "No builds.", slices.Concat(
		[]column[week]{text("week", "Week", func(w week) table.Cell {
			return table.Of(linkSpan(linkTo(w.Name, w.Path))).Over(q.datesCovered(w))
		})},
		// The change follows the lead figure that it is about.
		slices.Insert(countColumns(q.View, q.totalsIn), 1,
			text("change", "Change", func(w week) table.Cell { return changeCell(q.Compare(q.builders(), w.Index)) })),
		[]column[week]{
			figure("builds", "Builds", func(w week) table.Cell { return numberCell(q.totalsIn(w).Builds) }),
			figure("regressions", "Breaks", func(w week) table.Cell { return numberCell(len(q.RegressionsIn([]week{w}))) }),
			figure("outages", "Outages", func(w week) table.Cell { return numberCell(len(q.OutagesIn([]week{w}))) }),
		},
	)...).hiding(q.minorCounts()...).titled("Weeks", "")
	if q.place() != nil {
		// These two columns count the whole farm, not the place.
		l = l.hiding("regressions", "outages")
	}
	return l
}
