package results

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"time"

	"flakeboard/internal/history"
)

// pytestParser reads pytest's console output: the progress, the reports of
// failures, the short summary and the closing counts. Any but the last may be missing.
type pytestParser struct {
	*run
	hasHeader bool
	start     runStart
	// section is the title of the last "=== title ===", and is empty during the progress.
	section string
	// quoted counts the sessions that are open within a test's captured output.
	quoted int
	// running is the test whose outcome is still to come, after its own output under -s.
	running []byte

	// rerun holds the tests with a failed attempt, in order.
	rerun []testID
	// afterRerun and unnamedRetries follow the letters of a terse run, in which "R." is a pass on retry.
	afterRerun     bool
	unnamedRetries int
	parallel       bool
	// failedLines and summaryLines count the failures that the progress and the short summary name.
	failedLines, summaryLines int

	// times adds up the phases that --durations lists.
	times map[testID]time.Duration

	reports pytestReports
	ending  pytestEnding
	counts  *pytestCounts
}

func opensPytest(line []byte) bool {
	switch title := pytestTitle(line, '='); string(title) {
	case "test session starts", "FAILURES", "ERRORS", "short test summary info":
		return true
	}
	switch last := line[len(line)-1]; {
	case last == '!': // With -q, nothing before it may show whose output this is.
		return containsAny(pytestTitle(line, '!'), "KeyboardInterrupt", "outcomes.Exit: ", "stopping after", "Interrupted: ")
	case hasAnyPrefix(line, "FAILED ", "ERROR "):
		return bytes.Contains(line, []byte(".py::"))
	case last == ']' && bytes.HasSuffix(line, []byte("%]")):
		return bytes.Contains(line, []byte(".py::")) || isPytestLetters(withoutPytestProgress(line))
	case last == 's' || last == '=' || last == ')':
		return parsePytestCounts(line) != nil
	}
	return false
}

func startPytest(file *fileParser) logParser {
	return &pytestParser{run: file.newRun("pytest"), times: map[testID]time.Duration{}}
}

func (p *pytestParser) read(line []byte) lineUse {
	if p.counts != nil {
		if p.readSign(line) { // It may come late, through another stream.
			return taken
		}
		return afterRun
	}
	title := pytestTitle(line, '=')
	counts := parsePytestCounts(line)
	switch {
	case string(title) == "test session starts":
		return p.readHeader(line)
	case p.quoted > 0:
		if counts != nil {
			p.quoted--
		}
		p.reports.addLine(line)
	case counts != nil && (title != nil || !p.hasHeader):
		p.counts = counts
	case isPytestSection(title):
		p.section = string(title)
		p.reports.close(p.file)
	case p.readSign(line):
		return taken
	case p.section == "":
		p.readProgress(line)
	case p.section == "FAILURES" || p.section == "ERRORS":
		p.reports.read(p.file, line)
	case p.section == "short test summary info" || p.section == "rerun test summary info":
		p.readOutcomeFirst(line, &p.summaryLines)
	case strings.HasPrefix(p.section, "slowest "):
		p.readTime(line)
	}
	if !p.hasHeader && p.section == "" && p.counts == nil && !bytes.Contains(line, []byte("::")) &&
		!bytes.HasSuffix(line, []byte("]")) {
		return unrelated
	}
	return taken
}

// isPytestSection tells pytest's own titles from those that a test prints.
func isPytestSection(title []byte) bool {
	switch string(title) {
	case "FAILURES", "ERRORS", "PASSES", "XFAILURES", "XPASSES", "RERUNS", "tests coverage",
		"short test summary info", "rerun test summary info":
		return true
	}
	return bytes.HasPrefix(title, []byte("warnings summary")) || bytes.HasPrefix(title, []byte("slowest "))
}

func (p *pytestParser) readHeader(line []byte) lineUse {
	switch {
	case p.reports.captured || len(p.running) > 0 && !p.parallel || p.section == "PASSES":
		p.quoted++
		p.reports.addLine(line)
	case p.hasHeader || p.section != "" || p.failedLines > 0 || p.passed.Any():
		return afterRun
	default:
		p.hasHeader = true
		p.start.note(p.file.line, 0)
	}
	return taken
}

func (p *pytestParser) readProgress(line []byte) {
	text := withoutPytestProgress(line)
	hasProgress := len(text) < len(line)
	if hasProgress {
		p.ending.readProgress(line[len(text):])
	} else if !p.ending.hasProgress && len(p.running) == 0 && p.passed.None() {
		p.ending.readHeader(line)
	}
	if bytes.HasPrefix(line, []byte("[gw")) { // xdist: "[gw0] [ 12%] PASSED id".
		p.ending.readProgress(line[:min(len(line), len("[gw00] [100%] "))])
		for bytes.HasPrefix(text, []byte("[")) {
			_, text, _ = bytes.Cut(text, []byte(" "))
			if hasShape(bytes.TrimLeft(text, " "), "0") {
				_, text, _ = bytes.Cut(text, []byte("] "))
			}
		}
		p.parallel = true
		p.readOutcomeFirst(text, &p.failedLines)
		return
	}
	if id, rest := cutPytestID(text); id != nil {
		p.readVerbose(id, rest, hasProgress)
	} else if outcome := lastPytestOutcome(text); len(p.running) > 0 && outcome != noOutcome {
		p.note(p.running, outcome, &p.failedLines)
		p.running = p.running[:0]
		p.ending.last.reset()
	} else if !p.hasHeader && p.readOutcomeFirst(line, &p.summaryLines) {
		p.section = "short test summary info"
	} else {
		p.readLetters(text)
		p.ending.last.addLine(text)
	}
}

