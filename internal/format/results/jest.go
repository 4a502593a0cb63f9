package results

import (
	"bytes"
	"regexp"
	"strings"
)

// jestParser reads Jest's console. The tree of tests is there with --verbose, or when one file runs.
//
//	FAIL src/cart.test.js
//	  cart
//	    ✕ rounds (5 ms)
//
//	  ● cart › rounds
//
//	    output
//
//	Test Suites: 1 failed, 1 total
//	Tests:       1 failed, 1 total
type jestParser struct {
	jsRun
	// current is the file whose results are being read.
	current jsTest
	// suites holds the titles above the present line of the tree, if inTree.
	suites []string
	inTree bool
	// block says what the output that is being read belongs to, and title names its test.
	block  jestBlock
	title  string
	output excerpt
	// inSummary means that Jest is printing the failures a second time, as it does after a long run.
	inSummary bool
	// hasFileCounts means that the first line of the closing counts was read.
	hasFileCounts bool
}

type jestBlock uint8

const (
	jestNoBlock jestBlock = iota
	jestFailure
	jestSuiteFailure
	jestRetry
)

const jestRetryHeader = " LOGGING RETRY ERRORS  "

var (
	// A project's label may stand before the path, and the time and memory after it.
	jestFile   = regexp.MustCompile(`^(?:(PASS|FAIL)| (PASS|FAIL) ) ((?:[^>]* )?(\S+\.(?:[cm]?[jt]sx?|vue|coffee|feature)))(?: \(\d.*\))?$`)
	jestResult = regexp.MustCompile(`^(✓|√|✕|×|○ skipped|✎ todo) (.*?)(?: \((\d+) ?ms\))?$`)
)

func opensJest(line []byte) bool {
	return isJestFile(line) || hasAnyPrefix(line, jestRetryHeader) || hasShape(line, "Test Suites: 0")
}

func isJestFile(line []byte) bool {
	return hasAnyPrefix(line, "PASS ", "FAIL ", " PASS  ", " FAIL  ") && jestFile.Match(line)
}

func startJest(file *fileParser) logParser { return &jestParser{jsRun: file.newJSRun("Jest")} }

func (p *jestParser) read(line []byte) lineUse {
	switch {
	case p.isLateError(line):
		p.endOutput()
		p.problem("outside any test, Jest reports " + quote(line))
	case p.ended:
		return unrelated
	case len(line) == 0 && p.block == jestNoBlock:
		p.inTree = false
	case hasAnyPrefix(line, "  ● "):
		p.startFailure(string(line[len("  ● "):]))
	case p.inTree && hasAnyPrefix(line, "  "):
		p.readTree(line)
	case len(line) == 0 || hasAnyPrefix(line, "  "):
		if p.block != jestNoBlock {
			p.output.addLine(bytes.TrimPrefix(line, []byte("    ")))
		}
	default:
		return p.readHeading(line)
	}
	return taken
}

// isLateError knows the faults for which Jest exits with 1 though no test fails.
func (p *jestParser) isLateError(line []byte) bool {
	return hasAnyPrefix(line, "  ●  Cannot log after tests are done", "  ●  process.exit called", "ReferenceError: You are trying to ") ||
		hasAnyPrefix(line, "Jest: ") && containsAny(line, "threshold", "Coverage data")
}

func (p *jestParser) readHeading(line []byte) lineUse {
	wasRetry := p.block == jestRetry
	p.endOutput()
	p.inTree = false
	switch {
	case isJestFile(line):
		match := jestFile.FindSubmatch(line)
		p.current = jsTest{string(match[3]), strings.TrimPrefix(string(match[4]), "./")}
		p.suites, p.inTree = p.suites[:0], true
		if bytes.Contains(line[:len(" PASS")], []byte("PASS")) {
			p.passGroup(p.id([]byte(p.current.name)))
		}
	case hasAnyPrefix(line, jestRetryHeader):
		p.block, p.title = jestRetry, jestName(string(line[len(jestRetryHeader):]))
	case wasRetry && hasShape(line, " RETRY 0"):
		p.block = jestRetry
	case string(line) == "Summary of all failing tests":
		p.inSummary = true
	case hasShape(line, "Test Suites: 0"):
		p.files, p.hasFileCounts = parseJSCounts(line), true
	case p.hasFileCounts && hasAnyPrefix(line, "Tests: "):
		p.tests, p.ended = parseJSCounts(line), bytes.HasSuffix(line, []byte(" total"))
	default:
		return printed
	}
	return taken
}

// jestName joins suites and title with spaces, as jest-junit does. A failure's heading does not tell a separator from
// the same sign within a title, so that sign is dropped from passes too.
func jestName(heading string) string { return strings.ReplaceAll(heading, " › ", " ") }

func (p *jestParser) startFailure(title string) {
	p.endOutput()
	p.inTree = false
	p.title = jestName(title)
	_, seen := p.failureAt[jsTest{p.current.place, p.title}]
	switch {
	case title == "Test suite failed to run":
		p.block = jestSuiteFailure
	case title != "Console" && !strings.HasPrefix(title, " ") && (!p.inSummary || !seen):
		p.block = jestFailure
	}
}

func (p *jestParser) readTree(line []byte) {
	text := bytes.TrimLeft(line, " ")
	p.suites = p.suites[:min(len(p.suites), (len(line)-len(text))/2-1, maxNesting)]
	match := jestResult.FindSubmatch(text)
	if match == nil {
		p.suites = append(p.suites, string(text[:min(len(text), maxName)]))
		return
	}
	switch name := jestName(strings.Join(append(p.suites, string(match[2])), " ")); string(match[1]) {
	case "✓", "√":
		p.took(p.passTest(name), milliseconds(match[3]))
	case "○ skipped", "✎ todo":
		p.skip(p.id([]byte(name)))
	}
}

func (p *jestParser) endOutput() {
	switch p.block {
	case jestFailure:
		p.failTest(jsTest{p.current.place, p.title}, &p.output)
	case jestSuiteFailure:
		p.failSuite(p.current, &p.output)
	case jestRetry:
		if !p.output.isBlank() {
			p.holdRetry(jsAttempt{p.id([]byte(p.title)), p.file.copyOutput(&p.output)})
		}
	case jestNoBlock:
	}
	p.block = jestNoBlock
	p.output.reset()
}

func (p *jestParser) finish() {
	p.endOutput()
	if p.hasFileCounts || p.seenPasses > 0 || len(p.failures) > 0 {
		p.finishRun(0)
		return
	}
	// Other tools print lines such as "PASS a.js" too.
	p.file.signs.unfinished("Jest")
	p.file.fallback = func() { p.finishRun(0) }
}
