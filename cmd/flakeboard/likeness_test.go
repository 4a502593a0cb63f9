package main

import (
	"fmt"
	"strings"
	"testing"
)

// runnerFlake is a flaky test under one runner. In usual, VALUE stands for 97 or 98.
type runnerFlake struct {
	// log wraps the flaky test's output in a whole run. An empty output is a pass.
	log   func(output string) string
	usual string
	edits []outputEdit
}

// outputEdit changes the usual output. want is part of check's reason, and empty if check must pass the failure.
type outputEdit struct{ old, changed, want string }

func junitRun(output string) string {
	if output != "" {
		output = "<failure><![CDATA[" + output + "]]></failure>"
	}
	return `<testsuite><testcase name="drains">` + output + `</testcase><testcase name="starts"/></testsuite>`
}

func goTestRun(output string) string {
	if output == "" {
		return goLog([]string{"TestDrain"}, nil)
	}
	return "=== RUN   TestDrain\n" + output + "--- FAIL: TestDrain (0.00s)\nFAIL\nFAIL\tshop\t0.01s\nFAIL\n"
}

func quietCTestRun(result string) string {
	summary := "0% tests passed, 1 tests failed out of 1"
	if result == "" {
		result, summary = "   Passed", "100% tests passed, 0 tests failed out of 1"
	}
	return "Test project /build\n    Start 1: drains\n1/1 Test #1: drains ......" + result + "    0.02 sec\n\n" + summary + "\n"
}

func dataRace(function string) string {
	stack := "  shop." + function + "()\n      /src/shop.go:10 +0x86\n\n"
	return "==================\nWARNING: DATA RACE\nRead at 0x01 by goroutine 8:\n" + stack +
		"Previous write at 0x01 by goroutine 9:\n" + stack + "==================\n"
}

func runnerFlakes() map[string]runnerFlake {
	const far = "where the flake has always had 97 to 98"
	const captured = "AssertionError\n------ Captured log call ------\n"
	return map[string]runnerFlake{
		"pytest": {junitRun, "    def test_drain():\n>       assert drain() == 100\nE       assert VALUE == 100\n\ntest_q.py:5: AssertionError\n", []outputEdit{
			{"VALUE", "95", ""},
			{"py:5", "py:61", ""},
			{"():\n", "():\n        # This fails when the broker cannot keep up.\n", ""},
			{"():\n", "():\n        \"\"\"Every message arrives.\n\n        No error is expected here.\n        \"\"\"\n", ""},
			{"():\n", "():\n        print('queue depth before draining', depth())\n", ""},
			{"AssertionError\n", captured + "WARNING  root:q.py:5 slow broker, retry after timeout\n", ""},
			{"AssertionError\n", captured + "ERROR  root:q.py:5 journal checksum corrupted\n", "journal checksum"},
			{"VALUE", "3", far},
			{"VALUE", "25000", far},
		}},
		"go test": {goTestRun, "    q_test.go:9: drained VALUE messages, want 100\n", []outputEdit{
			{"    q_", "queue depth is seven\n    q_", ""},
			{"    q_", "    q_test.go:7: connecting to the replica\n    q_", ""},
			{"    q_", "    q_test.go:7: debug: got a lease, timeout is long\n    q_", ""},
			{"100\n", "100\n    q_test.go:11: unbalanced\n", "unbalanced"},
			{"100\n", "100\n    q_test.go:11: closing the journal: EOF\n", "EOF"},
			{"VALUE", "0", far},
		}},
		"race detector": {goTestRun, dataRace("count") + "    testing.go:1712: race detected during execution of test\n", []outputEdit{
			{"    testing.go", dataRace("count") + "    testing.go", ""},
			{"    testing.go", dataRace("debit") + "    testing.go", "Data race in shop.debit"},
		}},
		"ctest": {quietCTestRun, "***Failed", []outputEdit{
			{"Failed", "Exception: SegFault", "it crashed"},
			{"Failed", "Timeout", "it timed out"},
		}},
		"GoogleTest": {junitRun, "q.cc:9: Failure\nExpected equality of these values:\n  drain()\n    Which is: VALUE\n  total\n", []outputEdit{
			{"q.cc:9", "queue depth before draining\nq.cc:9", ""},
			{"total\n", "total\nq.cc:12: Failure\nExpected equality of these values:\n  total\n  drain()\n", "Expected total == drain()"},
			{"VALUE", "-1", far},
		}},
		"cargo": {junitRun, "thread 'drains' panicked at src/q.rs:9:5:\nassertion `left == right` failed\n  left: \"pending\"\n right: \"done\"\n", []outputEdit{
			{"thread", "queue depth before draining\nthread", ""},
			{"pending", "corrupted", "the actual output is"},
			{"pending", "", "the actual output is"},
		}},
		"Jest": {junitRun, "Error: expect(received).toBe(expected)\n\nExpected: 100\nReceived: VALUE\n\n  8 | start()\n> 9 | expect(n).toBe(100)\n    at drain (/src/q.test.js:9:5)\n", []outputEdit{
			{"start()", "// The broker may fail to keep up", ""},
			{"VALUE", "undefined", "the actual output is"},
			{"VALUE", "4", far},
		}},
		"JUnit": {junitRun, "java.lang.AssertionError: expected: <100> but was: <VALUE>\n\tat shop.QueueTest.drains(QueueTest.java:9)\n", []outputEdit{
			{"java:9)\n", "java:9)\nqueue depth before draining\n", ""},
			{"VALUE", "0", far},
		}},
		"FileCheck": {junitRun, "q.test:3:8: error: CHECK: expected string not found in input\nCHECK: state: done\n       ^\n" +
			"<stdin>:2:1: note: possible intended match here\nstate: pending\n^\n<<<<<<\n 1: begin\n 2: state: pending\n>>>>>>\n", []outputEdit{
			{"begin", "queue depth before draining", ""},
			{"state: pending", "state: corrupted", "state: corrupted"},
			{"begin", "error: truncated", "error: truncated"},
		}},
	}
}

func TestCheckComparesErrorsAndNotSourceOrLogging(t *testing.T) {
	t.Parallel()
	for name, flake := range runnerFlakes() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := newTestSite(t, filesSite)
			for build := range 40 {
				output := ""
				if build%7 == 2 {
					output = strings.ReplaceAll(flake.usual, "VALUE", fmt.Sprint(97+build%2))
				}
				folder := fmt.Sprintf("results/linux/%d/", build)
				site.write(folder+"test.log", flake.log(output))
				site.write(folder+"run.json", fmt.Sprintf(`{"time": "2024-%02d-%02dT12:00:00Z"}`, 1+build/28, 1+build%28))
			}
			site.want(0, "collect")
			for _, edit := range append(flake.edits, outputEdit{}) {
				output := strings.ReplaceAll(strings.ReplaceAll(flake.usual, edit.old, edit.changed), "VALUE", "97")
				result, code := site.check([]string{flake.log(output)}, "--builder", "linux")
				said := fmt.Sprint(result.Stopped, result.Failures)
				if len(result.Failures) != 1 || (code == exitDone) != (edit.want == "") || !strings.Contains(said, edit.want) {
					t.Errorf("with %q: exit code %d with %s, want %q", edit.changed, code, said, edit.want)
				}
			}
		})
	}
}
