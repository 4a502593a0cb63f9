package search

import (
	"strings"
	"unicode"
)

// The theme's assets/search/words.js splits a query by the rules of this file.

const (
	maxWordRunes = 40
	// minOutputWord is in bytes, since a word of Chinese may be one character.
	minOutputWord = 3
)

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

func normal(word string) string {
	if len(word) > maxWordRunes {
		runes := []rune(word)
		word = string(runes[:min(len(runes), maxWordRunes)])
	}
	return strings.ToLower(word)
}

// nameWords visits each run of letters and digits.
func nameWords(name string, visit func(word string)) {
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return !isAlphanumeric(r) }) {
		visit(word)
	}
}

// humps visits the end of a word in camel case from each capital on, so that "serve" finds TestServe.
func humps(word string, visit func(end string)) {
	var before rune
	for i, r := range word {
		if unicode.IsLower(before) && unicode.IsUpper(r) {
			visit(word[i:])
		}
		before = r
	}
}

func isInToken(r rune) bool {
	switch r {
	case '/', '\\', '.', '_', '+', '~', '@', '-':
		return true
	}
	return isAlphanumeric(r)
}

// outputWords visits the words of an output. A word is firm if another run would print it too. Those of a token with
// a digit or of a file's name are not, unless a line number follows, and a path's folders are no words at all.
func outputWords(output string, visit func(word string, firm bool)) {
	start, base := 0, 0
	var hasDigit bool
	for i, r := range output + " " {
		switch {
		case r >= 'a' && r <= 'z':
		case r >= '0' && r <= '9':
			hasDigit = true
		case r == '/' || r == '\\':
			base = i + 1
		case !isInToken(r):
			if i > start {
				token := output[start:i]
				firm := !hasDigit
				if base > start && isPath(token) {
					token, firm = output[base:i], false
				}
				tokenWords(token, firm || isSourceLine(token, output[i:]), visit)
			}
			start, hasDigit = i+len(string(r)), false
		}
	}
}

func isPath(token string) bool {
	slash := strings.IndexAny(token, `/\`)
	return slash == 0 || strings.ContainsAny(token[slash+1:], `/\.`)
}

func isSourceLine(token, rest string) bool {
	return len(rest) > 1 && rest[0] == ':' && rest[1] >= '0' && rest[1] <= '9' && strings.Contains(token, ".")
}

func tokenWords(token string, firm bool, visit func(word string, firm bool)) {
	for word := range strings.FieldsFuncSeq(token, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if len(word) >= minOutputWord && (firm || strings.Trim(word, "abcdefxABCDEF") != "") {
			visit(word, firm)
		}
	}
}
