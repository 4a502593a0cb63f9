package view

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/site/table"
	"flakeboard/internal/text/plain"
)

// gridKey is the key of the column that holds the grid's marks.
const gridKey = "strip"

// grid answers the table "runs": builders by time for a test or a cause, and tests by builds for a builder.
func (q *query) grid() listing {
	type row = report.GridRow
	var grid report.Grid
	noun, empty := "builder", "No runs were found."
	name := func(r row) table.Cell { return table.Of(nameSpan(r.Builder.Name, r.Builder.Path)) }
	runs := func(row) *report.Runs { return q.subject.(flakeSubject).runs(q.View) }
	switch subject := q.subject.(type) {
	case builderSubject:
		grid, noun = q.GridOfBuilder(subject.Builder, q.limit), "test"
		empty = cmp.Or(when(len(grid.Columns) > 0, "No test failed in the last %s.", plain.Count(len(grid.Columns), "build")), empty)
		name = func(r row) table.Cell { return table.Of(q.anyTestSpan(r.Test)) }
		runs = func(r row) *report.Runs { return q.RunsOf(r.Test) }
	case causeSubject:
		grid = q.GridOfCause(subject.Cause, q.limit)
	case testSubject:
		if subject.runs(q.View) != nil {
			grid = q.GridOfTest(subject.ID, q.limit)
		}
	}
	l := list(grid.Rows, empty,
		text("builder", capitalised(noun), name),
		text(gridKey, "Runs, newest first", q.gridText),
		text("time", "Oldest run shown", q.oldestRunCell),
		figure("rate", "Flake rate, all time", func(r row) table.Cell {
			return table.Text(Rate(runs(r).On(r.Builder).Rate).String())
		}),
	).hiding("time", "rate").exportedBy("flakeboard export failures")
	if len(grid.Rows) > 0 {
		l.marks = &table.Marks{Key: gridKey, Headings: q.gridHeadings(grid), Rows: transform(grid.Rows, q.gridMarks)}
		l.legend = q.gridLegend(grid, l.marks, noun)
	}
	return l
}

func (q *query) oldestRunCell(row report.GridRow) table.Cell {
	cells := keep(row.Cells, func(cell report.GridCell) bool { return cell.Runs > 0 })
	if len(cells) == 0 {
		return table.Text(nothing)
	}
	return dateCell(q.TimeOf(cells[len(cells)-1].Oldest))
}

// gridLetter is empty for a cell without a failure. It is in lower case if some runs of the cell passed.
func (q *query) gridLetter(cell report.GridCell) string {
	if cell.Failed == 0 {
		return ""
	}
	letter := verdictLooks[q.Verdicts.Of(cell.Failure)].letter
	if cell.Failed < cell.Runs {
		return strings.ToLower(letter)
	}
	return letter
}

// The characters for a pass and for no run, in Markdown.
const gridPass, gridNoRun = ".", "_"

// gridText is a row as one line of characters, such as "..F._.BBB".
func (q *query) gridText(row report.GridRow) table.Cell {
	letters := transform(row.Cells, func(cell report.GridCell) string {
		if cell.Runs == 0 {
			return gridNoRun
		}
		return cmp.Or(q.gridLetter(cell), gridPass)
	})
	return table.Of(table.Span{Text: strings.Join(letters, ""), Name: true})
}

// gridMarks joins a break across the columns without a run, so that it looks like a bar on a slow builder too.
func (q *query) gridMarks(row report.GridRow) []table.Mark {
	marks := transform(row.Cells, q.gridMark)
	broken := verdictLooks[verdict.Regression].letter
	previous := 0
	for i, cell := range row.Cells {
		if cell.Runs == 0 {
			continue
		}
		if marks[i].Letter == broken && marks[previous].Letter == broken {
			for gap := previous + 1; gap < i; gap++ {
				marks[gap].Joins = true
			}
		}
		previous = i
	}
	return marks
}

