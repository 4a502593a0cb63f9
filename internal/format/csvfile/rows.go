package csvfile

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"flakeboard/internal/text/textfile"
)

// maxRow is the most bytes in one row.
const maxRow = 16 << 20

var errOpenQuote = errors.New("a quote is opened and never closed; close it, and double each quote within a cell")

// rowScanner hands encoding/csv one row at a time. That bounds a row's size,
// and a stray quote costs one line, not the rest of the file.
type rowScanner struct {
	*bufio.Scanner
	parser   *csv.Reader
	unparsed bytes.Reader
	buffer   bufio.Reader
	nextLine int
	// row is the last row scanned. fault is that row's error, if it has any.
	row   Row
	fault error
}

func newRowScanner(r io.Reader, separator rune) *rowScanner {
	s := &rowScanner{Scanner: bufio.NewScanner(r), nextLine: 1}
	s.Buffer(nil, maxRow)
	s.Split(s.split)
	s.buffer.Reset(&s.unparsed)
	s.parser = csv.NewReader(&s.buffer)
	s.parser.Comma = separator
	s.parser.FieldsPerRecord = -1
	s.parser.TrimLeadingSpace = separator != '\t'
	s.parser.ReuseRecord = true
	return s
}

func (s *rowScanner) scan() bool {
	if !s.Scan() {
		return false
	}
	s.row.Line = s.nextLine
	s.row.Unended = !bytes.HasSuffix(s.Bytes(), []byte("\n"))
	if s.row.Unended && s.Err() != nil {
		return false // The input broke off within this row.
	}
	s.nextLine += bytes.Count(s.Bytes(), []byte("\n"))
	valid := utf8.Valid(s.Bytes())
	for i, cell := range s.row.cells {
		if !valid {
			cell = textfile.String([]byte(cell))
		}
		s.row.cells[i] = strings.TrimSpace(cell)
	}
	return true
}

// split is a bufio.SplitFunc that also notes the row's cells.
func (s *rowScanner) split(data []byte, atEOF bool) (size int, row []byte, err error) {
	s.fault = nil
	if len(data) == 0 || data[0] == '\n' { // The parser would pass over an empty line.
		s.row.cells = []string{""}
		return bufio.ScanBytes(data, atEOF)
	}
	s.unparsed.Reset(data)
	// A line without a quote is a whole row. Give the parser only that line, or it would copy much more data.
	if end := bytes.IndexByte(data, '\n') + 1; end > len("\r\n") && bytes.IndexByte(data[:end], '"') < 0 {
		s.unparsed.Reset(data[:end])
	}
	s.buffer.Reset(&s.unparsed)
	start := s.parser.InputOffset()
	s.row.cells, err = s.parser.Read()
	size = int(s.parser.InputOffset() - start)
	if size == len(data) && !atEOF && (err == nil || len(data) < maxRow) {
		return 0, nil, nil // The row may go on.
	}
	if err != nil {
		line, _, _ := bytes.Cut(data, []byte("\n"))
		s.row.cells, s.fault = splitLoosely(string(line), string(s.parser.Comma))
		size = min(len(line)+1, len(data))
	}
	return size, data[:size], nil
}

var quotedCell = regexp.MustCompile(`^ *"((?:[^"]|"")*)(" *)?`)

// splitLoosely splits a line that is not strict CSV. It allows two mistakes that people make when typing: a quote
// inside an unquoted cell, and spaces after a closing quote.
func splitLoosely(line, separator string) (cells []string, fault error) {
	for more := true; more; {
		var cell string
		switch match := quotedCell.FindStringSubmatch(line); {
		case match != nil && match[2] == "":
			return []string{""}, errOpenQuote
		case match != nil && (match[0] == line || strings.HasPrefix(line[len(match[0]):], separator)):
			cell = strings.ReplaceAll(match[1], `""`, `"`)
			line, more = strings.CutPrefix(line[len(match[0]):], separator)
		default:
			cell, line, more = strings.Cut(line, separator)
		}
		cells = append(cells, cell)
	}
	return cells, nil
}
