package signature

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"flakeboard/internal/text/plain"
	"flakeboard/internal/text/secret"
)

// number stands for any number, address, id or time.
const number = "N"

// scrub returns a message without the test's own name and without what varies.
func (t *transcript) scrub(message string) string {
	t.message = message
	// A very short name could be any word.
	if len(t.test) > 4 {
		message = strings.ReplaceAll(message, t.test, "<test>")
	}
	var words []string
	for word := range strings.FieldsSeq(message) {
		word = scrubWord(word)
		if n := len(words); n > 0 && isPlaceholder(word) && isPlaceholder(words[n-1]) {
			words = words[:n-1] // A list or a date is one value, however long.
		}
		if words = append(words, word); len(words) == maxMessage {
			break
		}
	}
	return strings.Join(words, " ")
}

func isPlaceholder(word string) bool { return strings.Trim(word, ",") == number }

func scrubWord(word string) string {
	const opening, closing = "\"'`([{<", "\"'`)]}>,.;:"
	word = strings.ReplaceAll(word, secret.Mark, "0") // A random string is a value, whether or not it was masked.
	start := len(word) - len(strings.TrimLeft(word, opening))
	core := strings.TrimRight(word[start:], closing)
	before, after := word[:start], word[start+len(core):]
	switch {
	case strings.Contains(core, "://"):
		return before + "<url>" + after
	case isPath(core):
		return before + "<path>" + after
	case isMailAddress(core):
		return before + "<address>" + after
	case isTempName(core):
		return before + "<temp>" + after
	}
	return before + scrubValues(core) + after
}

// isPath tells a path from words such as "and/or" and "3/4".
func isPath(word string) bool {
	slash := strings.IndexAny(word, `/\`)
	if slash < 0 || len(word) < 3 || !strings.ContainsFunc(word, unicode.IsLetter) {
		return false
	}
	return slash == 0 || strings.ContainsAny(word[slash+1:], `/\.`) || strings.ContainsAny(word[:slash], ".:=~")
}

func isMailAddress(word string) bool {
	user, host, ok := strings.Cut(word, "@")
	return ok && user != "" && strings.Contains(host, ".")
}

func isTempName(word string) bool {
	return len(word) > 6 && strings.HasPrefix(word, "tmp") || plain.ContainsAny(word, ".tmp", "-tmp", "_tmp")
}

// scrubValues replaces each run of letters and digits that is a value. Values
// joined by punctuation, as in a time, an IP address or a UUID, become one.
func scrubValues(word string) string {
	var out strings.Builder
	afterValue := false
	for word != "" {
		var gap, run string
		gap, word = cutWhile(word, func(r rune) bool { return !isAlphanumeric(r) })
		run, word = cutWhile(word, isAlphanumeric)
		value := isValue(run) || len(run) == 4 && isHex(run) && afterValue
		switch {
		case value && afterValue && strings.Trim(gap, "-+:.,/_") == "":
		case value && out.Len() == 0 && gap == "-":
			out.WriteString(number)
		case value:
			out.WriteString(gap + number)
		default:
			out.WriteString(gap + withoutCounter(run))
		}
		afterValue = value
	}
	return out.String()
}

func cutWhile(s string, keep func(rune) bool) (head, tail string) {
	tail = strings.TrimLeftFunc(s, keep)
	return s[:len(s)-len(tail)], tail
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func isHex(s string) bool { return s != "" && strings.Trim(s, "0123456789abcdefABCDEF") == "" }

var calendarWords = strings.Fields("Mon Tue Wed Thu Fri Sat Sun Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec AM PM")

// isValue reports whether a run is a number with or without a unit, a hash, a random name or part of a date.
func isValue(run string) bool {
	const digits = "0123456789"
	switch first := strings.IndexAny(run, digits); {
	case first < 0:
		return len(run) >= 6 && isHex(run) || looksRandom(run) || slices.Contains(calendarWords, run)
	case first == 0 || isHex(run):
		return true
	default:
		stem := strings.TrimRight(run, digits)
		return len(stem) > first || looksRandom(stem)
	}
}

// looksRandom tells a generated token from a name in camel case, whose words are longer.
func looksRandom(run string) bool {
	humps := 0
	for i := 1; i < len(run); i++ {
		if unicode.IsLower(rune(run[i-1])) && unicode.IsUpper(rune(run[i])) {
			humps++
		}
	}
	return humps >= 3 && len(run) < 4*(humps+1)
}

// withoutCounter turns "worker12" into "workerN".
func withoutCounter(run string) string {
	if stem := strings.TrimRight(run, "0123456789"); stem != run {
		return stem + number
	}
	return run
}

// commonWords are those with which any test may fail.
var commonWords = strings.Fields(`actual and are assert asserted assertion assertionerror assertionfailederror
	but code command equal equals err error errors exception exit exited expect expected fail failed failure false
	fatal for found got has left non none not null path process received result return returned right should status temp
	test tests that the true unexpected unknown url value want warning was with zero`)

// distinctive reports whether a scrubbed message says enough to name a cause by itself.
func distinctive(message string) bool { return tellingWords(message) >= distinctiveWords }

// saysAnything reports whether a scrubbed message says more than that the test failed.
func saysAnything(message string) bool { return tellingWords(message) > 0 }

// IsTelling reports whether a title says more than that a test failed.
func IsTelling(title string) bool { return saysAnything(placeholders.Replace(title)) }

func tellingWords(message string) int {
	words := 0
	for word := range strings.FieldsSeq(strings.ToLower(message)) {
		// A qualified name, such as java.lang.NullPointerException, counts once.
		if slices.ContainsFunc(strings.FieldsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) }), isTelling) {
			words++
		}
	}
	return words
}

func isTelling(word string) bool { return len(word) > 2 && !slices.Contains(commonWords, word) }

var placeholder = regexp.MustCompile(`<(?:n|test|path|url|temp|address)>|(^|[^A-Z])N\b`)

// WithValues puts a zero for each value that a title or an extract leaves out, so that it reads like an output.
func WithValues(scrubbed string) string { return placeholder.ReplaceAllString(scrubbed, "${1}0") }
