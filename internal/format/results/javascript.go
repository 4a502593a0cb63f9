package results

import (
	"fmt"
	"regexp"
	"strings"

	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// jsRun is what the consoles of Jest and Vitest share. Both run test files, print the failures
// with their errors, and end with one line of counts for the files and one for the tests.
type jsRun struct {
	*run
	runner string
	// failureAt numbers the failures, since tests in different files or projects may have one name.
	failureAt   map[jsTest]testID
	namesakes   map[testID]int
	failedFiles map[string]bool
	// retries are failed attempts. Only the end of the run shows whether their tests passed afterwards.
	retries []jsAttempt
	// seenPasses and seenFailures count the lines that name a result. failedSuites counts failures outside any test.
	seenPasses, seenFailures, failedSuites int
	files, tests                           jsCounts
	ended                                  bool
}

// jsTest is a test's name, as the runner's JUnit report has it, and the project and file that it ran in.
type jsTest struct{ place, name string }

type jsAttempt struct {
	test   testID
	output *excerpt
}

// jsCounts is a line such as "1 failed, 2 passed, 4 total" or "1 failed | 2 passed (4)". There, one test is unrun.
type jsCounts struct{ failed, passed, skipped, total, unrun int }

var jsCount = regexp.MustCompile(`(\d+)(?: of (\d+))?( [a-z]+|\))`)

func parseJSCounts(line []byte) (counts jsCounts) {
	ended := 0
	for _, match := range jsCount.FindAllSubmatch(line, -1) {
		number, _, _ := cutNumber(match[1])
		switch string(match[3]) {
		case " total", ")":
			all, _, _ := cutNumber(match[2])
			counts.total = max(number, all)
			continue
		case " failed":
			counts.failed = number
		case " passed":
			counts.passed = number
		case " skipped", " todo":
			counts.skipped += number
		}
		ended += number
	}
	counts.unrun = counts.total - ended
	return counts
}

func (f *fileParser) newJSRun(runner string) jsRun {
	return jsRun{
		run: f.newRun(strings.ToLower(runner)), runner: runner,
		failureAt: map[jsTest]testID{}, namesakes: map[testID]int{}, failedFiles: map[string]bool{},
	}
}

// failTest records one error of a test. A second test of the same name becomes "name (2)", as in a JUnit report.
func (r *jsRun) failTest(test jsTest, output *excerpt) {
	id, seen := r.failureAt[test]
	if !seen {
		if id = r.id([]byte(test.name)); r.failure(id) != nil {
			r.namesakes[id]++
			id = r.id(fmt.Appendf(nil, "%s (%d)", test.name, r.namesakes[id]+1))
		}
		r.failureAt[test] = id
	}
	r.failedFiles[test.place] = true
	r.seenFailures++
	r.failAttempt(id, history.KindFail, output)
}

// failSuite records a file that did not load, or a hook such as afterAll that failed.
func (r *jsRun) failSuite(suite jsTest, output *excerpt) {
	id := r.id([]byte(suite.name))
	if r.failure(id) == nil {
		r.failedSuites++
	}
	r.failedFiles[suite.place] = true
	r.fail(id, history.KindFail, output)
	r.failedOutsideTests(r.name(id))
}

func (r *jsRun) passTest(name string) testID {
	id := r.id([]byte(name))
	r.record(id, passedOutcome, nil)
	r.seenPasses++
	return id
}

func (r *jsRun) holdRetry(attempt jsAttempt) {
	if r.retries = append(r.retries, attempt); len(r.retries) > maxTests {
		r.file.refuseTests()
	}
}

// settleRetries never lets a retry excuse a failure: the pass may be that of another test of the same name.
func (r *jsRun) settleRetries(isWhole bool) {
	for _, attempt := range r.retries {
		switch {
		case r.failure(attempt.test) != nil && attempt.output != nil:
			r.noteLater(attempt.test, attempt.output)
		case r.failure(attempt.test) == nil && (isWhole || attempt.output == nil):
			r.passOnRetry(attempt.test, attempt.output)
		}
	}
}

// finishRun adds the step. unnamedRetries counts the tests that passed on a retry and whose full names are not shown.
func (r *jsRun) finishRun(unnamedRetries int) {
	isWhole := r.ended && r.seenFailures >= r.tests.failed && len(r.failedFiles) >= r.files.failed
	r.settleRetries(isWhole)
	if r.tests.unrun > 0 {
		r.leftTestsOut(r.runner + " did not finish " + plain.Count(r.tests.unrun, "test"))
	} else if r.files.unrun > 0 {
		r.leftTestsOut(r.runner + " did not finish " + plain.Count(r.files.unrun, "test file"))
	}
	coverage := history.Named
	if !isWhole {
		r.file.damaged(r.runner + "'s closing counts are missing or do not add up")
		coverage = history.Incomplete
	} else if r.seenPasses < r.tests.passed {
		coverage = history.Assumed
	}
	step := r.countedStep(coverage, history.Counts{
		Tests: count32(r.tests.total - max(0, r.tests.unrun) + r.failedSuites), Skipped: count32(r.tests.skipped),
	})
	step.Counts.Retried += count32(unnamedRetries)
	r.file.addOrRetry(step, maybeRetry)
}
