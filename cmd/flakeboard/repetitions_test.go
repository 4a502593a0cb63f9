package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// repeatedLog writes the runs of one test, as "..F.", in the form of a runner.
func repeatedLog(runner, results string) string {
	var log strings.Builder
	failed := strings.Count(results, "F")
	for i, result := range results {
		pick := func(pass, fail string) string { return map[rune]string{'.': pass, 'F': fail}[result] }
		switch runner {
		case "go":
			log.WriteString("=== RUN   TestKeys\n" + pick("--- PASS", "    keys_test.go:9: keys are out of order\n--- FAIL") +
				": TestKeys (0.00s)\n=== RUN   TestOther\n--- PASS: TestOther (0.00s)\n")
		case "gtest":
			fmt.Fprintf(&log, "Repeating all tests (iteration %d) . . .\n[==========] Running 1 test from 1 test suite.\n"+
				"[ RUN      ] Map.Keys\n%s Map.Keys (0 ms)\n[==========] 1 test from 1 test suite ran. (0 ms total)\n%s\n", i+1,
				pick("[       OK ]", "keys.cc:9: Failure\nkeys are out of order\n[  FAILED  ]"),
				pick("[  PASSED  ] 1 test.", "[  PASSED  ] 0 tests.\n[  FAILED  ] 1 test, listed below:\n[  FAILED  ] Map.Keys"))
		case "ctest":
			log.WriteString("    Start 1: Keys\n1/1 Test #1: Keys ......" + pick("   Passed", "***Failed") + "    0.01 sec\n")
		case "junit":
			log.WriteString(`<testcase name="Keys">` + pick("", `<failure message="keys are out of order"/>`) + "</testcase>")
		case "pytest":
			fmt.Fprintf(&log, `<testcase classname="test_map" name="testKeys[%d-%d]">%s</testcase>`, i+1, len(results),
				pick("", `<failure message="keys are out of order"/>`))
		}
	}
	switch {
	case runner == "go" && failed > 0:
		return log.String() + "FAIL\nFAIL\tex/m\t0.1s\nFAIL\n"
	case runner == "go":
		return log.String() + "PASS\nok  \tex/m\t0.1s\n"
	case runner == "ctest":
		return fmt.Sprintf("Test project /b\n%s\n%d%% tests passed, %d tests failed out of 1\n", &log, 100-100*failed, failed)
	case runner == "junit":
		return "<testsuite>" + log.String() + "</testsuite>"
	case runner == "pytest":
		return `<testsuite name="pytest">` + log.String() + "</testsuite>"
	}
	return log.String()
}

func siteOfLogs(t *testing.T, logs ...string) *testSite {
	t.Helper()
	site := newTestSite(t, resultsSite)
	for i, log := range logs {
		name := "test.log"
		if strings.HasPrefix(log, "<") {
			name = "junit.xml"
		}
		site.writeBuild(i+1, name, log)
	}
	site.want(0, "collect")
	return site
}

func TestEachRepetitionIsARun(t *testing.T) {
	t.Parallel()
	usual := []string{"..F....F..", "..........", "F...F.....", ".....F...F"}
	for runner, builds := range map[string][]string{
		"go": usual, "gtest": usual, "junit": usual, "pytest": usual,
		"ctest": {"..F", strings.Repeat(".", 40), ".F", strings.Repeat(".", 30) + "F"},
	} {
		t.Run(runner, func(t *testing.T) {
			var logs []string
			for _, results := range builds {
				logs = append(logs, repeatedLog(runner, results))
			}
			site, all := siteOfLogs(t, logs...), strings.Join(builds, "")
			site.wantRows("failures", "verdict confirmed retried", "flaky true false", "flaky true false", "flaky true false")
			site.wantRows("tests", "flaky runs", fmt.Sprint(strings.Count(all, "F"), len(all)))
			site.wantRows("builds", "result", "failure", "success", "failure", "failure")
		})
	}
}

