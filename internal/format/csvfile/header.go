package csvfile

import (
	"slices"
	"strings"

	"flakeboard/internal/text/plain"

	"golang.org/x/text/unicode/norm"
)

// Absent is the column number for a name that is not in the header.
const Absent = -1

// Header holds the column names, normalised by plain.Fold.
type Header []string

func newHeader(titles []string) Header {
	header := make(Header, len(titles))
	for column, title := range titles {
		// A remark in brackets, as in "Time (UTC)", is no part of the name.
		name, _, _ := strings.Cut(norm.NFKC.String(title), "(")
		header[column] = plain.Fold(name)
	}
	return header
}

// Find returns the column of the first of the names that the header has, or Absent.
// Letter case, spaces and punctuation do not matter.
func (h Header) Find(names ...string) int {
	for _, name := range names {
		if column := slices.Index(h, plain.Fold(name)); column >= 0 {
			return column
		}
	}
	return Absent
}

// FindAll returns every column with one of the names, since some exports repeat a column for each value.
func (h Header) FindAll(names ...string) []int {
	var columns []int
	for column, title := range h {
		if slices.ContainsFunc(names, func(name string) bool { return plain.Fold(name) == title }) {
			columns = append(columns, column)
		}
	}
	return columns
}
