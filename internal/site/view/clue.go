package view

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"flakeboard/internal/analysis/clue"
	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/report"
	"flakeboard/internal/site/chart"
	"flakeboard/internal/site/markdown"
	"flakeboard/internal/text/plain"
)

func (v *View) cluesData(f *report.Flake) []Clue {
	return transform(f.Clues, func(c clue.Clue) Clue { return Clue{c.Kind.String(), v.Finding(c)} })
}

func checkClueKind(block markdown.Block, settings chartSettings) error {
	var kinds []string
	for kind := range clue.Together + 1 {
		kinds = append(kinds, kind.String())
	}
	if settings.Kind != "" && (settings.Data != "clue" || !slices.Contains(kinds, settings.Kind)) {
		return block.Errorf("kind", `kind goes with data = "clue", and is one of %s`, listed(kinds, len(kinds)))
	}
	return nil
}

func (d drawing) clue() *chart.Chart {
	clues := keep(d.flake().Clues, func(c clue.Clue) bool { return d.kind == "" || c.Kind.String() == d.kind })
	if len(clues) == 0 {
		return nil
	}
	c := clues[0]
	drawn := &chart.Chart{Units: "Share of runs that flaked, on the builders where it flakes, " +
		during(d.TimeOf(d.flake().FirstSeen), d.TimeOf(d.flake().LastSeen))}
	switch c.Kind {
	case clue.Worker:
		drawn.Title, drawn.Plot = "By worker", workerBars(c)
	case clue.Hour:
		drawn.Title, drawn.Plot = "By start hour of the build, in UTC", hourPlot(c)
	case clue.Weekday:
		drawn.Title, drawn.Plot = "By weekday, in UTC", weekdayBars(c)
	case clue.Load:
		drawn.Title, drawn.Plot = "By build duration", loadBars(c)
	case clue.Together:
		bars := transform(c.Parts, func(p clue.Part) chart.Bar { return rateBar(p.Name, p.Rate, true) })
		drawn.Title = "Rate in builds where another test flaked too"
		drawn.Plot = append(chart.Bars(bars), rateBar("None of these", c.Elsewhere, false))
	case clue.Duration:
		drawn.Title, drawn.Plot = "Test duration", d.creepBars(c.Creep)
		drawn.Units = "Median duration of passing runs on " + shortName(d.BuilderOf(c.Creep.Stages[0].First).Name)
	}
	drawn.Summary = d.Finding(c)
	return drawn
}

func rateBar(name string, rate stats.Rate, marked bool) chart.Bar {
	return chart.Bar{
		Name: name, Value: 100 * rate.Value(), Figure: plain.Percent(rate.Value()), Rest: !marked,
		Tip: name + "\n" + Rate(rate).String(),
	}
}

// workerBars has the workers that stand out, and then the busiest.
func workerBars(c clue.Clue) (bars chart.Bars) {
	const mostBars = 6
	others := keep(c.Parts, func(p clue.Part) bool { return !p.Marked && p.Name != "" })
	slices.SortStableFunc(others, func(a, b clue.Part) int { return cmp.Compare(b.Runs, a.Runs) })
	rest := c.Here.Plus(c.Elsewhere)
	for _, p := range first(append(c.Marked(), others...), mostBars) {
		bars, rest = append(bars, rateBar(p.Name, p.Rate, p.Marked)), rest.Minus(p.Rate)
	}
	if rest.Runs > 0 {
		bars = append(bars, rateBar("All other workers", rest, false))
	}
	return bars
}

func hourPlot(c clue.Clue) *chart.Rate {
	plot := &chart.Rate{}
	for hour, p := range c.Parts {
		label := fmt.Sprintf("%02d:00", hour)
		low, high := p.Interval()
		tip := "From " + label + "\n" + Rate(p.Rate).String()
		plot.Periods = append(plot.Periods, chart.Period{Label: label, Tip: tip})
		plot.Points = append(plot.Points, chart.Point{Rate: p.Value(), Low: low, High: high, Known: p.Runs > 0})
	}
	return plot
}

func weekdayBars(c clue.Clue) (bars chart.Bars) {
	for i := range c.Parts {
		if day := time.Weekday((i + 1) % len(c.Parts)); c.Parts[day].Runs > 0 {
			bars = append(bars, rateBar(day.String(), c.Parts[day].Rate, c.Parts[day].Marked))
		}
	}
	return bars
}

func loadBars(c clue.Clue) chart.Bars {
	return transform(c.Parts, func(p clue.Part) chart.Bar {
		name := cmp.Or(when(p.Slowness > 0, "At least %.3g times as long", p.Slowness), "Usual duration or less")
		return rateBar(name, p.Rate, p.Marked)
	})
}

func (d drawing) creepBars(creep *clue.Creep) (bars chart.Bars) {
	add := func(name string, seconds float64, passed bool) {
		figure := report.Seconds(seconds)
		bars = append(bars, chart.Bar{
			Name: name, Value: seconds, Figure: figure, Tip: name + "\n" + figure, Rest: passed,
		})
	}
	for _, stage := range creep.Stages {
		add(days(d.TimeOf(stage.First), d.TimeOf(stage.Last)), stage.Seconds, true)
	}
	add("Timeout", creep.Limit, false)
	return bars
}
