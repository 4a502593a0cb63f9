package results_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"flakeboard/internal/history"
)

func TestEachFormatGivesDurations(t *testing.T) {
	const regrtestEnd = "\n== Tests result: SUCCESS ==\n\n10 slowest tests:\n- test_b: 250 ms\n\nAll 2 tests OK.\n\n" +
		"Total duration: 1 min\nResult: SUCCESS\n"
	for _, e := range []example{
		{
			"JUnit", `<testsuite><testcase name="a" time="1,062.5"/><testcase name="b" time="0,25"><failure/></testcase>` +
				`<testcase name="c" time="9"><skipped/></testcase><testcase name="d" time="-1"/></testsuite>`,
			"[{a 17m42.5s} {b 250ms}]",
		},
		{
			"TestNG", `<testng-results><class name="C"><test-method name="a" status="PASS" duration-ms="1500"/></class>` +
				"</testng-results>", "[{C.a 1.5s}]",
		},
		{"lit JSON", `{"__version__": [], "tests": [{"name": "S :: a", "code": "PASS", "elapsed": 1.5}]}`, "[{S :: a 1.5s}]"},
		{
			"lit", litHeader(9) + "Slowest Tests:\n---\n9.00s: U :: ./Tests/0/2\n1.50s: S :: a\n" + litCounts(9, "Passed: 9"),
			"[{S :: a 1.5s}]",
		},
		{"go", "=== RUN   A\n--- PASS: A (1.50s)\nPASS\nok  \tm\t1.6s\n", "[{m.A 1.5s}]"},
		{"go, cached", "=== RUN   A\n--- PASS: A (1.50s)\nPASS\nok  \tm\t(cached)\n", "[]"},
		{"go -json", `{"Action":"fail","Package":"m","Test":"A","Elapsed":1.5}` + "\n" + goEvents("fail"), "[{m.A 1.5s}]"},
		{"gtest", strings.ReplaceAll(gtestRun("OK A.a")+gtestRun("OK B.a"), "(0 ms", "(20 ms"), "[{A.a 20ms} {B.a 20ms}]"},
		{
			"pytest", "=== test session starts ===\na.py . [100%]\n=== slowest 2 durations ===\n1.00s call     a.py::x\n" +
				"0.50s setup    a.py::x\n=== 1 passed in 1.60s ===\n", "[{a.py::x 1.5s}]",
		},
		{
			"regrtest", "0:00:00 Run tests in parallel using 2 child processes\n0:01:02 [1/2] test_a passed (1 min 2 sec)\n" +
				"0:01:02 [2/2] test_b passed\n" + regrtestEnd, "[{test_a 1m2s} {test_b 250ms}]",
		},
		{
			"TAP", "1..3\nok 1 a\n  ---\n  duration_ms: 30.5\n  ...\nok 2 b in 20ms\nok 3 - c # time=10ms\n",
			"[{a 30.5ms} {b 20ms} {c 10ms}]",
		},
	} {
		if got := fmt.Sprint(mustRead(t, e.text).Steps[0].Durations); got != e.want {
			t.Errorf("%s: got %s, want %s", e.name, got, e.want)
		}
	}
}

func TestDurationsAreThoseOfTheFailuresAndTheSlowestPasses(t *testing.T) {
	const tests = 1000
	var report, programs strings.Builder
	for _, n := range rand.New(rand.NewPCG(1, 2)).Perm(tests) {
		result, child := "OK", ""
		if n%400 == 1 {
			result, child = "FAILED", "<failure/>"
		}
		fmt.Fprintf(&report, `<testcase name="A.t%d" time="%[1]d">%s</testcase>`, n, child)
		programs.WriteString(strings.Replace(gtestRun(fmt.Sprint(result, " A.t", n)), "(0 ms", fmt.Sprint("(", n, "000 ms"), 1))
	}
	var want []history.TestDuration
	for n := tests - 1; n > 0; n-- {
		if n >= tests-history.MaxDurations || n%400 == 1 {
			want = append(want, history.TestDuration{Test: fmt.Sprint("A.t", n), Duration: time.Duration(n) * time.Second})
		}
	}
	for _, text := range []string{"<testsuite>" + report.String() + "</testsuite>", programs.String()} {
		if got := mustRead(t, text).Steps[0].Durations; fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("got %v\nwant %v", got, want)
		}
	}
}
