package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/site/chart"
	"flakeboard/internal/site/table"
	"flakeboard/internal/text/plain"
)

// runs is nil for a test that only an issue names, which has no rows either.
func (q *query) runs() *report.Runs {
	if q.test.ID == history.NoTest {
		return nil
	}
	return q.RunsOf(q.test.ID)
}

func (q *query) testPlatforms() listing {
	type row = report.TestPlatform
	runs := q.runs()
	lastDays := func(days int) column[row] {
		return figure(fmt.Sprintf("days_%d", days), fmt.Sprintf("Last %d days", days), func(r row) table.Cell {
			return intervalCell(runs.LastDays(days, r.Platform.Builders...).Rate)
		})
	}
	l := list(q.test.Platforms, "No run is on record.",
		text("platform", "Platform", func(r row) table.Cell { return table.Of(placeSpan(&r.Platform.Place)) }),
		text("status", "Status", func(r row) table.Cell { return statusCell(r.Status) }),
		lastDays(7), lastDays(30), lastDays(90),
		figure("rate", "All time", func(r row) table.Cell { return intervalCell(r.Rate) }),
		figure("red", "Red builds", func(r row) table.Cell { return numberCell(r.Red) }),
		text("last_seen", "Last seen", func(r row) table.Cell { return q.seenCell(r.LastSeen) }),
	).fullInData()
	if q.End.Before(q.Start.AddDate(0, 0, 90)) {
		// It would repeat the column before it.
		return l.hiding("rate")
	}
	return l
}

// strips shows a test's newest runs on each builder that has run it, first on those where it flakes.
func (q *query) strips() listing {
	type row = *report.Builder
	runs, builders := q.runs(), q.test.FlakyBuilders()
	total := func(b row) report.Counts { return runs.Between(q.Start, q.newestWeek().End, b) }
	flaky := len(builders)
	for _, on := range q.test.Platforms {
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
	).fullInData()
	l.legend = stripLegend()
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

// newestFailures returns indexes into History.Failures.
func (q *query) newestFailures() []int32 {
	if q.signature != nil {
		return q.signature.Failures
	}
	var failures []int32
	for i, end := q.History.FailuresOf(q.test.ID); i < end; i++ {
		failures = append(failures, int32(i))
	}
	start := func(i int32) int64 { return q.Build(q.History.Failures[i].Build).Start }
	slices.SortStableFunc(failures, func(a, b int32) int { return cmp.Compare(start(b), start(a)) })
	return failures
}

func (q *query) failures() listing {
	record := func(i int32) history.FailureRecord { return q.History.Failures[i] }
	l := list(q.newestFailures(), "No failure is on record.",
		text("time", "Started", func(i int32) table.Cell {
			build := q.Build(record(i).Build)
			return table.Text(moment(build.Time())).Over(shortRevision(build.Revision)).SortedBy(float64(build.Start))
		}),
		text("build", "Build", func(i int32) table.Cell {
			build := q.Build(record(i).Build)
			return table.Of(linkSpan(q.buildLink(record(i).Build))).Over(strings.Join(present(shortName(build.Worker),
				when(build.Try, "try build")), " · "))
		}),
		text("test", "Test", func(i int32) table.Cell { return table.Of(q.anyTestSpan(record(i).Test)) }),
		text("verdict", "Verdict", func(i int32) table.Cell {
			cause := q.Verdicts.Of(int(i))
			return labelCell(cause.String(), verdictLooks[cause].label)
		}),
		text("reason", "Why", func(i int32) table.Cell { return table.Text(q.reason(int(i))) }),
	).fullInData()
	if q.signature != nil {
		return l.hiding("verdict")
	}
	return l.hiding("test")
}

func (q *query) signatureTable() listing {
	type row = *report.Signature
	return list(q.Signatures, "No flake has left any output.",
		text("signature", "Signature", func(s row) table.Cell {
			platforms := platformNames(s.Platforms)
			return table.Of(linkSpan(q.signatureLink(s.Signature))).Over(listed(platforms, 3) + when(s.Weak, " · weak"))
		}),
		figure("tests", "Tests", func(s row) table.Cell { return numberCell(len(s.Tests)) }),
		figure("failures", "Flaky failures", func(s row) table.Cell { return numberCell(len(s.Failures)) }),
		text("last_seen", "Last seen", func(s row) table.Cell { return q.seenCell(q.History.Failures[s.Failures[0]].Build) }),
	).fullIn("all signatures", "signatures/index.html")
}

// alike lists the tests that flake with one signature.
func (q *query) alike() listing {
	type row = report.Counted[*report.Test]
	return list(q.signature.Tests, "",
		text("test", "Test", func(r row) table.Cell { return testCell(r.Item).Over(listed(r.Item.FlakyPlatforms(), 2)) }),
		text("status", "Status", func(r row) table.Cell { return statusCell(r.Item.Status) }),
		figure("failures", "Failures this way", func(r row) table.Cell { return numberCell(r.Failures) }),
		figure("rate", "Rate, in any way", func(r row) table.Cell { return rateCell(r.Item.Here.Rate) }),
		text("issue", "Issue", func(r row) table.Cell { return trackerCell(r.Item) }),
	).fullInData()
}
