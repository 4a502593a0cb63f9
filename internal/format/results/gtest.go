package results

import (
	"bytes"
	"cmp"
	"time"

	"flakeboard/internal/history"
)

// GoogleTest starts each of its lines with a tag of this width.
const gtestTagWidth = len("[ RUN      ] ")

const gtestFilter = "Note: Google Test filter = "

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
	// isFiltered means that the program was told which tests to run.
	isFiltered bool
	// isLibc marks the framework of LLVM's libc, whose many programs are one run: they share names, and never retry.
	isLibc bool
	// wentOn means that a test ran after another had failed, which --gtest_fail_fast would have prevented.
	wentOn bool
}

// gtestIteration is one run through the tests.
type gtestIteration struct {
	hasHeader, hasRan, hasPassed bool
	// ended counts the results that were printed, failedCount the failures among them,
	// and listed those of the closing list.
	ended, failedCount, listed int
	// These are the closing counts.
	ran, passedCount, skippedCount int
	// programStart is the line of the first test.
	programStart int
}

func opensGTest(line []byte) bool {
	if line[0] == 'R' {
		return hasAnyPrefix(line, "Running main() from ", "Repeating all tests (iteration ")
	}
	if line[0] == 'N' {
		return hasAnyPrefix(line, gtestFilter)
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
	if p.readLibcCounts(line) || p.repeats && hasAnyPrefix(line, gtestFilter) {
		return taken
	}
	if use := p.readTagged(line); use != unrelated {
		return use
	}
	if p.hasRan {
		return unrelated
	}
	if hasAnyPrefix(line, "Running main() from ", gtestFilter) && !p.hasHeader && p.ended == 0 {
		p.isFiltered = p.isFiltered || hasAnyPrefix(line, gtestFilter)
		return taken
	}
	if p.isLibc {
		return unrelated
	}
	// With --gtest_brief no test announces itself, and its output starts at its first failure.
	if len(p.output.text) > 0 || bytes.HasSuffix(line, []byte(": Failure")) ||
		bytes.Contains(line, []byte("): error: ")) {
		p.output.addLine(line)
	}
	return printed
}

// readLibcCounts reads "Ran 2 tests.  PASS: 1  FAIL: 1", which ends one program.
func (p *gtestParser) readLibcCounts(line []byte) bool {
	rest, ok := cutPrefix(line, "Ran ")
	if !ok || !bytes.Contains(rest, []byte(" tests.  PASS: ")) {
		return false
	}
	if ran, _, _ := cutNumber(rest); ran != p.ended {
		p.problem("not every test is named of " + quote(line))
	}
	if p.failedCount > 0 {
		p.file.signs.failedRuns = append(p.file.signs.failedRuns, p.programStart)
	}
	p.isLibc = true
	p.format = "llvm-libc"
	p.gtestIteration = gtestIteration{}
	return true
}

func (p *gtestParser) readTagged(line []byte) lineUse {
	if len(line) <= gtestTagWidth {
		return unrelated
	}
	text := line[gtestTagWidth:]
	number, _, isCount := cutNumber(text)
	tag := string(line[:gtestTagWidth])
	if len(p.output.text) > 0 && (tag == "[==========] " || tag == "[----------] " || tag == "[ RUN      ] ") {
		first, _, _ := bytes.Cut(p.output.text, []byte("\n"))
		p.problem("outside any test, GoogleTest reports " + quote(first))
		p.output.reset()
	}
	switch {
	case tag == "[==========] ":
		return p.readBoundary(text)
	case tag == "[ RUN      ] " && p.hasRan:
		return afterRun
	case tag == "[ RUN      ] ":
		p.running = append(p.running, text...)
		p.programStart = cmp.Or(p.programStart, p.file.line-1)
	case tag == "[ DISABLED ] ":
		p.skip(p.id(text))
	case tag == "[  PASSED  ] " && isCount:
		p.passedCount, p.hasPassed = number, true
	case tag == "[  SKIPPED ] " && isCount:
		p.skippedCount = number
	case tag == "[  FAILED  ] " && isCount && number == 0:
		p.problem("GoogleTest failed, though no test did")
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
		p.failAttempt(test, history.KindFail, &p.output)
		p.took(test, gtestTime(text))
		return
	}
	p.listed++
	isUnreported := p.ran > p.passedCount+p.skippedCount+p.failedCount
	isTearDown := bytes.HasSuffix(text, []byte("TearDownTestSuite"))
	if isTearDown {
		p.failedOutsideTests(cleanName(gtestName(text)))
	}
	if test := p.id(gtestName(text)); (isUnreported || isTearDown) && p.failure(test) == nil {
		p.fail(test, history.KindFail, &p.output)
	}
}

func (p *gtestParser) readRunning(line []byte) lineUse {
	if hasAnyPrefix(line, "[==========] Running ") || p.isLibc && hasAnyPrefix(line, "[ RUN      ] ") {
		p.leftTestsOut("a program died in " + cleanName(p.running))
		p.failRunning(history.KindCrash)
		if !p.isLibc {
			return afterRun
		}
		p.gtestIteration = gtestIteration{}
		p.output.reset()
		return p.read(line)
	}
	// The result follows on the same line if the test's output lacks a newline.
	at := 0
	if !bytes.HasPrefix(line[min(len(line), gtestTagWidth):], p.running) || line[0] != '[' {
		at = bytes.LastIndex(line, append([]byte(" ] "), p.running...)) + len(" ] ") - gtestTagWidth
	}
	if at < 0 || !bytes.Equal(gtestName(line[at+gtestTagWidth:]), gtestName(p.running)) {
		p.output.addLine(line)
		return taken
	}
	test := p.id(gtestName(p.running))
	switch string(line[at : at+gtestTagWidth]) {
	case "[       OK ] ":
		p.wentOn = p.wentOn || len(p.failures) > 0
		if p.isLibc {
			p.record(test, passedOutcome, nil)
		} else {
			p.passAgain(test)
			p.repetitions.add(test, false)
		}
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
	test := p.id(gtestName(p.running))
	p.failAttempt(test, kind, &p.output)
	if !p.isLibc {
		p.repetitions.add(test, true)
	}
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
	number, _ = cutPrefix(number, "took ")
	return milliseconds(number)
}

func (p *gtestParser) finish() {
	started := p.isLibc || p.hasHeader || p.hasRan || p.ended > 0 || len(p.running) > 0 || len(p.failures) > 0
	if len(p.running) > 0 && p.failLast(gtestName(p.running), &p.output) {
		p.running = p.running[:0]
	} else if len(p.running) > 0 && bytes.Contains(p.output.text, []byte(": Failure\n")) {
		p.failRunning(history.KindFail)
	}
	p.mayHaveStopped = !p.wentOn && p.skippedCount > 0
	again := maybeRetry
	if p.isFiltered {
		again = retry
	}
	counted := history.Counts{Tests: count32(p.ran + p.disabled), Skipped: count32(p.skippedCount + p.disabled)}
	switch {
	case p.isLibc && !p.hasHeader && p.programStart == 0:
		p.run.finish(history.Named)
	case !started:
	case len(p.running) > 0:
		p.finishDamaged("the output of GoogleTest ends within " + cleanName(p.running))
	case p.repeats || !p.hasRan || !p.hasPassed || p.ran > p.passedCount+p.skippedCount+max(p.failedCount, p.listed):
		p.finishDamaged("the output of GoogleTest ends before its closing counts")
	case p.ended == p.ran:
		p.file.addOrExtend(p.countedStep(history.Named, counted), again)
	default:
		p.file.addOrExtend(p.countedStep(history.Assumed, counted), again)
	}
}
