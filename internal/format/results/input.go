package results

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"flakeboard/internal/text/textfile"
)

// windowSize is small enough to stay in the processor's cache.
const windowSize = 64 << 10

// input is a window that slides over a stream. What it hands out is valid until it slides again.
type input struct {
	source io.Reader
	buffer []byte
	// window is the part of buffer that is not consumed yet.
	window []byte
	// filled is how much of buffer is in use.
	filled int
	// linesBefore counts the lines that have left the buffer.
	linesBefore int
	size        int64
	// err is what ended the stream.
	err error
}

// head returns the start of the stream without consuming it.
func (in *input) head() []byte {
	in.more()
	return in.window
}

// more lengthens the window, and reports whether it could.
func (in *input) more() bool {
	if in.err != nil {
		return false
	}
	if len(in.window) >= maxLine {
		in.refuseLine()
		return false
	}
	in.linesBefore = in.lineNumber() - 1
	if len(in.window) > len(in.buffer)/2 && len(in.buffer) < maxLine {
		in.buffer = make([]byte, 2*len(in.buffer))
	}
	kept := copy(in.buffer, in.window)
	for in.filled = kept; in.filled < len(in.buffer) && in.err == nil; {
		var n int
		n, in.err = in.source.Read(in.buffer[in.filled:])
		in.filled += n
	}
	in.window = in.buffer[:in.filled]
	if in.size += int64(in.filled - kept); in.size > maxFileSize {
		in.refuse(textfile.TooLarge("the file", maxFileSize))
	}
	return in.filled > kept
}

// take consumes n bytes of the window.
func (in *input) take(n int) []byte {
	taken := in.window[:n:n]
	in.window = in.window[n:]
	return taken
}

// lineNumber is that of the line on which the window starts.
func (in *input) lineNumber() int {
	return 1 + in.linesBefore + bytes.Count(in.buffer[:in.filled-len(in.window)], []byte("\n"))
}

// refuse ends the stream with an error.
func (in *input) refuse(err error) {
	if in.failure() == nil {
		in.err = err
	}
}

func (in *input) refuseLine() {
	in.refuse(textfile.TooLarge(fmt.Sprintf("the text at line %d", in.lineNumber()), maxLine))
}

// failure is what ended the stream, unless that was its end.
func (in *input) failure() error {
	if errors.Is(in.err, io.EOF) {
		return nil
	}
	return in.err
}