func TestRepetitionsDoNotExcuseABreak(t *testing.T) {
	t.Parallel()
	for name, results := range map[string]string{
		"every repetition": "FFFFFF", "one of two CPU counts": "FFF...", "all but the first": ".FFFFF",
	} {
		good, bad := repeatedLog("go", "......"), repeatedLog("go", results)
		site := siteOfLogs(t, good, good, good, good, bad, bad, bad, bad)
		if got := fmt.Sprint(site.rows("failures", "verdict", " ")); got != "[regression regression regression regression]" {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestCheckComparesRepetitionsWithTheRate(t *testing.T) {
	t.Parallel()
	flaky, good, broken := repeatedLog("go", "..F....F.."), repeatedLog("go", ".........."), repeatedLog("go", "FFFFFFFFFF")
	site := siteOfLogs(t, flaky, good, flaky, good, flaky, good, broken, good, flaky, good)
	site.wantRows("failures", "verdict", "flaky", "flaky", "flaky", "undecided", "flaky")
	for log, want := range map[string]bool{repeatedLog("go", ".F..F...F."): true, broken: false} {
		if result, _ := site.check([]string{log}); result.OK != want {
			t.Errorf("got %+v, want OK to be %t", result, want)
		}
	}
}

// subtestLog has a parent and a subtest, each with some output. The subtest fails if it has any.
func subtestLog(parent, subtest string) string {
	result, end := "FAIL", "FAIL\nFAIL\tex/m\t0.1s\nFAIL\n"
	if parent+subtest == "" {
		result, end = "PASS", "PASS\nok  \tex/m\t0.1s\n"
	}
	inner := map[bool]string{true: "PASS", false: "FAIL"}[subtest == ""]
	return fmt.Sprintf("=== RUN   TestPush\n%s=== RUN   TestPush/full\n%s--- %s: TestPush (0.00s)\n"+
		"    --- %s: TestPush/full (0.00s)\n=== RUN   TestPop\n--- PASS: TestPop (0.00s)\n%s", parent, subtest, result, inner, end)
}

func TestASubtestAndItsParentAreOneFlake(t *testing.T) {
	t.Parallel()
	const flake, own = "    q_test.go:20: the queue lost an item\n", "    q_test.go:11: cannot open the journal\n"
	for _, logged := range []string{"", "    q_test.go:8: starting the server\n"} {
		var logs []string
		for range 4 {
			logs = append(logs, subtestLog(logged, flake), subtestLog("", ""), subtestLog("", ""), subtestLog("", ""))
		}
		site := siteOfLogs(t, logs...)
		site.wantRows("tests", "test flaky runs", "ex/m.TestPush/full 4 16")
		site.want(0, "render")
		if pages, _ := filepath.Glob(site.path("*/tests/*.html")); len(slices.DeleteFunc(pages, func(page string) bool {
			return !strings.Contains(strings.ToLower(filepath.Base(page)), "testpush")
		})) != 2 {
			t.Errorf("got %q, want the subtest's page and a redirect from its parent", pages)
		}
		for log, want := range map[string]bool{
			subtestLog(logged, flake): true, subtestLog(logged+own, flake): false, subtestLog(logged, own): false,
		} {
			if result, _ := site.check([]string{log}); result.OK != want || len(result.Failures) != 2 {
				t.Errorf("got %+v, want two rows, and OK to be %t", result, want)
			}
		}
	}
	site := siteOfLogs(t, subtestLog("", flake), subtestLog(own, flake), subtestLog(own, ""))
	if got := strings.Count(fmt.Sprintln(site.rows("failures", "test build", " ")), "TestPush "); got != 2 {
		t.Errorf("the parent has %d failures, want its own 2", got)
	}
}

func TestAFailedHookBelongsToItsTest(t *testing.T) {
	t.Parallel()
	report := func(name, body string) string {
		return `<testsuites name="Mocha Tests"><testsuite name="Bucket"><testcase name='Bucket ` + name + `'>` + body +
			"</testcase></testsuite></testsuites>"
	}
	for hook, test := range map[string]string{
		`"before each" hook for "lists"`:         "lists",
		`"before all" hook: connect for "lists"`: "when empty lists",
	} {
		failed, passed := report(hook, `<failure message="connection refused"/>`), report(test, "")
		site := newTestSite(t, resultsSite)
		site.writeBuild(1, "attempt-1/junit.xml", failed, "attempt-2/junit.xml", passed)
		site.writeBuild(2, "junit.xml", passed)
		site.writeBuild(3, "attempt-1/junit.xml", passed, "attempt-2/junit.xml", failed)
		site.want(0, "collect")
		name := "Bucket.Bucket " + test
		site.wantRows("failures", "build test retried", "1 "+name+" true", "3 "+name+" false")
		site.wantRows("builds", "result", "success", "success", "failure")
	}
}

func TestABreakInAFlakyTestShowsInTheFailedAttempts(t *testing.T) {
	site := newTestSite(t, "[[source]]\ntype = \"files\"\npaths = [\"history.csv\"]\n")
	rows := "builder,build,attempt,time,test,status,message\n"
	var want []string
	for build := range 60 {
		failedAttempts, verdict := 0, "flaky"
		switch {
		case build >= 40 && build < 43:
			failedAttempts, verdict = 4, "regression"
		case build == 52: // One build that fails every attempt may be bad luck, or a short break.
			failedAttempts, verdict = 4, "undecided"
		case build%4 == 2 && build < 36:
			failedAttempts = 1
		}
		row := func(attempt int, result string) string {
			return fmt.Sprintf("linux,%d,%d,%d,dial,%s\n", build, attempt, plantedTime(build).Unix(), result)
		}
		for attempt := range failedAttempts {
			rows += row(attempt+1, "fail,the gateway refused the connection")
		}
		if failedAttempts == 0 {
			rows += row(1, "pass,")
		} else {
			want = append(want, fmt.Sprint(build, "|", verdict))
		}
	}
	site.write("history.csv", rows)
	site.want(0, "collect")
	wantRows(t, site.table("failures"), "build verdict", want...)
}
