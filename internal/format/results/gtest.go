package results

import (
	"bytes"
	"strings"
	"time"

	"flakeboard/internal/history"
)

// GoogleTest starts each of its lines with a tag of this width.
const gtestTagWidth = len("[ RUN      ] ")

// gtestParser reads the console output of one GoogleTest program, through all its repeats.
type gtestParser struct {
	*run
	// running is the test that has started and not ended.
	running []byte
	output  excerpt
	// repeats means that another iteration has been announced.
	repeats bool
	gtestIteration
	disabled int
}

// gtestIteration is one run through the tests.
type gtestIteration struct {
	hasHeader, hasRan, hasPassed bool
	// ended counts the results that were printed, failedCount the failures among them,
	// and listed those of the closing list.
	ended, failedCount, listed int
	// These are the closing counts.
	ran, passedCount, skippedCount int
}

func opensGTest(line []byte) bool {
	if line[0] == 'R' {
		return hasAnyPrefix(line, "Running main() from ", "Repeating all tests (iteration ")
	}
	if line[0] != '[' || len(line) <= gtestTagWidth || line[gtestTagWidth-2] != ']' {
		return false
	}
	switch string(line[:gtestTagWidth]) {
	case "[==========] ":
		return bytes.Contains(line, []byte(" test"))
	case "[ RUN      ] ", "[  FAILED  ] ":
		return true
	}
	return false
}

func startGTest(file *fileParser) logParser { return &gtestParser{run: file.newPart("gtest")} }

func (p *gtestParser) read(line []byte) lineUse {
	if len(p.running) > 0 {
		return p.readRunning(line)
	}
	if bytes.HasPrefix(line, []byte("Repeating all tests (iteration ")) {
		if p.hasRan && bytes.HasPrefix(line, []byte("Repeating all tests (iteration 1)")) {
			return afterRun
		}
		p.repeats = true
		return taken
	}
	if rest, ok := bytes.CutPrefix(bytes.TrimLeft(line, " "), []byte("YOU HAVE ")); ok {
		p.disabled, _, _ = cutNumber(rest)
		return taken
	}
	if use := p.readTagged(line); use != unrelated {
		return use
	}
	if p.hasRan {
		return unrelated
	}
	if bytes.HasPrefix(line, []byte("Running main() from ")) && !p.hasHeader && p.ended == 0 {
		return taken
	}
	// With --gtest_brief no test announces itself, and its output starts at its first failure.
	if len(p.output.text) > 0 || bytes.HasSuffix(line, []byte(": Failure")) ||
		bytes.Contains(line, []byte("): error: ")) {
		p.output.addLine(line)
	}
	return unrelated
}

func (p *gtestParser) readTagged(line []byte) lineUse {
	if len(line) <= gtestTagWidth {
		return unrelated
	}
	text := line[gtestTagWidth:]
	number, _, isCount := cutNumber(text)
	switch tag := string(line[:gtestTagWidth]); {
	case tag == "[==========] ":
		return p.readBoundary(text)
	case tag == "[ RUN      ] " && p.hasRan:
		return afterRun
	case tag == "[ RUN      ] ":
		p.running = append(p.running, text...)
	case tag == "[ DISABLED ] ":
		p.skip(p.id(text))
	case tag == "[  PASSED  ] " && isCount:
		p.passedCount, p.hasPassed = number, true
	case tag == "[  SKIPPED ] " && isCount:
		p.skippedCount = number
	case tag == "[  FAILED  ] " && !isCount:
		p.readFailure(text)
	case tag != "[----------] " && tag != "[  FAILED  ] " && tag != "[  SKIPPED ] ":
		return unrelated
	}
	p.output.reset()
	return taken
}

