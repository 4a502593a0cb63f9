package results

import (
	"bytes"
	"strings"

	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// goPackage is one run of a package's tests. Nothing is recorded before its
// end: only that tells what became of the unfinished tests, and in text the package's name.
type goPackage struct {
	// attempts is in order of start, and latest holds the last attempt of each test.
	attempts []*goTest
	latest   map[string]*goTest
	// current is the test that spoke last.
	current *goTest
	// output is what no test printed, and panicked is all from a panic on.
	output, panicked excerpt
	// timedOut holds the tests that were running when the time limit struck.
	timedOut       []string
	listingTimeout bool
	cached         bool
}

type goTest struct {
	name    string
	outcome outcome
	output  excerpt
}

func newGoPackage() *goPackage { return &goPackage{latest: map[string]*goTest{}} }

func (p *goPackage) start(file *reading, name []byte) {
	if len(p.attempts) == maxTests {
		file.refuseTests()
	}
	p.current = &goTest{name: string(name)}
	p.attempts = append(p.attempts, p.current)
	p.latest[p.current.name] = p.current
}

// resume makes a test the current one.
func (p *goPackage) resume(file *reading, name []byte) {
	if p.current = p.latest[string(name)]; p.current == nil {
		p.start(file, name)
	}
}

func (p *goPackage) end(file *reading, name []byte, outcome outcome) {
	if p.resume(file, name); p.current.outcome != noOutcome {
		p.start(file, name)
	}
	output := excerpt{}
	if outcome == failedOutcome {
		output = *file.hold(&p.current.output)
	}
	p.current.outcome, p.current.output = outcome, output
}

// print takes output of the current test, or of the package if there is none.
func (p *goPackage) print(text []byte) {
	line := bytes.TrimSpace(text)
	if len(p.panicked.text) > 0 || hasPrefix(text, "panic: ") || hasPrefix(text, "fatal error: ") {
		p.panicked.add(text)
	}
	if name, _, ok := cut(line, " ("); ok && p.listingTimeout {
		p.timedOut = append(p.timedOut, string(name))
	} else {
		p.listingTimeout = string(line) == "running tests:" && len(p.panicked.text) > 0 && p.timedOut == nil
	}
	switch {
	case p.current == nil:
		p.output.add(text)
	case p.current.outcome == noOutcome || p.current.outcome == failedOutcome:
		p.current.output.add(text)
	}
}

// record adds the results of a package that has ended. An empty name is a test binary run by hand.
func (p *goPackage) record(r *run, name string, outcome outcome) {
	if outcome == failedOutcome {
		p.sharePanic()
		p.blameUnfinished(r.file)
	}
	prefix, anyFailed := "", false
	if name != "" {
		prefix = name + "."
	}
	for _, test := range p.attempts {
		id := r.id([]byte(prefix + test.name))
		switch result := p.outcomeOf(test, outcome); {
		case result == failedOutcome:
			anyFailed = true
			r.fail(id, history.KindFail, &test.output)
		case result == skippedOutcome:
			r.skip(id)
		case result == noOutcome || p.cached && r.failure(id) == nil:
			r.excuse(id)
		default:
			r.pass(id)
		}
	}
	if outcome == failedOutcome && !anyFailed {
		if len(p.panicked.text) > 0 {
			p.output = p.panicked
		}
		r.fail(r.id([]byte(name)), history.KindFail, &p.output)
	} else if name != "" && !p.cached && (outcome == passedOutcome || anyFailed) {
		r.vouch(r.id([]byte(name)))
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

// blameUnfinished fails the tests that took the process down. Those that merely ran beside them are left without a result.
func (p *goPackage) blameUnfinished(file *reading) {
	culprits := p.timedOut
	if last := p.lastSpeaker(); len(culprits) == 0 && last != nil && p.outcomeOf(last, failedOutcome) == noOutcome {
		culprits = []string{last.name}
	}
	for _, name := range culprits {
		if p.resume(file, []byte(name)); p.current.outcome != noOutcome {
			continue
		}
		if len(p.timedOut) > 0 {
			p.current.output = p.panicked
		}
		p.end(file, []byte(name), failedOutcome)
	}
}

// sharePanic gives a subtest its panic, which -json credits to the test at the top.
func (p *goPackage) sharePanic() {
	if p.current == nil || len(p.panicked.text) == 0 || len(p.timedOut) > 0 {
		return
	}
	if last := p.attempts[len(p.attempts)-1]; last.outcome == failedOutcome && strings.HasPrefix(last.name, p.current.name+"/") {
		last.output.add(p.panicked.text)
	}
}

func (p *goPackage) lastSpeaker() *goTest {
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

func parseGoSummary(line []byte) (goSummary, bool) {
	if !hasPrefix(line, "ok") && !hasPrefix(line, "FAIL") && !hasPrefix(line, "?") {
		return goSummary{}, false
	}
	fields := strings.Fields(string(line))
	if len(fields) < 3 {
		return goSummary{}, false
	}
	summary, detail := goSummary{name: fields[1], cached: fields[2] == "(cached)"}, strings.Join(fields[2:], " ")
	timed := strings.HasSuffix(fields[2], "s") && strings.Contains(fields[2], ".") && strings.Trim(fields[2], "0123456789.") == "s"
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
