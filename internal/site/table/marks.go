package table

import (
	"html"
	"strconv"

	"flakeboard/internal/site/markdown"
)

// Marks draws one column of a table as many narrow columns, with a mark for each result. It is used only in HTML.
// In Markdown that column shows its own cells, which hold the same marks as text.
type Marks struct {
	// Key is the key of the column that the marks replace.
	Key string
	// Headings are lines of headings above the marks.
	Headings [][]Heading
	Rows     [][]Mark
}

// Heading is a label above one or more columns of marks.
type Heading struct {
	Text, Link string
	Columns    int
	// Upright turns the text, so that it fits above one column.
	Upright bool
}

// Mark is one result. The zero Mark is an empty cell.
type Mark struct {
	// Letter is empty for a pass. The style sheet gives each letter a shape and a colour.
	Letter    string
	Tip, Link string
	// Joins draws a line through an empty cell, to join the marks on either side.
	Joins bool
}

// MarkKey returns a mark for a legend. text stands for it in Markdown.
func MarkKey(letter, text string) Span {
	return Span{Text: text, Name: true, SVG: `<b class="mark" data-m="` + escape(letter) + `">` + escape(letter) + "</b>"}
}

// marks leaves out the end tags of cells, as HTML allows, since a site has millions of these cells.
func (w *htmlWriter) marks(t *Table) {
	w.write(`<div class="marks" tabindex="0"><table>`, "\n<thead>")
	for line, headings := range t.Marks.Headings {
		w.write("<tr>")
		for _, column := range t.Columns {
			switch {
			case column.Key == t.Marks.Key:
				w.markHeadings(headings)
			case line == 0:
				w.write(`<th scope="col" rowspan="`, strconv.Itoa(len(t.Marks.Headings)), `" class="side">`, escape(column.Title))
			}
		}
	}
	w.write("\n<tbody>\n")
	for i, row := range t.Rows {
		w.write("<tr>")
		for j, cell := range row {
			if t.Columns[j].Key == t.Marks.Key {
				w.markRow(t.Marks.Rows[i])
			} else {
				w.cell(`<th scope="row">`, cell, "")
			}
		}
		w.write("\n")
	}
	w.write("</table></div>\n")
}

func (w *htmlWriter) markHeadings(headings []Heading) {
	for _, heading := range headings {
		w.write("<th")
		if heading.Columns > 1 {
			w.write(` colspan="`, strconv.Itoa(heading.Columns), `"`)
		}
		if heading.Upright {
			w.write(` class="upright"`)
		}
		w.write("><span>")
		w.span(Span{Text: heading.Text, Link: heading.Link})
		w.write("</span>")
	}
}

func (w *htmlWriter) markRow(marks []Mark) {
	for _, mark := range marks {
		if mark.Joins {
			w.write(`<td class="joins">`)
			continue
		}
		if mark.Tip == "" {
			w.write("<td>")
			continue
		}
		w.write(`<td title="`, escape(mark.Tip), `">`)
		if mark.Letter == "" {
			continue
		}
		w.write(`<a data-m="`, escape(mark.Letter), `"`)
		if markdown.IsSafe(mark.Link) {
			w.write(` href="`, html.EscapeString(w.links.Relative(mark.Link)), `"`)
		}
		w.write(">", escape(mark.Letter), "</a>")
	}
}
