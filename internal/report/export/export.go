// Package export streams a report's tables as CSV or JSON.
package export

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"time"

	"flakeboard/internal/report"
)

// Table is one of the tables. Its name and columns are promised: add at the end, never rename.
type Table struct {
	Name string
	// Row says what a row is.
	Row   string
	write func(*exporter, *bufio.Writer, Format) error
}

// Tables lists every table.
func Tables() []Table {
	return []Table{
		table("builds", "a build", (*exporter).builds),
		table("failures", "a test that failed in a build, on any attempt", (*exporter).failures),
		table("tests", "a flaky, broken or reported test on one platform", (*exporter).tests),
		table("test_weeks", "a test from the table tests, on one builder in one week", (*exporter).testWeeks),
		table("platforms", "a platform in a week", (*exporter).platforms),
		table("issues", "an issue", (*exporter).issues),
		table("results", "one result of a test, including passes", (*exporter).results),
		table("causes", "a cause of flaky failures, in one test or many", (*exporter).causes),
		table("clues", "one finding about why a test flakes", (*exporter).clues),
		table("events", "something that happened to a test, such as a fix or a break", (*exporter).events),
	}
}

// table has a column for each field of Row.
func table[Row any](name, row string, rows func(*exporter, func(Row) bool)) Table {
	return Table{name, row, func(e *exporter, out *bufio.Writer, format Format) error {
		all := func(yield func(Row) bool) { rows(e, yield) }
		if format == JSON {
			return writeJSON(out, all)
		}
		return writeCSV(out, all)
	}}
}

// Format is a way to write a table.
type Format string

// The formats.
const (
	CSV  Format = "csv"
	JSON Format = "json"
)

// Filter narrows a table. Its zero value keeps every row.
type Filter struct {
	// Tests are names in any spelling, or globs; Builders are names or globs.
	Tests, Builders []string
	Since           time.Time
}

// exporter is one table being written.
type exporter struct {
	*report.Report
	selection
	// err is a fault of the store, which ends the rows early.
	err error
}

// Write streams the table to w.
func (t Table) Write(w io.Writer, r *report.Report, format Format, filter Filter) error {
	out := bufio.NewWriterSize(w, 64<<10)
	e := &exporter{Report: r, selection: newSelection(r, filter)}
	err := t.write(e, out, format)
	if err := cmp.Or(err, e.err); err != nil {
		return fmt.Errorf("export %s: %w", t.Name, err)
	}
	return out.Flush()
}
