package table

import (
	"encoding/json"
	"strings"
)

// Breakdown holds a table's figures for each value of a filter. For example, when a reader filters tests by the
// platform "metal", each row shows that test's rate on metal.
type Breakdown struct {
	// Filter is the key of the filter whose value chooses a part.
	Filter string `json:"filter"`
	// Columns are the indexes of the columns whose cells a part replaces.
	Columns []int `json:"columns"`
	// Hidden are the indexes of the columns that are hidden while a part is shown, since they describe the whole row.
	Hidden []int `json:"hidden,omitempty"`
	// Filters are the keys of the filters whose values a part replaces.
	Filters []string `json:"filters"`
	Parts   []Part   `json:"-"`
}

// Part is the rows that have one value of the filter, in their default order.
type Part struct {
	Value string
	Rows  []PartRow
}

// PartRow is the figures of one row in a Part.
type PartRow struct {
	// Index is the row's index in Table.Rows.
	Index int
	// Cells match Breakdown.Columns, and Values match Breakdown.Filters.
	Cells  []Cell
	Values [][]string
}

// sameCell stands for the number of a cell if the row already shows that cell.
const sameCell = -1

// breakdown writes a template element for site.js. To keep the page small, the element holds each distinct cell once,
// and the JSON gives each row of a part as [index, values of the filters, numbers of the cells].
func (w *htmlWriter) breakdown(t *Table) {
	var cells strings.Builder
	numbers := map[string]int{}
	numberOf := func(cell, shown Cell) int {
		html := w.cellHTML(cell)
		if html == w.cellHTML(shown) {
			return sameCell
		}
		if _, known := numbers[html]; !known {
			numbers[html] = len(numbers)
			cells.WriteString(html)
		}
		return numbers[html]
	}
	parts := map[string][][]any{}
	for _, part := range t.Breakdown.Parts {
		for _, row := range part.Rows {
			replaced := make([]int, len(row.Cells))
			for i, column := range t.Breakdown.Columns {
				replaced[i] = numberOf(row.Cells[i], t.Rows[row.Index][column])
			}
			parts[part.Value] = append(parts[part.Value], []any{row.Index, row.Values, replaced})
		}
	}
	w.write("<template", jsonAttribute("data-breakdown", t.Breakdown), jsonAttribute("data-parts", parts), ">",
		cells.String(), "</template>")
}

// cellHTML returns a td element without the class of its column.
func (w *htmlWriter) cellHTML(cell Cell) string {
	apart := &htmlWriter{links: w.links}
	apart.gridCell("", cell)
	return apart.String()
}

// jsonAttribute hands a value to site.js. JSON escapes every character that is special in HTML, except the single quote.
func jsonAttribute(name string, value any) string {
	text, _ := json.Marshal(value) //nolint:errchkjson // Strings and whole numbers always encode.
	return " " + name + `='` + strings.ReplaceAll(string(text), "'", `\u0027`) + `'`
}
