package signature

import (
	"regexp"
	"strings"
)

// wording decides whether two messages are the same failure: they are if their wordings are equal. Learn groups
// the stored failures by it, and Profile.HasMessage uses it to recognise a fresh failure. For Learn, a word recurs if
// two builds printed it. For a profile, a word recurs if all the profile's messages have it.
//
// A wording is the message's words without the values. A value is a word that does not recur, so "cannot attach
// volume qxzv" has the wording "cannot attach volume". If too many words do not recur, they are taken for a
// different message and not for values, and all the words are kept.
func wording(message string, recurs func(word string) bool) string {
	return withoutValues(messageWords(message), recurs)
}

func withoutValues(words []string, recurs func(word string) bool) string {
	var kept []string
	valuesInARow := 0
	for _, word := range words {
		if valuesInARow++; recurs(word) {
			kept = append(kept, word)
			valuesInARow = 0
		}
		if valuesInARow > maxValuesInARow {
			return strings.Join(words, " ")
		}
	}
	if 2*len(kept) <= len(words) {
		return strings.Join(words, " ")
	}
	return strings.Join(kept, " ")
}

// modulePrefix matches the module in the name of an exception, which may change with the version of a language or library.
var modulePrefix = regexp.MustCompile(`\b(?:[a-z_]\w*\.)+([A-Z]\w*(?:Error|Exception|Warning)\b|[A-Z]\w*:)`)

// messageWords returns the words of a message, without an exception's module or a progress bar.
func messageWords(message string) []string {
	if strings.Contains(message, ".") {
		message = modulePrefix.ReplaceAllString(message, "$1")
	}
	return wordsOf(withoutProgress(message))
}

// beforeCut returns the start of a line whose middle the runner cut out, if that start is a message by itself.
func beforeCut(line string) (start string, ok bool) {
	start, _, ok = strings.Cut(strings.Replace(line, " ... ", " "+ellipsis+" ", 1), " "+ellipsis+" ")
	// A longer start comes from our own cut of a long line, whose ending often holds the error.
	return start, ok && distinctive(start) && len(strings.Fields(start)) < maxLineWords/3
}

// everyWord is the strictest setting for wording: no word is taken for a value.
func everyWord(string) bool { return true }
