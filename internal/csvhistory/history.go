// Package csvhistory reads a table in which every row is one test's result in
// one build. Rows may come in any order; a pass takes one bit of memory.
package csvhistory

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"flakeboard/internal/dates"
	"flakeboard/internal/history"
	"flakeboard/internal/layout"
	"flakeboard/internal/plain"
	"flakeboard/internal/sheet"
)

// Format is the format of the steps that Read makes.
const Format = "csv"

const maxNamedRows = 10

// Detect reports whether text that starts with head is a history.
func Detect(head []byte) bool { return sheet.Detect(head, isHistory) }

// Read returns the builds in the order of their first rows, and a fault for
// what it left out. A build's Builder and Start are empty where no row tells.
func Read(r io.Reader, names *history.Names, order dates.Order) (builds []history.Build, faults []error) {
	rows, err := sheet.Open(r, isHistory)
	if err != nil {
		return nil, []error{err}
	}
	t := &table{
		columns: findColumns(rows.Header), tests: newTestTable(names), calendar: calendar{given: order},
		byKey: map[buildKey][]*build{}, statuses: map[string]outcome{},
	}
	t.readRows(rows)
	return t.finish()
}

// table is a history while it is read.
type table struct {
	columns  columns
	tests    *testTable
	calendar calendar
	statuses map[string]outcome

	byKey  map[buildKey][]*build
	builds []*build
	// last is the build of the latest good row.
	last *build

	faults  []error
	badRows int
}

// buildKey holds cells as they are written. time is set only where there is no number.
type buildKey struct{ builder, platform, number, time string }

func (t *table) readRows(rows *sheet.Reader) {
	for {
		row, err := rows.Next()
		_, inRow := errors.AsType[*sheet.RowError](err)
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
			err = &sheet.RowError{Line: row.Line, Err: err}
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

func (t *table) addRow(row sheet.Row) error {
	status, name := row.Cell(t.columns.status), t.columns.testName(row)
	if status == "" && strings.HasPrefix(sheet.Fold(row.Cell(0)), "total") {
		return nil
	}
	if name == "" {
		return errors.New("the row names no test")
	}
	result, err := t.outcome(status)
	if err != nil {
		return err
	}
	var facts layout.Facts
	for _, field := range [...]layout.Field{layout.Builder, layout.Platform, layout.Build, layout.Attempt, layout.Revision, layout.Branch, layout.Change} {
		if err := facts.Set(field, row.Cell(t.columns.fields[field]), dates.Unsettled); err != nil {
			return err
		}
	}
	test := t.tests.number(name, row, t.columns.scopes)
	b, err := t.buildOf(row, facts, test)
	if err != nil {
		return err
	}
	b.attempt(facts.Attempt).add(test, result, row.Cell(t.columns.output))
	t.last = b
	return nil
}

func (t *table) outcome(status string) (result outcome, err error) {
	result, known := t.statuses[status]
	if !known {
		if result, err = parseStatus(status); err == nil {
			t.statuses[strings.Clone(status)] = result
		}
	}
	return result, err
}

// buildOf finds or starts a row's build, and adds what the row tells of it.
func (t *table) buildOf(row sheet.Row, facts layout.Facts, test uint) (*build, error) {
	when := t.columns.timeText(row)
	key := buildKey{builder: facts.Builder, platform: facts.Platform, number: facts.Build}
	if key.number == "" {
		if key.time = when; when == "" {
			return nil, errors.New("the row has neither a build nor a time")
		}
	}
	b := t.findBuild(key, facts, test)
	isNew := b == nil
	if isNew {
		b = &build{}
	}
	if err := t.calendar.note(&b.start, when, row.Line); err != nil {
		return nil, err
	}
	if isNew {
		t.byKey[key], t.builds = append(t.byKey[key], b), append(t.builds, b)
	}
	if b.facts.URL == "" || b.facts.Worker == "" {
		for _, field := range [...]layout.Field{layout.URL, layout.Worker} {
			_ = facts.Set(field, row.Cell(t.columns.fields[field]), dates.Unsettled) // Only times and attempts can be wrong.
		}
	}
	b.facts = b.facts.Or(facts)
	return b, nil
}

// findBuild tells apart the builds that share a key, so that a failure in one
// and a pass in another is not taken for a retry.
func (t *table) findBuild(key buildKey, facts layout.Facts, test uint) *build {
	agree := func(a, b string) bool { return a == b || a == "" || b == "" }
	for _, b := range t.byKey[key] {
		// With only a day to go by, a test's second result is from the day's second run.
		ranAgain := key.number == "" && b.start.isWholeDay() && b.has(facts.Attempt, test)
		if !ranAgain && agree(b.facts.Revision, facts.Revision) && agree(b.facts.Branch, facts.Branch) && agree(b.facts.Change, facts.Change) {
			return b
		}
	}
	return nil
}

func (t *table) finish() (builds []history.Build, faults []error) {
	if more := t.badRows - maxNamedRows; more > 0 {
		t.faults = append(t.faults, fmt.Errorf("%s could not be read", plain.Count(more, "more row")))
	}
	for _, b := range t.builds {
		start, settled := t.calendar.settle(b.start)
		if !settled {
			continue
		}
		record := history.Build{Steps: b.steps(t.tests)}
		b.facts.Time = start
		b.facts.Or(layout.Facts{Builder: b.facts.Platform, Build: b.facts.StandInNumber()}).Fill(&record)
		builds = append(builds, record)
	}
	if len(builds) < len(t.builds) {
		t.faults = append(t.faults, t.calendar.doubt)
	}
	tellApart(builds)
	return builds, t.faults
}
