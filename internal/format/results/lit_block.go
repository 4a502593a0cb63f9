package results

import (
	"bytes"

	"flakeboard/internal/history"
)

// litBlock is the output of one test, between its banner and a row of stars.
// A row alone does not end it: a test may print one, or the whole log of another lit.
type litBlock struct {
	active bool
	// test is empty for a test that passed.
	test []byte
	// output is sure to be the test's. pending came after a closing row, and is
	// the test's only if another closes it.
	output, pending excerpt
	// closed means that a row may have ended the block. afterRow means that the
	// last line was a row, which is a closing row unless a group's heading follows.
	closed, afterRow bool

	// quoting means that the output is within the log of another lit, of quotedTotal tests.
	quoting     bool
	quotedTotal int
	// groupLeft is how many names the last quoted group has yet to list.
	groupLeft int
}

func (b *litBlock) open(test []byte) {
	b.output.reset()
	b.pending.reset()
	*b = litBlock{active: true, test: append(b.test[:0], test...), output: b.output, pending: b.pending}
}

// readBlock reports whether the line belongs to a test's output.
func (p *litParser) readBlock(line []byte) bool {
	b := &p.block
	if _, _, isGroup := parseLitGroup(line); b.afterRow && !isGroup {
		b.acceptRow()
	}
	if p.endsBlock(line) {
		p.closeBlock()
		return false
	}
	b.add(line)
	return true
}

// endsBlock reports whether the line is lit's own again.
func (p *litParser) endsBlock(line []byte) bool {
	b := &p.block
	pasted := !p.hasHeader && !b.quoting
	if result := new(litResult); result.parse(line) {
		if pasted {
			return b.closed || result.total == p.total
		}
		return b.closed && p.follows(result) && (!b.quoting || result.total != b.quotedTotal)
	}
	if _, ok := parseLitBanner(line); ok {
		return pasted && (b.closed || p.shown == 0)
	}
	if b.quoting {
		if b.groupLeft == 0 || !bytes.Equal(bytes.TrimLeft(line, " "), b.test) {
			return false
		}
		// The quoted log never ended, and this list of failures is the run's own.
		p.summary.started = true
		p.summary.group = failedOutcome
		p.summary.groupLeft = b.groupLeft
		return true
	}
	if _, _, ok := parseLitGroup(line); ok {
		return b.closed || pasted
	}
	return b.closed && (opensLitSummary(line) || isLitInterruption(line) || isLitHeader(line) && pasted)
}

func (b *litBlock) add(line []byte) {
	if string(line) == litRow {
		b.afterRow = true
		return
	}
	wasQuoting := b.quoting
	b.followQuotedLog(line)
	if b.quoting || wasQuoting || b.afterRow {
		b.reopen()
	}
	if b.closed {
		b.pending.addLine(line)
	} else {
		b.output.addLine(line)
	}
}

func (b *litBlock) acceptRow() {
	b.afterRow = false
	b.reopen()
	b.closed = true
}

// reopen takes back the rows that turned out to be the test's own.
func (b *litBlock) reopen() {
	if b.closed {
		b.output.addLine([]byte(litRow))
		b.output.add(b.pending.text)
		b.pending.reset()
	}
	if b.afterRow {
		b.output.addLine([]byte(litRow))
	}
	b.closed, b.afterRow = false, false
}

func (b *litBlock) followQuotedLog(line []byte) {
	b.groupLeft = max(0, b.groupLeft-1)
	if _, size, ok := parseLitGroup(line); ok {
		b.quoting = true
		b.groupLeft = size
	} else if result := new(litResult); result.parse(line) && b.quotedTotal == 0 {
		b.quotedTotal = result.total
	} else if _, ok := parseLitBanner(line); ok {
		b.quoting = true
	} else if isLitHeader(line) {
		b.quoting = true
		b.quotedTotal, _, _ = cutNumber(line[len(litHeader):])
	} else if b.quoting && (bytes.HasPrefix(line, []byte(litTotal)) || new(litSummary).readCount(line)) {
		b.quoting = false
	}
}

func (p *litParser) closeBlock() {
	b := &p.block
	b.active = false
	switch _, isShard := failedBinary(b.test); {
	case len(b.test) == 0:
	case isShard:
		p.shards.attachOutput(p.file, b.test, &b.output)
	default:
		p.fail(p.id(b.test), history.KindFail, &b.output)
	}
}
