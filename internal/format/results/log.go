package results

// logParser reads one runner's output. It has the log to itself until it says
// otherwise, so what its tests print cannot be taken for another run.
type logParser interface {
	// read takes a line, which may be empty and is valid only during the call.
	read(line []byte) lineUse
	// finish adds the steps to the file, whether or not the run came to its end.
	finish()
}

// lineUse is what a parser made of a line.
type lineUse uint8

const (
	// taken is a line of the run, or of a test's output.
	taken lineUse = iota
	// takenResult is like taken, for a line that holds only a test's result. Most lines of a large log are such lines.
	takenResult
	// unrelated is a line that means nothing to the parser. If it opens a run, the parser's own has ended.
	unrelated
	// printed is like unrelated, for a line that a test may have printed. It is no sign of failure.
	printed
	// afterRun is a line that comes after the run, which has therefore ended.
	afterRun
)

// logReader finds the runs in a log, among whatever else the build printed.
type logReader struct {
	file   *fileParser
	parser logParser
	prefix []byte
}

func readLog(file *fileParser) {
	lines, log := newLineReader(file.in), logReader{file: file}
	for line, ok := lines.next(); ok; line, ok = lines.next() {
		file.line++
		log.read(trimEnd(line))
	}
	log.finishRun()
}

func (l *logReader) read(line []byte) {
	isOtherRun := false
	if len(l.prefix) > 0 {
		isOtherRun = opensOtherRun(line, l.prefix)
		line = withoutPrefix(line, l.prefix)
	}
	use := afterRun
	if l.parser != nil && !isOtherRun {
		use = l.parser.read(line)
	}
	if use == takenResult {
		return
	}
	l.file.seeds.read(line)
	if use == taken {
		l.file.signs.runEnd = l.file.line
		return
	}
	format := formatOpenedBy(line)
	if use == afterRun || format != nil {
		l.finishRun()
	}
	if l.parser == nil && format == nil {
		if l.prefix = linePrefixOf(line); l.prefix != nil {
			line = line[len(l.prefix):]
			format = formatOpenedBy(line)
		}
	}
	if format != nil {
		l.file.signs.startRun(l.file.line)
		l.parser = format.start(l.file)
		l.parser.read(line)
	} else if use != printed && len(line) > 0 {
		l.file.signs.read(line, l.file.line)
	}
}

func (l *logReader) finishRun() {
	if l.parser != nil {
		l.parser.finish()
		l.parser = nil
	}
}

func formatOpenedBy(line []byte) *logFormat {
	if len(line) == 0 {
		return nil
	}
	for i := range logFormats {
		if logFormats[i].opens(line) {
			return &logFormats[i]
		}
	}
	return nil
}
