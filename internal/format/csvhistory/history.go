// Package csvhistory reads a table in which every row is one test's result in
// one build. Rows may come in any order; a pass takes a few bytes of memory at most.
package csvhistory

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"flakeboard/internal/config/layout"
	"flakeboard/internal/format/csvfile"
	"flakeboard/internal/format/teststatus"
	"flakeboard/internal/history"
	"flakeboard/internal/text/dates"
	"flakeboard/internal/text/plain"
)

// Format is the format of the steps that Read makes.
const Format = "csv"

const maxNamedRows = 10

// identifyingFields say which build and attempt a row belongs to, beside its time.
var identifyingFields = []layout.Field{
	layout.Builder, layout.Platform, layout.Build, layout.Attempt, layout.Revision, layout.Branch, layout.Change,
}

// Detect reports whether text that starts with head is a history.
func Detect(head []byte) bool { return csvfile.Detect(head, isHistory) }

// Hint explains why Detect rejected a table of results. It returns "" for any other text.
func Hint(head []byte) string {
	const firstLines = 256 // Every log is asked, so only its very start is looked at.
	if !csvfile.Detect(head[:min(len(head), firstLines)], listsResults) {
		return ""
	}
	return "the table names tests and statuses, but to be a history it needs a column `build` or `time`"
}

// Read returns the builds in the order of their first rows, and errors for the rows that it left out. A build's Builder
// and Start are empty if no row gives them.
func Read(r io.Reader, names *history.Names, order dates.Order) (builds []history.Build, faults []error) {
	rows, err := csvfile.Open(r, isHistory)
	if err != nil {
		return nil, []error{err}
	}
	t := &table{
		columns: findColumns(rows.Header), tests: newTestTable(names),
		dateParser: dateParser{given: order, proven: map[dates.Order]bool{}},
		byKey:      map[buildKey][]*build{}, statuses: map[string]teststatus.Status{}, spellings: map[string]string{},
	}
	t.readRows(rows)
	return t.finish()
}

// table is a history while it is read.
type table struct {
	columns    columns
	tests      *testTable
	dateParser dateParser
	statuses   map[string]teststatus.Status

	// spellings holds one spelling of each builder and platform, by its lower case.
	spellings map[string]string

	byKey  map[buildKey][]*build
	builds []*build
	// These fields describe the last valid row.
	last        *build
	lastAttempt *attempt
	lastCells   [layout.FieldCount]string

	faults  []error
	badRows int
}

func (t *table) readRows(rows *csvfile.Reader) {
	for {
		row, err := rows.Next()
		_, inRow := errors.AsType[*csvfile.RowError](err)
		switch {
		case errors.Is(err, io.EOF):
			return
		case err != nil && !inRow:
			t.faults = append(t.faults, err)
			t.cutShort()
			return
		case err == nil:
			if err = t.addRow(row); err == nil {
				continue
			}
			err = &csvfile.RowError{Line: row.Line, Err: err}
		}
		if t.badRows++; t.badRows <= maxNamedRows {
			t.faults = append(t.faults, err)
		}
		if row.Unended {
			t.cutShort()
		}
	}
}

func (t *table) cutShort() {
	if t.last != nil {
		t.last.cutShort = true
	}
}

func (t *table) addRow(row csvfile.Row) error {
	status := row.Cell(t.columns.status)
	name := t.columns.testName(row)
	if status == "" && strings.HasPrefix(plain.Fold(row.Cell(0)), "total") {
		return nil
	}
	if name == "" {
		return errors.New("the row names no test")
	}
	result, err := t.status(status)
	if err != nil {
		return err
	}
	test := t.tests.number(name, row, t.columns.scopes)
	if !t.continuesBuild(row) {
		if err := t.startRows(row, test); err != nil {
			return err
		}
	}
	t.lastAttempt.add(test, result, row.Cell(t.columns.output), t.columns.durationOf(row))
	return nil
}

// continuesBuild reports whether a row has the same build fields as the last valid row, as most rows do. A row without
// a build number may still belong to another build.
func (t *table) continuesBuild(row csvfile.Row) bool {
	if t.last == nil || t.last.facts.Build == "" || t.columns.timeText(row) != t.lastCells[layout.Time] {
		return false
	}
	for field, column := range t.columns.fields {
		if layout.Field(field) != layout.Time && row.Cell(column) != t.lastCells[field] {
			return false
		}
	}
	return true
}

// startRows finds the build and the attempt of a row, and of those that continue it.
func (t *table) startRows(row csvfile.Row, test uint32) error {
	var facts layout.Facts
	for _, field := range identifyingFields {
		if err := facts.Set(field, row.Cell(t.columns.fields[field]), dates.Unsettled); err != nil {
			return err
		}
	}
	b, err := t.buildOf(row, facts, test)
	if err != nil {
		return err
	}
	t.last, t.lastAttempt = b, b.attempt(facts.Attempt)
	for field, column := range t.columns.fields {
		t.lastCells[field] = row.Cell(column)
	}
	t.lastCells[layout.Time] = t.columns.timeText(row)
	return nil
}

func (t *table) status(word string) (teststatus.Status, error) {
	status, known := t.statuses[word]
	if !known {
		if status, known = teststatus.Parse(word); !known {
			return status, fmt.Errorf("%.60q is not a status; use pass, fail, skip or flaky", word)
		}
		t.statuses[strings.Clone(word)] = status
	}
	return status, nil
}

func (t *table) finish() (builds []history.Build, faults []error) {
	if more := t.badRows - maxNamedRows; more > 0 {
		t.faults = append(t.faults, fmt.Errorf("%s could not be read", plain.Count(more, "more row")))
	}
	for _, b := range t.builds {
		start, resolved := t.dateParser.resolve(b.start)
		if !resolved {
			continue
		}
		record := history.Build{Steps: b.steps(t.tests)}
		b.attempts = nil
		b.facts.Time = start
		b.facts.Builder = t.spellings[strings.ToLower(b.facts.Builder)]
		b.facts.Platform = t.spellings[strings.ToLower(b.facts.Platform)]
		b.facts.Or(layout.Facts{Builder: b.facts.Platform, Build: b.facts.StandInNumber()}).Fill(&record)
		builds = append(builds, record)
	}
	if len(builds) < len(t.builds) {
		t.faults = append(t.faults, t.dateParser.ambiguity)
	}
	assignEpochs(builds)
	return builds, t.faults
}
