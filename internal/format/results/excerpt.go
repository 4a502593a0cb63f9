package results

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
	"flakeboard/internal/text/textfile"
)

// omission stands for the middle of an output that is too long.
const omission = "\n[…]\n"

// excerpt collects output of any length, and keeps its two ends. The zero value is empty.
type excerpt struct {
	// text is the output, with a part missing after its first MaxOutput bytes once it has grown long.
	text []byte
	// inDump means that the rest of the present line is left out.
	inDump bool
}

func (e *excerpt) reset() { e.text, e.inDump = e.text[:0], false }

func (e *excerpt) isBlank() bool { return len(bytes.TrimSpace(e.text)) == 0 }

func (e *excerpt) addLine(line []byte) {
	e.add(line)
	e.text = append(e.text, '\n')
	// Buildbot may have split the line, in a log that does not show where it is from.
	e.inDump = e.inDump && utf8.RuneCount(line) == buildbotWidth
}

func (e *excerpt) add(text []byte) {
	e.addWithoutEnvironments(text)
	const end = history.MaxOutput
	if len(e.text) > 4*end {
		head, tail := firstLines(e.text, end), lastLines(e.text, end)
		e.text = append(append(head, omission...), tail...)
	}
}

// addWithoutEnvironments cuts each line where Python starts to print os.environ.
// That must happen before the middle is dropped, while the dump's start is in sight.
func (e *excerpt) addWithoutEnvironments(text []byte) {
	for {
		if e.inDump {
			end := bytes.IndexByte(text, '\n')
			if end < 0 {
				return
			}
			text = text[end:]
		}
		var before []byte
		before, text, e.inDump = bytes.Cut(text, []byte("environ({"))
		if e.text = append(e.text, before...); !e.inDump {
			return
		}
		e.text = append(e.text, "environ(…)"...)
	}
}

// finalOutput turns an excerpt into a failure's output, within the file's budget.
func (f *fileParser) finalOutput(output *excerpt) string {
	limit := outputLimit(f.spent.final)
	if limit == 0 || output == nil {
		return ""
	}
	// Cleaning may lengthen the text, so it is bounded before and after.
	text := plain.Text(textfile.String(bothEnds(output.text, 2*limit)))
	if text = strings.TrimLeft(strings.TrimRight(text, " \t\n"), "\n"); len(text) > limit {
		text = string(bothEnds([]byte(text), limit))
	}
	f.spent.final += len(text)
	return text
}

// copyOutput copies an excerpt whose test is not known yet, within a budget like that of finalOutput.
func (f *fileParser) copyOutput(output *excerpt) *excerpt {
	limit := outputLimit(f.spent.copied)
	if limit == 0 {
		return &excerpt{}
	}
	held := &excerpt{text: bytes.Clone(bothEnds(output.text, limit))}
	f.spent.copied += len(held.text)
	return held
}

// outputLimit is the size of the next output, after so many bytes of them.
func outputLimit(spent int) int {
	switch {
	case spent >= allOutputs:
		return 0
	case spent >= fullOutputs:
		return shortOutput
	}
	return history.MaxOutput
}

// bothEnds shortens text to limit bytes by leaving out its middle.
func bothEnds(text []byte, limit int) []byte {
	if len(text) <= limit {
		return text
	}
	half := (limit - len(omission)) / 2
	return bytes.Join([][]byte{firstLines(text, half), lastLines(text, half)}, []byte(omission))
}

// firstLines returns at most size bytes of a longer text. It cuts between lines
// if that loses little, so that half a secret is not left for the masks to miss.
func firstLines(text []byte, size int) []byte {
	if end := bytes.LastIndexByte(text[:size], '\n'); end > size/2 {
		return text[:end]
	}
	for back := 1; back < utf8.UTFMax && !utf8.RuneStart(text[size]); back++ {
		size--
	}
	return text[:size]
}

// lastLines is like firstLines, for the other end.
func lastLines(text []byte, size int) []byte {
	text = text[len(text)-size:]
	if start := bytes.IndexByte(text[:size/2], '\n'); start >= 0 {
		return text[start+1:]
	}
	for skipped := 1; skipped < utf8.UTFMax && !utf8.RuneStart(text[0]); skipped++ {
		text = text[1:]
	}
	return text
}

// BothEnds shortens a failure's output to history.MaxOutput by leaving out its middle.
func BothEnds(output string) string {
	if len(output) <= history.MaxOutput {
		return output
	}
	return string(bothEnds([]byte(output), history.MaxOutput))
}
