package view

import (
	"cmp"
	"slices"
	"strings"

	"flakeboard/internal/analysis/flake"
	"flakeboard/internal/report"
	"flakeboard/internal/site/table"
	"flakeboard/internal/text/plain"
)

// tallyColumns are the figures of any group of builds.
func tallyColumns[Row any](tallyOf func(Row) report.Tally) []column[Row] {
	return []column[Row]{
		figure("rate", "Builds hit", func(r Row) table.Cell { return rateCell(tallyOf(r).Rate) }),
		figure("interval", "95% interval", func(r Row) table.Cell {
			return table.Text(cmp.Or(when(tallyOf(r).Runs > 0, "%s", Rate(tallyOf(r).Rate).Interval()), nothing))
		}),
		figure("red", "Red builds", func(r Row) table.Cell { return numberCell(tallyOf(r).Red) }),
		figure("hours", "Hours", func(r Row) table.Cell { return hoursCell(tallyOf(r)) }),
	}
}

// placeRow is a platform or a builder within the block's weeks.
type placeRow struct {
	*report.Place
	tally report.Tally
	// builder is nil for a platform.
	builder *report.Builder
	detail  string
}

func (q *query) placeRow(place *report.Place, builder *report.Builder, detail string) placeRow {
	row := placeRow{Place: place, builder: builder, detail: detail}
	for _, week := range q.weeks(true) {
		row.tally = row.tally.Plus(place.Weeks[week.Index].Tally)
	}
	return row
}

// placeList ranks places by harm.
func (q *query) placeList(key, title string, rows []placeRow, more ...column[placeRow]) listing {
	slices.SortStableFunc(rows, func(a, b placeRow) int { return report.CompareHarm(a.tally, b.tally) })
	// The sparklines share a scale, which a week of a few builds does not set.
	top := 0.0
	for _, row := range rows {
		top = max(top, row.tally.Value())
	}
	return list(rows, "No builds.", slices.Concat([]column[placeRow]{
		text(key, title, func(r placeRow) table.Cell { return table.Of(placeSpan(r.Place)).Over(r.detail) }),
		text("trend", "By week", func(r placeRow) table.Cell {
			return trendCell(q.weeksSoFar(), top, func(week *report.Week) flake.Rate { return r.Weeks[week.Index].Rate })
		}),
	}, tallyColumns(func(r placeRow) report.Tally { return r.tally }), more)...)
}

func (q *query) platformTable() listing {
	rows := transform(q.Platforms, func(p *report.Platform) placeRow {
		return q.placeRow(&p.Place, nil, plain.Count(len(p.Builders), "builder"))
	})
	return q.placeList("platform", "Platform", rows).fullIn("all platforms", platformsPath)
}

func (q *query) builderTable() listing {
	rows := transform(q.builders(), func(b *report.Builder) placeRow {
		return q.placeRow(&b.Place, b, strings.Join(present(when(q.platform == nil, "%s", shortName(b.Platform.Name)), when(b.Try == b.Builds, "try builds only")), " · "))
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
	rows := slices.SortedStableFunc(slices.Values(q.builder.Workers), func(a, b report.Worker) int { return report.CompareHarm(a.Tally, b.Tally) })
	return list(rows, "Its builds name no worker.", slices.Concat(
		[]column[report.Worker]{text("name", "Worker", func(w report.Worker) table.Cell { return table.Of(nameSpan(w.Name, "")) })},
		tallyColumns(func(w report.Worker) report.Tally { return w.Tally }),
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
		tallyColumns(func(w week) report.Tally { return q.totalsIn(w).Tally }),
		[]column[week]{
			text("change", "Against the week before", func(w week) table.Cell { return directionCell(q.Compare(q.builders(), w.Index).Direction) }),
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
