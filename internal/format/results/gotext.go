package results

import (
	"bytes"
	"slices"
	"strings"

	"flakeboard/internal/history"
)

// goTextParser reads what `go test` prints, with or without -v.
type goTextParser struct {
	goRun
	pkg *goPackage
	// binaryResult is the bare PASS or FAIL that a test binary ends with.
	binaryResult outcome
	// verbose means that a test announced its start, and ended that a package did its end.
	verbose, ended bool
	// hasSummaries means that the log is from `go test`, which names each package after its PASS or FAIL.
	hasSummaries bool
	// ranTests is false while every package was cached, empty or broken.
	ranTests bool
	// awaitsFail means that a package failed, and the FAIL with which `go test` ends a list of them has not come.
	awaitsFail bool
	// hasFailed is the same, for any form of the command: with -bench, that FAIL cannot be foreseen.
	hasFailed bool
	// cutOff means that the last line is the first part of one of go's own.
	cutOff bool
	line   []byte
}

var goOutcomes = map[string]outcome{"PASS": passedOutcome, "FAIL": failedOutcome, "SKIP": skippedOutcome}

func opensGoText(line []byte) bool {
	switch line[0] {
	case '=':
		return bytes.HasPrefix(line, []byte("=== RUN "))
	case '-':
		name, _, at := parseGoResult(line)
		return at == 0 && name != nil
	case '#':
		return bytes.HasSuffix(line, []byte(".test]"))
	case 'p':
		return bytes.HasPrefix(line, []byte("panic: test timed out after "))
	}
	_, ok := parseGoSummary(line)
	return ok
}

func startGoText(file *fileParser) logParser {
	return &goTextParser{goRun: newGoRun(file.newPart("go-test")), pkg: newGoPackage()}
}

func (p *goTextParser) read(line []byte) lineUse {
	p.cutOff = false
	if summary, ok := parseGoSummary(line); ok {
		p.pkg.cached = summary.cached
		p.hasSummaries = true
		if summary.outcome == failedOutcome {
			p.awaitsFail = p.awaitsFail || !bytes.HasSuffix(p.pkg.output.text, []byte("exit status 1\n"))
			p.hasFailed = true
			p.pkg.output.addLine(line)
		}
		p.ranTests = p.ranTests || summary.outcome == passedOutcome && !summary.cached &&
			!bytes.HasSuffix(line, []byte("[no tests to run]"))
		p.endPackage(summary.name, summary.outcome)
		return taken
	}
	if p.readMarker(line) || p.readResult(line) {
		return taken
	}
	if outcome := goOutcomes[string(line)]; (outcome == passedOutcome || outcome == failedOutcome) && !p.inTest() {
		p.readVerdict(outcome, line)
		return taken
	}
	p.print(line)
	if len(p.pkg.attempts) > 0 && (p.binaryResult == noOutcome || string(line) == "exit status 1") ||
		len(p.pkg.panicked.text) > 0 {
		return taken
	}
	if len(line) > 0 && opensGoText(line) {
		return taken
	}
	p.cutOff = startsGoLine(line)
	return unrelated
}

// readVerdict takes the bare PASS or FAIL that ends a test binary, or the FAIL that ends `go test` itself.
func (p *goTextParser) readVerdict(outcome outcome, line []byte) {
	p.pkg.current = nil
	p.binaryResult = outcome
	p.pkg.hasVerdict = len(p.pkg.attempts) > 0
	if !p.ended || len(p.pkg.attempts) > 0 || outcome != failedOutcome {
		return
	}
	// It is the next package's own if a summary follows, and that is then a failure outside any test.
	if !p.hasFailed {
		p.problem("go test ends with " + quote(line) + ", though no package failed")
	}
	p.awaitsFail, p.hasFailed = false, false
}

func (p *goTextParser) inTest() bool {
	return p.pkg.current != nil && p.pkg.current.outcome == noOutcome
}

func (p *goTextParser) print(line []byte) {
	// After its result, a test's output is only what is indented, and a panic.
	atLeftEdge := len(line) > 0 && line[0] > ' '
	if !p.inTest() && atLeftEdge && len(p.pkg.panicked.text) == 0 && !bytes.HasPrefix(line, []byte("panic: ")) {
		p.pkg.current = nil
	}
	p.line = append(append(p.line[:0], line...), '\n')
	p.pkg.print(p.line)
}

