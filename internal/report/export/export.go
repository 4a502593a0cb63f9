// Package export streams a report's tables as CSV or JSON.
package export

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"flakeboard/internal/report"
)

// Table is one of the tables. Its name and columns are promised: add, never rename.
type Table struct {
	Name string
	// Row says what a row is.
	Row     string
	Columns []string
	write   func(*exporter) error
}

// Tables lists every table.
func Tables() []Table {
	table := func(name, row, columns string, write func(*exporter) error) Table {
		return Table{name, row, strings.Fields(columns), write}
	}
	return []Table{
		table("builds", "a build",
			"source builder build platform branch revision worker time seconds result tests failed skipped retried url coverage try",
			(*exporter).builds),
		table("failures", "a test that failed in a build, on any attempt",
			"source builder build step platform branch revision time test verdict reason signature issue url kind retried confirmed try",
			(*exporter).failures),
		table("tests", "a test that has a page, on a platform",
			"test platform status runs flaky rate low high red_builds hours_lost first_seen last_seen issue page runs_to_fixed",
			(*exporter).tests),
		table("test_weeks", "such a test on a builder in a week", "test builder platform week runs flaky", (*exporter).testWeeks),
		table("platforms", "a platform in a week", "platform week builds hit red rate low high hours_lost", (*exporter).platforms),
		table("issues", "an issue", "number title flaky tests builders platforms fixed_by fix page state opened closed url", (*exporter).issues),
		table("results", "every named result, passes too", "builder build platform time test status", (*exporter).results),
	}
}

// Find returns the table of that name.
func Find(name string) (Table, bool) {
	tables := Tables()
	if i := slices.IndexFunc(tables, func(t Table) bool { return t.Name == name }); i >= 0 {
		return tables[i], true
	}
	return Table{}, false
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
	row row
}

// Write streams the table to w.
func (t Table) Write(w io.Writer, r *report.Report, format Format, filter Filter) error {
	out := bufio.NewWriterSize(w, 64<<10)
	e := &exporter{Report: r, selection: newSelection(r, filter), row: row{out: out, format: format, columns: t.Columns}}
	e.row.open()
	if err := t.write(e); err != nil {
		return fmt.Errorf("export %s: %w", t.Name, err)
	}
	e.row.close()
	return out.Flush()
}
