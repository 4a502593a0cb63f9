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
	rows := slices.Clone(q.RegressionsIn(q.weeks(true)))
	slices.Reverse(rows)
	return q.regressionList(rows, "No test broke.").titled("Breaks", q.period())
}

func (q *query) broken() listing {
	rows := q.BrokenAt(q.week)
	return q.regressionList(rows, "Nothing was broken.").titled("Broken tests", q.asOf())
}

func (q *query) regressionList(rows []report.Regression, empty string) listing {
	type row = report.Regression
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
				return table.Text(plain.Count(len(r.Builders), "builder")).Over(listed(q.PlatformsOf(r.Builders), 2))
			}
			return table.Of(placeSpan(&q.Builders[r.Builders[0]].Place))
		}),
		text("commits", "Broke in commits", q.rangeCell),
		text("time", "First failure", func(r row) table.Cell { return q.momentCell(r.FirstBad) }),
		text("ended", "Passed again", func(r row) table.Cell {
			pass, moment := q.State.RepairOf(r.Streaks), q.moment()
			switch {
			case r.IsStale() && moment.IsZero():
				return labelCell("no longer run", labelWarning).Over(when(r.Ended(), "passes on other builders"))
			case pass == history.NoBuild, !moment.IsZero() && q.TimeOf(pass).After(moment):
				return labelCell("not yet", labelBad)
			}
			return q.momentCell(pass)
		}),
		figure("failures", "Failures", func(r row) table.Cell { return numberCell(r.Failures) }),
		filter("platform", "Platform", func(r row) []string { return q.PlatformsOf(r.Builders) }),
	)
}

// anyTestSpan links a test of the history only if it has a page.
func (q *query) anyTestSpan(id history.TestID) table.Span {
	if test := q.TestOf(id); test != nil {
		return nameSpan(test.Name, test.Path)
	}
	return nameSpan(q.History.Tests[id], "")
}

func (q *query) outages() listing {
	rows := keep(q.OutagesIn(q.weeks(true)), func(o verdict.OutageRecord) bool { return q.covers(q.Builders[o.Builder]) })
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
	return q.place() == nil || slices.Contains(q.builders(), builder)
}
