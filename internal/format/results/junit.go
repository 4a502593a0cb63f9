package results

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/text/plain"
)

// junitReader reads JUnit XML. It goes by the test cases: the totals of suites
// count attempts in some dialects and tests in others.
type junitReader struct {
	*run
	xml         xmlScanner
	suites      []junitSuite
	lastDialect junitDialect
	test        junitCase
	identities  junitNames
	ending      junitEnding
	// failedIn is where each test first failed. A pass on another host, in another file or at another line is no retry.
	failedIn map[testID]string
	// retriedOrShared holds the names whose several records are not repetitions of one test.
	retriedOrShared bitset.BitSet
	// records counts the cases, unnamed those without a name, and claimed the tests that suites say they have.
	records, unnamed, claimed int
	// failureRecords counts all that a writer may count as a failure.
	failureRecords int
	testName       []byte
}

// junitSuite is a <testsuite>, or the <testsuites> around them.
type junitSuite struct {
	// path has the names of the suites around it too. project is its package or, for Playwright, its browser.
	name, path, host, project, file string
	dialect                         junitDialect
	elapsed                         time.Duration
	// These are the suite's own totals, and the reader's counts when it began.
	claimed, claimedFailures, claimedSkips int
	recordsBefore, failuresBefore          int
	// repeated holds the tests of pytest that had a record of a pass, and then another.
	repeated []testID
}

// isJUnit allows for a root of a tool's own around the suites, such as Eclipse's <testrun>.
func isJUnit(head []byte) bool {
	root, inside := firstElement(head)
	if root == "" || root == "testsuites" || root == "testsuite" || root == "testcase" {
		return root != ""
	}
	child, _ := firstElement(inside)
	return child == "testsuites" || child == "testsuite"
}

func readJUnit(file *fileParser) {
	r := &junitReader{run: file.newRun("junit"), xml: xmlScanner{file: file}, failedIn: map[testID]string{}}
	r.suites = []junitSuite{{}}
	r.xml.onComment = r.readComment
	for token := r.xml.next(); token != xmlDone; token = r.xml.next() {
		if token == xmlStart {
			r.start()
		} else {
			r.end()
		}
	}
	if r.test.failed || r.test.depth == 0 { // A case that is cut off has not passed.
		r.recordCase()
	}
	if r.records == 0 && r.claimed > 0 && len(r.failures) == 0 {
		file.damaged(fmt.Sprintf("the report counts %s but lists none", plain.Count(r.claimed, "test")))
	}
	r.settle()
	r.settleRepetitions()
	r.finishReport()
}

func (r *junitReader) suite() *junitSuite { return &r.suites[len(r.suites)-1] }

func isSuiteElement(name []byte) bool {
	return string(name) == "testsuite" || string(name) == "testsuites"
}

func (r *junitReader) start() {
	switch name := r.xml.name; {
	case string(name) == "testcase":
		r.recordCase()
		r.startCase()
	case r.test.depth > 0:
		r.test.startChild(&r.xml)
	case isSuiteElement(name):
		r.recordCase()
		r.startSuite()
	case string(name) == "property":
		r.readProperty()
	case string(name) == "error" || string(name) == "failure":
		r.recordCase()
		r.startSuiteFailure()
	case r.test.failed && r.suite().claimed == 1:
		r.test.startChild(&r.xml) // Bazel gives a test's output to its suite.
	}
}

func (r *junitReader) end() {
	r.test.endChild(&r.xml)
	if r.xml.depth() < r.test.depth {
		r.test.depth = 0
	} else if r.test.depth == 0 && isSuiteElement(r.xml.name) && len(r.suites) > 1 {
		r.recordCase()
		r.endSuite()
	}
}

func (r *junitReader) startSuite() {
	xml, outer := &r.xml, r.suite()
	suite := junitSuite{
		recordsBefore: r.records, failuresBefore: r.failureRecords, elapsed: seconds(xml.raw("time")),
		claimed: xml.number("tests"), claimedFailures: xml.number("failures") + xml.number("errors"),
		claimedSkips: xml.number("skipped") + xml.number("disabled"),
	}
	if string(xml.name) == "testsuites" {
		suite.dialect = rootDialect(xml)
	} else {
		suite.name, suite.host = xml.value("name"), xml.value("hostname")
		suite.project = cmp.Or(xml.value("package"), outer.project)
		suite.file = cmp.Or(xml.value("file"), xml.value("filepath"), outer.file)
		if suite.name == "Root Suite" { // Cypress names the file only here, before the file's suites.
			outer.file = suite.file
		}
		suite.path = plain.Clip(strings.TrimPrefix(outer.path+" > "+suite.name, " > "), maxName)
		suite.dialect = suiteDialect(xml, outer.dialect)
		r.claimed = max(r.claimed, suite.claimed)
	}
	if suite.dialect == playwrightDialect {
		suite.project = suite.host
	}
	r.suites = append(r.suites, suite)
	r.readTime()
}

func (r *junitReader) endSuite() {
	suite := r.suite()
	for _, test := range suite.repeated {
		// pytest leaves a failed attempt as an empty record, which its total does not count.
		if suite.claimed != r.records-suite.recordsBefore && r.failure(test) == nil {
			r.passOnRetry(test, nil)
		}
	}
	if suite.dialect == goDialect && r.records > suite.recordsBefore {
		r.passGroup(r.id([]byte(suite.name)))
	}
	r.checkTotals(suite)
	r.suites = r.suites[:len(r.suites)-1]
}

