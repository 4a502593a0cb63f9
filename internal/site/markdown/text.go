// Package markdown writes Markdown in which text from logs and issues stays
// text, and turns a page into its two published forms: HTML, and Markdown that
// is fit to paste into an issue.
package markdown

import (
	"strings"
	"unicode"

	"flakeboard/internal/text/plain"
)

// Text is Markdown. A template writes it as it is, and escapes everything else.
type Text string

const (
	punctuation = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
	// active is the punctuation that can mean something in the middle of a line.
	// The rest is left bare, so that the published Markdown reads well as text.
	active = "\\`*_[]<>|&~#!$"
)

// Escape returns Markdown that shows s as one line of plain text, wherever it stands.
func Escape(s string) Text {
	s = oneLine(s)
	marker := listMarkerEnd(s)
	var out strings.Builder
	copied := 0
	for i := range len(s) {
		if s[i] == ' ' || plain.IsAlphanumeric(s[i]) {
			continue
		}
		special := active
		if i == 0 || i == marker {
			special = punctuation
		}
		if strings.IndexByte(special, s[i]) >= 0 && !isInnerUnderscore(s, i) {
			out.WriteString(s[copied:i])
			out.WriteByte('\\')
			copied = i
		}
	}
	return Text(out.String() + s[copied:])
}

// listMarkerEnd returns the place of the dot or bracket in a leading "1." or "1)", or -1.
func listMarkerEnd(s string) int {
	rest := strings.TrimLeft(s, "0123456789")
	if word, _, _ := strings.Cut(rest, " "); word == "." || word == ")" {
		return len(s) - len(rest)
	}
	return -1
}

// isInnerUnderscore reports whether s[i] is an underscore within a word, as in x86_64, which is never emphasis.
func isInnerUnderscore(s string, i int) bool {
	return s[i] == '_' && i > 0 && i+1 < len(s) && plain.IsAlphanumeric(s[i-1]) && plain.IsAlphanumeric(s[i+1])
}

func oneLine(s string) string {
	s = strings.TrimSpace(plain.Line(s))
	isOtherSpace := func(r rune) bool { return r > '~' && unicode.IsSpace(r) }
	if !strings.Contains(s, "  ") && !strings.ContainsFunc(s, isOtherSpace) {
		return s
	}
	return strings.Join(strings.Fields(s), " ")
}

// Code returns s as a code span. Text with a pipe is escaped instead, because
// no code span shows a pipe rightly both inside a table and outside.
func Code(s string) Text {
	s = oneLine(s)
	if s == "" || strings.Contains(s, "|") {
		return Escape(s)
	}
	ticks := backticksAround(s, 1)
	if len(ticks) > 1 {
		s = " " + s + " "
	}
	return Text(ticks + s + ticks)
}

// Fence returns s as a fenced block, which starts on a line of its own.
func Fence(language, s string) Text {
	s = strings.Trim(plain.Text(s), "\n")
	ticks := backticksAround(s, 3)
	return Text("\n" + ticks + language + "\n" + s + "\n" + ticks + "\n")
}

// backticksAround returns a run of backticks longer than any in s.
func backticksAround(s string, least int) string {
	run := 0
	for i := range len(s) {
		if run++; s[i] != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

// Link returns a link, or the label alone where the destination is empty or unsafe.
func Link(label Text, destination string) Text {
	if !IsSafe(destination) {
		return label
	}
	return "[" + label + "](" + Text(encodeDestination(destination)) + ")"
}

// Image returns an image with a text alternative.
func Image(alternative, source string) Text {
	return "![" + Escape(alternative) + "](" + Text(encodeDestination(source)) + ")"
}
