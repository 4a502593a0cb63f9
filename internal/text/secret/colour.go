package secret

import (
	"sort"
	"strings"
)

// escapes are the ways in which reports and logs write the character that starts a colour code. Some drop it.
var escapes = []string{"\x1b", "#x1B", "&#27;", "&#x1b;", "&#x1B;", `\x1b`, `\x1B`, `\u001b`, `\u001B`, `\033`, `\e`, "^[", "␛", "\ufffd"}

// findBehindColours runs find on the text without its colour codes, which may split a secret or part it from its name.
// The spans are those of the original text.
func findBehindColours(s string, find func(string) []span) []span {
	// A cut is a place in the uncoloured text, with the number of bytes that were removed up to there.
	type cut struct{ at, removed int }
	var cuts []cut
	var uncoloured strings.Builder
	copied := 0
	for at := index(s, "[", 0); at >= 0; at = index(s, "[", at+1) {
		if code := colourCodeAt(s, at); code.end > 0 && code.start >= copied {
			uncoloured.WriteString(s[copied:code.start])
			copied = code.end
			cuts = append(cuts, cut{uncoloured.Len(), copied - uncoloured.Len()})
		}
	}
	if cuts == nil {
		return nil
	}
	original := func(at int) int {
		if i := sort.Search(len(cuts), func(i int) bool { return cuts[i].at > at }); i > 0 {
			return at + cuts[i-1].removed
		}
		return at
	}
	spans := find(uncoloured.String() + s[copied:])
	for i, found := range spans {
		spans[i].start, spans[i].end = original(found.start), original(found.end-1)+1
	}
	return spans
}

// colourCodeAt returns the code, such as ESC[1;31m, to which a bracket belongs, or an empty span.
func colourCodeAt(s string, bracket int) span {
	rest := strings.TrimLeft(s[bracket+1:], "0123456789;")
	if rest == "" || rest[0] != 'm' && rest[0] != 'K' {
		return span{}
	}
	end := len(s) - len(rest) + 1
	for _, escape := range escapes {
		if strings.HasSuffix(s[:bracket], escape) {
			return span{start: bracket - len(escape), end: end}
		}
	}
	if end == bracket+len("[m") {
		return span{} // The start of a word, as in "[main]".
	}
	return span{start: bracket, end: end}
}
