package results

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// nextestParser reads the console of `cargo nextest run`:
//
//	    Starting 2 tests across 1 binary
//	  TRY 1 FAIL [   0.370s] (1/2) shop tests::drains
//	output
//	     Summary [   0.722s] 2 tests run: 1 passed, 1 failed, 1 skipped
//
// The failures are then listed again, perhaps with their output.
type nextestParser struct {
	*run
	hasHeader bool
	// printing is the failure whose output is being read, if isPrinting.
	printing   testID
	isPrinting bool
	kind       history.Kind
	output     excerpt
	// slow holds the tests that were called slow and have not ended.
	slow bitset.BitSet
	// These are from the summary.
	ended            bool
	counted          history.Counts
	passedCount, ran int
}

// nextestName matches a test's place in the run, its program and its name.
const nextestName = `(?:\(.*?\) )?([^\s(]+) (.+)`

var (
	nextestHeader = regexp.MustCompile(`^ {4}Starting \d+ tests? across \d+ binar`)
	nextestResult = regexp.MustCompile(`^ *(TRY \d+ )?([A-Z][A-Z +-]*|FLAKY \d+/\d+) \[ *([\d.]*)s?\] ` + nextestName)
	nextestSlow   = regexp.MustCompile(`^ *(?:TRY \d+ )?SLOW \[> *[\d.]+s\] ` + nextestName)
	nextestCounts = regexp.MustCompile(`^ {5}Summary \[ *([\d.]+)s\] (\d+)(?:/(\d+))? tests? run: (\d+) passed` +
		`(?: \((?:\d+ slow, )?(\d+) flaky)?.*?(?:(\d+) skipped)?$`)
)

func opensNextest(line []byte) bool {
	return hasAnyPrefix(line, "    Starting ") && nextestHeader.Match(line) ||
		hasAnyPrefix(line, "     Summary [") && nextestCounts.Match(line)
}

func startNextest(file *fileParser) logParser { return &nextestParser{run: file.newRun("nextest")} }

func (p *nextestParser) read(line []byte) lineUse {
	text := bytes.TrimLeft(line, " ")
	switch {
	case hasAnyPrefix(line, "    Starting ") && nextestHeader.Match(line):
		if p.hasHeader || p.ended {
			return afterRun
		}
		p.hasHeader = true
	case bytes.Contains(line, []byte("] ")) && (p.readResult(line) || p.readCounts(line)):
	case bytes.Contains(line, []byte("SLOW [>")) && nextestSlow.Match(line):
		p.endOutput()
		p.slow.Set(uint(p.id(nextestSlow.ReplaceAll(line, []byte("$1.$2")))))
	case !p.ended && p.slow.Any() && containsAny(line, timeLimitMarks...):
		for test := range p.slow.EachSet() {
			p.fail(testID(test), history.KindTimeout, &excerpt{text: line})
		}
	case string(line) == "error: test run failed" && len(p.failures) > 0, hasAnyPrefix(text, "Cancel", "──────"):
		p.endOutput()
	case p.ended && len(line) > 0 && (!p.isPrinting || hasAnyPrefix(line, "warning: ")):
		return unrelated
	// Each test runs in a harness of its own, whose counts say nothing of it.
	case p.isPrinting && !hasAnyPrefix(text, "test result: ", "running 1 test", "failures:", "stdout ", "stderr "):
		p.output.addLine(bytes.TrimPrefix(line, []byte("    ")))
	}
	return taken
}

func (p *nextestParser) readResult(line []byte) bool {
	match := nextestResult.FindSubmatch(line)
	if match == nil {
		return false
	}
	p.endOutput()
	status := string(match[2])
	if plain.ContainsAny(status, "SETUP", "START", "SLOW") && len(match[3]) == 0 || strings.HasPrefix(status, "SETUP") {
		return true
	}
	test := p.id(bytes.Join(match[4:], []byte("."))) // As its JUnit report names it.
	p.slow.Clear(uint(test))
	switch {
	case status == "SKIP":
		p.skip(test)
	case strings.HasPrefix(status, "FLAKY"), strings.Contains(status, "PASS") && len(match[1]) > 0:
		p.passOnRetry(test, nil)
	case strings.Contains(status, "PASS") || status == "LEAK" || status == "SLOW":
		p.pass(test)
	default:
		p.printing, p.isPrinting, p.kind = test, true, nextestKind(status)
	}
	p.took(test, seconds(match[3]))
	return true
}

func nextestKind(status string) history.Kind {
	switch {
	case status == "TIMEOUT" || status == "TMT":
		return history.KindTimeout
	case plain.ContainsAny(status, "FAIL", "FL+"):
		return history.KindFail
	}
	return history.KindCrash
}

func (p *nextestParser) endOutput() {
	switch {
	case !p.isPrinting:
	case !p.ended:
		p.failAttempt(p.printing, p.kind, &p.output)
	// A name that is new once all the failures are known was cut off.
	case p.failure(p.printing) == nil && int(p.failed.Difference(&p.passed).Count()) < p.ran-p.passedCount:
		p.fail(p.printing, p.kind, &p.output)
	default:
		p.attachOutput(p.printing, p.kind, &p.output)
	}
	p.isPrinting = false
	p.output.reset()
}

func (p *nextestParser) readCounts(line []byte) bool {
	match := nextestCounts.FindSubmatch(line)
	if match == nil {
		return false
	}
	p.endOutput()
	number := func(group int) int { n, _, _ := cutNumber(match[group]); return n }
	p.file.Duration += seconds(match[1])
	p.ended = true
	p.ran, p.passedCount = number(2), number(4)
	p.counted = history.Counts{Tests: count32(p.ran + number(6)), Skipped: count32(number(6)), Retried: count32(number(5))}
	if missing := number(3) - p.ran; missing > 0 {
		p.leftTestsOut("nextest did not run " + plain.Count(missing, "test"))
	}
	return true
}

func (p *nextestParser) finish() {
	p.endOutput()
	step := p.countedStep(history.Named, p.counted)
	switch {
	case !p.ended || int(step.Counts.Failed) < p.ran-p.passedCount:
		p.file.damaged("nextest's closing counts are missing or do not add up")
		step.Coverage = history.Incomplete
	case int(p.passed.Count()) < p.passedCount:
		step.Coverage = p.coverage(history.Assumed)
	}
	p.file.addOrRetry(step, maybeRetry)
}
