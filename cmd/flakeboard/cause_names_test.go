package main

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// printingSite collects 120 builds of some tests. A test fails in a build if output returns text for it.
func printingSite(t *testing.T, tests int, output func(test, build int) string) *testSite {
	t.Helper()
	rows := [][]string{{"builder", "build", "time", "revision", "test", "status", "output"}}
	for build := range 120 {
		start := time.Date(2026, 4, 1, 6*build, 0, 0, 0, time.UTC).Format(time.RFC3339)
		for test := range tests {
			text, status := output(test, build), "fail"
			if text == "" {
				status = "pass"
			}
			rows = append(rows, []string{"linux", strconv.Itoa(build), start, fmt.Sprintf("abc%037x", build), fmt.Sprint("test_", test), status, text})
		}
	}
	var text strings.Builder
	if err := csv.NewWriter(&text).WriteAll(rows); err != nil {
		t.Fatal(err)
	}
	site := newTestSite(t, filesSite)
	site.write("results/history.csv", text.String())
	site.want(0, "collect")
	return site
}

func traceback(file, statement, exception string) string {
	return "Traceback (most recent call last):\n  File \"/lib/" + file + "\", line 7, in wait\n    " + statement + "\n" + exception + "\n"
}

func TestACauseIsOneProblemAndIsNamedByItsError(t *testing.T) {
	t.Parallel()
	// Each test fails in every sixth build. nth counts its failures.
	for name, c := range map[string]struct {
		tests  int
		output func(test, nth int) string
		titles []string
	}{
		"a timeout is split by what it waited for": {2, func(_, nth int) string {
			return traceback("model.py", "raise error", "TimeoutError: Timed out waiting for the cluster:\n  db/1 blocked: "+
				[]string{"majority was lost", "disk quota exhausted"}[nth%2])
		}, []string{
			"TimeoutError: Timed out waiting for the cluster: db/1 blocked: disk quota exhausted (2 tests)",
			"TimeoutError: Timed out waiting for the cluster: db/1 blocked: majority was lost (2 tests)",
		}},
		"a bare timeout joins no tests": {2, func(int, int) string { return "TimeoutError: Test timeout hit after 30 seconds" }, []string{
			"test_0: TimeoutError: Test timeout hit after 30 seconds", "test_1: TimeoutError: Test timeout hit after 30 seconds",
		}},
		"a library moves a file": {2, func(_, nth int) string {
			return traceback([]string{"pool.py", "__init__.py"}[nth/10], "raise error", "OSError: the pool has no free connection")
		}, []string{"OSError: the pool has no free connection (2 tests)"}},
		"an exception gains a module": {2, func(_, nth int) string {
			return []string{"", "net.errors."}[nth/10] + "PeerError: the peer closed the stream"
		}, []string{"PeerError: the peer closed the stream (2 tests)"}},
		"a catch-all test": {1, func(_, nth int) string {
			return "error: alert fired for " + []string{"the disk", "the router", "the clock"}[nth%3]
		}, []string{
			"test_0: error: alert fired for the clock", "test_0: error: alert fired for the disk", "test_0: error: alert fired for the router",
		}},
		"a bare assertion": {2, func(int, int) string { return traceback("api.py", "assert reply.is_leader", "AssertionError") },
			[]string{"assert reply.is_leader (2 tests)"}},
		"real values": {2, func(_, nth int) string { return fmt.Sprintf("error: replica %d is behind by %d rows", nth, 5000+nth) },
			[]string{"error: replica 19 is behind by 5019 rows (2 tests)"}},
		"a progress bar": {1, func(_, nth int) string { return fmt.Sprintf("%d%% remaining:%d msE: memory bus fault", nth, 1000+nth) },
			[]string{"test_0: E: memory bus fault"}},
		"a line of success": {1, func(int, int) string { return "Suite dynamic succeeded" }, []string{"test_0"}},
	} {
		site := printingSite(t, c.tests, func(test, build int) string {
			if build%6 != 1+2*test {
				return ""
			}
			return c.output(test, build/6)
		})
		var titles []string
		for _, row := range site.table("causes") {
			titles = append(titles, row["title"])
		}
		if slices.Sort(titles); !slices.Equal(titles, c.titles) {
			t.Errorf("%s:\n got %q\nwant %q", name, titles, c.titles)
		}
	}
}

func TestALongBreakIsNotAJobsSummary(t *testing.T) {
	t.Parallel()
	// While test_0 is broken, one of six other tests fails in most builds. Before that, test_0 flaked once.
	site := printingSite(t, 7, func(test, build int) string {
		isBroken := build >= 60 && build < 100
		if test == 0 && (isBroken || build == 20) || test > 0 && isBroken && build%7 == test {
			return "error: the checksum differs"
		}
		return ""
	})
	site.want(0, "render")
	site.says("tests/test_0.md", "! summary", "! whole job")
	for _, row := range site.table("causes") {
		if row["summary"] != "false" {
			t.Errorf("taken for a summary: %v", row)
		}
	}
}

func TestTestsThatFailTogetherAreNamedByTheErrorThatSaysMost(t *testing.T) {
	t.Parallel()
	site := printingSite(t, 3, func(test, build int) string {
		if build%6 != 3 {
			return ""
		}
		return traceback("pool.py", "raise error", []string{"TimeoutError", "TimeoutError", "OSError: the cluster was left open"}[test])
	})
	wantRows(t, site.table("causes"), "title", "OSError: the cluster was left open (3 tests)")
}
