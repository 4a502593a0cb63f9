package results

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"

	"flakeboard/internal/text/plain"
)

// junitReader reads JUnit XML. It goes by the test cases: the totals of suites
// count attempts in some dialects and tests in others.
type junitReader struct {
	*run
	xml    xmlScanner
	root   junitDialect
	suites []junitSuite
	test   junitCase
	// failedIn is where each test first failed. A pass in another suite is another test of that name.
	failedIn map[testID]string
	// records counts the cases, unnamed those without a name, and claimed the tests that suites say they have.
	records, unnamed, claimed int
	name                      []byte
}

type junitSuite struct {
	name, host string
	dialect    junitDialect
	// claimed is the suite's own count of its tests, and recordsBefore the number of cases that came before it.
	claimed, recordsBefore int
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
	r.finishReport()
}

func (r *junitReader) suite() *junitSuite { return &r.suites[len(r.suites)-1] }

func (r *junitReader) start() {
	switch name := r.xml.name; {
	case string(name) == "testcase":
		r.recordCase()
		r.startCase()
	case r.test.depth > 0:
		r.test.startChild(&r.xml)
	case string(name) == "testsuites":
		r.root = rootDialect(&r.xml)
		r.suite().dialect = r.root
		r.readTime()
	case string(name) == "testsuite":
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
	} else if r.test.depth == 0 && string(r.xml.name) == "testsuite" && len(r.suites) > 1 {
		r.recordCase()
		r.endSuite()
	}
}

func (r *junitReader) startSuite() {
	suite := junitSuite{name: r.xml.value("name"), host: r.xml.value("hostname"), recordsBefore: r.records}
	suite.dialect = suiteDialect(&r.xml, r.root)
	suite.claimed, _, _ = cutNumber(r.xml.raw("tests"))
	r.claimed = max(r.claimed, suite.claimed)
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
	r.suites = r.suites[:len(r.suites)-1]
}

func (r *junitReader) startCase() {
	r.records++
	r.name = r.suite().appendTestName(r.name[:0], &r.xml)
	if len(bytes.TrimSpace(r.xml.raw("name"))) == 0 && len(r.xml.raw("classname")) == 0 {
		r.unnamed++
		r.name = fmt.Appendf(r.name, "(unnamed %d)", r.unnamed)
	}
	r.test.begin(r.id(r.name), &r.xml)
}

// startSuiteFailure handles a suite that failed outside its cases, as when a class does not load.
func (r *junitReader) startSuiteFailure() {
	r.test.begin(r.id([]byte(r.suite().name)), &r.xml)
	r.test.startChild(&r.xml)
}

// recordCase records the last case, once nothing more can be said about it.
func (r *junitReader) recordCase() {
	test := &r.test
	if !test.pending {
		return
	}
	test.pending = false
	switch {
	case test.flaky || test.failedAttempt && !test.failed:
		r.fail(test.id, test.kind, test.fullOutput())
		r.pass(test.id)
	case test.failed:
		if r.failure(test.id) == nil {
			r.failedIn[test.id] = r.scope()
		}
		r.fail(test.id, test.kind, test.fullOutput())
	case test.skipped:
		r.skip(test.id)
	default:
		r.recordPass(test.id)
	}
	r.took(test.id, test.elapsed)
	test.failed = false
}

func (r *junitReader) recordPass(test testID) {
	suite := r.suite()
	switch {
	case r.failure(test) != nil:
		if suite.repeatsAreRetries(r.file.names.Name(test)) && r.failedIn[test] == r.scope() {
			r.pass(test)
		}
	case suite.dialect == testNGDialect && r.skipped.Test(uint(test)):
		r.passOnRetry(test, nil) // TestNG records a failed attempt as a skip.
	case suite.dialect == pytestDialect && r.passed.Test(uint(test)):
		suite.repeated = append(suite.repeated, test)
	default:
		r.pass(test)
	}
}

// scope tells apart the files, browsers and devices that may each have a test of one name.
func (r *junitReader) scope() string {
	return r.suite().name + "\n" + r.suite().host + "\n" + string(r.test.source)
}

// revisionKey matches the names under which build tools state the commit.
var (
	revisionKey = regexp.MustCompile(`(?i)^(env\.|github_|ci_|buildkite_|git[._-]|vcs\.|scm\.)*` +
		`(commit|revision|sha|commit[._]id|commit_sha|commit_hash)$`)
	commitHash = regexp.MustCompile(`^[0-9a-f]{7,64}$`)
)

// readProperty keeps nothing but a commit: Surefire lists the whole environment here.
func (r *junitReader) readProperty() {
	if string(r.xml.raw("name")) == "go.version" {
		r.suite().dialect = goDialect
	}
	value := r.xml.raw("value")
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
