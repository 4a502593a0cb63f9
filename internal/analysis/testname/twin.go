package testname

import (
	"strings"
	"unicode"
)

// TwinKeys returns what stays the same in a name when a test is only respelled or moved. Two names are twins if they
// share a key: "test_adds_item" and "testAddsItem", or "a/test_cart.py::test_adds_item" and "b/test_shop.py::test_adds_item".
// A last part of one word, such as "test_get", is too common to be a key.
func TwinKeys(spelling string) []string {
	body, variant, suffix := trim(spelling)
	letters := strings.Map(func(r rune) rune {
		if isSeparator(r) || r == '_' || r == '-' {
			return -1
		}
		return unicode.ToLower(r)
	}, body)
	keys := []string{"whole " + letters + suffix + variant}
	if last := body[strings.LastIndexFunc(body, isSeparator)+1:]; len(distinctWords(last)) > 1 {
		keys = append(keys, "last "+last+suffix+variant)
	}
	return keys
}

// AreNeighbours reports whether two names differ only in a parameter or in numbers, as "test_add[1]" and "test_add[2]"
// do. Such names belong to different tests.
func AreNeighbours(a, b string) bool { return WithoutParameters(a) == WithoutParameters(b) }

// WithoutParameters drops the parameter and all digits from a name.
func WithoutParameters(spelling string) string {
	body, _ := cutVariant(spelling)
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}, body)
}

// Difference returns the start that two names share, and the part after it that differs. It cuts only between words.
// For "app.cart.test_add" and "app.chart.test_add" it returns "app.", "cart" and "chart".
func Difference(a, b string) (head, from, to string) {
	inWord := func(text string, i int) bool {
		return 0 <= i && i < len(text) && (text[i] > unicode.MaxASCII || unicode.In(rune(text[i]), unicode.Letter, unicode.Digit))
	}
	splitsWord := func(text string, i int) bool { return inWord(text, i-1) && inWord(text, i) }
	// The end is taken first, so that a new prefix is the same edit for every name.
	end := 0
	for end < min(len(a), len(b)) && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	for end > 0 && (splitsWord(a, len(a)-end) || splitsWord(b, len(b)-end)) {
		end--
	}
	a, b = a[:len(a)-end], b[:len(b)-end]
	start := 0
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	for start > 0 && (splitsWord(a, start) || splitsWord(b, start)) {
		start--
	}
	return a[:start], a[start:], b[start:]
}
