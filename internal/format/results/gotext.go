package results

import (
	"bytes"
	"strings"

	"flakeboard/internal/history"
)

// goTextParser reads what `go test` prints, with or without -v.
type goTextParser struct {
	*run
	pkg *goPackage
	// verdict is the bare PASS or FAIL that a test binary ends with.
	verdict outcome
	// verbose means that a test announced its start, and ended that a package did its end.
	verbose, ended bool
	// hasSummaries means that the log is from `go test`, which names each package after its verdict.
	hasSummaries bool
	// ranTests is false while every package was cached, empty or broken.
	ranTests bool
	// cutOff means that the last line is the first part of one of go's own.
	cutOff bool
	line   []byte
}

func opensGoText(line []byte) bool {
	switch line[0] {
	case '=':
		return hasPrefix(line, "=== RUN ")
	case '-':
		name, _, at := parseGoResult(line)
		return at == 0 && name != nil
	case '#':
		return hasSuffix(line, ".test]")
	case 'p':
		return hasPrefix(line, "panic: test timed out after ")
	}
	_, ok := parseGoSummary(line)
	return ok
}

func startGoText(file *reading) logParser {
	return &goTextParser{run: file.newRun("go-test"), pkg: newGoPackage()}
}

func (p *goTextParser) read(line []byte) lineUse {
	p.cutOff = false
	if summary, ok := parseGoSummary(line); ok {
		p.pkg.cached, p.hasSummaries = summary.cached, true
		if summary.outcome == failedOutcome {
			p.pkg.output.addLine(line)
		}
		p.endPackage(summary.name, summary.outcome)
		return taken
	}
	if p.readMarker(line) || p.readResult(line) {
		return taken
	}
	if verdict := string(line); (verdict == "PASS" || verdict == "FAIL") && !p.inTest() {
		p.verdict, p.pkg.current = passedOutcome, nil
		if verdict == "FAIL" {
			p.verdict = failedOutcome
		}
		return taken
	}
	p.print(line)
	if len(p.pkg.attempts) > 0 && p.verdict == noOutcome || len(p.pkg.panicked.text) > 0 {
		return taken
	}
	p.cutOff = startsGoLine(line)
	return stray
}

func (p *goTextParser) inTest() bool {
	return p.pkg.current != nil && p.pkg.current.outcome == noOutcome
}

func (p *goTextParser) print(line []byte) {
	// After its result, a test owns only what is indented, and a panic.
	if !p.inTest() && len(line) > 0 && line[0] > ' ' && len(p.pkg.panicked.text) == 0 && !hasPrefix(line, "panic: ") {
		p.pkg.current = nil
	}
	p.line = append(append(p.line[:0], line...), '\n')
	p.pkg.print(p.line)
}

// readMarker reads the lines such as "=== RUN   TestX" that say which test speaks next.
func (p *goTextParser) readMarker(line []byte) bool {
	rest, ok := cutPrefix(line, "=== ")
	verb, name, _ := cut(rest, " ")
	if name = bytes.TrimSpace(name); !ok || len(name) == 0 {
		return false
	}
	switch string(verb) {
	case "RUN":
		p.endBinary()
		p.verbose = true
		p.pkg.start(p.file, name)
	case "CONT", "NAME", "PAUSE":
		p.pkg.resume(p.file, name)
		if string(verb) == "NAME" {
			return true
		}
	default:
		return false
	}
	p.print(line)
	return true
}

func (p *goTextParser) readResult(line []byte) bool {
	name, outcome, at := parseGoResult(line)
	if name == nil {
		return false
	}
	// Away from the margin it is a subtest, or follows output without a newline. Anything else is quoted.
	root, _, isSubtest := cut(name, "/")
	test := p.pkg.latest[string(name)]
	indented := len(bytes.TrimSpace(line[:at])) == 0
	switch {
	case at == 0, indented && isSubtest && p.pkg.latest[string(root)] != nil:
	case !indented && test != nil && test.outcome == noOutcome && (line[0] > ' ' || line[at-1] != ' '):
	default:
		return false
	}
	p.verdict = noOutcome // A test printed it.
	p.pkg.end(p.file, name, outcome)
	p.line = append(append(p.line[:0], line[at:]...), '\n')
	p.pkg.print(p.line)
	return true
}

// parseGoResult finds "--- FAIL: TestX (0.00s)" in a line, and says where. It gives no name if there is none.
func parseGoResult(line []byte) (name []byte, outcome outcome, at int) {
	if !hasSuffix(line, "s)") {
		return nil, noOutcome, -1
	}
	at = bytes.LastIndex(line, []byte("--- "))
	word, rest, _ := cut(line[max(at, 0):], ": ")
	switch string(word) {
	case "--- PASS":
		outcome = passedOutcome
	case "--- FAIL":
		outcome = failedOutcome
	case "--- SKIP":
		outcome = skippedOutcome
	default:
		return nil, noOutcome, -1
	}
	name, _, _ = cut(rest, " (")
	return name, outcome, at
}

// startsGoLine reports whether a line that we cannot read starts as go's own do.
func startsGoLine(line []byte) bool {
	for _, start := range []string{"=== RUN", "--- FAIL: ", "ok  \t", "FAIL\t"} {
		if len(line) > 0 && (hasPrefix(line, start) || strings.HasPrefix(start, string(line))) {
			return true
		}
	}
	return false
}

// endBinary ends a package that gave its verdict and no summary, as a test binary does when it is run by hand.
func (p *goTextParser) endBinary() {
	if p.verdict != noOutcome && len(p.pkg.attempts) > 0 && !p.hasSummaries {
		p.endPackage("", p.verdict)
	}
	p.verdict = noOutcome
}

func (p *goTextParser) endPackage(name string, outcome outcome) {
	p.ranTests = p.ranTests || len(p.pkg.attempts) > 0 || outcome == passedOutcome && !p.pkg.cached
	p.pkg.record(p.run, name, outcome)
	p.pkg, p.verdict, p.ended = newGoPackage(), noOutcome, true
}

func (p *goTextParser) finish() {
	if p.verbose && !p.cutOff {
		p.endBinary()
	}
	switch {
	case len(p.pkg.attempts) > 0 || len(p.pkg.panicked.text) > 0 || p.cutOff && p.ended:
		p.pkg.record(p.run, "", noOutcome)
		p.abandon("the output of go test ends within a package")
	case !p.ended:
	case p.verbose || !p.ranTests:
		p.file.addOrExtend(p.step(history.Named))
	default:
		p.file.addOrExtend(p.step(history.Assumed))
	}
}