func (r *junitReader) startCase() {
	suite := r.suite()
	class, name := bytes.TrimSpace(r.xml.raw("classname")), bytes.TrimSpace(r.xml.raw("name"))
	if suite.dialect == bareDialect {
		suite.dialect = caseDialect(&r.xml)
	}
	r.lastDialect = suite.dialect
	r.records++
	if suite.dialect == pytestDialect && (len(name) == 0 || string(class) == "pytest" && string(name) == "internal") {
		// pytest opens a record as a test starts, and names it once the test has ended.
		r.cutShort("pytest was interrupted, or had an internal error")
		if len(name) == 0 {
			return
		}
	}
	r.testName = suite.appendTestName(r.testName[:0], class, name, &r.xml)
	if len(name) == 0 && len(class) == 0 {
		r.unnamed++
		r.testName = fmt.Appendf(r.testName, "(unnamed %d)", r.unnamed)
	}
	r.test.begin(class, suite.dialect, &r.xml)
	r.test.isSetUp = isSetUp(class, name) && suite.dialect != ctestDialect ||
		suite.dialect == pytestDialect && len(class) == 0
	r.test.id = r.identify(r.id(r.testName), r.test.file)
}

// startSuiteFailure handles a suite that failed outside its cases, as when a class does not load.
func (r *junitReader) startSuiteFailure() {
	r.test.begin(nil, r.suite().dialect, &r.xml)
	r.test.id = r.id([]byte(r.suite().name))
	r.test.isSetUp = true
	r.test.startChild(&r.xml)
}

// recordCase records the last case, once nothing more can be said about it.
func (r *junitReader) recordCase() {
	test := &r.test
	if !test.pending {
		return
	}
	test.pending = false
	r.failureRecords += test.failureRecords
	r.separate(test)
	r.noteCase(test)
	r.countRepetition(test)
	switch {
	case test.flaky || test.failedAttempt && !test.failed:
		r.fail(test.id, test.kind, test.fullOutput())
		r.pass(test.id)
	case test.failed:
		if r.failure(test.id) == nil {
			r.failedIn[test.id] = r.scope()
		}
		r.failAttempt(test.id, test.kind, test.fullOutput())
		for range test.reruns {
			r.noteLater(test.id, nil)
		}
	case test.skipped:
		r.recordSkip(test)
	default:
		r.recordPass(test.id)
	}
	r.took(test.id, test.elapsed)
	test.failed = false
}

func (r *junitReader) recordSkip(test *junitCase) {
	r.skip(test.id)
	// lit gives the same reason for a GoogleTest case that skips itself, but those have no extension.
	if _, isShard := shardBinary(r.testName); test.interrupted && (isShard || path.Ext(r.name(test.id)) != "") {
		r.cutShort("lit skipped its remaining tests")
	}
}

func (r *junitReader) recordPass(test testID) {
	suite := r.suite()
	switch {
	case r.failure(test) != nil:
		if suite.repeatsAreRetries(r.name(test)) && r.failedIn[test] == r.scope() {
			r.pass(test)
			r.ending.repeats = append(r.ending.repeats, test)
		}
	case suite.dialect == testNGDialect && r.skipped.Test(uint(test)):
		r.passOnRetry(test, nil) // TestNG records a failed attempt as a skip.
	case !r.passed.Test(uint(test)):
		r.pass(test)
	case suite.dialect == pytestDialect:
		suite.repeated = append(suite.repeated, test)
	case suite.repeatsAreRetries(r.name(test)) && (suite.dialect != goDialect || !strings.Contains(r.name(test), "/")):
		r.ending.passRepeated = true
	}
}

func (r *junitReader) scope() string {
	return fmt.Sprintln(r.suite().host, string(r.test.file), r.test.line)
}

// revisionKey matches the names under which build tools state the commit.
var (
	revisionKey = regexp.MustCompile(`(?i)^(env\.|github_|ci_|buildkite_|git[._-]|vcs\.|scm\.)*` +
		`(commit|revision|sha|commit[._]id|commit_sha|commit_hash)$`)
	commitHash = regexp.MustCompile(`^[0-9a-f]{7,64}$`)
)

// readProperty keeps nothing but a commit and RSpec's seed: Surefire lists the whole environment here.
func (r *junitReader) readProperty() {
	if string(r.xml.raw("name")) == "go.version" {
		r.suite().dialect = goDialect
	}
	value := r.xml.raw("value")
	if string(r.xml.raw("name")) == "seed" && r.suite().name == "rspec" {
		r.file.seeds.read(append([]byte("Randomized with seed "), value...))
	}
	if r.file.Revision == "" && commitHash.Match(value) && revisionKey.Match(r.xml.raw("name")) {
		r.file.Revision = string(value)
	}
}

func (r *junitReader) readTime() {
	elapsed := seconds(r.xml.raw("time"))
	dated := r.file.noteTime(cmp.Or(r.xml.value("timestamp"), r.xml.value("start")), elapsed)
	if !dated && r.xml.depth() == 1 {
		r.file.Duration = elapsed
	}
}
