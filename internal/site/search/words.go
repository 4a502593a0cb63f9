package search

import (
	"strings"
	"unicode"
)

// The theme's assets/search/words.js splits a query by the same rules as this file.

const (
	maxWordRunes = 40
	// maxCodeLength keeps short codes with digits searchable, such as 503 and x509.
	maxCodeLength = 4
)

// normal returns the form in which the index holds a word.
func normal(word string) string {
	if len(word) > maxWordRunes {
		runes := []rune(word)
		word = string(runes[:min(len(runes), maxWordRunes)])
	}
	return strings.ToLower(word)
}

// eachWord visits each run of letters and digits.
func eachWord(text string, visit func(word string)) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }) {
		visit(word)
	}
}

// eachCamelCaseEnding visits a word from each inner capital on, so that "serve" finds TestServe.
func eachCamelCaseEnding(word string, visit func(ending string)) {
	var before rune
	for i, r := range word {
		if unicode.IsLower(before) && unicode.IsUpper(r) {
			visit(word[i:])
		}
		before = r
	}
}

// isValue reports whether a word probably changes with each run, as an address or a process id does.
func isValue(word string) bool {
	return len(word) > maxCodeLength && strings.ContainsAny(word, "0123456789")
}
