package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

// GridOfTest returns a test's runs, with a row for each builder and a column for each period of time.
// It has at most limit rows. Zero stands for the default.
func (c *Core) GridOfTest(test history.TestID, limit int) Grid {
	return c.gridOverTime(c.RunsOf(test), indexes(c.History.FailuresOf(test)), limit)
}

// GridOfCause is GridOfTest for the builds that ran any test of a cause. It shows only the failures of that cause.
func (c *Core) GridOfCause(cause *Cause, limit int) Grid {
	failures := slices.Clone(cause.Failures)
	slices.SortFunc(failures, func(a, b int32) int {
		return cmp.Or(cmp.Compare(c.History.Failures[a].Build, c.History.Failures[b].Build), cmp.Compare(b, a))
	})
	failures = slices.CompactFunc(failures, func(a, b int32) bool {
		return c.History.Failures[a].Build == c.History.Failures[b].Build
	})
	return c.gridOverTime(c.RunsOfCause(cause), failures, limit)
}

// timeline is the runs of a test or a cause on one builder.
type timeline struct {
	past    *Past
	builder *Builder
	// counted holds the runs that count towards a rate. A build with a failure is shown even if it is not among them.
	counted *bitset.BitSet
	// failures indexes History.Failures, oldest first, with one failure for a build.
	failures []int32
}

// gridOverTime takes failures that are ordered by build.
func (c *Core) gridOverTime(runs *Runs, failures []int32, limit int) Grid {
	rows, grid := c.chooseTimelines(runs, failures, limit)
	if len(rows) == 0 {
		return grid
	}
	reach := c.gridReach(rows)
	var columns []GridColumn
	for _, step := range gridSteps() {
		seconds := int64(step / time.Second)
		next := periodsWithRuns(rows, seconds)
		reaches := len(columns) > 0 && columns[len(columns)-1].Start <= reach
		// Once the grid reaches back far enough, a longer step is taken only to line up builds that started at
		// slightly different times.
		if reaches && (step > day || !linesUpBetter(rows, columns, grid.Step, next, seconds)) {
			break
		}
		columns, grid.Step = next, seconds
	}
	grid.Columns = columns
	for _, row := range rows {
		cells := row.cells(columns, grid.Step)
		switch {
		case slices.ContainsFunc(cells, func(cell GridCell) bool { return cell.Runs > 0 }):
			grid.Rows = append(grid.Rows, GridRow{Builder: row.builder, Cells: cells})
		case len(row.failures) > 0:
			grid.MoreFailing++
		default:
			grid.MorePassing++
		}
	}
	return grid
}

// chooseTimelines returns the builders that flaked last or still fail, by name, and then a few that never failed.
// The grid counts the other builders.
func (c *Core) chooseTimelines(runs *Runs, failures []int32, limit int) (rows []timeline, grid Grid) {
	var failing [][]int32
	var passing []timeline
	for _, builder := range c.Builders {
		row := timeline{c.Past, builder, runs.runs.Runs, failures}
		own := failures[:row.failuresBefore(builder.Newest+1)]
		failures, row.failures = failures[len(own):], nil
		if len(own) > 0 {
			failing = append(failing, own)
		} else if row.runBefore(builder.Newest+1) != history.NoBuild {
			passing = append(passing, row)
		}
	}
	// A past break on every builder must not push out the builders with flakes. A break that goes on must be shown.
	failing, grid.MoreFailing = c.latestFailing(failing, cmp.Or(limit, gridBuilders), func(failure int) bool {
		build, is := c.History.Failures[failure].Build, c.Verdicts.Of(failure)
		next, found := runs.runs.Runs.NextSet(uint(build) + 1)
		isNewest := !found || history.BuildID(next) > c.BuilderOf(build).Newest
		return is == verdict.Flaky || isNewest && is != verdict.Infra
	})
	for _, own := range failing {
		rows = append(rows, timeline{c.Past, c.BuilderOf(c.History.Failures[own[0]].Build), runs.runs.Runs, own})
	}
	slices.SortFunc(rows, func(a, b timeline) int { return cmp.Compare(a.builder.ID, b.builder.ID) })
	// Prefer the builders that still report.
	slices.SortStableFunc(passing, func(a, b timeline) int { return count(a.builder.Silent) - count(b.builder.Silent) })
	shown := min(len(passing), gridPassingBuilders, cmp.Or(limit, gridBuilders)-len(rows))
	grid.MorePassing = len(passing) - shown
	return append(rows, passing[:shown]...), grid
}

// gridReach returns the time that the grid must reach back to. The grid shows the newest few flakes, even if the test
// was fixed long ago. For a test without flakes, it shows where the newest streaks of failures began.
// It also shows a few runs of each builder that had one of those failures, however slow that builder is.
func (p *Past) gridReach(rows []timeline) int64 {
	failed := newestFailed(rows, func(row timeline, i int) bool { return p.Verdicts.Of(int(row.failures[i])) == verdict.Flaky })
	if len(failed) == 0 {
		failed = newestFailed(rows, func(row timeline, i int) bool { return i == 0 || row.runBefore(row.buildOf(i)) != row.buildOf(i-1) })
	}
	reach := int64(history.End)
	for _, build := range failed {
		row := rows[slices.IndexFunc(rows, func(row timeline) bool { return row.builder.ID == p.Build(build).Builder })]
		reach = min(reach, p.StartOf(build))
		for run, n := row.runBefore(row.builder.Newest+1), 0; run != history.NoBuild && n < gridRuns; run, n = row.runBefore(run), n+1 {
			reach = min(reach, p.StartOf(run))
		}
	}
	return reach
}

