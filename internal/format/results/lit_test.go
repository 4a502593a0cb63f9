package results_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"flakeboard/internal/format/results"
	"flakeboard/internal/history"
)

const stars = "********************\n"

func litHeader(total int) string { return fmt.Sprintf("-- Testing: %d tests, 2 workers --\n", total) }

func litBlock(name, output string) string {
	return "******************** TEST '" + name + "' FAILED ********************\n" + output + stars
}

func litGroup(label string, tests ...string) string {
	return fmt.Sprintf("%s%s Tests (%d):\n  %s\n\n", stars, label, len(tests), strings.Join(tests, "\n  "))
}

func litCounts(total int, counts ...string) string {
	return fmt.Sprintf("\nTesting Time: 1.00s\n\nTotal Discovered Tests: %d\n  %s\n", total, strings.Join(counts, "\n  "))
}

// litFailing is a run of two tests, whose last fails with this output.
func litFailing(output string) string {
	return litHeader(2) + "PASS: S :: a (1 of 2)\nFAIL: S :: b (2 of 2)\n" + litBlock("S :: b", output) +
		litGroup("Failed", "S :: b") + litCounts(2, "Passed: 1", "Failed: 1")
}

func TestLit(t *testing.T) {
	passing := litHeader(2) + "PASS: S :: a (1 of 2)\nPASS: S :: b (2 of 2)\n" + litCounts(2, "Passed: 2")
	const failing = "lit named {2 1 0 0}; fail S :: b"
	long := "S :: " + strings.Repeat("é", 3000)
	checkExamples(t, []example{
		{
			"only the last brackets are cut",
			litHeader(1) + "FLAKYPASS: My Suite :: a (1 of 2) [x].test (1 of 1, 2 of 3 attempts)\n" + litCounts(1, "Passed With Retry: 1"),
			"lit named {1 0 0 1}; retried My Suite :: a (1 of 2) [x].test",
		},
		{"counts that add up need no time", litHeader(2) + "  Passed: 2\n", "lit assumed {2 0 0 0}"},
		{"-s counts a retry that it does not name", litHeader(9) + litCounts(9, "Passed           : 8", "Passed With Retry: 1"), "lit assumed {9 0 0 1}"},
		{
			"every kind of failure",
			litHeader(3) + "XPASS: S :: a (1 of 3)\nUNRESOLVED: S :: b (2 of 3)\nTIMEOUT: S :: c (3 of 3)\n" +
				litCounts(3, "Unresolved: 1", "Timed Out: 1", "Unexpectedly Passed: 1"),
			"lit named {3 3 0 0}; fail S :: a; fail S :: b; timeout S :: c",
		},
		{
			"a project's own codes",
			litHeader(2) + "NOEXE: S :: a (1 of 2)\nNOCHANGE: S :: b (2 of 2)\n" + litGroup("Executable Missing", "S :: a") +
				litCounts(2, "Executable Unchanged: 1", "Executable Missing: 1"),
			"lit named {2 1 0 0}; fail S :: a",
		},
		{"a quoted result", litFailing("PASS: S :: b (2 of 2)\nFAIL: S :: c (3 of 3)\n"), failing},
		{"a quoted row of stars", litFailing("one\n" + stars + "FAIL: S :: c (1 of 7)\ntwo\n"), failing},
		{"a quoted header", litFailing(litHeader(5)), failing},
		{"a quoted banner", litFailing(litBlock("S :: c", "x\n")), failing},
		{"a quoted summary", litFailing(litGroup("Failed", "S :: c") + litCounts(1, "Failed: 1")), failing},
		{"a quoted run of the same size", litFailing(strings.ReplaceAll(litFailing("x\n"), "S :: ", "Q :: ")), failing},
		{"other runners, quoted", litFailing(sample(t, "gtest.log") + sample(t, "pytest-v.log") + sample(t, "perl.tap")), failing},
		{"a second stage is no retry", litFailing("x\n") + passing, failing + " | lit named {2 0 0 0}"},
		{"no closing counts", litHeader(2) + "PASS: S :: a (1 of 2)\nPASS: S :: b (2 of 2)\n", "lit incomplete {2 0 0 0} | damaged"},
		{"a cut run, then a whole one", litHeader(2) + "PASS: S :: a (1 of 2)\n" + passing, "lit incomplete {1 0 0 0} | lit named {2 0 0 0} | damaged"},
		{"a counted failure without a name", litCounts(2, "Passed: 1", "Failed: 1"), "lit incomplete {0 0 0 0} | damaged"},
		{
			"a shard is no test",
			litHeader(2) + "PASS: U :: ./Tests/0/2 (1 of 2)\nPASS: U :: ./Tests/1/2 (2 of 2)\n" + litCounts(40, "Passed: 40"),
			"lit assumed {40 0 0 0}",
		},
		{
			"a shard that dies between cases",
			litHeader(1) + "FAIL: U :: ./Tests/0/2 (1 of 1)\n" + litBlock("U :: ./Tests/0/2", "no library\n") +
				litGroup("Failed", "U :: ./Tests/0/2") + litCounts(1, "Failed: 1"),
			"lit assumed {1 1 0 0}; fail U :: ./Tests",
		},
		{
			"Buildbot breaks a long line",
			buildbotHeader + litHeader(1) + brokenByBuildbot("FAIL: "+long+strings.Repeat(" ", 2000)+" (1 of 1)") + litCounts(1, "Failed: 1"),
			"lit named {1 1 0 0}; fail " + long,
		},
		{
			"a result is never the rest of a line",
			buildbotHeader + litHeader(2) + strings.Repeat("x", 4095) + "\n" + strings.TrimPrefix(passing, litHeader(2)),
			"lit named {2 0 0 0}",
		},
	})
}

