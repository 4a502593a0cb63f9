package view

import (
	"cmp"
	"strings"

	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
	"flakeboard/internal/site/table"
)

func (q *query) failures() listing {
	if group, ok := q.subject.(groupSubject); ok {
		key, failures := group.failures()
		return q.failureList(failures).hiding("verdict").exportedBy("flakeboard export failures | grep " + key)
	}
	failures := q.failuresOfTest(q.test().ID)
	q.SortNewestFirst(failures)
	return q.failureList(failures).hiding("test").exportedBy(exportCommand("failures", q.test()))
}

// failureList takes indexes into History.Failures.
func (q *query) failureList(failures []int32) listing {
	record := func(i int32) history.FailureRecord { return q.History.Failures[i] }
	return list(failures, "No failures.",
		text("time", "Started", func(i int32) table.Cell {
			build := q.Build(record(i).Build)
			return table.Text(moment(build.Time())).Over(shortRevision(build.Revision)).SortedBy(float64(build.Start))
		}),
		text("build", "Build", func(i int32) table.Cell {
			build := q.Build(record(i).Build)
			return table.Of(linkSpan(q.failureLink(int(i)))).Over(strings.Join(present(shortName(build.Worker),
				when(build.Try, "pre-merge build")), " · "))
		}),
		text("test", "Test", func(i int32) table.Cell { return table.Of(q.anyTestSpan(record(i).Test)) }),
		text("verdict", "Verdict", func(i int32) table.Cell {
			of := q.Verdicts.Of(int(i))
			words := cmp.Or(when(of == verdict.Regression, "broken"), when(q.Verdicts.OutageOf(int(i)) != nil, "outage"),
				when(of == verdict.Infra, "machine fault"), of.String())
			return labelCell(words, verdictLooks[of].label)
		}),
		text("reason", "Why", func(i int32) table.Cell { return table.Text(q.reason(int(i))) }),
	).titled("Failures", q.periodOf(q.Weeks))
}