// readBoundary reads the lines that open and close an iteration.
func (p *gtestParser) readBoundary(text []byte) lineUse {
	if !bytes.HasPrefix(text, []byte("Running ")) {
		if p.hasRan {
			return afterRun
		}
		p.ran, _, p.hasRan = cutNumber(text)
		p.repeats = false
		return taken
	}
	if (p.hasHeader || p.hasRan || p.ended > 0) && (!p.repeats || !p.hasRan) {
		return afterRun
	}
	p.gtestIteration = gtestIteration{hasHeader: true}
	return taken
}

// readFailure takes a failure without a start: one of the closing list, or of a brief run.
func (p *gtestParser) readFailure(text []byte) {
	if !p.hasRan {
		p.failedCount++
		test := p.id(gtestName(text))
		p.fail(test, history.KindFail, &p.output)
		p.took(test, gtestTime(text))
		return
	}
	p.listed++
	isUnreported := p.ran > p.passedCount+p.skippedCount+p.failedCount
	isTearDown := bytes.HasSuffix(text, []byte("TearDownTestSuite"))
	if test := p.id(gtestName(text)); (isUnreported || isTearDown) && p.failure(test) == nil {
		p.fail(test, history.KindFail, &p.output)
	}
}

func (p *gtestParser) readRunning(line []byte) lineUse {
	if bytes.HasPrefix(line, []byte("[==========] Running ")) {
		p.failRunning(history.KindCrash)
		return afterRun
	}
	// The result follows on the same line if the test's output lacks a newline.
	at := bytes.LastIndex(line, append([]byte(" ] "), p.running...)) + len(" ] ") - gtestTagWidth
	if at < 0 || !bytes.Equal(gtestName(line[at+gtestTagWidth:]), gtestName(p.running)) {
		p.output.addLine(line)
		return taken
	}
	test := p.id(gtestName(p.running))
	switch string(line[at : at+gtestTagWidth]) {
	case "[       OK ] ":
		p.pass(test)
	case "[  SKIPPED ] ":
		p.skip(test)
	case "[  FAILED  ] ":
		p.output.add(line[:at])
		p.failRunning(history.KindFail)
	default:
		p.output.addLine(line)
		return taken
	}
	p.took(test, gtestTime(line))
	p.ended++
	p.running = p.running[:0]
	p.output.reset()
	return taken
}

func (p *gtestParser) failRunning(kind history.Kind) {
	p.fail(p.id(gtestName(p.running)), kind, &p.output)
	p.failedCount++
	p.running = p.running[:0]
}

// gtestName cuts the parameter and the time off a test's name.
func gtestName(text []byte) []byte {
	if end := bytes.IndexAny(text, ", "); end >= 0 {
		text = text[:end]
	}
	return bytes.TrimSuffix(text, []byte(":"))
}

// gtestTime reads the "(12 ms)" that ends a result.
func gtestTime(line []byte) time.Duration {
	number, _ := cutSuffix(line[bytes.LastIndexByte(line, '(')+1:], " ms)")
	return milliseconds(number)
}

func (p *gtestParser) finish() {
	started := p.hasHeader || p.hasRan || p.ended > 0 || len(p.running) > 0 || len(p.failures) > 0
	// The test that was running has not failed if the log merely stops.
	output := string(p.output.text)
	if len(p.running) > 0 && (kindOf(output) != history.KindFail || strings.Contains(output, ": Failure\n")) {
		p.failRunning(history.KindFail)
	}
	counted := history.Counts{Tests: count32(p.ran + p.disabled), Skipped: count32(p.skippedCount + p.disabled)}
	switch {
	case !started:
	case len(p.running) > 0:
		p.finishDamaged("the output of GoogleTest ends within " + cleanName(p.running))
	case p.repeats || !p.hasRan || !p.hasPassed || p.ran > p.passedCount+p.skippedCount+max(p.failedCount, p.listed):
		p.finishDamaged("the output of GoogleTest ends before its closing counts")
	case p.ended == p.ran:
		p.file.addOrExtend(p.countedStep(history.Named, counted))
	default:
		p.file.addOrExtend(p.countedStep(history.Assumed, counted))
	}
}
