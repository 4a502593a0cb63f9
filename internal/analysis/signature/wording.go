package signature

import "strings"

// wording decides whether two messages are the same failure: they are if their wordings are equal. Learn groups
// the stored failures by it, and Profile.HasMessage uses it to recognise a fresh failure. For Learn, a word recurs if
// two builds printed it. For a profile, a word recurs if all the profile's messages have it.
//
// A wording is the message's words without the values. A value is a word that does not recur, so "cannot attach
// volume qxzv" has the wording "cannot attach volume". If too many words do not recur, they are taken for a
// different message and not for values, and all the words are kept.
func wording(message string, recurs func(word string) bool) string {
	words := wordsOf(message)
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

// everyWord is the strictest setting for wording: no word is taken for a value.
func everyWord(string) bool { return true }
