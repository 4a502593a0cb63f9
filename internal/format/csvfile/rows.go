package csvfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"flakeboard/internal/text/textfile"
)

// maxRow is the most bytes in one row.
const maxRow = 16 << 20

var errOpenQuote = errors.New("a quote is opened and never closed; close it, and double each quote within a cell")

// rowScanner splits text into rows and cells. Unlike encoding/csv it bounds a
// row's size, takes any line end, and loses one line to a stray quote, not the
// rest of the file.
type rowScanner struct {
	scanner   *bufio.Scanner
	separator byte
	spans     []span
	nextLine  int

	// These describe the row that was scanned last.
	cells   []string
	line    int
	fault   error
	unended bool
}

// span is a cell's place within its row, without the quotes.
type span struct {
	start, end int
	quoted     bool
}

func newRowScanner(r io.Reader, separator byte) *rowScanner {
	s := &rowScanner{scanner: bufio.NewScanner(r), separator: separator, nextLine: 1}
	s.scanner.Buffer(nil, maxRow)
	s.scanner.Split(s.split)
	return s
}

func (s *rowScanner) scan() bool {
	if !s.scanner.Scan() {
		return false
	}
	row := s.scanner.Text()
	s.line, s.unended = s.nextLine, !strings.HasSuffix(row, "\n") && !strings.HasSuffix(row, "\r")
	if s.unended && s.scanner.Err() != nil {
		// The input broke off within this row.
		return false
	}
	s.nextLine += strings.Count(row, "\n") + strings.Count(row, "\r") - strings.Count(row, "\r\n")
	valid := utf8.ValidString(row)
	s.cells = s.cells[:0]
	for _, span := range s.spans {
		cell := row[span.start:span.end]
		if !valid {
			cell = textfile.String([]byte(cell))
		}
		if span.quoted {
			cell = unquote(cell)
		}
		s.cells = append(s.cells, strings.TrimSpace(cell))
	}
	return true
}

func unquote(cell string) string {
	cell = strings.ReplaceAll(cell, `""`, `"`)
	return strings.ReplaceAll(strings.ReplaceAll(cell, "\r\n", "\n"), "\r", "\n")
}

// end says why scan returned false.
func (s *rowScanner) end() error {
	switch err := s.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("line %d: the row is longer than the limit of %d MiB", s.nextLine, maxRow>>20)
	case err != nil:
		return fmt.Errorf("line %d: %w", s.nextLine, err)
	}
	return io.EOF
}

// split is a bufio.SplitFunc that also notes the row's cells.
func (s *rowScanner) split(data []byte, atEOF bool) (advance int, row []byte, err error) {
	s.spans, s.fault = s.spans[:0], nil
	for start := 0; len(data) > 0; {
		cell, end := s.cellAt(data, start, atEOF || len(data) == maxRow)
		s.spans = append(s.spans, cell)
		switch {
		case end < len(data) && data[end] == s.separator:
			start = end + 1
		case bytes.HasPrefix(data[end:], []byte("\r\n")):
			return end + 2, data[:end+2], nil
		case end < len(data)-1 || end < len(data) && data[end] == '\n':
			return end + 1, data[:end+1], nil
		case atEOF:
			return len(data), data, nil
		default:
			return 0, nil, nil
		}
	}
	return 0, nil, nil
}

// cellAt returns the cell at start, and the place of the separator or line end after it.
// Where more data could change the answer, that place is the end of data.
func (s *rowScanner) cellAt(data []byte, start int, final bool) (cell span, end int) {
	if opening := skipSpaces(data, start); opening < len(data) && data[opening] == '"' {
		closing := closingQuote(data, opening+1)
		end = skipSpaces(data, min(closing+1, len(data)))
		switch {
		case end == len(data) && !final:
			return span{}, end
		case closing < len(data) && (end == len(data) || s.endsCell(data[end])):
			return span{opening + 1, closing, true}, end
		case closing == len(data) || bytes.ContainsAny(data[opening:closing], "\r\n"):
			s.fault = errOpenQuote
		}
	}
	for end = start; end < len(data) && !s.endsCell(data[end]); {
		end++
	}
	return span{start, end, false}, end
}

func (s *rowScanner) endsCell(b byte) bool { return b == s.separator || b == '\n' || b == '\r' }

// closingQuote returns the place of the first quote that is not doubled, or the end of data.
func closingQuote(data []byte, from int) int {
	for {
		i := bytes.IndexByte(data[from:], '"')
		if i < 0 {
			return len(data)
		}
		if from += i; from+1 == len(data) || data[from+1] != '"' {
			return from
		}
		from += 2
	}
}

func skipSpaces(data []byte, from int) int {
	for from < len(data) && data[from] == ' ' {
		from++
	}
	return from
}