// newestFailed returns the builds of the newest gridFailures failures that are wanted. i indexes row.failures.
func newestFailed(rows []timeline, wanted func(row timeline, i int) bool) (builds []history.BuildID) {
	for _, row := range rows {
		for i, enough := len(row.failures)-1, len(builds)+gridFailures; i >= 0 && len(builds) < enough; i-- {
			if wanted(row, i) {
				builds = append(builds, row.buildOf(i))
			}
		}
	}
	past := rows[0].past
	slices.SortStableFunc(builds, func(a, b history.BuildID) int { return cmp.Compare(past.StartOf(b), past.StartOf(a)) })
	return builds[:min(len(builds), gridFailures)]
}

// periodsWithRuns returns the newest periods of a length in which any row has a run.
// Periods start at fixed times, so a new build never moves their bounds.
func periodsWithRuns(rows []timeline, step int64) (columns []GridColumn) {
	// Unix time starts on a Thursday, and weeks start on a Monday.
	const monday = 4 * int64(day/time.Second)
	for end := int64(history.End); len(columns) < gridPeriods; {
		newest := int64(history.Beginning)
		for _, row := range rows {
			_, after := row.past.Verdicts.Order.Between(row.builder.ID, history.Beginning, end)
			if build := row.runBefore(after); build != history.NoBuild {
				newest = max(newest, row.past.StartOf(build))
			}
		}
		if newest == history.Beginning {
			break
		}
		end = newest - ((newest-monday)%step+step)%step
		columns = append(columns, GridColumn{end, history.NoBuild})
	}
	return columns
}

// linesUpBetter reports whether the longer step is better: it puts few runs into the same cell, or the shorter step
// leaves most cells empty.
func linesUpBetter(rows []timeline, short []GridColumn, shortStep int64, long []GridColumn, longStep int64) bool {
	_, _, fill := density(rows, short, shortStep)
	runs, cells, _ := density(rows, long, longStep)
	return fill < gridFill || float64(runs) <= gridRunsPerCell*float64(cells)
}

// density counts the runs and the cells that hold a run. fill is the share of such cells, in the rows that have any.
func density(rows []timeline, columns []GridColumn, step int64) (runs, cells int, fill float64) {
	used := 0
	for _, row := range rows {
		before := cells
		for _, cell := range row.cells(columns, step) {
			runs, cells = runs+cell.Runs, cells+count(cell.Runs > 0)
		}
		used += count(cells > before)
	}
	return runs, cells, float64(cells) / float64(used*len(columns))
}

func (t timeline) buildOf(i int) history.BuildID { return t.past.History.Failures[t.failures[i]].Build }

// failuresBefore counts the failures in builds with a lower id.
func (t timeline) failuresBefore(end history.BuildID) int {
	n, _ := slices.BinarySearchFunc(t.failures, end, func(failure int32, end history.BuildID) int {
		return cmp.Compare(t.past.History.Failures[failure].Build, end)
	})
	return n
}

// runBefore returns the builder's newest run with an id below end, or NoBuild.
func (t timeline) runBefore(end history.BuildID) history.BuildID {
	first, run := t.past.History.Builders[t.builder.ID].First, history.NoBuild
	if end <= first {
		return run
	}
	if found, ok := t.counted.PreviousSet(min(uint(end), t.counted.Len()) - 1); ok && history.BuildID(found) >= first {
		run = history.BuildID(found)
	}
	if n := t.failuresBefore(end); n > 0 {
		run = max(run, t.buildOf(n-1))
	}
	return run
}

func (t timeline) cells(columns []GridColumn, step int64) []GridCell {
	cells := make([]GridCell, len(columns))
	for i, column := range columns {
		if first, end := t.past.Verdicts.Order.Between(t.builder.ID, column.Start, column.Start+step); first < end {
			cells[i] = t.cell(first, end)
		}
	}
	return cells
}

// cell sums up the builds with first <= id < end.
func (t timeline) cell(first, end history.BuildID) GridCell {
	cell := GridCell{Runs: history.Count(t.counted, first, end), Oldest: end, Newest: t.runBefore(end)}
	if cell.Runs > 0 {
		oldest, _ := t.counted.NextSet(uint(first))
		cell.Oldest = history.BuildID(oldest)
	}
	for i, to := t.failuresBefore(first), t.failuresBefore(end); i < to; i++ {
		failure, build := int(t.failures[i]), t.buildOf(i)
		if cell.Failed == 0 || seriousness(t.past.Verdicts.Of(failure)) >= seriousness(t.past.Verdicts.Of(cell.Failure)) {
			cell.Failure = failure
		}
		cell.Failed++
		cell.Runs += count(!t.counted.Test(uint(build)))
		cell.Oldest = min(cell.Oldest, build)
	}
	return cell
}
