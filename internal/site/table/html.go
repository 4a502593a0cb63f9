package table

import (
	"cmp"
	"html"
	"strings"

	"flakeboard/internal/site/markdown"
	"flakeboard/internal/text/plain"
)

// HTML writes the table for the page that links belongs to.
func (t *Table) HTML(links markdown.Links) string {
	const usualCell = 160
	w := &htmlWriter{links: links}
	w.Grow(usualCell * len(t.Rows) * len(t.Columns))
	switch {
	case len(t.Rows) == 0:
		w.line(`<p class="empty">`, []Span{{Text: t.Empty}}, "</p>\n")
	case t.Marks != nil:
		w.marks(t)
	case t.Layout == Tiles:
		w.tiles(t)
	case t.Layout == List:
		w.list(t)
	default:
		w.grid(t)
	}
	w.line(`<p class="table-footer">`, t.Footer, "</p>\n")
	return w.String()
}

type htmlWriter struct {
	strings.Builder
	links markdown.Links
}

func (w *htmlWriter) write(parts ...string) {
	for _, part := range parts {
		w.WriteString(part)
	}
}

func escape(text string) string { return html.EscapeString(plain.Line(text)) }

func (w *htmlWriter) grid(t *Table) {
	w.write(`<div class="table" tabindex="0"><table`, t.filtersAttribute(), ">\n<thead><tr>")
	classes := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		classes[i] = column.class()
		if t.isWide(i) {
			classes[i] += " data-wide"
		}
		w.write(`<th scope="col" data-key="`, column.Key, `"`, classes[i], ">", escape(column.Title), "</th>")
	}
	w.write("</tr></thead>\n<tbody>\n")
	for _, row := range t.Rows {
		w.write("<tr>")
		for i, cell := range row {
			w.gridCell(classes[i], cell)
		}
		w.write("</tr>\n")
	}
	w.write("</tbody></table>")
	if t.Breakdown != nil {
		w.breakdown(t)
	}
	w.write("</div>\n")
}

func (w *htmlWriter) gridCell(class string, cell Cell) {
	w.write("<td", class)
	if cell.Order != "" {
		w.write(` data-order="`, cell.Order, `"`)
	}
	w.cell(">", cell, "</td>")
}

func (t *Table) filtersAttribute() string {
	if len(t.Filters) == 0 {
		return ""
	}
	return jsonAttribute("data-filters", t.Filters)
}

func (c Column) class() string {
	if c.Numeric {
		return ` class="number"`
	}
	return ` class="` + c.Key + `"`
}

func (w *htmlWriter) tiles(t *Table) {
	w.write(`<dl class="tiles">`)
	for i, cell := range t.Rows[0] {
		w.cell("<div><dt>"+escape(t.Columns[i].Title)+"</dt><dd>", cell, "</dd></div>")
	}
	w.write("</dl>\n")
}

func (w *htmlWriter) list(t *Table) {
	w.write(`<ul class="items"`, t.filtersAttribute(), ">")
	for _, row := range t.Rows {
		w.write("<li>")
		for i, cell := range row {
			w.cell("<div"+t.Columns[i].class()+">", cell, "</div>")
		}
		w.write("</li>\n")
	}
	w.write("</ul>\n")
}

func (w *htmlWriter) cell(opening string, cell Cell, closing string) {
	w.write(opening)
	w.line("", cell.Spans, "")
	w.line(" <small>", cell.Detail, "</small>")
	w.write(closing)
}

// line writes spans between two tags, or nothing if there is nothing to show.
func (w *htmlWriter) line(opening string, spans []Span, closing string) {
	if len(spans) == 0 || len(spans) == 1 && spans[0] == (Span{}) {
		return
	}
	w.write(opening)
	for _, span := range spans {
		before, after := padding(span.Text)
		w.write(before)
		w.span(span)
		w.write(after)
	}
	w.write(closing)
}

func (w *htmlWriter) span(span Span) {
	if markdown.IsSafe(span.Link) {
		w.write(`<a href="`, html.EscapeString(w.links.Relative(span.Link)), `">`)
		defer w.write("</a>")
	}
	switch text := strings.TrimSpace(span.Text); {
	case span.SVG != "":
		w.write(span.SVG)
	case span.Label != "":
		w.write(`<span class="label" data-label="`, escape(span.Label), `">`, escape(text), "</span>")
	case span.Whole != "":
		w.write(`<bdi title="`, escape(span.Whole), `">`, escape(cmp.Or(span.brief, text)), "</bdi>")
	case span.Name:
		w.write("<bdi>", escape(text), "</bdi>")
	default:
		w.write(escape(text))
	}
}

// padding gives the spaces around a span's text, which escaping trims.
func padding(text string) (before, after string) {
	if strings.HasPrefix(text, " ") {
		before = " "
	}
	if strings.HasSuffix(text, " ") && text != " " {
		after = " "
	}
	return before, after
}
