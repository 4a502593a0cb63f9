package results

import (
	"bytes"
	"maps"
	"slices"

	"flakeboard/internal/history"
)

// testNGSkip is the exception with which a test skips itself.
const testNGSkip = "org.testng.SkipException"

// testNGReader reads testng-results.xml. A method has a record for each row of its data and for each attempt.
type testNGReader struct {
	*run
	xml   xmlScanner
	class string

	test   testID
	status string
	// retried marks a failed attempt, and isSetup a method that prepares for tests.
	retried, isSetup bool
	output           excerpt
	// skippedFailures holds the output of skips that are failed attempts if the test also passed. Before version 7, nothing else marks those.
	skippedFailures map[testID]*excerpt
	// lost holds the tests with a failure that no retry followed.
	lost map[testID]bool
}

func isTestNG(head []byte) bool { return rootElement(head) == "testng-results" }

func readTestNG(file *reading) {
	r := &testNGReader{run: file.newRun("testng"), xml: xmlScanner{file: file}, lost: map[testID]bool{}, skippedFailures: map[testID]*excerpt{}}
	for token := r.xml.next(); token != xmlDone; token = r.xml.next() {
		r.xml.text = nil
		if token == xmlStart {
			r.start()
		} else if string(r.xml.name) == "test-method" {
			r.record()
		}
	}
	for _, test := range slices.Sorted(maps.Keys(r.skippedFailures)) {
		if r.passed.Test(uint(test)) {
			r.fail(test, history.KindFail, r.skippedFailures[test])
		}
	}
	// The records are in no order, so only now is it known how each test ended.
	for test := range r.failureOf {
		r.failure(test).Retried = !r.lost[test] && r.passed.Test(uint(test))
	}
	r.finishReport()
}

func (r *testNGReader) start() {
	switch string(r.xml.name) {
	case "suite":
		r.file.noteTime(r.xml.value("started-at"), 0)
		r.file.noteTime(r.xml.value("finished-at"), 0)
	case "class":
		r.class = r.xml.value("name")
	case "test-method":
		r.test, r.status = r.id([]byte(r.class+"."+r.xml.value("name"))), r.xml.value("status")
		r.retried, r.isSetup = r.xml.value("retried") == "true", r.xml.value("is-config") == "true"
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
		r.fail(r.test, history.KindFail, &r.output)
		r.lost[r.test] = true
	case r.isSetup:
		r.vouch(r.test)
	case r.status == "PASS":
		r.pass(r.test)
	default:
		r.skip(r.test)
		if len(r.output.text) > 0 && !hasPrefix(r.output.text, testNGSkip) && r.skippedFailures[r.test] == nil {
			r.skippedFailures[r.test] = r.file.hold(&r.output)
		}
	}
}
