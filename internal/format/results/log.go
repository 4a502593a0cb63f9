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
	// unrelated is a line that means nothing to the parser. If it opens a run, the parser's own has ended.
	unrelated
	// afterRun is a line that comes after the run, which has therefore ended.
	afterRun
)

// readLog finds the runs in a log, among whatever else the build printed.
func readLog(file *fileParser) {
	lines := newLineReader(file.in)
	var parser logParser
	var prefix []byte
	for line, ok := lines.next(); ok; line, ok = lines.next() {
		file.line++
		isOtherRun := false
		if line = trimEnd(line); len(prefix) > 0 {
			isOtherRun = opensOtherRun(line, prefix)
			line = withoutPrefix(line, prefix)
		}
		use := afterRun
		if parser != nil && !isOtherRun {
			if use = parser.read(line); use == taken {
				continue
			}
		}
		format := formatOpenedBy(line)
		if parser != nil && (use == afterRun || format != nil) {
			parser.finish()
			parser = nil
		}
		if parser == nil && format == nil {
			if prefix = linePrefixOf(line); prefix != nil {
				line = line[len(prefix):]
				format = formatOpenedBy(line)
			}
		}
		if format != nil {
			parser = format.start(file)
			parser.read(line)
		}
	}
	if parser != nil {
		parser.finish()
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
