package results

import (
	"bytes"
	"regexp"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

// mtrParser reads the output of MariaDB's mysql-test-run:
//
//	main.drains 'innodb'    w2 [ fail ]
//	output
//	main.drains 'innodb'    w2 [ retry-pass ]     12
//	Completed: Failed 1/2 tests, 50.00% were successful.
type mtrParser struct {
	*run
	// printing is the failure whose output is being read, if isPrinting.
	printing   testID
	isPrinting bool
	kind       history.Kind
	output     excerpt
	// passedOnRetry holds the flakes. mtr goes on retrying after a pass, so they may fail again.
	passedOnRetry bitset.BitSet
	// failedCount is from the closing line, and includes the tests that passed on a retry.
	failedCount int
	ended       bool
}

var (
	mtrResult = regexp.MustCompile(`^(?:\[ *\d+%\] )?([\w/-]+\.\S+(?: '[^']*')?) +(?:w\d+ +)?` +
		`\[ (retry-|exp-|\d+ )?(pass|fail|skipped|disabled) \] *(.*)`)
	mtrCounts = regexp.MustCompile(`^([A-Z][a-z ]+): (?:All \d+ tests were successful|Failed (\d+)/\d+ tests)`)
	mtrTime   = regexp.MustCompile(`^\d{6} [ \d]\d:\d\d:\d\d(?: \+[\d.]+)?(?: |$)`)
)

// withoutMTRTime removes what --timestamp and --timediff put before a line, such as "260618  9:21:28 +0.52 ".
func withoutMTRTime(line []byte) []byte {
	if !hasShape(line, "000000 ") {
		return line
	}
	return line[len(mtrTime.Find(line)):]
}

func opensMTR(line []byte) bool {
	line = withoutMTRTime(line)
	return bytes.Contains(line, []byte(" ]")) && mtrResult.Match(line) ||
		bytes.HasSuffix(line, []byte(" successful.")) && mtrCounts.Match(line)
}

func startMTR(file *fileParser) logParser { return &mtrParser{run: file.newRun("mtr")} }

func (p *mtrParser) read(line []byte) lineUse {
	line = withoutMTRTime(line)
	switch {
	case p.ended && hasAnyPrefix(line, "Errors/warnings were found in logfiles"),
		p.ended && bytes.Contains(line, []byte(": *** ERROR: ")) && p.failedCount == 0:
		p.problem("outside any test, mtr reports " + quote(line))
	case p.ended:
		return unrelated
	case bytes.Contains(line, []byte(" ]")) && p.readResult(line):
	case bytes.HasSuffix(line, []byte(" successful.")) && p.readCounts(line):
	case hasAnyPrefix(line, " - saving ", " - skipping ", "Retrying test ", "worker[", "Only ",
		"The servers were", "Too many "):
		p.endOutput()
	case p.isPrinting && !hasAnyPrefix(line, "        Test ended at "):
		p.output.addLine(line)
	}
	return taken
}

func (p *mtrParser) readResult(line []byte) bool {
	match := mtrResult.FindSubmatch(line)
	if match == nil {
		return false
	}
	p.endOutput()
	switch test := p.id(match[1]); {
	case string(match[3]) == "pass":
		p.passAgain(test) // mtr fails the run for a test that passed on a retry.
		if string(match[2]) == "retry-" {
			p.passedOnRetry.Set(uint(test))
		}
		p.took(test, milliseconds(match[4]))
	case string(match[3]) != "fail":
		p.skip(test)
	case string(match[2]) == "exp-":
		p.noteInconclusive(test)
	default:
		p.printing, p.isPrinting, p.kind = test, true, history.KindFail
		if p.output.addLine(match[4]); hasAnyPrefix(match[4], "timeout after") {
			p.kind = history.KindTimeout
		}
	}
	return true
}

func (p *mtrParser) readCounts(line []byte) bool {
	match := mtrCounts.FindSubmatch(line)
	if match == nil {
		return false
	}
	p.endOutput()
	p.ended = true
	p.failedCount, _, _ = cutNumber(match[2])
	if string(match[1]) != "Completed" {
		p.leftTestsOut("mtr stopped early: " + quote(line))
	}
	return true
}

func (p *mtrParser) endOutput() {
	if p.isPrinting {
		p.failAttempt(p.printing, p.kind, &p.output)
		if p.passedOnRetry.Test(uint(p.printing)) {
			p.passAgain(p.printing)
		}
	}
	p.isPrinting = false
	p.output.reset()
}

func (p *mtrParser) finish() {
	p.endOutput()
	if !p.ended || p.failedCount > 0 && len(p.failures) == 0 && p.inconclusive.None() {
		p.finishDamaged("mtr's closing counts are missing or do not add up")
	} else {
		p.run.finish(history.Named)
	}
}
