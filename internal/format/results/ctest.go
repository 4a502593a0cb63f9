package results

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// ctestParser reads ctest's console:
//
//	    Start 2: drains
//	2/3 Test #2: drains ...........***Failed    0.01 sec
//	output
//	67% tests passed, 1 tests failed out of 3
type ctestParser struct {
	*run
	// tests goes by ctest's numbers, since names may repeat.
	tests map[int]*ctestTest
	total int
	// printing is the attempt whose output is being read.
	printing *ctestAttempt
	// quoting means that its output is within the log of another ctest.
	quoting bool
	// failedCount is from the closing line.
	failedCount int
	ended       bool
}

type ctestTest struct {
	name     string
	attempts []*ctestAttempt
	// droppedPasses counts the passes that attempts had no room for.
	droppedPasses int
}

type ctestAttempt struct {
	outcome outcome
	kind    history.Kind
	elapsed time.Duration
	output  excerpt
	// With -V, log reads the test's own output for the runs of other runners. inCommand is the part before that.
	log       *logReader
	inCommand bool
}

var (
	ctestStart  = regexp.MustCompile(`^ +Start +(\d+): (.+)`)
	ctestResult = regexp.MustCompile(`^ *(?:\d+/(\d+))? +(?:Test|MemCheck) +#(\d+): (.+?) \.+(   Passed.*|[^.]*\*\*\*.*)`)
	ctestCounts = regexp.MustCompile(`^\d+% tests passed(?:, (\d+) tests? failed)? out of \d+`)
)

func opensCTest(line []byte) bool {
	return hasAnyPrefix(line, "Test project ") || bytes.HasSuffix(line, []byte(" sec")) && ctestResult.Match(line) ||
		plain.IsDigit(line[0]) && ctestCounts.Match(line)
}

func startCTest(file *fileParser) logParser {
	return &ctestParser{run: file.newRun("ctest"), tests: map[int]*ctestTest{}}
}

func (p *ctestParser) read(line []byte) lineUse {
	isHeader := hasAnyPrefix(line, "Test project ")
	counts := ctestCounts.FindSubmatch(line)
	switch {
	case p.ended:
		return afterRun
	case p.quoting || isHeader && p.printing != nil && p.printing.outcome.isFailure():
		p.quoting = counts == nil
		p.printing.output.addLine(line)
	case isHeader && len(p.tests) > 0:
		return afterRun
	case counts != nil:
		p.failedCount, _, _ = cutNumber(counts[1])
		p.ended = true
	case p.readVerbose(line), p.readStart(line), p.readResult(line):
	case len(p.tests) == 0 && !isHeader:
		return unrelated
	case p.printing != nil && (p.printing.log == nil || p.printing.outcome == noOutcome):
		p.printing.output.addLine(line)
	}
	return taken
}

func (p *ctestParser) startAttempt(number, name []byte) *ctestAttempt {
	n, _, _ := cutNumber(number)
	if p.tests[n] == nil {
		p.tests[n] = &ctestTest{name: string(name)}
	}
	test := p.tests[n]
	if len(p.tests) > maxTests {
		p.file.refuseTests()
	}
	if p.running(n) == nil {
		if len(test.attempts) > maxLater && test.attempts[maxLater].outcome == passedOutcome {
			test.droppedPasses++
		}
		test.attempts = append(test.attempts[:min(len(test.attempts), maxLater)], &ctestAttempt{})
	}
	if p.printing != nil && p.printing.outcome != noOutcome {
		p.printing.output = *p.file.copyOutput(&p.printing.output)
	}
	p.printing = p.running(n)
	return p.printing
}

func (p *ctestParser) running(number int) *ctestAttempt {
	if test := p.tests[number]; test != nil && len(test.attempts) > 0 {
		if last := test.attempts[len(test.attempts)-1]; last.outcome == noOutcome {
			return last
		}
	}
	return nil
}

func (p *ctestParser) readStart(line []byte) bool {
	match := ctestStart.FindSubmatch(line)
	if match != nil {
		p.startAttempt(match[1], match[2])
	}
	return match != nil
}

// readVerbose reads "2: output", as -V writes it.
func (p *ctestParser) readVerbose(line []byte) bool {
	number, rest, _ := cutNumber(line)
	attempt := p.running(number)
	text, ok := cutPrefix(rest, ":")
	if text, _ = cutPrefix(text, " "); !ok || attempt == nil {
		return false
	}
	switch {
	case attempt.log == nil && hasAnyPrefix(text, "Test command: ", "MemCheck command: "):
		attempt.inCommand = true
	case attempt.inCommand: // It includes the test's environment.
		attempt.inCommand = !hasAnyPrefix(text, "Test timeout computed to be")
		return true
	}
	if attempt.log == nil {
		attempt.log = &logReader{file: &fileParser{names: history.NewNames(), in: p.file.in, spent: p.file.spent}}
		attempt.output.reset()
	}
	if !attempt.inCommand {
		attempt.output.addLine(text)
		attempt.log.file.line++
		attempt.log.read(text)
	}
	return true
}

