package csvhistory

import (
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"flakeboard/internal/config/layout"
	"flakeboard/internal/format/csvfile"
	"flakeboard/internal/text/plain"
)

// columns holds the column number of each field, or csvfile.Absent.
type columns struct {
	test, class, status, output, date, seconds, milliseconds int
	fields                                                   [layout.FieldCount]int
	// scopes are the columns, such as the suite, that distinguish tests with the same name. Two results in different
	// scopes are not a retry.
	scopes []int
}

func findColumns(header csvfile.Header) columns {
	c := columns{
		test:   findTest(header),
		class:  header.Find("class name", "test class", "class"),
		status: findStatus(header),
		output: header.Find("output", "failure output", "failure message", "error message", "message", "error",
			"stack trace", "log", "details"),
		date: header.Find("date", "run date", "build date", "start date", "day"),
		seconds: header.Find("duration", "test duration", "duration s", "duration sec", "duration seconds", "seconds",
			"elapsed"),
		milliseconds: header.Find("duration ms", "elapsed ms", "milliseconds"),
		scopes: header.FindAll("step", "stage", "suite", "test suite", "suite name", "package", "module", "file",
			"config", "variant", "browser", "arch"),
	}
	for field := range layout.FieldCount {
		c.fields[field] = header.Find(field.Names()...)
	}
	return c
}

func findTest(header csvfile.Header) int {
	return header.Find("test", "test name", "test case", "test case name", "full name", "test id", "node id", "case",
		"name", "spec")
}

func findStatus(header csvfile.Header) int {
	return header.Find("test status", "test result", "test outcome", "status", "result", "outcome", "state", "verdict",
		"conclusion")
}

// isHistory reports whether a header belongs to a CSV history. It runs on the first lines of every log, so it must
// reject them quickly.
func isHistory(header csvfile.Header) bool {
	if !listsResults(header) {
		return false
	}
	c := findColumns(header)
	return max(c.fields[layout.Build], c.fields[layout.Time], c.date) != csvfile.Absent
}

func listsResults(header csvfile.Header) bool {
	return findStatus(header) != csvfile.Absent && findTest(header) != csvfile.Absent
}

// testName returns the test's name, prefixed with its JUnit class unless the name already includes the class.
func (c *columns) testName(row csvfile.Row) string {
	name, class := row.Cell(c.test), row.Cell(c.class)
	// An export puts an apostrophe before what a spreadsheet would take for a formula.
	if len(name) > 1 && name[0] == '\'' && strings.ContainsAny(name[1:2], "=+-@") {
		name = name[1:]
	}
	if name != "" && !strings.Contains(name, class) {
		name = class + "." + name
	}
	return strings.TrimSpace(norm.NFC.String(plain.Line(name)))
}

// timeText joins a date and a time of day that stand in two columns.
func (c *columns) timeText(row csvfile.Row) string {
	date, text := row.Cell(c.date), row.Cell(c.fields[layout.Time])
	const longestClock = len("12:00:00.000 PM")
	switch {
	case text == "" || c.isTestTime(text):
		return date
	case date != "" && len(text) <= longestClock && strings.Contains(text[:min(len(text), 3)], ":"):
		return date + " " + text
	}
	return text
}

// isTestTime reports whether a "time" cell is a test's duration in seconds, as in JUnit, and not a timestamp.
func (c *columns) isTestTime(text string) bool {
	const longest = 20_000
	if text == "" || strings.Count(text, "-") > 1 || strings.ContainsAny(text, ":/ T") ||
		max(c.date, c.fields[layout.Build]) == csvfile.Absent {
		return false
	}
	seconds, err := strconv.ParseFloat(strings.Replace(strings.TrimRight(text, "ms"), ",", ".", 1), 64)
	return err == nil && seconds < longest
}
