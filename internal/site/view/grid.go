package view

import (
	"cmp"
	"fmt"
	"slices"

	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/report"
	"flakeboard/internal/site/chart"
	"flakeboard/internal/site/table"
	"flakeboard/internal/text/plain"
)

// strips shows a test's newest runs on each builder that has run it, first on those where it flakes.
func (q *query) strips(test testSubject) listing {
	type row = *report.Builder
	runs, builders := test.runs(q.View), test.FlakyBuilders()
	total := func(b row) report.Counts { return runs.On(b) }
	flaky := len(builders)
	for _, on := range test.Platforms {
		builders = append(builders, keep(on.Platform.Builders,
			func(b row) bool { return !slices.Contains(builders[:flaky], b) && total(b).Runs > 0 })...)
	}
	l := list(builders, "No run is on record.",
		text("builder", "Builder", func(b row) table.Cell { return table.Of(placeSpan(&b.Place)) }),
		text("strip", "Newest runs", func(b row) table.Cell { return q.stripCell(runs.Strip(b, chart.StripLength)) }),
		text("time", "Reaching back to", func(b row) table.Cell { return q.stripStart(runs.Strip(b, chart.StripLength)) }),
		figure("rate", "All time", func(b row) table.Cell {
			return table.Text(Rate(total(b).Rate).String()).SortedBy(total(b).Value())
		}),
	).exportedBy(exportCommand("test_weeks", test.Test))
	l.legend = stripLegend()
	q.limit = min(cmp.Or(q.limit, defaultRows), flaky+maxQuietRows)
	return l
}

func (q *query) stripStart(strip []report.Run) table.Cell {
	if len(strip) == 0 {
		return table.Text(nothing)
	}
	return dateCell(q.Build(strip[0].Build).Time())
}

func (q *query) stripCell(strip []report.Run) table.Cell {
	flaky, other := 0, 0
	runs := transform(strip, func(run report.Run) chart.Run {
		if run.Failure < 0 {
			return chart.Run{Tone: chart.Good}
		}
		cause, build := q.Verdicts.Of(run.Failure), q.Build(run.Build)
		if cause == verdict.Flaky {
			flaky++
		} else {
			other++
		}
		return chart.Run{
			Tone: verdictLooks[cause].tone, Link: webAddress(build.URL()),
			Tip: fmt.Sprintf("%s: build %s, %s", cause, shortName(build.Number), moment(build.Time())),
		}
	})
	return table.Of(smallSpan(chart.Strip(runs,
		fmt.Sprintf("%s: %d flaky, %s", plain.Count(len(runs), "run"), flaky, plain.Count(other, "other failure")))))
}

func stripLegend() []table.Span {
	var spans []table.Span
	for _, cause := range shownVerdicts() {
		spans = append(spans, smallSpan(chart.StripKey(verdictLooks[cause].tone)),
			table.Span{Text: " " + cause.String() + " · "})
	}
	return append(spans, table.Span{Text: "the rest passed. "})
}
