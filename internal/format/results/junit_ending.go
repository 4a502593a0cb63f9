package results

import (
	"bytes"
	"fmt"
	"strings"
	"time"
	"unicode"

	"flakeboard/internal/text/plain"
)

// junitEnding follows what a report shows of how its run ended.
type junitEnding struct {
	// wentOn means that a test passed after the last failure, and hidesStops that this proves nothing here.
	wentOn, hidesStops bool
	// caseTime adds up the cases' times.
	caseTime time.Duration
	// setUps holds the failures that are no test's, in order.
	setUps []failedSetUp
	// setUpOf indexes them by class, and lastClass is that of the last test that ran.
	setUpOf   map[string]int
	lastClass []byte
	// repeats holds the tests that passed after a failure, and passRepeated means that one passed twice.
	repeats      []testID
	passRepeated bool
}

type failedSetUp struct {
	test testID
	// first means that no test of the class came before it, and passedLater that one passed after it.
	first, passedLater bool
}

// isSetUp knows the stand-ins that writers make for what failed outside a test.
func isSetUp(class, name []byte) bool {
	switch string(name) {
	case "", "initializationError", "classMethod", "executionError", "TestMain":
		return true
	}
	// Surefire gives a Java class's own name. For ctest and others, a class may be just the name of its test.
	if !bytes.Equal(class, name) {
		return false
	}
	dot := bytes.LastIndexByte(class, '.')
	return dot >= 0 && bytes.IndexFunc(class[dot:], unicode.IsUpper) == 1
}

// noteCase takes a case once it is recorded.
func (r *junitReader) noteCase(test *junitCase) {
	e := &r.ending
	e.caseTime += test.elapsed
	switch {
	case test.failed && test.isSetUp && !test.flaky:
		// JUnit 5 gives the same stand-in to a method whose parameters cannot be made, and runs the others.
		first := !bytes.Equal(e.lastClass, test.class) && !bytes.Contains(test.trace.text, []byte("jupiter.params"))
		if e.setUpOf == nil {
			e.setUpOf = map[string]int{}
		}
		e.setUpOf[string(test.class)] = len(e.setUps)
		e.setUps = append(e.setUps, failedSetUp{test: test.id, first: first && len(test.class) > 0})
	case test.failed && !test.flaky:
		e.wentOn = false
		e.lastClass = append(e.lastClass[:0], test.class...)
	case !test.skipped:
		e.wentOn = true
		e.lastClass = append(e.lastClass[:0], test.class...)
		if i, ok := e.setUpOf[string(test.class)]; ok {
			e.setUps[i].passedLater = true
		}
	}
}

// checkTotals compares what a suite counts with what it lists.
func (r *junitReader) checkTotals(suite *junitSuite) {
	name := "the report"
	if suite.name != "" {
		name = "the suite " + quote([]byte(suite.name))
	}
	records, failures := r.records-suite.recordsBefore, r.failureRecords-suite.failuresBefore
	switch {
	case suite.claimedFailures > failures:
		r.problem(fmt.Sprintf("%s counts %s and names %d", name, plain.Count(suite.claimedFailures, "failure"), failures))
	case records+failures == 0 && suite.claimed > suite.claimedSkips:
		r.problem(fmt.Sprintf("%s counts %s and lists none", name, plain.Count(suite.claimed, "test")))
	}
	// That another suite went on shows nothing of this one: -failfast ends only its own package.
	r.ending.hidesStops = r.ending.hidesStops || failures > 0 && !r.ending.wentOn
	switch suite.dialect {
	case pytestDialect:
		// Under xdist, the other workers finish their tests after a stop. Starting them takes time that no case has.
		r.ending.hidesStops = r.ending.hidesStops ||
			suite.elapsed > 0 && (suite.elapsed-r.ending.caseTime).Abs() > time.Second/4
	case plainDialect, bareDialect, gradleDialect, surefireDialect, litDialect:
		r.ending.hidesStops = r.ending.hidesStops || suite.claimed > records+failures
	default:
		// These sort their cases, or end a file or a worker and go on with the others.
		r.ending.hidesStops = true
	}
}

// readComment reads Node's diagnostics.
func (r *junitReader) readComment(text []byte) {
	if isNodeError(text) {
		r.problem("outside any test, the report has " + quote(text))
	}
}

func (r *junitReader) settle() {
	e := &r.ending
	dialect := r.lastDialect
	// Where passes are repeated too, the whole suite was run several times, or names are shared.
	callsThemRetries := !e.passRepeated &&
		(dialect == gradleDialect || dialect == goDialect || dialect == pytestDialect || dialect == regrtestDialect)
	for _, test := range e.repeats {
		if failure := r.failure(test); failure != nil && failure.Retried && !callsThemRetries {
			failure.Retried = dialect != goDialect
			failure.Repeated = failure.Retried
		}
	}
	for _, setUp := range e.setUps {
		failure := r.failure(setUp.test)
		if failure == nil {
			continue
		}
		// A class whose set-up fails runs no test, so its passes come from another attempt.
		if setUp.first && setUp.passedLater && !strings.HasSuffix(failure.Test, "executionError") {
			failure.Retried = true
			failure.Repeated = dialect != gradleDialect && dialect != surefireDialect
		}
		if !failure.Retried {
			r.failedOutsideTests(failure.Test)
		}
	}
	r.mayHaveStopped = !e.wentOn || e.hidesStops
}