func (p *pytestParser) readVerbose(id, rest []byte, hasProgress bool) {
	outcome := firstPytestOutcome(rest)
	if outcome == noOutcome {
		outcome = lastPytestOutcome(rest)
	}
	switch {
	case outcome == noOutcome:
		p.running = append(p.running[:0], id...)
		p.ending.last.reset()
		p.ending.last.addLine(rest)
	case len(p.running) == 0 || hasProgress: // Otherwise the running test printed this line.
		p.note(id, outcome, &p.failedLines)
		p.running = p.running[:0]
	}
}

func (p *pytestParser) readLetters(text []byte) {
	if bytes.Contains(text, []byte(" workers [")) || hasAnyPrefix(text, "bringing up nodes", "gw0 ") {
		p.parallel = true
	}
	if letters := text[bytes.LastIndexByte(text, ' ')+1:]; isPytestLetters(letters) && !p.parallel {
		for _, letter := range letters {
			if p.afterRerun && letter == '.' {
				p.unnamedRetries++
			}
			p.afterRerun = letter == 'R'
		}
	}
}

// readOutcomeFirst reads "FAILED id - message".
func (p *pytestParser) readOutcomeFirst(line []byte, failures *int) bool {
	outcome := firstPytestOutcome(line)
	if outcome == noOutcome {
		return false
	}
	if bytes.HasPrefix(line, []byte("SUB")) {
		*failures++ // The test that holds a failed subtest has a line of its own.
		return true
	}
	_, rest, _ := bytes.Cut(line, []byte(" "))
	id, _ := cutPytestID(rest)
	file, _, _ := bytes.Cut(rest, []byte(" "))
	if id == nil && outcome == failedOutcome && (p.section != "" || bytes.HasSuffix(file, []byte(".py"))) {
		id = file // A module that could not be collected.
	}
	if len(id) > 0 {
		p.note(id, outcome, failures)
	}
	return len(id) > 0
}

// readTime reads "1.25s call     id".
func (p *pytestParser) readTime(line []byte) {
	elapsed, rest, _ := bytes.Cut(line, []byte(" "))
	_, rest, _ = bytes.Cut(rest, []byte(" "))
	if id, _ := cutPytestID(bytes.TrimLeft(rest, " ")); id != nil {
		p.times[p.id(id)] += seconds(elapsed)
	}
}

func (p *pytestParser) note(id []byte, outcome outcome, failures *int) {
	if outcome == rerunOutcome {
		p.rerun = append(p.rerun, p.id(id))
		return
	}
	if outcome == failedOutcome {
		*failures++
	}
	p.record(p.id(id), outcome, nil)
}

func (p *pytestParser) finish() {
	p.reports.close(p.file)
	counts := p.counts
	named := max(p.failedLines, p.summaryLines)
	p.reports.attachOutput(p.run, counts == nil || named < counts.failed)
	whole := counts != nil && max(named, len(p.reports.all)) >= counts.failed
	allNamed := whole && int(p.passed.Count()) == counts.passed
	for _, test := range p.rerun {
		if passed := p.passed.Test(uint(test)) || whole && !allNamed; p.failure(test) == nil && passed {
			p.passOnRetry(test, nil)
		} else {
			p.noteLater(test, nil)
		}
	}
	if counts == nil {
		p.blameLast()
	} else {
		p.settleCounts()
	}
	for _, test := range slices.Sorted(maps.Keys(p.times)) {
		p.took(test, p.times[test])
	}
	switch {
	case counts == nil && !p.hasHeader && len(p.failures) == 0 && p.section == "":
		p.file.fallback = func() { p.finishDamaged("the output of pytest ends before its closing counts") }
		p.file.signs.unfinished("pytest")
	case counts == nil:
		p.finishDamaged("the output of pytest ends before its closing counts")
	case !whole:
		p.finishDamaged("pytest counts failures that it does not name (run it with -rfE)")
	default:
		p.addFinished(allNamed)
	}
}

func (p *pytestParser) addFinished(allNamed bool) {
	p.file.Duration += p.counts.elapsed
	counted := history.Counts{
		Tests:   count32(p.counts.passed + p.counts.skipped + p.counts.expected),
		Skipped: count32(p.counts.skipped),
		Retried: count32(p.unnamedRetries),
	}
	for test, i := range p.failureOf {
		if !p.failures[i].Retried && !p.passed.Test(uint(test)) {
			counted.Tests++
		}
	}
	if p.counts.reruns > 0 && p.counts.failed == 0 {
		counted.Retried = max(counted.Retried, 1)
	}
	p.file.end = End{Format: p.format, Clean: p.counts.reruns == 0, ExpectedFailures: p.counts.expected, start: p.start}
	coverage := history.Assumed
	if allNamed {
		coverage = history.Named
		counted.Tests -= count32(p.joinPytestRepeats())
	}
	p.file.addOrRetry(p.countedStep(coverage, counted), retry)
}