func (p *ctestParser) readResult(line []byte) bool {
	if !bytes.Contains(line, []byte(" #")) {
		return false
	}
	match := ctestResult.FindSubmatch(line)
	if match == nil {
		return false
	}
	total, _, _ := cutNumber(match[1])
	p.total = max(p.total, total)
	attempt, status := p.startAttempt(match[2], match[3]), string(match[4])
	if fields := strings.Fields(status); len(fields) > 2 && fields[len(fields)-1] == "sec" {
		attempt.elapsed = seconds([]byte(fields[len(fields)-2]))
	}
	attempt.outcome = failedOutcome
	switch {
	case strings.HasPrefix(status, "   Passed"):
		attempt.outcome = passedOutcome
	case plain.ContainsAny(status, "***Skipped", "(Disabled)"):
		attempt.outcome = skippedOutcome
	case strings.Contains(status, "***Timeout"):
		attempt.kind = history.KindTimeout
	case strings.Contains(status, "***Exception"):
		attempt.kind = history.KindCrash
	}
	if attempt.log != nil {
		attempt.log.finishRun()
	}
	// Why a test was not run is said before its result.
	if !attempt.outcome.isFailure() || attempt.log == nil && !strings.Contains(status, "Not Run") {
		attempt.output = excerpt{}
	}
	return true
}

func (p *ctestParser) finish() {
	names := map[string]int{}
	var running []*ctestTest
	failed, wrapped := 0, false
	for _, number := range slices.Sorted(maps.Keys(p.tests)) {
		test := p.tests[number]
		if names[test.name]++; names[test.name] > 1 {
			test.name = fmt.Sprintf("%s (%d)", test.name, names[test.name])
		}
		if last := test.attempts[len(test.attempts)-1]; last.outcome == noOutcome {
			running = append(running, test)
		} else if last.outcome.isFailure() {
			failed++
		}
		if p.addInnerRuns(test) {
			wrapped = true
		} else {
			p.recordAttempts(test)
		}
	}
	if len(running) == 1 && p.printing != nil {
		p.failLast([]byte(running[0].name), &p.printing.output)
	}
	switch {
	case len(p.tests) == 0 && !p.ended:
		p.file.fallback = func() { p.finishDamaged("the output of ctest ends before its first test") }
		p.file.signs.unfinished("ctest")
	case !p.ended || len(running) > 0 || p.failedCount > failed || len(p.tests) == 0:
		p.finishDamaged("ctest's closing counts are missing or do not add up")
	default:
		p.addFinished(failed, wrapped)
	}
}

func (p *ctestParser) addFinished(failed int, wrapped bool) {
	if missing := p.total - len(p.tests); missing > 0 {
		p.leftTestsOut("ctest did not run " + plain.Count(missing, "test"))
	}
	step := p.step(history.Named)
	if wrapped {
		step.Coverage = history.Named
	}
	if failed > 0 && step.Counts.Failed == 0 {
		p.file.signs.noteFailedRun()
	}
	p.file.addOrRetry(step, retry)
}

func (p *ctestParser) recordAttempts(test *ctestTest) {
	id := p.id([]byte(test.name))
	// Only --repeat until-fail goes on after a pass.
	repeats := test.attempts[0].outcome == passedOutcome
	for range test.droppedPasses {
		p.repetitions.add(id, false)
	}
	for _, attempt := range test.attempts {
		if repeats && (attempt.outcome == passedOutcome || attempt.outcome == failedOutcome) {
			p.repetitions.add(id, attempt.outcome == failedOutcome)
		}
		switch attempt.outcome {
		case passedOutcome:
			p.pass(id) // Only --repeat until-pass and after-timeout go on after a failure.
		case skippedOutcome:
			p.skip(id)
		case failedOutcome:
			p.failAttempt(id, attempt.kind, &attempt.output)
		}
		p.took(id, attempt.elapsed)
	}
}

// addInnerRuns adds the runs of other runners in a test's output. It reports whether they account for its result.
func (p *ctestParser) addInnerRuns(test *ctestTest) bool {
	first := test.attempts[0]
	if first.log == nil {
		return false
	}
	first.log.finishRun()
	steps := first.log.file.Steps
	if len(steps) == 0 || (Totals(steps).Failed > 0) != first.outcome.isFailure() && first.outcome != noOutcome {
		return false
	}
	for _, later := range test.attempts[1:] {
		if later.log == nil || len(later.log.file.Steps) != len(steps) {
			return false
		}
		for i := range steps {
			MergeRetry(&steps[i], &later.log.file.Steps[i], true)
		}
	}
	if last := test.attempts[len(test.attempts)-1]; last.outcome.isFailure() {
		if Totals(steps).Failed == 0 {
			return false
		}
		p.problems = addProblems(p.problems, first.log.file.signs.settle()...)
		if last.kind != history.KindFail {
			p.problem(test.name + " ended in a " + last.kind.String())
		}
	}
	for _, step := range steps {
		if step.Coverage != history.NoTests {
			p.file.addOrExtend(step, noRetry)
		}
	}
	p.passGroup(p.id([]byte(test.name)))
	return true
}
