// Package plain makes text from logs and issues safe to show, and formats numbers for people.
package plain

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"
)

// Text returns s as valid UTF-8 without control codes, colour codes or bidi overrides.
// It keeps tabs, and turns every kind of line end into a newline.
func Text(s string) string { return clean(s, '\n', '\t') }

// Line is like Text, but turns line ends and tabs into spaces.
func Line(s string) string { return clean(s, ' ', ' ') }

// Clip shortens s to at most limit runes. A shortened string ends with an ellipsis.
func Clip(s string, limit int) string {
	if limit <= 0 {
		return ""
	}
	count, lastKept := 0, 0
	for offset := range s {
		if count == limit {
			return s[:lastKept] + "…"
		}
		count++
		lastKept = offset
	}
	return s
}

// UnixLines replaces each line end with a newline, in place. A bare carriage return counts as a line end, so each
// update of a progress bar gets its own line.
func UnixLines(text []byte) []byte {
	out := text[:0]
	for {
		line, rest, found := bytes.Cut(text, []byte("\r"))
		if !found {
			return append(out, line...)
		}
		out = append(append(out, line...), '\n')
		// Windows pipes may double the carriage return.
		if text, found = bytes.CutPrefix(rest, []byte("\r\n")); !found {
			text = bytes.TrimPrefix(rest, []byte("\n"))
		}
	}
}

// terminalCode matches a colour or a cursor move; a window title, a link or Buildkite's time; and any other escape.
// The usual library for this drops all text after a code of Buildkite's, and takes 50 ms to load.
var terminalCode = regexp.MustCompile(`\x1b(?:\[[ -?]*[@-~]?|[\]PX^_](?:[^\a\x1b\n]*(?:\a|\x1b\\))?|[ -/]*[0-~]?)`)

func clean(s string, newline, tab rune) string {
	if isClean(s, newline, tab) {
		return s
	}
	s = terminalCode.ReplaceAllLiteralString(string(UnixLines([]byte(s))), "")
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\u0085' || r == '\u2028' || r == '\u2029':
			return newline
		case r == '\t':
			return tab
		case isUnwanted(r):
			return -1
		}
		return r
	}, s)
}

// isUnwanted reports whether to remove r. That includes a byte order mark, and the characters that XML forbids.
func isUnwanted(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxASCII && unicode.Is(unicode.Bidi_Control, r) ||
		r == '\ufeff' || r == '\ufffe' || r == '\uffff'
}

func isClean(s string, newline, tab rune) bool {
	for _, r := range s {
		if (r < ' ' || r > '~') && r != newline && r != tab &&
			(isUnwanted(r) || r == '\u2028' || r == '\u2029' || r == unicode.ReplacementChar) {
			return false
		}
	}
	return true
}
