package export

import (
	"bufio"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"flakeboard/internal/analysis/flake"
)

// row writes a table cell by cell, in the order of its columns.
type row struct {
	out     *bufio.Writer
	format  Format
	columns []string

	line    []byte
	column  int
	written int
}

func (r *row) open() {
	if r.format == JSON {
		r.line = append(r.line, '[')
	} else {
		r.line = append(r.line, strings.Join(r.columns, ",")+"\n"...)
	}
}

// close leaves any error for the writer's Flush.
func (r *row) close() {
	if r.format == JSON {
		r.line = append(r.line, "\n]\n"...)
	}
	_, _ = r.out.Write(r.line)
}

// cell starts the next cell.
func (r *row) cell() {
	if r.column > 0 || r.format == JSON && r.written > 0 {
		r.line = append(r.line, ',')
	}
	if r.format == JSON {
		if r.column == 0 {
			r.line = append(r.line, "\n{"...)
		}
		r.line = append(append(append(r.line, '"'), r.columns[r.column]...), `":`...)
	}
	r.column++
}

// end writes the row out.
func (r *row) end() error {
	if r.format == JSON {
		r.line = append(r.line, '}')
	} else {
		r.line = append(r.line, '\n')
	}
	_, err := r.out.Write(r.line)
	r.line, r.column, r.written = r.line[:0], 0, r.written+1
	return err
}

func (r *row) null() {
	if r.cell(); r.format == JSON {
		r.line = append(r.line, "null"...)
	}
}

// texts writes a cell for each. An empty text is unknown, and so null.
func (r *row) texts(texts ...string) {
	for _, text := range texts {
		switch {
		case text == "":
			r.null()
		case r.format == JSON:
			r.cell()
			r.line = appendJSON(r.line, text)
		default:
			r.cell()
			r.line = appendCSV(r.line, text)
		}
	}
}

// id writes a number if the id is one that JSON holds exactly, and otherwise text.
func (r *row) id(id string) {
	if n, err := strconv.Atoi(id); err == nil && n >= 0 && n < 1<<53 && strconv.Itoa(n) == id {
		r.counts(n)
	} else {
		r.texts(id)
	}
}

func (r *row) counts(counts ...int) {
	for _, n := range counts {
		r.cell()
		r.line = strconv.AppendInt(r.line, int64(n), 10)
	}
}

// number rounds to so many decimals, and writes no exponent.
func (r *row) number(value float64, decimals int) {
	r.cell()
	text := strings.TrimRight(strconv.FormatFloat(value, 'f', decimals, 64), "0")
	r.line = append(r.line, strings.TrimSuffix(text, ".")...)
}

func (r *row) flags(flags ...bool) {
	for _, flag := range flags {
		r.cell()
		r.line = strconv.AppendBool(r.line, flag)
	}
}

func (r *row) time(t time.Time) {
	if t.IsZero() {
		r.null()
	} else {
		r.texts(t.UTC().Format(time.RFC3339))
	}
}

// rate writes three cells: the rate and the bounds of its interval. Without runs they are unknown, not zero.
func (r *row) rate(rate flake.Rate) {
	low, high := rate.Interval()
	for _, value := range []float64{rate.Value(), low, high} {
		if rate.Runs == 0 {
			r.null()
		} else {
			r.number(value, 9)
		}
	}
}

// list is an array in JSON, and one cell with semicolons in CSV.
func (r *row) list(items []string) {
	if r.format != JSON {
		r.texts(strings.Join(items, "; "))
		return
	}
	r.cell()
	r.line = append(r.line, '[')
	for i, item := range items {
		if i > 0 {
			r.line = append(r.line, ',')
		}
		r.line = appendJSON(r.line, item)
	}
	r.line = append(r.line, ']')
}

func appendJSON(line []byte, text string) []byte {
	encoded, _ := json.Marshal(text) // A string always encodes.
	return append(line, encoded...)
}

// appendCSV puts an apostrophe before what a spreadsheet would take for a formula.
// It quotes semicolons and tabs too, at which some spreadsheets would start a new cell.
func appendCSV(line []byte, text string) []byte {
	if start := strings.TrimLeft(text, " \t\r\n"); start != "" && strings.IndexByte("=+-@", start[0]) >= 0 {
		text = "'" + text
	}
	if !strings.ContainsAny(text, ",;\"\t\r\n") {
		return append(line, text...)
	}
	return append(append(append(line, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}