const buildbotHeader = "make check\n in dir /build (timeout 1200 secs)\n watching logfiles {}\n using PTY: False\n"

func brokenByBuildbot(line string) string {
	var broken strings.Builder
	for part := range slices.Chunk([]rune(line), 4095) {
		broken.WriteString(string(part) + "\n")
	}
	return broken.String()
}

func TestExpectedFailuresAreNoRuns(t *testing.T) {
	step := mustRead(t, sample(t, "lit-v.log")).Steps[0]
	if !step.Skipped.Has("Demo :: xfail.test") || step.Passed.Has("Demo :: xfail.test") || step.Counts.Skipped != 1 {
		t.Errorf("skipped %v, passed %v, counts %+v", names(step.Skipped), names(step.Passed), step.Counts)
	}
}

func TestPastedFailuresKeepTheirOutput(t *testing.T) {
	for name, text := range map[string]string{
		"in any order":  "FAIL: S :: a (90 of 99)\n" + litBlock("S :: a", "first\n") + "And then:\nFAIL: S :: b (7 of 98)\n" + litBlock("S :: b", "second\n") + "Thanks\n",
		"banners alone": litBlock("S :: a", "first\n") + litBlock("S :: b", "second\n"),
		"never closed":  strings.ReplaceAll(litBlock("S :: a", "first\n")+litBlock("S :: b", "second\n"), "\n"+stars, "\n"),
	} {
		file, err := read(text)
		if got := summary(file, err); got != "lit incomplete {2 2 0 0}; fail S :: a; fail S :: b | damaged" {
			t.Fatalf("%s: %s", name, got)
		}
		if a, b := failureOf(t, file, "S :: a").Output, failureOf(t, file, "S :: b").Output; a != "first" || b != "second" {
			t.Errorf("%s: outputs %q and %q", name, a, b)
		}
	}
}

func TestReadEnd(t *testing.T) {
	last := "PASS: S :: y (99 of 100)\nXFAIL: S :: z (100 of 100)\n"
	for name, c := range map[string]struct {
		lines string
		want  results.End
	}{
		"clean": {
			last + litCounts(100, "Unsupported: 3", "Passed: 95", "Expectedly Failed: 2") + "ninja: done\n",
			results.End{Format: "lit", Finished: true, Clean: true, Counts: history.Counts{Tests: 100, Skipped: 3}, ExpectedFailures: 2, Span: 109},
		},
		"a retry above": {
			last + litCounts(100, "Passed: 99", "Passed With Retry: 1"),
			results.End{Format: "lit", Finished: true, Counts: history.Counts{Tests: 100, Retried: 1}, Span: 107},
		},
		"-s has no span":    {litCounts(9, "Passed: 9"), results.End{Format: "lit", Finished: true, Clean: true, Counts: history.Counts{Tests: 9}}},
		"-q hides retries":  {"Total Discovered Tests: 9\n", results.End{Format: "lit", Finished: true, Counts: history.Counts{Tests: 9}}},
		"the middle":        {last, results.End{Format: "lit", Counts: history.Counts{Tests: 2}, Span: 101}},
		"one package of go": {"ok  \texample.org/m\t0.1s\n", results.End{Format: "go-test", Finished: true}},
		"a compiler":        {"[9/9] Linking CXX executable\n", results.End{}},
		"pytest":            {"=== 7 passed in 1.00s ===\n", results.End{Format: "pytest", Finished: true, Clean: true, Counts: history.Counts{Tests: 7}}},
		"regrtest": {
			"0:09:00 [400/400] test_z passed\n\n== Tests result: SUCCESS ==\n\nAll 400 tests OK.\n\nTotal duration: 9 min\nResult: SUCCESS\n",
			results.End{Format: "regrtest", Finished: true, Clean: true, Counts: history.Counts{Tests: 400}, Span: 408},
		},
	} {
		if got := results.NewReader().ReadEnd([]byte(c.lines)); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s:\n got %+v\nwant %+v", name, got, c.want)
		}
	}
}
