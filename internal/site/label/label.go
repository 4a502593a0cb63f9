// Package label shortens names that are shown side by side, such as a table's rows or a chart's bars.
package label

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"flakeboard/internal/text/plain"
)

const ellipsis = "…"

// Shorten returns a label of at most limit characters for each name. A name that fits is not changed. A longer name
// loses the start or the end that it shares with other names, or else its middle. For example, "suite.network.dns"
// beside "suite.network.tcp" becomes "…network.dns". Different names always get different labels, even if a label
// must then exceed the limit.
func Shorten(names []string, limit int) []string {
	labels := slices.Clone(names)
	if !slices.ContainsFunc(names, func(name string) bool { return length(name) > limit }) {
		return labels
	}
	byName := shortenDistinct(slices.Compact(slices.Sorted(slices.Values(names))), limit)
	for i, name := range names {
		labels[i] = byName[name]
	}
	return labels
}

// shortenDistinct maps each name to its label.
func shortenDistinct(names []string, limit int) map[string]string {
	shared := countEnds(names)
	labels := map[string]string{}
	alike := map[string][]string{}
	for _, name := range names {
		labels[name] = shared.shorten(name, limit)
		alike[labels[name]] = append(alike[labels[name]], name)
	}
	// Names with the same label are compared again among themselves, so that they keep the part that differs.
	for _, group := range alike {
		if len(group) == 1 {
			continue
		}
		var again map[string]string
		if len(group) < len(names) {
			again = shortenDistinct(group, limit)
		}
		for _, name := range group {
			labels[name] = again[name]
		}
	}
	uses := map[string]int{}
	for _, label := range labels {
		uses[label]++
	}
	for name, label := range labels {
		if uses[label] > 1 {
			labels[name] = name
		}
	}
	return labels
}

// ends counts the names that have each start and each end.
type ends struct{ starts, endings map[string]int }

func countEnds(names []string) ends {
	e := ends{map[string]int{}, map[string]int{}}
	for _, name := range names {
		for _, at := range cuts(name) {
			e.starts[name[:at]]++
			e.endings[name[at:]]++
		}
	}
	return e
}

// shorten drops the shared start or end that saves the most text over all names, until the name fits.
func (e ends) shorten(name string, limit int) string {
	places := cuts(name)
	from, to := 0, len(name)
	for length(marked(name, from, to)) > limit {
		bestSaving, bestFrom, bestTo := 0, from, to
		consider := func(others, newFrom, newTo int) {
			dropped := (to - from) - (newTo - newFrom)
			isWorthwhile := dropped >= limit/leastDroppedPart && newTo-newFrom >= limit/leastKeptPart
			if isWorthwhile && others*dropped > bestSaving {
				bestSaving, bestFrom, bestTo = others*dropped, newFrom, newTo
			}
		}
		for _, at := range places {
			if from < at && at < to {
				consider(e.starts[name[:at]]-1, at, to)
				consider(e.endings[name[at:]]-1, from, at)
			}
		}
		if bestSaving == 0 {
			break
		}
		from, to = bestFrom, bestTo
	}
	if from == 0 && to == len(name) {
		return withoutMiddle(name, limit)
	}
	// A label with a third gap is hard to read, so a name that is already cut loses more of its end.
	return plain.Clip(marked(name, from, to), limit)
}

// cuts returns the offsets at which a name may be cut: after a separator, before a bracket, and within a long word.
func cuts(name string) (offsets []int) {
	var previous rune
	word := 0
	for at, r := range name {
		startsWord := isSeparator(previous) && !isSeparator(r) || r == '[' || r == '('
		if word++; at > 0 && (startsWord || word > longestWord) {
			offsets, word = append(offsets, at), 0
		}
		previous = r
	}
	return offsets
}

func isSeparator(r rune) bool {
	return unicode.IsSpace(r) || strings.ContainsRune("./\\:_-,", r)
}

// marked returns a part of a name, with an ellipsis at each end that was cut.
func marked(name string, from, to int) string {
	part := name[from:to]
	if from > 0 {
		part = ellipsis + part
	}
	if to < len(name) {
		part = strings.TrimRightFunc(part, isSeparator) + ellipsis
	}
	return part
}

func withoutMiddle(text string, limit int) string {
	runes := []rune(text)
	if len(runes) <= limit {
		return text
	}
	return string(runes[:limit/2]) + ellipsis + string(runes[len(runes)-(limit-1)/2:])
}

// Wrap breaks a label into lines of at most width characters, between words where it can.
func Wrap(text string, width int) (lines []string) {
	for length(text) > width {
		end := len(string([]rune(text)[:width]))
		for _, at := range slices.Backward(cuts(text)) {
			if at <= end {
				end = at
				break
			}
		}
		lines, text = append(lines, text[:end]), text[end:]
	}
	return append(lines, text)
}

func length(text string) int { return utf8.RuneCountInString(text) }
