package results

import (
	"bytes"
	"unicode/utf8"
)

// buildbotWidth is the number of characters after which Buildbot breaks a line.
const buildbotWidth = 4095

// noBreakSpace is what a log has for some of its spaces once it is copied from a web page.
const noBreakSpace = "\u00a0"

// lineReader yields the lines of a log as the runner wrote them: without line
// ends, colours and timestamps, and whole where Buildbot broke them.
type lineReader struct {
	in *input
	// block holds whole lines that are not yet read.
	block []byte
	// Looking for these once a block spares most logs a look at every line.
	hasEscapes, hasTabs bool
	// joined holds the first parts of a broken line.
	joined []byte
	// unixBlock is the storage for a block whose line ends were rewritten.
	unixBlock []byte
}

// next returns a line that is valid until the next call.
func (r *lineReader) next() ([]byte, bool) {
	line, ok := r.nextPart()
	if len(line) >= buildbotWidth {
		line = r.rejoin(line)
	}
	if r.hasEscapes {
		line = withoutEscapes(line)
	}
	if r.hasTabs {
		line = withoutJobColumns(line)
	}
	return withoutTimestamps(line), ok
}

func (r *lineReader) nextPart() ([]byte, bool) {
	if len(r.block) == 0 && !r.nextBlock() {
		return nil, false
	}
	end := bytes.IndexByte(r.block, '\n')
	if end < 0 {
		line := r.block
		r.block = nil
		return line, true
	}
	line := r.block[:end]
	r.block = r.block[end+1:]
	return line, true
}

func (r *lineReader) rejoin(part []byte) []byte {
	r.joined = append(r.joined[:0], part...)
	hadEscapes := r.hasEscapes
	for utf8.RuneCount(part) == buildbotWidth {
		if len(r.joined) > maxLine {
			r.in.refuseLine()
			break
		}
		part, _ = r.nextPart()
		r.joined = append(r.joined, part...)
	}
	r.hasEscapes = r.hasEscapes || hadEscapes
	return r.joined
}

// nextBlock takes all the whole lines that the window holds.
func (r *lineReader) nextBlock() bool {
	end := wholeLines(r.in.window)
	for end == 0 && r.in.more() {
		end = wholeLines(r.in.window)
	}
	if end == 0 && r.in.failure() == nil {
		end = len(r.in.window)
	}
	r.block = r.in.take(end)
	if bytes.IndexByte(r.block, '\r') >= 0 {
		r.unixBlock = appendUnixLines(r.unixBlock[:0], r.block)
		r.block = r.unixBlock
	}
	if bytes.IndexByte(r.block, noBreakSpace[0]) >= 0 {
		r.block = bytes.ReplaceAll(r.block, []byte(noBreakSpace), []byte(" "))
	}
	r.hasEscapes = bytes.IndexByte(r.block, escape) >= 0
	r.hasTabs = bytes.IndexByte(r.block, '\t') >= 0
	return len(r.block) > 0
}

// wholeLines measures text up to its last line end. A carriage return at the
// very end does not count, since a newline may follow.
func wholeLines(text []byte) int {
	if end := bytes.LastIndexByte(text, '\n'); end >= 0 {
		return end + 1
	}
	text = bytes.TrimRight(text, "\r")
	return bytes.LastIndexByte(text, '\r') + 1
}

// appendUnixLines writes one newline for each line end. A bare carriage return
// is one too, which puts every state of a progress bar on a line of its own.
func appendUnixLines(out, text []byte) []byte {
	for {
		end := bytes.IndexByte(text, '\r')
		if end < 0 {
			return append(out, text...)
		}
		out = append(append(out, text[:end]...), '\n')
		switch text = text[end+1:]; {
		case hasPrefix(text, "\n"):
			text = text[1:]
		case hasPrefix(text, "\r\n"): // Windows pipes may double the carriage return.
			text = text[2:]
		}
	}
}
