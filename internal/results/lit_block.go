package results

// litBlock is the output of one test, between its banner and a row of stars.
type litBlock struct {
	active bool
	// test is empty for a test that passed.
	test []byte
	// output is sure to be the test's. pending came after a row of stars, and is
	// the test's only if another row closes it.
	output, pending excerpt
	// closed means that a row of stars may have ended the block.
	closed bool
	// afterRow means that the last line was such a row, and spareRows counts those just before it.
	afterRow  bool
	spareRows int

	// quotesRun means that the output holds the log of another lit, of quotedTotal tests.
	quotesRun   bool
	quotedTotal int
	// depth counts the quoted banners that no row has closed yet.
	depth int
}

func (b *litBlock) open(test []byte) {
	b.output.reset()
	b.pending.reset()
	*b = litBlock{active: true, test: append(b.test[:0], test...), output: b.output, pending: b.pending}
}

func (b *litBlock) add(line []byte) {
	if string(line) == litRow {
		b.addRow()
		return
	}
	if b.afterRow && len(line) > 0 && !isLitProgress(line) {
		b.afterRow, b.spareRows = false, 0
	}
	b.noteQuotes(line)
	if b.closed {
		b.pending.addLine(line)
	} else {
		b.output.addLine(line)
	}
}

func (b *litBlock) addRow() {
	switch {
	case b.depth > 0:
		b.depth--
		b.output.addLine([]byte(litRow))
		return
	case b.afterRow:
		b.spareRows++
	case b.closed:
		b.reopen()
	}
	b.closed, b.afterRow = true, true
}

// reopen takes back a row of stars that turned out to be the test's own.
func (b *litBlock) reopen() {
	b.output.addLine([]byte(litRow))
	b.output.add(b.pending.text)
	b.pending.reset()
	b.closed = false
}

// noteQuotes follows the log of another lit within the output.
func (b *litBlock) noteQuotes(line []byte) {
	result, isResult := parseLitResult(line)
	_, isBanner := parseLitBanner(line)
	_, _, isGroup := parseLitGroup(line)
	switch {
	case isLitHeader(line):
		b.quotesRun = true
	case isResult:
		b.quotedTotal = result.total
	case isBanner:
		b.quotesRun = true
		b.depth++
	case !isGroup || !b.quotesRun:
		return
	}
	if b.closed {
		b.reopen()
	}
}

func (b *litBlock) close() *excerpt {
	b.active = false
	return &b.output
}
