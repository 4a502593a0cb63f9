package table

import (
	"strings"

	"flakeboard/internal/site/markdown"
)

// Markdown writes the table in a form that is fit to paste into an issue.
func (t *Table) Markdown(links markdown.Links) markdown.Text {
	var lines []string
	switch {
	case len(t.Rows) == 0:
		lines = append(lines, markdownLine([]Span{{Text: t.Empty}}, links))
	case t.Layout == List:
		for _, row := range t.Rows {
			lines = append(lines, "- "+strings.Join(markdownCells(row, links), " · "))
		}
	default:
		lines = t.markdownHeading()
		for _, row := range t.Rows {
			lines = append(lines, markdownRow(markdownCells(row, links)))
		}
	}
	if len(t.Footer) > 0 {
		lines = append(lines, "", markdownLine(t.Footer, links))
	}
	return markdown.Text(strings.Join(lines, "\n"))
}

func (t *Table) markdownHeading() []string {
	var titles, rules []string
	for _, column := range t.Columns {
		titles = append(titles, string(markdown.Quiet(markdown.Escape(column.Title))))
		if column.Numeric {
			rules = append(rules, "--:")
		} else {
			rules = append(rules, "---")
		}
	}
	return []string{markdownRow(titles), markdownRow(rules)}
}

func markdownRow(cells []string) string { return "| " + strings.Join(cells, " | ") + " |" }

func markdownCells(row []Cell, links markdown.Links) []string {
	cells := make([]string, len(row))
	for i, cell := range row {
		cells[i] = markdownLine(cell.Spans, links)
		if len(cell.Detail) > 0 {
			cells[i] += " (" + markdownLine(cell.Detail, links) + ")"
		}
	}
	return cells
}

func markdownLine(spans []Span, links markdown.Links) string {
	line := ""
	for i, span := range spans {
		text := markdownSpan(span, links)
		// After another span these start nothing, and read better bare.
		if i > 0 && (text == `\,` || text == `\.` && spans[i-1].Link != "") {
			text = text[1:]
		}
		before, after := padding(span.Text)
		line += before + text + after
	}
	return line
}

func markdownSpan(span Span, links markdown.Links) string {
	write := markdown.Escape
	if span.Name {
		write = markdown.Code
	}
	text := write(span.Text)
	if markdown.IsSafe(span.Link) {
		return string(markdown.Link(text, links.Portable(span.Link)))
	}
	if !strings.HasPrefix(string(text), "`") {
		text = markdown.Quiet(text)
	}
	return string(text)
}
