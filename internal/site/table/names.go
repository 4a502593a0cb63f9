package table

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"flakeboard/internal/site/label"
)

// ShortenNames shortens the long names in each column, by dropping what they share with the column's other names.
func (t *Table) ShortenNames() {
	htmlLimit := htmlNameLimit
	if t.Marks != nil {
		htmlLimit = marksNameLimit
	}
	for column := range t.Columns {
		var spans []*Span
		var names []string
		for _, row := range t.Rows {
			for _, line := range [][]Span{row[column].Spans, row[column].Detail} {
				for i, span := range line {
					if span.Name && span.SVG == "" {
						spans, names = append(spans, &line[i]), append(names, cmp.Or(span.Whole, span.Text))
					}
				}
			}
		}
		inMarkdown, inHTML := label.Shorten(names, markdownNameLimit), label.Shorten(names, htmlLimit)
		for i, span := range spans {
			if inHTML[i] != names[i] {
				span.Whole, span.Text, span.brief = names[i], inMarkdown[i], inHTML[i]
			}
		}
	}
}

// isWide reports whether a column holds long text. On a phone, such a column gets a line of its own in each row.
func (t *Table) isWide(column int) bool {
	return !t.Columns[column].Numeric && slices.ContainsFunc(t.Rows, func(row []Cell) bool {
		// A second line may wrap once.
		return max(textLength(row[column].Spans), textLength(row[column].Detail)/2) > wideColumnFrom
	})
}

func textLength(spans []Span) (characters int) {
	for _, span := range spans {
		if span.SVG == "" {
			characters += utf8.RuneCountInString(span.Text)
		}
	}
	return characters
}
