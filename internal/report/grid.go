package report

import (
	"cmp"
	"slices"

	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

// Grid is the results of runs, in rows that share their columns. The newest column is first.
type Grid struct {
	Columns []GridColumn
	Rows    []GridRow
	// Step is how many seconds each column covers. It is zero if each column is one build.
	Step int64
	// MoreFailing and MorePassing count the rows that were left out: those with a failure, and those without.
	MoreFailing, MorePassing int
}

// GridColumn is a period of time, or one build. A period in which no row has a run gets no column.
type GridColumn struct {
	// Start is in Unix seconds.
	Start int64
	// Build is NoBuild for a period.
	Build history.BuildID
}

// GridRow is a test or a cause on one builder. It has a cell for each column.
type GridRow struct {
	Builder *Builder
	// Test is set only in the grid of a builder.
	Test  history.TestID
	Cells []GridCell
}

// GridCell is the runs of one row in one column. The other fields are set only if Runs is above zero.
type GridCell struct {
	Runs, Failed   int
	Oldest, Newest history.BuildID
	// Failure indexes History.Failures, if Failed is above zero. It is the newest failure of the most serious verdict.
	Failure int
}

// seriousness orders verdicts, so that a flake never hides a break in the same cell.
func seriousness(v verdict.Verdict) int {
	return slices.Index([]verdict.Verdict{verdict.Infra, verdict.Undecided, verdict.Flaky, verdict.Regression}, v)
}

// GridOfBuilder returns a builder's newest builds, and the tests that failed in them, at most limit.
// The test that failed last is first, but tests with only machine faults come after all others.
func (p *Past) GridOfBuilder(builder *Builder, limit int) Grid {
	var grid Grid
	s := p.History
	for build := builder.Newest; build >= s.Builders[builder.ID].First && len(grid.Columns) < gridBuilds; build-- {
		if s.Tested.Test(uint(build)) || s.Builds[build].Counts.Failed > 0 {
			grid.Columns = append(grid.Columns, GridColumn{p.StartOf(build), build})
		}
	}
	if len(grid.Columns) == 0 {
		return grid
	}
	var failing [][]int32
	oldest, newest := grid.Columns[len(grid.Columns)-1].Build, grid.Columns[0].Build
	for i := range s.Failures {
		f := &s.Failures[i]
		if f.Build < oldest || f.Build > newest {
			continue
		}
		if n := len(failing); n == 0 || s.Failures[failing[n-1][0]].Test != f.Test {
			failing = append(failing, nil)
		}
		failing[len(failing)-1] = append(failing[len(failing)-1], int32(i))
	}
	failing, grid.MoreFailing = p.latestFailing(failing, cmp.Or(limit, gridTests), func(failure int) bool {
		return p.Verdicts.Of(failure) != verdict.Infra
	})
	for _, failures := range failing {
		row := GridRow{Builder: builder, Test: s.Failures[failures[0]].Test}
		for _, column := range grid.Columns {
			failure, failed := s.FailureIn(row.Test, column.Build)
			row.Cells = append(row.Cells, GridCell{
				Runs: count(failed || s.Ran(row.Test, column.Build)), Failed: count(failed),
				Oldest: column.Build, Newest: column.Build, Failure: failure,
			})
		}
		grid.Rows = append(grid.Rows, row)
	}
	return grid
}

// latestFailing keeps the rows that failed last, and counts the others. A row is its failures, oldest first.
// Only the failures that matter rank a row. Rows without such a failure come last.
func (p *Past) latestFailing(rows [][]int32, limit int, matters func(failure int) bool) (kept [][]int32, others int) {
	type ranked struct {
		failures []int32
		latest   int64
	}
	ranking := make([]ranked, len(rows))
	for i, failures := range rows {
		ranking[i] = ranked{failures, history.Beginning}
		for _, failure := range slices.Backward(failures) {
			if matters(int(failure)) {
				ranking[i].latest = p.StartOf(p.History.Failures[failure].Build)
				break
			}
		}
	}
	slices.SortStableFunc(ranking, func(a, b ranked) int {
		return cmp.Or(cmp.Compare(b.latest, a.latest), cmp.Compare(len(b.failures), len(a.failures)))
	})
	for _, row := range ranking[:min(limit, len(ranking))] {
		kept = append(kept, row.failures)
	}
	return kept, len(rows) - len(kept)
}

// indexes returns from, from+1 and so on, up to but without to.
func indexes(from, to int) []int32 {
	all := make([]int32, to-from)
	for i := range all {
		all[i] = int32(from + i)
	}
	return all
}
