package view

import (
	"maps"
	"slices"

	"flakeboard/internal/report"
	"flakeboard/internal/site/table"
	"flakeboard/internal/text/plain"
)

// platformListing is one platform's own figures for some rows of a ranking.
type platformListing struct {
	listing
	platform string
	// indexes gives the index in the whole ranking of each row.
	indexes []int
}

// rankByPlatform ranks the rows again for each platform on which they have flaked, by the harm on that platform.
func (q *query) rankByPlatform(rows []rankedFlake) (listings []platformListing) {
	type row struct {
		index int
		flakeFigures
	}
	byName := map[string][]row{}
	for i, r := range rows {
		runs, flakyOn := r.subject.runs(q.View), r.FlakyPlatformsBy(q.moment())
		for _, on := range r.Platforms {
			if name := on.Platform.Name; slices.Contains(flakyOn, name) {
				figures := flakeFigures{q.ShareOn(r.Share, runs, &on, q.weeks(true)), &on.Stats, q.HeadlineOf(runs, &on.Stats)}
				byName[name] = append(byName[name], row{i, figures})
			}
		}
	}
	columns := figureColumns(q, func(r row) flakeFigures { return r.flakeFigures })
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		ranked := byName[name]
		slices.SortStableFunc(ranked, func(a, b row) int { return report.CompareShares(a.Share, b.Share) })
		indexes := transform(ranked, func(r row) int { return r.index })
		listings = append(listings, platformListing{list(ranked, "", columns...), name, indexes})
	}
	return listings
}

// breakdown gives each platform's own cells for the columns and the rows that t shows. It is nil if there are none.
func (l listing) breakdown(t *table.Table) *table.Breakdown {
	if l.byPlatform == nil {
		return nil
	}
	platforms := l.byPlatform(len(t.Rows))
	if len(platforms) == 0 {
		return nil
	}
	b := &table.Breakdown{Filter: "platform", Columns: []int{}}
	var columns []int
	for i, shown := range t.Columns {
		if column := slices.Index(platforms[0].columns, shown); column >= 0 {
			b.Columns, columns = append(b.Columns, i), append(columns, column)
		} else if shown.Key == "trend" {
			b.Hidden = append(b.Hidden, i) // A sparkline for each platform would make the page several times larger.
		}
	}
	for _, p := range platforms {
		filters := transform(p.filters, func(of func(int) table.Filter) table.Filter { return of(p.rows) })
		b.Filters = transform(filters, func(f table.Filter) string { return f.Key })
		part := table.Part{Value: plain.Line(p.platform)}
		for row, index := range p.indexes {
			part.Rows = append(part.Rows, table.PartRow{
				Index:  index,
				Cells:  transform(columns, func(column int) table.Cell { return p.cell(row, column) }),
				Values: transform(filters, func(f table.Filter) []string { return f.Rows[row] }),
			})
		}
		b.Parts = append(b.Parts, part)
	}
	return b
}
