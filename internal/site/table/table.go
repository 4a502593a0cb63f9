// Package table describes a table once, and writes it as HTML and as Markdown.
// Everything in a table is plain text until then.
package table

import (
	"strconv"
	"strings"
)

// Layout is how a table looks in HTML.
type Layout uint8

// The layouts.
const (
	// Grid is an ordinary table.
	Grid Layout = iota
	// Tiles shows each column of a one-row table as a headline figure.
	Tiles
	// List shows each row as an item, without the headings.
	List
)

// Table is rows of cells under headings.
type Table struct {
	Layout  Layout
	Columns []Column
	Rows    [][]Cell
	// Filters become controls above the rows, in HTML.
	Filters []Filter
	// Breakdown, if set, replaces some cells while the reader has chosen a value of one filter, in HTML.
	Breakdown *Breakdown
	// Marks, if set, draws one column as a grid of results, in HTML.
	Marks *Marks
	// Empty stands in the place of a table without rows.
	Empty string
	// Footer follows the table, such as a word on the rows that were left out.
	Footer []Span
}

// Column is a heading.
type Column struct {
	// Key names the column in a page's address and in its style sheet.
	Key, Title string
	Numeric    bool
}

// Filter is a property by whose exact value a reader can choose rows, whether or not a column shows it.
type Filter struct {
	// Key names the filter in a page's address.
	Key   string `json:"key"`
	Title string `json:"title"`
	// Rows holds the values of each row. A row may have several, or none.
	Rows [][]string `json:"rows"`
}

// Cell is a line of spans, with an optional quieter line under it.
type Cell struct {
	Spans, Detail []Span
	// Order, where it is set, is the number that the cell sorts by.
	Order string
}

// Span is a piece of text in one style.
type Span struct {
	Text string
	// Whole, where it is set, is the name that Text shortens with an ellipsis.
	Whole string
	// Link is a destination, as package markdown knows them.
	Link string
	// Name marks the name of a test, a builder or the like, which Markdown shows as code.
	Name bool
	// Label, where it is set, shows the text as a label of that kind, such as a status.
	Label string
	// SVG, where it is set, takes the place of the text in HTML. It is not escaped.
	SVG string
	// brief, where ShortenNames has set it, takes the place of the text in HTML.
	brief string
}

// Text returns a cell of plain text.
func Text(text string) Cell { return Of(Span{Text: text}) }

// Of returns a cell of the given spans.
func Of(spans ...Span) Cell { return Cell{Spans: spans} }

// Over returns the cell with a second line, unless that is empty.
func (c Cell) Over(detail string) Cell {
	if detail != "" {
		c.Detail = []Span{{Text: detail}}
	}
	return c
}

// SortedBy returns the cell with a number to sort by.
func (c Cell) SortedBy(order float64) Cell {
	c.Order = strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(order, 'f', 6, 64), "0"), ".")
	return c
}

// Join puts commas between the first few spans, and counts the rest.
func Join(spans []Span, limit int) []Span {
	var joined []Span
	for i, span := range spans {
		if i == limit {
			return append(joined, Span{Text: " and " + strconv.Itoa(len(spans)-limit) + " more"})
		}
		if i > 0 {
			joined = append(joined, Span{Text: ", "})
		}
		joined = append(joined, span)
	}
	return joined
}
