package results

import (
	"bytes"
	"regexp"
	"strings"
	"time"

	"flakeboard/internal/text/plain"
)

// goPackage is one run of a package's tests. Nothing is recorded before its
// end: only that tells what became of the unfinished tests, and in text the package's name.
type goPackage struct {
	// attempts is in order of start, and latest holds the last attempt of each test.
	attempts []*goTest
	latest   map[string]*goTest
	// current is the test that printed last.
	current *goTest
	// output is what no test printed, and panicked is all from a panic on.
	output, panicked excerpt
	// timedOut holds the tests that were running at the time limit.
	timedOut       []string
	listingTimeout bool
	cached         bool
	// hasVerdict means that the test binary lived to print PASS or FAIL, and complaint is a fault that it printed next.
	hasVerdict bool
	complaint  string
	// wentOn means that a test started after another had failed, which -failfast would have prevented.
	hasFailure, wentOn bool
	// isVerbose means that the tests say when they start, so a test that never ended shows.
	isVerbose bool
}

type goTest struct {
	name    string
	outcome outcome
	elapsed time.Duration
	output  excerpt
}

func newGoPackage() *goPackage { return &goPackage{latest: map[string]*goTest{}} }

func (p *goPackage) start(file *fileParser, name []byte) {
	if len(p.attempts) == maxTests {
		file.refuseTests()
	}
	p.current = &goTest{name: string(name)}
	p.attempts = append(p.attempts, p.current)
	p.latest[p.current.name] = p.current
}

// announce takes a test's own word that it starts.
func (p *goPackage) announce(file *fileParser, name []byte) {
	p.wentOn = p.wentOn || p.hasFailure
	p.hasVerdict, p.isVerbose = false, true
	p.complaint = ""
	p.start(file, name)
}

// resume makes a test the current one.
func (p *goPackage) resume(file *fileParser, name []byte) {
	if p.current = p.latest[string(name)]; p.current == nil {
		p.start(file, name)
	}
}

func (p *goPackage) end(file *fileParser, name []byte, outcome outcome) {
	if p.resume(file, name); p.current.outcome != noOutcome {
		p.start(file, name)
	}
	p.current.outcome = outcome
	if outcome == failedOutcome {
		p.hasFailure = true
		p.current.output = *file.copyOutput(&p.current.output)
	} else {
		p.current.output = excerpt{}
	}
}

var (
	goOwnEnding = regexp.MustCompile(`^(?:$|FAIL\s|ok  \s|coverage: |exit status 1$|testing: warning: )`)
	goTidying   = regexp.MustCompile(`(?i)\b(?:(?:stopp|terminat|clean)(?:ing|ed)|(?:clos|shutt|tear|remov)ing)\b`)
	goFault     = regexp.MustCompile(`(?i)\b(?:error|fail|leak|panic|fatal|unexpected|not\b|cannot|still|left)`)
)

// isGoComplaint takes a line that follows a package's verdict. In a package with a failed test, nothing else shows
// that TestMain found fault too, so only what is plainly tidying up is harmless.
func isGoComplaint(line []byte) bool {
	return !goOwnEnding.Match(line) && (goFault.Match(line) || !goTidying.Match(line))
}

// print takes output of the current test, or of the package if there is none.
func (p *goPackage) print(text []byte) {
	line := bytes.TrimSpace(text)
	if len(p.panicked.text) > 0 || hasAnyPrefix(text, "panic: ", "fatal error: ") {
		p.panicked.add(text)
	}
	if name, _, ok := bytes.Cut(line, []byte(" (")); ok && p.listingTimeout {
		p.timedOut = append(p.timedOut, string(name))
	} else {
		p.listingTimeout = string(line) == "running tests:" && len(p.panicked.text) > 0 && p.timedOut == nil
	}
	if p.current == nil && (string(line) == "PASS" || string(line) == "FAIL") {
		p.hasVerdict = true
	} else if p.complaint == "" && (p.hasVerdict && p.hasFailure && isGoComplaint(line) ||
		bytes.HasSuffix(line, []byte("race detected outside of test execution"))) {
		p.complaint = quote(line)
	}
	switch {
	case p.current == nil:
		p.output.add(text)
	case p.current.outcome == noOutcome || p.current.outcome == failedOutcome:
		p.current.output.add(text)
	}
}

// outcomeOf settles a test whose end was lost: it passed if its parent or its package did.
func (p *goPackage) outcomeOf(test *goTest, whole outcome) outcome {
	if test.outcome != noOutcome {
		return test.outcome
	}
	root, _, _ := strings.Cut(test.name, "/")
	if parent := p.latest[root]; whole == passedOutcome || parent != nil && parent.outcome == passedOutcome {
		return passedOutcome
	}
	return noOutcome
}

// failUnfinished fails the tests that ended the process. Those that merely ran beside them get no result.
func (p *goPackage) failUnfinished(file *fileParser) bool {
	names := p.timedOut
	if last := p.lastActive(); len(names) == 0 && last != nil && p.outcomeOf(last, failedOutcome) == noOutcome {
		names = []string{last.name}
	}
	for _, name := range names {
		if p.resume(file, []byte(name)); p.current.outcome != noOutcome {
			continue
		}
		if len(p.timedOut) > 0 {
			p.current.output = p.panicked
		}
		p.end(file, []byte(name), failedOutcome)
	}
	return len(names) > 0
}

// copyPanicToSubtest gives a subtest its panic, which -json reports for the test at the top.
func (p *goPackage) copyPanicToSubtest() {
	if p.current == nil || len(p.panicked.text) == 0 || len(p.timedOut) > 0 {
		return
	}
	last := p.attempts[len(p.attempts)-1]
	if last.outcome == failedOutcome && strings.HasPrefix(last.name, p.current.name+"/") {
		last.output.add(p.panicked.text)
	}
}

func (p *goPackage) lastActive() *goTest {
	if p.current == nil && len(p.attempts) > 0 {
		return p.attempts[len(p.attempts)-1]
	}
	return p.current
}

// goSummary is the line that ends a package, such as "ok  \texample.org/m\t0.1s".
type goSummary struct {
	name    string
	outcome outcome
	cached  bool
}

var goDuration = regexp.MustCompile(`^\d*\.\d*s$`)

func parseGoSummary(line []byte) (goSummary, bool) {
	if !hasAnyPrefix(line, "ok", "FAIL", "?") {
		return goSummary{}, false
	}
	fields := strings.Fields(string(line))
	if len(fields) < 3 {
		return goSummary{}, false
	}
	summary := goSummary{name: fields[1], cached: fields[2] == "(cached)"}
	detail := strings.Join(fields[2:], " ")
	timed := goDuration.MatchString(fields[2])
	switch {
	case fields[0] == "ok" && (timed || summary.cached) && !plain.IsDigit(fields[1][0]):
		summary.outcome = passedOutcome
	case fields[0] == "FAIL" && (timed || detail == "[build failed]" || detail == "[setup failed]"):
		summary.outcome = failedOutcome
	case fields[0] == "?" && detail == "[no test files]":
		summary.outcome = skippedOutcome
	default:
		return goSummary{}, false
	}
	return summary, true
}
