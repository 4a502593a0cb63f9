// Package secret hides tokens, keys and passwords in text that is about to be stored or shown.
package secret

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Mark stands where a secret was.
const Mark = "[masked]"

// shortestLiteral keeps a password such as "a" from being masked inside every word.
const shortestLiteral = 4

// Masker hides well-known token shapes, and whatever else it was given.
// It is safe for concurrent use. A nil one hides the well-known shapes only.
type Masker struct {
	patterns []*regexp.Regexp
	literals []string
}

// span is the range of bytes that a secret takes.
type span struct {
	start, end int
	// prefixed means that it starts as its issuer's tokens do, and so is one whatever its text.
	prefixed bool
}

// NewMasker returns a Masker that also hides every match of the patterns, and the literals.
func NewMasker(patterns []*regexp.Regexp, literals ...string) *Masker {
	return &Masker{patterns: patterns, literals: literals}
}

// Mask returns s with "[masked]" in place of each secret and each long random-looking string.
func (m *Masker) Mask(s string) string {
	find := func(s string) []span { return append(m.findKnown(s), findRandom(s)...) }
	return hide(s, append(find(s), findBehindColours(s, find)...))
}

// MaskKnown is Mask for an identifier, such as a build's URL or a worker's name. It leaves random-looking strings.
func (m *Masker) MaskKnown(s string) string { return hide(s, m.findKnown(s)) }

func (m *Masker) findKnown(s string) []span {
	named := slices.Concat(findShapes(s), findAssignments(s), findExpansions(s))
	return slices.Concat(named, findRepeats(s, named), findEnvironments(s), m.findGiven(s, shortestLiteral))
}

func hide(s string, spans []span) string {
	if len(spans) == 0 {
		return s
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	copied := 0
	for i, found := range spans {
		if i == 0 || found.start > copied {
			out.WriteString(s[copied:found.start])
			out.WriteString(Mark)
		}
		copied = max(copied, found.end)
	}
	out.WriteString(s[copied:])
	return out.String()
}

func (m *Masker) findGiven(s string, shortest int) []span {
	if m == nil {
		return nil
	}
	var spans []span
	for _, pattern := range m.patterns {
		for _, match := range pattern.FindAllStringIndex(s, -1) {
			if match[1] > match[0] {
				spans = append(spans, span{start: match[0], end: match[1]})
			}
		}
	}
	for _, literal := range m.literals {
		if len(literal) < shortest {
			continue
		}
		for at := index(s, literal, 0); at >= 0; at = index(s, literal, at+len(literal)) {
			spans = append(spans, span{start: at, end: at + len(literal)})
		}
	}
	return spans
}

// index finds the first part in s at or after from, or returns -1.
func index(s, part string, from int) int {
	if i := strings.Index(s[from:], part); i >= 0 {
		return from + i
	}
	return -1
}
