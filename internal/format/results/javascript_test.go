package results_test

import (
	"slices"
	"strings"
	"testing"
)

func problemsOf(text string) string {
	file, _ := read(text) // A damaged file has problems too.
	var problems []string
	for _, step := range file.Steps {
		problems = append(problems, step.Problems...)
	}
	return strings.Join(problems, "\n")
}

const (
	vitestStart   = " RUN  v3.2.4 /app\n\n"
	vitestFailure = "⎯⎯ Failed Tests 1 ⎯⎯\n\n FAIL  a.test.js > x\nError: no\n\n⎯⎯[1/1]⎯\n\n"
	vitestEnd     = " Test Files  1 failed (1)\n      Tests  1 failed | 1 passed (2)\n"
	jestFailure   = "FAIL src/a.test.js (5.1 s)\n  ● x\n\n    no\n\n"
	jestEnd       = "Test Suites: 1 failed, 1 total\nTests:       1 failed, 1 passed, 2 total\n"
)

func TestVitestNamesTestsAsItsReportDoes(t *testing.T) {
	console, report := mustRead(t, sample(t, "vitest-verbose.log")).Steps[0], mustRead(t, sample(t, "vitest.xml")).Steps[0]
	got := slices.Sorted(slices.Values(append(names(console.Passed), "cart.test.js.cart > syncs")))
	if !slices.Equal(got, names(report.Passed)) || !slices.Equal(names(console.Skipped), names(report.Skipped)) {
		t.Errorf("passed %q, skipped %q", got, names(console.Skipped))
	}
}

func TestJestNamesPassesByTheirSuites(t *testing.T) {
	want := []string{"at the top", "cart adds an item", "cart totals is zero when empty", "pay.test.js", "pays", "refunds"}
	if got := names(mustRead(t, sample(t, "jest-verbose.log")).Steps[0].Passed); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestJestGivesATitleWithItsSeparatorOneName(t *testing.T) {
	passed := mustRead(t, "PASS a.test.js\n  cart\n    ✓ net › gross\n\nTest Suites: 1 passed, 1 total\nTests:       1 passed, 1 total\n").Steps[0]
	failed := mustRead(t, "FAIL a.test.js\n  ● cart › net › gross\n\n    no\n\n"+jestEnd).Steps[0]
	if !slices.Contains(names(passed.Passed), failed.Failures[0].Test) {
		t.Errorf("it passes as %q, and fails as %q", names(passed.Passed), failed.Failures[0].Test)
	}
}

func TestJavaScriptRuns(t *testing.T) {
	checkExamples(t, []example{
		{"Vitest, killed", vitestStart + " × a.test.js > x 5ms\n   → no\n", "vitest incomplete {1 1 0 0}; fail a.test.js.x | damaged"},
		{"Vitest, a failure is not named", vitestStart + vitestEnd, "vitest incomplete {2 0 0 0} | damaged"},
		{
			"Vitest, a namesake's retry excuses nothing",
			vitestStart + " ✓ |web| a.test.js > x 1ms (retry x1)\n" + strings.Replace(vitestFailure, "FAIL  ", "FAIL   api  ", 1) + vitestEnd,
			"vitest named {2 1 0 0}; fail a.test.js.x",
		},
		{"Jest, killed", "PASS src/a.test.js\n", "jest incomplete {0 0 0 0} | damaged"},
		{"Jest, the summary repeats", jestFailure + "Summary of all failing tests\n" + jestFailure + jestEnd, "jest assumed {2 1 0 0}; fail x"},
		{
			"Jest, one name in two files",
			jestFailure + strings.Replace(jestFailure, "a.test", "b.test", 1) + "Test Suites: 2 failed, 2 total\nTests:       2 failed, 2 total\n",
			"jest named {2 2 0 0}; fail x; fail x (2)",
		},
	})
}

func TestJavaScriptErrorsOutsideTests(t *testing.T) {
	for _, c := range []example{
		{"unhandled", sample(t, "vitest.log"), "TypeError: no draft"},
		{"Vitest, load", sample(t, "vitest.log"), "load.test.js failed outside any test"},
		{"Vitest, bail", vitestStart + vitestFailure + strings.Replace(vitestEnd, "(2)", "(5)", 1), "did not finish 3 tests"},
		{"Vitest, coverage", vitestStart + vitestFailure + vitestEnd + "ERROR: Coverage for lines (5%) does not meet\n", "Coverage"},
		{"Vitest, none", vitestStart + vitestFailure + vitestEnd + "npm error code 1\n", ""},
		{"Jest, hook", sample(t, "jest.log"), "hook.test.js failed outside any test"},
		{"Jest, bail", jestFailure + strings.Replace(jestEnd, "1 total", "1 of 4 total", 1), "did not finish 3 test files"},
		{"Jest, coverage", jestFailure + "Jest: \"global\" coverage threshold for lines (90%) not met: 5%\n" + jestEnd, "threshold"},
		{"Jest, none", jestFailure + jestEnd + "npm error code 1\n", ""},
	} {
		if got := problemsOf(c.text); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
