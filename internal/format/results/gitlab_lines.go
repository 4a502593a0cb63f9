package results

import "bytes"

// GitLab's runner writes a time and a mark before each line, as in "2026-03-04T10:00:00.123456Z 01O+text".
// The mark has the stream's number, O or E for stdout or stderr, and "+" if the text continues the line before.
const (
	gitlabTime = "0000-00-00T00:00:00.000000Z "
	gitlabMark = len("01O+")
	// gitlabWidth is the number of bytes after which the runner splits a line. It also splits at a carriage return,
	// but that ends a line for us anyway.
	gitlabWidth = 8 << 10
)

// cutGitLabMark takes a line without its time. An editor may have trimmed the mark of an empty line.
func cutGitLabMark(line []byte) ([]byte, bool) {
	if !hasShape(line, "00O") && !hasShape(line, "00E") {
		return line, false
	}
	if len(line) < gitlabMark {
		return nil, true
	}
	if flag := line[gitlabMark-1]; flag != ' ' && flag != '+' {
		return line, false
	}
	return line[gitlabMark:], true
}

// rejoinGitLab adds to a long line the parts that continue it.
func (r *lineReader) rejoinGitLab(part []byte) []byte {
	const header = len(gitlabTime) + gitlabMark
	r.joined = append(r.joined[:0], part...)
	hadEscapes := r.hasEscapes
	for len(part) >= gitlabWidth {
		if len(r.joined) > maxLine {
			r.in.refuseLine()
			break
		}
		if len(r.block) == 0 {
			hadEscapes = hadEscapes || r.hasEscapes
			r.nextBlock()
		}
		next, _, _ := bytes.Cut(r.block, []byte("\n"))
		continues := len(next) >= header && hasShape(next, gitlabTime) && next[header-1] == '+' &&
			bytes.Equal(next[len(gitlabTime):header-1], r.joined[len(gitlabTime):header-1])
		if !continues || IsResult(next) {
			break
		}
		part, _ = r.nextPart()
		r.joined = append(r.joined, part[header:]...)
	}
	r.hasEscapes = r.hasEscapes || hadEscapes
	return r.joined
}
