package secret

import (
	"slices"
	"strings"
)

// findRepeats finds the other places where a text has the secrets that were found. An assertion prints a value several
// times, but names it only once.
func findRepeats(s string, found []span) []span {
	var spans []span
	var searched []string
	for _, known := range found {
		text := s[known.start:known.end]
		if len(text) < shortestRepeat || !looksChosen(text) || strings.ContainsAny(text, " \n") || slices.Contains(searched, text) {
			continue
		}
		if searched = append(searched, text); len(searched) > mostRepeated {
			break
		}
		for at := index(s, text, 0); at >= 0; at = index(s, text, at+len(text)) {
			spans = append(spans, span{start: at, end: at + len(text)})
		}
		spans = append(spans, findShortened(s, text)...)
	}
	return spans
}

// findShortened finds a secret whose middle a test runner left out, as in 'x7KqZp3m...Vb92LdQw'.
func findShortened(s, secret string) []span {
	const dots, longestEnd = "...", 128
	var spans []span
	for at := index(s, dots, 0); at >= 0; at = index(s, dots, at+len(dots)) {
		from, after := max(0, at-longestEnd), at+len(dots)
		head := strings.LastIndex(s[from:at], secret[:shortestRepeat])
		if head < 0 || !strings.HasPrefix(secret, s[from+head:at]) {
			continue
		}
		tail := min(len(secret), len(s)-after, longestEnd)
		for !strings.HasSuffix(secret, s[after:after+tail]) {
			tail--
		}
		spans = append(spans, span{start: from + head, end: after + tail})
	}
	return spans
}
