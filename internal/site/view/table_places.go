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
func countColumns[Row any](countsOf func(Row) report.Counts) []column[Row] {
	return []column[Row]{
		figure("rate", "Builds hit", func(r Row) table.Cell { return rateCell(countsOf(r).Rate) }),
		figure("interval", "95% interval", func(r Row) table.Cell {
			return table.Text(cmp.Or(when(countsOf(r).Runs > 0, "%s", Rate(countsOf(r).Rate).Interval()), nothing))
		}),
		figure("red", "Red builds", func(r Row) table.Cell { return numberCell(countsOf(r).Red) }),
		figure("hours", "Hours", func(r Row) table.Cell { return hoursCell(countsOf(r)) }),
	}
}

// placeRow is a platform or a builder within the block's weeks.
type placeRow struct {
	*report.Place
	Within report.Counts
	// builder is nil for a platform.
	builder *report.Builder
	detail  string
}

func (q *query) placeRow(place *report.Place, builder *report.Builder, detail string) placeRow {
	row := placeRow{Place: place, builder: builder, detail: detail}
	for _, week := range q.weeks(true) {
		row.Within = row.Within.Plus(place.Weeks[week.Index].Counts)
	}
	return row
}

// placeList ranks places by harm.
func (q *query) placeList(key, title string, rows []placeRow, more ...column[placeRow]) listing {
	slices.SortStableFunc(rows, func(a, b placeRow) int { return report.CompareHarm(a.Within, b.Within) })
	// The sparklines share a scale, which a week of a few builds does not set.
	top := 0.0
	for _, row := range rows {
		top = max(top, row.Within.Value())
	}
	return list(rows, "No builds.", slices.Concat([]column[placeRow]{
		text(key, title, func(r placeRow) table.Cell { return table.Of(placeSpan(r.Place)).Over(r.detail) }),
		text("trend", "By week", func(r placeRow) table.Cell {
			return trendCell(q.weeksSoFar(), top, func(week *report.Week) stats.Rate { return r.Weeks[week.Index].Rate })
		}),
	}, countColumns(func(r placeRow) report.Counts { return r.Within }), more)...)
}

func (q *query) platformTable() listing {
	rows := transform(q.Platforms, func(p *report.Platform) placeRow {
		return q.placeRow(&p.Place, nil, plain.Count(len(p.Builders), "builder"))
	})
	return q.placeList("platform", "Platform", rows).fullIn("all platforms", platformsPath)
}

func (q *query) builderTable() listing {
	rows := transform(q.builders(), func(b *report.Builder) placeRow {
		return q.placeRow(&b.Place, b, strings.Join(present(when(q.platform == nil, "%s", shortName(b.Platform.Name)),
			when(b.Try == b.Builds, "try builds only")), " · "))
	})
	return q.placeList("builder", "Builder", rows,
		figure("builds", "Builds", func(r placeRow) table.Cell { return numberCell(r.Builds) }),
		figure("assumed", "Passes assumed", func(r placeRow) table.Cell { return numberCell(r.Assumed) }),
		figure("pruned", "Logs pruned", func(r placeRow) table.Cell { return numberCell(r.Pruned) }),
		text("last_seen", "Last build", func(r placeRow) table.Cell {
			cell := q.seenCell(r.builder.Newest)
			if r.builder.Silent {
				cell.Spans = append(cell.Spans, table.Span{Text: " silent", Label: labelWarning})
			}
			return cell
		}),
	).fullIn("all builders", "builders/index.html")
}

func (q *query) workers() listing {
	rows := slices.SortedStableFunc(slices.Values(q.builder.Workers), func(a, b report.Worker) int {
		return report.CompareHarm(a.Counts, b.Counts)
	})
	return list(rows, "Its builds name no worker.", slices.Concat(
		[]column[report.Worker]{text("name", "Worker",
			func(w report.Worker) table.Cell { return table.Of(nameSpan(w.Name, "")) })},
		countColumns(func(w report.Worker) report.Counts { return w.Counts }),
	)...)
}

func (q *query) weekTable() listing {
	weeks := slices.Clone(q.weeks(false))
	slices.Reverse(weeks)
	type week = *report.Week
	l := list(weeks, "No builds.", slices.Concat(
		[]column[week]{text("week", "Week", func(w week) table.Cell {
			return table.Of(linkSpan(linkTo(w.Name, w.Path))).Over(datesOf(w) + when(w.InProgress, ", in progress"))
		})},
		countColumns(func(w week) report.Counts { return q.totalsIn(w).Counts }),
		[]column[week]{
			text("change", "Against the week before", func(w week) table.Cell {
				return changeCell(q.Compare(q.builders(), w.Index))
			}),
			figure("builds", "Builds", func(w week) table.Cell { return numberCell(q.totalsIn(w).Builds) }),
			figure("regressions", "Regressions", func(w week) table.Cell { return numberCell(len(w.Regressions)) }),
			figure("outages", "Outages", func(w week) table.Cell { return numberCell(len(w.Outages)) }),
		},
	)...).fullIn("all weeks", weeksPath)
	if q.place() != nil {
		// Those two count the whole farm.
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
