package table

import (
	"slices"
	"strings"
)

// TellNamesApart lengthens the shortened names that look the same, by the parts in which they differ.
func (t *Table) TellNamesApart() {
	var shortened []*Span
	for _, cell := range slices.Concat(t.Rows...) {
		for _, line := range [][]Span{cell.Spans, cell.Detail} {
			for i := range line {
				if line[i].Whole != "" {
					shortened = append(shortened, &line[i])
				}
			}
		}
	}
	tellApart(shortened)
}

func tellApart(spans []*Span) {
	const around = 15
	alike := map[string][]*Span{}
	for _, span := range spans {
		alike[span.Text] = append(alike[span.Text], span)
	}
	for text, group := range alike {
		at, differ := firstDifference(group)
		if !differ {
			continue
		}
		gap := max(0, strings.LastIndex(text, "…"))
		for _, span := range group {
			whole := []rune(span.Whole)
			span.Text = text[:gap] + "…" + string(whole[max(0, at-around):min(at+around, len(whole))]) + text[gap:]
		}
		tellApart(group)
	}
}

// firstDifference counts the characters with which all the whole names start.
func firstDifference(spans []*Span) (at int, differ bool) {
	byName := func(a, b *Span) int { return slices.Compare([]rune(a.Whole), []rune(b.Whole)) }
	first := []rune(slices.MinFunc(spans, byName).Whole)
	last := []rune(slices.MaxFunc(spans, byName).Whole)
	for at < len(first) && first[at] == last[at] {
		at++
	}
	return at, at < len(last)
}
