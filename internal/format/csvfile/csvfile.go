// Package csvfile streams the rows of a CSV file as people save it: with any
// usual separator and encoding, a title above the header, and empty rows.
package csvfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"flakeboard/internal/text/textfile"
)

// The header must be within these bounds of the file's start.
const (
	// HeadSize is how much of a file Detect needs.
	HeadSize     = 64 << 10
	maxTitleRows = 20
)

// ErrNoHeader means that the input is not the table that was asked for.
var ErrNoHeader = errors.New("no header row with the columns that are needed")

// RowError is a fault in one row. Reading can go on after it.
type RowError struct {
	Line int
	Err  error
}

func (e *RowError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }
func (e *RowError) Unwrap() error { return e.Err }

// Row is a row below the header. A Row is valid until the next row is read, but its strings stay valid.
type Row struct {
	// Line is where the row starts, from 1.
	Line int
	// Unended marks a last row without a line end. If that row is also invalid, the file was cut off.
	Unended bool
	cells   []string
}

// Cell returns a column's text as valid UTF-8, without the space around it. It is empty for Absent.
func (r Row) Cell(column int) string {
	if column < 0 || column >= len(r.cells) {
		return ""
	}
	return r.cells[column]
}

// Reader reads the rows of one table.
type Reader struct {
	Header Header
	titles []string
	rows   *rowScanner
	// narrowest is the smallest number of cells in any row so far. Some programs omit empty cells at the end of a row.
	narrowest int
}

// Open finds the header, which is the first row that accept returns true for. Without such a row it returns
// ErrNoHeader. The input may be gzipped.
func Open(r io.Reader, accept func(Header) bool) (*Reader, error) {
	text := bufio.NewReaderSize(textfile.OpenLines(r), HeadSize)
	head, err := text.Peek(HeadSize)
	separator, line := findHeader(head, accept)
	switch {
	case line == 0 && err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case line == 0:
		return nil, ErrNoHeader
	}
	rows := newRowScanner(text, separator)
	for rows.scan() && rows.row.Line < line {
		continue
	}
	titles := slices.Clone(rows.row.cells)
	return &Reader{Header: newHeader(titles), titles: titles, rows: rows, narrowest: filledWidth(titles)}, nil
}

// Detect reports whether Open would find a header in text that starts with head.
func Detect(head []byte, accept func(Header) bool) bool {
	_, line := findHeader(head, accept)
	return line != 0
}

// findHeader returns the header's separator and line, or line zero.
func findHeader(head []byte, accept func(Header) bool) (separator rune, line int) {
	for _, candidate := range ",;\t|" {
		if !bytes.ContainsRune(head, candidate) {
			continue
		}
		rows := newRowScanner(textfile.OpenLines(bytes.NewReader(head)), candidate)
		for rows.scan() && rows.row.Line <= maxTitleRows+1 && (line == 0 || rows.row.Line < line) {
			cells := rows.row.cells
			// A line that starts with "|" is a table drawn in a log or in Markdown, not CSV.
			drawn := candidate == '|' && cells[0] == ""
			if len(cells) > 1 && !drawn && accept(newHeader(cells)) {
				separator, line = candidate, rows.row.Line
			}
		}
	}
	return separator, line
}

// Next returns the next row that holds data, or io.EOF. After a *RowError it may be called again.
func (r *Reader) Next() (Row, error) {
	for r.rows.scan() {
		row := r.rows.row
		switch filled := filledWidth(row.cells); {
		case r.rows.fault != nil:
			return row, &RowError{row.Line, r.rows.fault}
		case filled == 0 || filled == 1 && isRemark(row.cells[0]) || r.repeatsHeader(row.cells):
			continue
		case row.Unended && len(row.cells) < r.narrowest:
			return row, &RowError{row.Line, errors.New("the file is cut off within this row; export it again")}
		case filled > len(r.titles):
			const format = "%d cells under %d columns; put quotes around a cell that holds %q"
			return row, &RowError{row.Line, fmt.Errorf(format, filled, len(r.titles), r.rows.parser.Comma)}
		}
		r.narrowest = min(r.narrowest, len(row.cells))
		return row, nil
	}
	switch err := r.rows.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return Row{}, textfile.TooLarge(fmt.Sprint("the row at line ", r.rows.nextLine), maxRow)
	case err != nil:
		return Row{}, fmt.Errorf("line %d: %w", r.rows.nextLine, err)
	}
	return Row{}, io.EOF
}

// repeatsHeader reports whether a row is a copy of the header, as in files that were concatenated.
func (r *Reader) repeatsHeader(cells []string) bool {
	return strings.TrimPrefix(cells[0], "\ufeff") == r.titles[0] && slices.Equal(cells[1:], r.titles[1:])
}

func filledWidth(cells []string) int {
	width := len(cells)
	for width > 0 && cells[width-1] == "" {
		width--
	}
	return width
}

func isRemark(cell string) bool {
	return strings.HasPrefix(cell, "#") || strings.HasPrefix(cell, "```") || cell == "\x1a"
}
