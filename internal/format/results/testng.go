package results

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"time"

	"flakeboard/internal/history"
)

// testNGSkip is the exception with which a test skips itself.
const testNGSkip = "org.testng.SkipException"

// testNGReader reads testng-results.xml. A method has a record for each row of its data and for each attempt.
type testNGReader struct {
	*run
	xml   xmlScanner
	class string

	test    testID
	status  string
	elapsed time.Duration
	// retried marks a failed attempt, and isSetup a method that prepares for tests.
	retried, isSetup bool
	output           excerpt
	// skippedFailures holds the output of skips that are failed attempts if the test also passed. Before version 7,
	// nothing else marks those.
	skippedFailures map[testID]*excerpt
	// failedFinally holds the tests with a failure that no retry followed.
	failedFinally map[testID]bool
	failedSetUps  []testID
}

func isTestNG(head []byte) bool {
	root, _ := firstElement(head)
	return root == "testng-results"
}

func readTestNG(file *fileParser) {
	r := &testNGReader{run: file.newRun("testng"), xml: xmlScanner{file: file},
		failedFinally: map[testID]bool{}, skippedFailures: map[testID]*excerpt{}}
	for token := r.xml.next(); token != xmlDone; token = r.xml.next() {
		r.xml.text = nil
		if token == xmlStart {
			r.start()
		} else if string(r.xml.name) == "test-method" {
			r.record()
			r.took(r.test, r.elapsed)
		}
	}
	for _, test := range slices.Sorted(maps.Keys(r.skippedFailures)) {
		if r.passed.Test(uint(test)) {
			r.fail(test, history.KindFail, r.skippedFailures[test])
		}
	}
	// The records are in no order, so only now is it known how each test ended.
	for test := range r.failureOf {
		r.failure(test).Retried = !r.failedFinally[test] && r.passed.Test(uint(test))
	}
	r.settleSetUps()
	r.mayHaveStopped = r.skipped.Difference(r.passed.Union(&r.failed)).Any() // They may depend on what failed.
	r.finishReport()
}

// settleSetUps finds the set-ups that failed and then worked: every test that their class skipped has also passed.
func (r *testNGReader) settleSetUps() {
	classOf := func(test testID) string { return r.name(test)[:max(0, strings.LastIndexByte(r.name(test), '.'))] }
	recovered := map[string]bool{}
	for test := range r.skipped.EachSet() {
		before, seen := recovered[classOf(testID(test))]
		recovered[classOf(testID(test))] = r.passed.Test(test) && (before || !seen)
	}
	for _, setUp := range r.failedSetUps {
		r.failure(setUp).Retried = r.passedGroups.Test(uint(setUp)) && recovered[classOf(setUp)]
		if !r.failure(setUp).Retried {
			r.failedOutsideTests(r.name(setUp))
		}
	}
}

func (r *testNGReader) start() {
	switch string(r.xml.name) {
	case "suite":
		r.file.noteTime(r.xml.value("started-at"), 0)
		r.file.noteTime(r.xml.value("finished-at"), 0)
	case "class":
		r.class = r.xml.value("name")
	case "test-method":
		r.test = r.id([]byte(r.class + "." + r.xml.value("name")))
		r.status = r.xml.value("status")
		r.elapsed = milliseconds(r.xml.raw("duration-ms"))
		r.retried = r.xml.value("retried") == "true"
		r.isSetup = r.xml.value("is-config") == "true"
		r.output.reset()
	case "message", "full-stacktrace", "short-stacktrace":
		r.output.reset() // A trace starts with the message.
		r.xml.text = &r.output
	}
}

func (r *testNGReader) record() {
	r.output.text = bytes.TrimSpace(r.output.text)
	switch {
	case r.retried:
		r.fail(r.test, history.KindFail, &r.output)
	case r.status == "FAIL":
		r.failAttempt(r.test, history.KindFail, &r.output)
		r.failedFinally[r.test] = true
		if r.isSetup {
			r.failedSetUps = append(r.failedSetUps, r.test)
		}
	case r.isSetup:
		if r.status == "PASS" {
			r.passGroup(r.test)
		}
	case r.status == "PASS":
		r.pass(r.test)
	default:
		r.skip(r.test)
		hasFailure := len(r.output.text) > 0 && !bytes.HasPrefix(r.output.text, []byte(testNGSkip))
		if hasFailure && r.skippedFailures[r.test] == nil {
			r.skippedFailures[r.test] = r.file.copyOutput(&r.output)
		}
	}
}
