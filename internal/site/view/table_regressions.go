package view

import (
	"cmp"
	"slices"

	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/site/table"
	"flakeboard/internal/text/plain"
)

func (q *query) regressions() listing {
	var rows []verdict.RegressionRecord
	for _, week := range q.weeks(true) {
		rows = append(rows, week.Regressions...)
	}
	slices.Reverse(rows)
	return q.regressionList(rows, "No regression began.").titled("Regressions", q.period())
}

func (q *query) broken() listing {
	var rows []verdict.RegressionRecord
	if week := cmp.Or(q.week, q.newestWeek()); week != nil {
		rows = week.Broken
	}
	return q.regressionList(rows, "Nothing was broken.").hiding("ended").titled("Broken tests", q.asOf())
}

func (q *query) regressionList(rows []verdict.RegressionRecord, empty string) listing {
	type row = verdict.RegressionRecord
	return list(rows, empty,
		text("tests", "Tests", func(r row) table.Cell {
			lead := max(0, slices.IndexFunc(r.Tests, func(test history.TestID) bool { return !q.IsSummary(test) }))
			cell := table.Of(q.anyTestSpan(r.Tests[lead]))
			if len(r.Tests) > 1 {
				cell.Spans = append(cell.Spans, table.Span{Text: " and " + plain.Number(len(r.Tests)-1) + " more"})
			}
			return cell.Over(plain.Clip(q.signatureLink(q.History.Signatures[r.Signature].Signature).Name, 90))
		}),
		text("builder", "Builders", func(r row) table.Cell {
			if len(r.Builders) > 1 {
				return table.Text(plain.Count(len(r.Builders), "builder")).Over(listed(q.platformsOf(r.Builders), 2))
			}
			return table.Of(placeSpan(&q.Builders[r.Builders[0]].Place))
		}),
		text("commits", "Broke in", q.rangeCell),
		text("time", "First failure", func(r row) table.Cell { return q.momentCell(r.FirstBad) }),
		text("ended", "Passed again", func(r row) table.Cell {
			if moment := q.moment(); !r.Ended() || !moment.IsZero() && q.TimeOf(r.FirstGood).After(moment) {
				return q.unendedCell(r)
			}
			return q.momentCell(r.FirstGood)
		}),
		figure("failures", "Failures", func(r row) table.Cell { return numberCell(r.Failures) }),
		filter("platform", "Platform", func(r row) []string { return q.platformsOf(r.Builders) }),
	)
}

func (q *query) unendedCell(r verdict.RegressionRecord) table.Cell {
	week := cmp.Or(q.week, q.newestWeek())
	if slices.ContainsFunc(week.Broken, func(b verdict.RegressionRecord) bool {
		return b.FirstBad == r.FirstBad && b.LastBad == r.LastBad && slices.Contains(b.Tests, r.Tests[0])
	}) {
		return labelCell("not yet", labelBad)
	}
	return labelCell("no longer run", labelWarning)
}

// anyTestSpan links a test of the history only if it has a page.
func (q *query) anyTestSpan(id history.TestID) table.Span {
	if test := q.TestOf(id); test != nil {
		return nameSpan(test.Name, test.Path)
	}
	return nameSpan(q.History.Tests[id], "")
}

func (v *View) platformsOf(builders []history.BuilderID) []string {
	names := transform(builders, func(id history.BuilderID) string { return v.Builders[id].Platform.Name })
	slices.Sort(names)
	return slices.Compact(names)
}

func (q *query) outages() listing {
	var rows []verdict.OutageRecord
	for _, week := range q.weeks(true) {
		rows = append(rows, keep(week.Outages,
			func(o verdict.OutageRecord) bool { return q.covers(q.Builders[o.Builder]) })...)
	}
	slices.Reverse(rows)
	type row = verdict.OutageRecord
	return list(rows, "No outage began.",
		text("builder", "Builder", func(o row) table.Cell { return table.Of(placeSpan(&q.Builders[o.Builder].Place)) }),
		text("worker", "Worker", func(o row) table.Cell { return table.Text(cmp.Or(shortName(o.Worker), nothing)) }),
		text("time", "First build", func(o row) table.Cell { return q.momentCell(o.Builds[0]) }),
		figure("builds", "Builds", func(o row) table.Cell { return numberCell(len(o.Builds)) }),
		figure("tests", "Tests", func(o row) table.Cell { return numberCell(o.Tests) }),
		figure("failures", "Failures", func(o row) table.Cell { return numberCell(o.Failures) }),
	).titled("Outages", q.period())
}

// covers reports whether a builder is within the block's place, if it has one.
func (q *query) covers(builder *report.Builder) bool {
	return q.place() == nil || builder == q.builder || builder.Platform == q.platform
}
