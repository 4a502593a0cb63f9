package main

import (
	"archive/zip"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const resultsSite = "[[source]]\ntype = \"files\"\npaths = [\"results\"]\n"

// junitOf reports the tests as passed, and as failed where a name starts with "!".
func junitOf(tests ...string) string {
	report := "<testsuite>\n"
	for _, test := range tests {
		if name, failed := strings.CutPrefix(test, "!"); failed {
			report += fmt.Sprintf("<testcase name=%q><failure message=\"expected 1, got 2\"/></testcase>\n", name)
		} else {
			report += fmt.Sprintf("<testcase name=%q/>\n", name)
		}
	}
	return report + "</testsuite>\n"
}

// zipOf packs pairs of a name and its content.
func zipOf(t *testing.T, pairs ...string) string {
	t.Helper()
	var packed strings.Builder
	archive := zip.NewWriter(&packed)
	for pair := range slices.Chunk(pairs, 2) {
		member, err := archive.Create(pair[0])
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprint(member, pair[1])
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.String()
}

// rows returns some columns of an exported table, joined.
func (s *testSite) rows(table, columns, separator string) (got []string) {
	s.t.Helper()
	for _, row := range s.table(table) {
		var cells []string
		for column := range strings.FieldsSeq(columns) {
			cells = append(cells, row[column])
		}
		got = append(got, strings.TrimSpace(strings.Join(cells, separator)))
	}
	return got
}

// wantRows compares some columns of an exported table, joined by spaces, in the table's order.
func (s *testSite) wantRows(table, columns string, want ...string) {
	s.t.Helper()
	if diff := cmp.Diff(want, s.rows(table, columns, " ")); diff != "" {
		s.t.Errorf("%s (%s), -want +got:\n%s", table, columns, diff)
	}
}

// writeAt writes a file as if on a day of September 2026.
func (s *testSite) writeAt(day int, name, content string) {
	s.t.Helper()
	s.write(name, content)
	moment := time.Date(2026, time.September, day, 0, 0, 0, 0, time.UTC)
	if err := os.Chtimes(s.path(name), moment, moment); err != nil {
		s.t.Fatal(err)
	}
}

func (s *testSite) remove(name string) {
	s.t.Helper()
	if err := os.RemoveAll(s.path(name)); err != nil {
		s.t.Fatal(err)
	}
}
