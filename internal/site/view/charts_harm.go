package view

import (
	"cmp"
	"fmt"
	"slices"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/report"
	"flakeboard/internal/site/chart"
	"flakeboard/internal/text/plain"
)

const (
	defaultBars        = 6
	defaultHeatmapRows = 10
	maxHeatmapColumns  = 8
)

// harmed is a bar of the chart of harm.
type harmed struct {
	name, path string
	report.Counts
}

// harm shares out the builds: among causes or, at a place, tests.
// One that two flakes hit counts for both, so the shares are of the sum over flakes.
func (d drawing) harm() *chart.Chart {
	noun := "cause"
	causes := keep(d.CausesIn(d.weeks(true)), func(r report.RankedCause) bool { return d.window == 0 || r.Hurts() })
	rows := transform(causes, func(r report.RankedCause) harmed { return harmed{causeName(r.Cause), r.Path, r.Within} })
	if d.place() != nil {
		noun = "test"
		rows = transform(d.rankedTests(), func(r report.Ranked) harmed { return harmed{r.Name, r.Path, r.Within} })
	}
	rows = keep(rows, func(r harmed) bool { return r.Harm > 0 })
	if len(rows) == 0 {
		return nil
	}
	total := 0
	for _, row := range rows {
		total += row.Harm
	}
	bar := func(name string, red int) chart.Bar {
		share := float64(red) / float64(total)
		return chart.Bar{
			Name: name, Value: share, Figure: plain.Percent(share),
			Tip: fmt.Sprintf("%s\n%s, %s of the total", shortName(name), d.harmCount(report.Counts{Harm: red}), plain.Percent(share)),
		}
	}
	var bars chart.Bars
	rest := total
	for _, row := range first(rows, cmp.Or(d.limit, defaultBars)) {
		b := bar(row.name, row.Harm)
		b.Link, rest = d.href(row.path), rest-row.Harm
		bars = append(bars, b)
	}
	summary := fmt.Sprintf("The top %s is %s, with %s.", noun, shortName(rows[0].name), bars[0].Figure) +
		when(len(bars) > 1, " The top %d together have %s.", len(bars), plain.Percent(1-float64(rest)/float64(total)))
	if rest > 0 {
		b := bar(plain.Count(len(rows)-len(bars), "other "+noun), rest)
		b.Rest = true
		bars = append(bars, b)
	}
	return &chart.Chart{
		Title: d.harmTitle() + ", by " + noun, Units: "Share of the total, " + d.period(),
		Summary: summary, Plot: bars,
	}
}

func (d drawing) rankedTests() []report.Ranked {
	return keep(d.rank(), func(r report.Ranked) bool { return !r.IsSummary })
}

// platformRates is one column of a heatmap.
type platformRates struct {
	platform *report.Platform
	rates    []stats.Rate
	sum      stats.Rate
}

// heatmapColumns returns the platforms on which the tests flaked most, in order of name.
func (d drawing) heatmapColumns(rows []report.Ranked) []platformRates {
	weeks := d.weeks(true)
	columns := transform(d.Platforms, func(p *report.Platform) platformRates { return platformRates{platform: p} })
	for _, row := range rows {
		runs := d.RunsOf(row.ID)
		for i := range columns {
			c := &columns[i]
			rate := runs.Between(weeks[0].Start, weeks[len(weeks)-1].End, c.platform.Builders...).Rate
			c.rates, c.sum = append(c.rates, rate), c.sum.Plus(rate)
		}
	}
	columns = keep(columns, func(c platformRates) bool { return c.sum.Runs > 0 })
	slices.SortStableFunc(columns, func(a, b platformRates) int { return cmp.Compare(b.sum.Flaky, a.sum.Flaky) })
	columns = first(columns, maxHeatmapColumns)
	slices.SortFunc(columns, func(a, b platformRates) int { return cmp.Compare(a.platform.Name, b.platform.Name) })
	return columns
}

func (d drawing) heatmap() *chart.Chart {
	rows := first(d.rankedTests(), cmp.Or(d.limit, defaultHeatmapRows))
	if len(rows) == 0 {
		return nil
	}
	plot := &chart.Heatmap{Rows: transform(rows, func(r report.Ranked) string { return r.Name })}
	for x, column := range d.heatmapColumns(rows) {
		plot.Columns = append(plot.Columns, column.platform.Name)
		for y, rate := range column.rates {
			if rate.Runs > 0 {
				plot.Cells = append(plot.Cells, chart.Cell{
					Row: y, Column: x, Value: rate.Value(), Figure: Rate(rate).Percent(), Link: d.href(rows[y].Path),
					Tip: fmt.Sprintf("%s\n%s on %s", shortName(rows[y].Name), Rate(rate), shortName(column.platform.Name)),
				})
			}
		}
	}
	hottest := slices.MaxFunc(plot.Cells, func(a, b chart.Cell) int { return cmp.Compare(a.Value, b.Value) })
	return &chart.Chart{
		Title: "Where the worst tests flake",
		Units: "Share of runs that flaked, " + d.period() + "; blank where a test did not run", Plot: plot,
		Summary: fmt.Sprintf("%s on %s. The highest rate: %s.", plain.Count(len(rows), "test"),
			plain.Count(len(plot.Columns), "platform"), plain.Line(hottest.Tip)),
	}
}
