package view

import (
	"cmp"
	"slices"

	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/site/table"
	"flakeboard/internal/text/plain"
)

// buildTable lists a builder's builds with a failure.
func (q *query) buildTable(builder builderSubject) listing {
	type row = history.BuildID
	return list(q.failedBuilds(builder.Builder, excerptRows), "No build has failed.",
		text("build", "Build", func(id row) table.Cell {
			build := q.Build(id)
			return table.Of(table.Span{Text: shortName(build.Number), Link: q.buildLink(id).Path}).Over(
				when(build.Try, "pre-merge build"))
		}),
		text("verdict", "Verdict", func(id row) table.Cell {
			if q.BuildPage(id) == "" {
				return table.Text(nothing)
			}
			look := explanationLooks[q.ExplainBuild(id)]
			return labelCell(look.words, look.label)
		}),
		text("tests", "What failed", q.failedTestsCell),
		text("time", "Started", func(id row) table.Cell {
			build := q.Build(id)
			return table.Text(moment(build.Time())).Over(shortRevision(build.Revision)).SortedBy(float64(build.Start))
		}),
	).titled("Recent builds with a failure", "")
}

// failedTestsCell names the first test on a build's page, and counts the other tests.
func (q *query) failedTestsCell(id history.BuildID) table.Cell {
	groups := q.ErrorGroups(id)
	if len(groups) == 0 {
		counts := q.Build(id).Counts
		return table.Text(cmp.Or(when(counts.Failed+counts.Retried > 0, "%s", plain.Count(counts.Failed+counts.Retried, "test")), nothing))
	}
	others := -1
	for _, group := range groups {
		others += len(group.Failures)
	}
	lead := int(groups[0].Failures[0])
	span := nameSpan(q.History.Tests[q.History.Failures[lead].Test], "")
	span.Link = q.failureLink(lead).Path
	return table.Of(span).Over(when(others > 0, "and %s more", plain.Number(others)))
}

// failedBuilds returns a builder's builds with a failure, newest first: all that have a page, and older builds to fill
// a short list.
func (v *View) failedBuilds(b *report.Builder, least int) (builds []history.BuildID) {
	for id := v.History.Builders[b.ID].First; id <= b.Newest; id++ {
		if build := v.Build(id); v.BuildPage(id) != "" || report.HasFailed(build) || build.Counts.Failed+build.Counts.Retried > 0 {
			builds = append(builds, id)
		}
	}
	slices.Reverse(builds)
	return first(builds, max(least, len(keep(builds, func(id history.BuildID) bool { return v.BuildPage(id) != "" }))))
}