// readMarker reads the lines such as "=== RUN   TestX" that say which test prints next.
func (p *goTextParser) readMarker(line []byte) bool {
	rest, ok := bytes.CutPrefix(line, []byte("=== "))
	verb, name, _ := bytes.Cut(rest, []byte(" "))
	if name = bytes.TrimSpace(name); !ok || len(name) == 0 {
		return false
	}
	switch string(verb) {
	case "RUN":
		p.endBinary()
		p.verbose = true
		p.pkg.announce(p.file, name)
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
	// Within a line it is a subtest, or follows output without a newline. Anything else is quoted.
	root, _, isSubtest := bytes.Cut(name, []byte("/"))
	test := p.pkg.latest[string(name)]
	indented := len(bytes.TrimSpace(line[:at])) == 0
	switch {
	case at == 0, indented && isSubtest && p.pkg.latest[string(root)] != nil:
	case !indented && test != nil && test.outcome == noOutcome && (line[0] > ' ' || line[at-1] != ' '):
	default:
		return false
	}
	p.binaryResult = noOutcome // A test printed it.
	p.pkg.end(p.file, name, outcome)
	p.pkg.current.elapsed = seconds(line[bytes.LastIndexByte(line, '(')+1 : len(line)-1])
	p.line = append(append(p.line[:0], line[at:]...), '\n')
	p.pkg.print(p.line)
	return true
}

// parseGoResult finds "--- FAIL: TestX (0.00s)" in a line, and says where. It gives no name if there is none.
func parseGoResult(line []byte) (name []byte, outcome outcome, at int) {
	if !bytes.HasSuffix(line, []byte("s)")) {
		return nil, noOutcome, -1
	}
	at = bytes.LastIndex(line, []byte("--- "))
	word, rest, _ := bytes.Cut(line[max(at, 0):], []byte(": "))
	if outcome = goOutcomes[string(bytes.TrimPrefix(word, []byte("--- ")))]; at < 0 || outcome == noOutcome {
		return nil, noOutcome, -1
	}
	name, _, _ = bytes.Cut(rest, []byte(" ("))
	return name, outcome, at
}

// startsGoLine reports whether a line that we cannot read starts as go's own do.
func startsGoLine(line []byte) bool {
	starts := []string{"=== RUN", "--- FAIL: ", "ok  \t", "FAIL\t"}
	return len(line) > 0 && slices.ContainsFunc(starts, func(start string) bool {
		return strings.HasPrefix(start, string(line[:min(len(line), len(start))]))
	})
}

// endBinary ends a package that gave its PASS or FAIL and no summary, as a test binary does when it is run by hand.
func (p *goTextParser) endBinary() {
	if p.binaryResult != noOutcome && len(p.pkg.attempts) > 0 && !p.hasSummaries {
		p.endPackage("", p.binaryResult)
	}
	p.binaryResult = noOutcome
}

func (p *goTextParser) endPackage(name string, outcome outcome) {
	p.ranTests = p.ranTests || len(p.pkg.attempts) > 0
	p.recordPackage(p.pkg, name, outcome)
	p.pkg = newGoPackage()
	p.binaryResult = noOutcome
	p.ended = true
}

func (p *goTextParser) finish() {
	if p.verbose && !p.cutOff {
		if p.binaryResult != noOutcome && len(p.pkg.attempts) > 0 {
			p.problem("the line with the package's result is missing, so the log may be cut off")
		}
		p.endBinary()
	}
	p.mayHaveStopped = p.mayHaveStopped || p.awaitsFail
	switch {
	case len(p.pkg.attempts) > 0 || len(p.pkg.panicked.text) > 0 || p.cutOff && p.ended:
		p.recordPackage(p.pkg, "", noOutcome)
		p.finishDamaged("the output of go test ends within a package")
	case !p.ended:
	case p.verbose || !p.ranTests:
		p.file.addOrExtend(p.step(history.Named), retry)
	default:
		p.addAssumed()
	}
}

// addAssumed joins the pieces into which its tests' output may have cut the log. If a package died in any of them,
// none may have its passes assumed.
func (p *goTextParser) addAssumed() {
	step := p.step(history.Assumed)
	steps := p.file.Steps
	if n := len(steps); n > 0 && steps[n-1].Format == p.format && p.file.damage == nil &&
		min(steps[n-1].Coverage, step.Coverage) == history.Incomplete && steps[n-1].Coverage != history.Named {
		steps[n-1].Coverage, step.Coverage = history.Assumed, history.Assumed
		defer func() {
			for i := n - 1; i < len(p.file.Steps); i++ {
				p.file.Steps[i].Coverage = history.Incomplete
			}
		}()
	}
	p.file.addOrExtend(step, retry)
}
