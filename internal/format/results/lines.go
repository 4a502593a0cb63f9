package results

import (
	"bytes"
	"unicode/utf8"
)

// buildbotWidth is the number of characters after which Buildbot splits a line.
const buildbotWidth = 4095

// noBreakSpace is what a log has for some of its spaces once it is copied from a web page.
const noBreakSpace = "\u00a0"

// lineReader yields the lines of a log as the runner wrote them: without line
// ends, colours and timestamps, and whole where Buildbot or GitLab split them.
type lineReader struct {
	in *input
	// fromBuildbot is set for a log as Buildbot serves it. In any other, a line of buildbotWidth is just a line.
	fromBuildbot bool
	// block holds whole lines that are not yet read.
	block []byte
	// Looking for these once a block spares most logs a look at every line.
	hasEscapes, hasTabs bool
	// joined holds the first parts of a split line.
	joined []byte
}

// newLineReader knows Buildbot's raw log by the header that a worker writes above each command's output.
// The other forms in which Buildbot serves a log have their lines joined before they get here.
func newLineReader(in *input) *lineReader {
	return &lineReader{in: in, fromBuildbot: bytes.Contains(in.window, []byte("\n watching logfiles {"))}
}

// next returns a line that is valid until the next call.
func (r *lineReader) next() ([]byte, bool) {
	line, ok := r.nextPart()
	if r.fromBuildbot && len(line) >= buildbotWidth {
		line = r.rejoin(line)
	} else if len(line) >= gitlabWidth && hasShape(line, gitlabTime) {
		line = r.rejoinGitLab(line)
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
	line := r.block
	if end := bytes.IndexByte(line, '\n'); end >= 0 {
		line = line[:end]
	}
	r.block = r.block[min(len(line)+1, len(r.block)):]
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
		if len(r.block) == 0 {
			hadEscapes = hadEscapes || r.hasEscapes
			r.nextBlock()
		}
		if next, _, _ := bytes.Cut(r.block, []byte("\n")); IsResult(next) {
			break
		}
		part, _ = r.nextPart()
		r.joined = append(r.joined, part...)
	}
	r.hasEscapes = r.hasEscapes || hadEscapes
	return r.joined
}

// IsResult reports whether a line reads as a test's result or a run's counts. After a line
// that is as long as those that Buildbot splits, it is then a line of its own, and not the rest of that.
func IsResult(line []byte) bool {
	line = trimEnd(withoutTimestamps(withoutEscapes(line)))
	text := bytes.TrimLeft(line, " ")
	return len(text) > 0 && (formatOpenedBy(line) != nil || formatOpenedBy(text) != nil ||
		hasAnyPrefix(text, "FAIL", "not ok", "[       OK ] ", "[  PASSED  ] ", "Bail out!", litRow) ||
		hasAnyPrefix(text, "test ") && bytes.Contains(text, []byte(" ... ")) || nextestResult.Match(line))
}

// nextBlock takes all the whole lines that the window holds.
func (r *lineReader) nextBlock() bool {
	end := bytes.LastIndexByte(r.in.window, '\n') + 1
	for end == 0 && r.in.more() {
		end = bytes.LastIndexByte(r.in.window, '\n') + 1
	}
	if end == 0 && r.in.failure() == nil {
		end = len(r.in.window)
	}
	r.block = r.in.take(end)
	if bytes.IndexByte(r.block, noBreakSpace[0]) >= 0 {
		r.block = bytes.ReplaceAll(r.block, []byte(noBreakSpace), []byte(" "))
	}
	r.hasEscapes = bytes.IndexByte(r.block, escape) >= 0
	r.hasTabs = bytes.IndexByte(r.block, '\t') >= 0
	return len(r.block) > 0
}
