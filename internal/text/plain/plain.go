// Package plain makes text from logs and issues safe to show, and words numbers for people.
package plain

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const escape = '\x1b'

// Text returns s as valid UTF-8 without control codes, colour codes or bidi overrides.
// It keeps tabs, and turns every kind of line end into a newline.
func Text(s string) string { return clean(s, '\n', '\t') }

// Line is like Text, but turns line ends and tabs into spaces.
func Line(s string) string { return clean(s, ' ', ' ') }

// Clip shortens s to at most limit runes, of which the last is then an ellipsis.
func Clip(s string, limit int) string {
	if limit <= 0 {
		return ""
	}
	count, lastKept := 0, 0
	for offset := range s {
		if count == limit {
			return s[:lastKept] + "…"
		}
		count, lastKept = count+1, offset
	}
	return s
}

func clean(s string, newline, tab byte) string {
	i := 0
	for i < len(s) && (' ' <= s[i] && s[i] <= '~' || s[i] == newline || s[i] == tab) {
		i++
	}
	if i == len(s) {
		return s
	}
	out := append(make([]byte, 0, len(s)), s[:i]...)
	for i < len(s) {
		r, size := utf8.DecodeRuneInString(s[i:])
		switch {
		case r == escape:
			size = escapeLength(s[i:])
		case r == '\r' && strings.HasPrefix(strings.TrimLeft(s[i:min(i+3, len(s))], "\r"), "\n"):
			// The newline follows. Windows pipes may double the carriage return.
		case r == '\n' || r == '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029':
			out = append(out, newline)
		case r == '\t':
			out = append(out, tab)
		case !isHidden(r):
			out = utf8.AppendRune(out, r)
		}
		i += size
	}
	return string(out)
}

// isHidden reports whether r steers a display, or is not allowed in XML.
func isHidden(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == '\x7f'
	}
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == '\ufeff' || r == '\ufffe' || r == '\uffff'
}

// escapeLength measures the terminal escape sequence that starts s.
func escapeLength(s string) int {
	switch {
	case len(s) < 2:
		return 1
	case s[1] == '[':
		return sequenceEnd(s, 2, '?')
	case strings.IndexByte("]PX^_", s[1]) >= 0:
		return commandEnd(s)
	default:
		return sequenceEnd(s, 1, '/')
	}
}

// sequenceEnd skips the bytes from space to lastParameter, and the final byte after them.
func sequenceEnd(s string, i int, lastParameter byte) int {
	for i < len(s) && ' ' <= s[i] && s[i] <= lastParameter {
		i++
	}
	if i < len(s) && lastParameter < s[i] && s[i] <= '~' {
		i++
	}
	return i
}

// commandEnd finds the end of a window title, hyperlink or the like. One that never ends keeps its text.
func commandEnd(s string) int {
	i := strings.IndexAny(s[2:], "\a\x1b\n") + 2
	switch {
	case s[i] == '\a':
		return i + 1
	case strings.HasPrefix(s[i:], "\x1b\\"):
		return i + 2
	default:
		return 2
	}
}
