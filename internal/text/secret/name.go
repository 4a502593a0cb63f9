package secret

import (
	"regexp"
	"slices"
	"strings"
)

// shortestLiteralInName keeps a login's password such as "test" from changing every name.
const shortestLiteralInName = 12

// MaskName is Mask for a test's name, which is also its identity. It hides no more than the secret, so that tests
// which differ beside it stay apart, and leaves a word such as the "empty" of test_login[password=empty].
func (m *Masker) MaskName(name string) string {
	spans := slices.Concat(findShapes(name), findAssignments(name))
	for i, found := range spans {
		text := withoutParameters(name[found.start:found.end])
		if !found.prefixed && !looksChosen(text) {
			text = ""
		}
		spans[i].end = found.start + len(text)
	}
	spans = slices.DeleteFunc(spans, func(found span) bool { return found.start == found.end })
	return hide(name, append(spans, m.findGiven(name, shortestLiteralInName)...))
}

// parameter is a last word that a runner has joined to a value, as pytest does with "-" and Go with "_" and "/".
var parameter = regexp.MustCompile(`[-_/.|: ](?:[a-z][a-z=]{1,15}\d{0,4}|[a-z]\d{1,4}|[A-Z][a-z]{2,15}|\d{1,4})$`)

func withoutParameters(text string) string {
	if end := strings.IndexAny(text, "]),;&"); end >= 0 {
		text = text[:end]
	}
	const longestParameter = 22
	for {
		end := parameter.FindString(text[max(0, len(text)-longestParameter):])
		if end == "" || !looksChosen(strings.TrimSuffix(text, end)) {
			return text
		}
		text = strings.TrimSuffix(text, end)
	}
}

// looksChosen reports whether a value looks like a real password or token, and not like a word that describes a test case.
func looksChosen(text string) bool {
	const shortest, shortestWithoutDigit = 6, 20
	hasLetter := strings.ToLower(text) != strings.ToUpper(text)
	if strings.ContainsAny(text, "0123456789") {
		return hasLetter && len(text) >= shortest
	}
	return len(text) >= shortestWithoutDigit && !strings.ContainsAny(text, " _-")
}
