package testname

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

var word = regexp.MustCompile(`[A-Z]?[a-z]{3,}|[A-Z]{3,}`)

// Resembles reports whether a name may be what a test was renamed to: it ends
// in much the same way, or holds a word of the old ending that the old folders do not.
func Resembles(old, now string) bool {
	a, b := Stem(old), Stem(now)
	if 3*levenshtein.ComputeDistance(a, b) <= max(len(a), len(b))-len("test") {
		return true
	}
	short := Short(old)
	ending, _ := cutSuffix(short)
	folders := strings.ToLower(strings.TrimSuffix(old, short))
	return a == b || slices.ContainsFunc(word.FindAllString(ending, -1), func(w string) bool {
		w = strings.ToLower(w)
		return w != "test" && strings.Count(strings.ToLower(now), w) > strings.Count(folders, w)
	})
}
