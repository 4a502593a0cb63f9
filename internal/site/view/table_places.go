package view

import (
	"cmp"
	"slices"
	"strings"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/report"
	"flakeboard/internal/site/table"
	"flakeboard/internal/text/plain"
)

// countColumns are the figures of any group of builds.
func countColumns[Row any](v *View, countsOf func(Row) report.Counts) []column[Row] {
	return []column[Row]{
		figure("rate", "Builds hit", func(r Row) table.Cell { return rateCell(countsOf(r).Rate) }),
		figure("interval", "95% interval", func(r Row) table.Cell {
			return table.Text(cmp.Or(when(countsOf(r).Runs > 0, "%s", Rate(countsOf(r).Rate).Interval()), nothing))
		}),
		figure("harm", v.harmTitle(), func(r Row) table.Cell { return numberCell(countsOf(r).Harm) }),
		figure("red", "Red builds", func(r Row) table.Cell { return numberCell(countsOf(r).Red) }),
		figure("hours", "Hours", func(r Row) table.Cell { return hoursCell(countsOf(r)) }),
	}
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
		top = max(top, row.Within.Value())
	}
	return list(rows, "No builds.", slices.Concat([]column[placeRow]{
		text(key, title, func(r placeRow) table.Cell { return table.Of(placeSpan(r.Place)).Over(r.detail) }),
		text("trend", "By week", func(r placeRow) table.Cell {
			return trendCell(q.weeksSoFar(), top, func(week *report.Week) stats.Rate { return r.Weeks[week.Index].Rate })
		}),
	}, countColumns(q.View, func(r placeRow) report.Counts { return r.Within.Counts }), more)...).
		hiding("red").titled(title+"s", q.period())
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
			when(b.Try == b.Builds, "try builds only")), " · "))
	})
	return q.placeList("builder", "Builder", rows,
		figure("builds", "Builds", func(r placeRow) table.Cell { return numberCell(r.Within.Builds) }),
		figure("assumed", "Passes assumed", func(r placeRow) table.Cell { return numberCell(r.Within.Assumed) }),
		figure("pruned", "Logs pruned", func(r placeRow) table.Cell { return numberCell(r.Within.Pruned) }),
		text("last_seen", "Last build", func(r placeRow) table.Cell {
			cell := q.seenCell(r.builder.Newest)
			if r.builder.Silent {
				cell.Spans = append(cell.Spans, table.Span{Text: " silent", Label: labelWarning})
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
	return list(rows, "Its builds name no worker.", slices.Concat(
		[]column[report.Worker]{text("name", "Worker",
			func(w report.Worker) table.Cell { return table.Of(nameSpan(w.Name, "")) })},
		countColumns(q.View, func(w report.Worker) report.Counts { return w.Counts }),
	)...).hiding("red").titled("Workers", q.periodOf(q.Weeks))
}

func (q *query) weekTable() listing {
	weeks := slices.Clone(q.weeks(false))
	slices.Reverse(weeks)
	type week = *report.Week
	l := list(weeks, "No builds.", slices.Concat(
		[]column[week]{text("week", "Week", func(w week) table.Cell {
			return table.Of(linkSpan(linkTo(w.Name, w.Path))).Over(q.datesCovered(w))
		})},
		countColumns(q.View, func(w week) report.Counts { return q.totalsIn(w).Counts }),
		[]column[week]{
			text("change", "Against the week before", func(w week) table.Cell {
				return changeCell(q.Compare(q.builders(), w.Index))
			}),
			figure("builds", "Builds", func(w week) table.Cell { return numberCell(q.totalsIn(w).Builds) }),
			figure("regressions", "Regressions", func(w week) table.Cell { return numberCell(len(q.RegressionsIn([]week{w}))) }),
			figure("outages", "Outages", func(w week) table.Cell { return numberCell(len(q.OutagesIn([]week{w}))) }),
		},
	)...).hiding("red").titled("Weeks", "")
	if q.place() != nil {
		// These two columns count the whole farm, not the place.
		l = l.hiding("regressions", "outages")
	}
	return l
}

func directionCell(direction report.Direction) table.Cell {
	switch direction {
	case report.Up:
		return labelCell("up", labelBad)
	case report.Down:
		return labelCell("down", labelGood)
	case report.Level:
		return labelCell("level", labelPlain)
	}
	return table.Text(nothing)
}