func (q *query) gridMark(cell report.GridCell) table.Mark {
	switch {
	case cell.Runs == 0:
		return table.Mark{}
	case cell.Runs == 1 && cell.Failed == 0:
		return table.Mark{Tip: q.buildTip(cell.Newest)}
	case cell.Failed == 0:
		return table.Mark{Tip: plain.Number(cell.Runs) + " runs to " + q.buildTip(cell.Newest)}
	}
	build := q.History.Failures[cell.Failure].Build
	word := verdictLooks[q.Verdicts.Of(cell.Failure)].word
	return table.Mark{
		Letter: q.gridLetter(cell), Link: q.failureLink(cell.Failure).Path,
		Tip: capitalised(word) + ": " + q.buildTip(build) + when(q.Build(build).Try, ", pre-merge") +
			when(cell.Runs > 1, ". %d of %d runs failed.", cell.Failed, cell.Runs),
	}
}

// buildTip names a build in few bytes, such as "#512, 7 Sep 14:05". The legend gives the year.
func (q *query) buildTip(build history.BuildID) string {
	return "#" + shortName(q.Build(build).Number) + ", " + q.TimeOf(build).Format("2 Jan 15:04")
}

// gridHeadings returns a line of dates and, if each column is one build, a line of build numbers.
func (q *query) gridHeadings(grid report.Grid) [][]table.Heading {
	// A date needs the width of dateColumns columns. It names the first of them.
	const dateColumns = 3
	var dates, builds []table.Heading
	for i, column := range grid.Columns {
		day := time.Unix(column.Start, 0).UTC().Format("2 Jan")
		if n := len(dates) - 1; n < 0 || dates[n].Columns >= dateColumns && dates[n].Text != day && len(grid.Columns)-i >= dateColumns {
			dates = append(dates, table.Heading{Text: day})
		}
		dates[len(dates)-1].Columns++
		if column.Build != history.NoBuild {
			builds = append(builds, table.Heading{
				Text: shortName(q.Build(column.Build).Number), Link: q.buildLink(column.Build).Path, Upright: true,
			})
		}
	}
	if builds == nil {
		return [][]table.Heading{dates}
	}
	return [][]table.Heading{dates, builds}
}

// gridLegend explains the marks that the grid uses, its columns, and the rows that it leaves out.
func (q *query) gridLegend(grid report.Grid, marks *table.Marks, noun string) []table.Span {
	used := map[string]bool{}
	for _, row := range marks.Rows {
		for _, mark := range row {
			used[mark.Letter] = true
		}
	}
	pass := " passed · "
	if _, isCause := q.subject.(causeSubject); isCause {
		pass = " no failure with this cause · "
	}
	spans := []table.Span{table.MarkKey("", gridPass), {Text: pass}}
	for _, v := range shownVerdicts() {
		letter, word := verdictLooks[v].letter, verdictLooks[v].word
		if used[letter] {
			spans = append(spans, table.MarkKey(letter, letter), table.Span{Text: " " + word + " · "})
		}
		if some := strings.ToLower(letter); some != letter && used[some] {
			spans = append(spans, table.MarkKey(some, some), table.Span{Text: " " + word + " in some runs · "})
		}
	}
	newest := slices.Max(transform(grid.Rows, func(row report.GridRow) int64 {
		if i := slices.IndexFunc(row.Cells, func(cell report.GridCell) bool { return cell.Runs > 0 }); i >= 0 {
			return q.StartOf(row.Cells[i].Newest)
		}
		return grid.Columns[0].Start
	}))
	period := dateRange(time.Unix(grid.Columns[len(grid.Columns)-1].Start, 0).UTC(), time.Unix(newest, 0).UTC())
	leftOut := present(
		when(grid.MoreFailing > 0, "%s with failures", plain.Count(grid.MoreFailing, noun)),
		when(grid.MorePassing > 0, "%s without failures", plain.Count(grid.MorePassing, noun)))
	return append(spans, table.MarkKey(gridNoRun, gridNoRun), table.Span{
		Text: " not run. Newest on the left. One column: " + columnLength(grid.Step) + ". Dates: " + period + " (UTC)." +
			when(len(leftOut) > 0, " Not shown: %s.", strings.Join(leftOut, ", ")),
	})
}

// columnLength words a Grid.Step, such as "6 hours".
func columnLength(seconds int64) string {
	const minute, hour, day, week = 60, 3600, 24 * 3600, 7 * 24 * 3600
	switch n := int(seconds); {
	case n == 0:
		return "1 build"
	case n < hour:
		return plain.Count(n/minute, "minute")
	case n < day:
		return plain.Count(n/hour, "hour")
	case n < week:
		return plain.Count(n/day, "day")
	default:
		return plain.Count(n/week, "week")
	}
}
