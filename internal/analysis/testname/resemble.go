package testname

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

var word = regexp.MustCompile(`[A-Z]?[a-z]{3,}|[A-Z]{3,}`)

// Resembles reports whether a name may be what a test was renamed to. It keeps half of the old
// words or ends as distinctively; and it ends in much the same way, or keeps the words of the old ending.
func Resembles(old, now string) bool {
	a, b := Stem(old), Stem(now)
	before, after := distinctWords(old), distinctWords(now)
	kept := len(slices.DeleteFunc(slices.Clone(before), func(w string) bool { return !slices.Contains(after, w) }))
	isMoved := 2*kept < max(len(before), len(after))
	if a == b {
		return !isMoved || len(distinctWords(a)) > 1
	}
	if isMoved {
		return false
	}
	if 4*levenshtein.ComputeDistance(a, b) <= max(len(a), len(b))-len("test") {
		return true
	}
	at := strings.LastIndex(strings.ToLower(old), a)
	if at < 0 || len(strings.ToLower(old)) != len(old) {
		return false
	}
	folders, ending := strings.ToLower(old[:at]), distinctWords(old[at:][:len(a)])
	return len(ending) > 0 && !slices.ContainsFunc(ending, func(w string) bool {
		return strings.Count(strings.ToLower(now), w) <= strings.Count(folders, w)
	})
}

func distinctWords(name string) []string {
	var words []string
	for _, w := range word.FindAllString(name, -1) {
		if w = strings.ToLower(w); w != "test" && w != "tests" && !slices.Contains(words, w) {
			words = append(words, w)
		}
	}
	return words
}
