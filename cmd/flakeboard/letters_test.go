package main

import (
	"encoding/csv"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"
)

// letters holds each test's results on each builder, a letter a build, four builds a day from 1 April 2026:
// "." passed, "F" failed, "r" passed on a retry, "s" was skipped and "-" was not named.
// "E" failed with an error that is the same in every test. The other failures have no output.
type letters map[string]map[string]string

// days returns so many days of a pattern of letters.
func days(n int, pattern string) string { return strings.Repeat(pattern, 4*n)[:4*n] }

// oneIn is a pattern in which a test fails once in so many runs.
func oneIn(runs int) string {
	return strings.Repeat(".", runs/2) + "F" + strings.Repeat(".", runs-runs/2-1)
}

// collect makes a site of the history. The tables follow its source in site.toml.
func (l letters) collect(t *testing.T, tables string) *testSite {
	t.Helper()
	statuses := map[rune]string{'.': "pass", 'F': "fail", 'E': "fail", 'r': "flaky", 's': "skip"}
	outputs := map[rune]string{'E': "error: the probe refused the firmware after the handshake"}
	rows := [][]string{{"builder", "build", "time", "revision", "test", "status", "output"}}
	for builder, tests := range l {
		for test, results := range tests {
			for build, letter := range results {
				if status, named := statuses[letter]; named {
					start := time.Date(2026, 4, 1, 6*build, 0, 0, 0, time.UTC).Format(time.RFC3339)
					rows = append(rows, []string{builder, strconv.Itoa(build), start, fmt.Sprintf("abc%037x", build), test, status, outputs[letter]})
				}
			}
		}
	}
	var text strings.Builder
	if err := csv.NewWriter(&text).WriteAll(rows); err != nil {
		t.Fatal(err)
	}
	site := newTestSite(t, filesSite+tables)
	site.write("results/history.csv", text.String())
	site.want(0, "collect")
	return site
}

// says wants a published file to hold each text or, where that starts with "! ", to lack it.
func (s *testSite) says(file string, texts ...string) {
	s.t.Helper()
	page := strings.ReplaceAll(s.read("public/"+file), `\`, "")
	for _, text := range texts {
		if text, unwanted := strings.CutPrefix(text, "! "); strings.Contains(page, text) == unwanted {
			s.t.Errorf("%s: holding %q is %v\n%s", file, text, unwanted, page)
		}
	}
}

// section returns the text under a heading of a published page, or nothing.
func (s *testSite) section(file, heading string) string {
	s.t.Helper()
	_, rest, _ := strings.Cut(s.read("public/"+file), "\n## "+heading+"\n")
	text, _, _ := strings.Cut(rest, "\n## ")
	return text
}
