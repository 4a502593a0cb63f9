package signature

import (
	"regexp"
	"slices"
	"strings"

	"flakeboard/internal/text/plain"
)

const (
	// ellipsis stands for words that vary, or that were cut out of a line.
	ellipsis     = "…"
	variesSuffix = " (varies)"
	variesWholly = "Output that differs each time"
)

var (
	// progressPrefix matches a progress bar that had not ended its line when an error was printed.
	progressPrefix = regexp.MustCompile(`^\W*(?:N|[\d.]+) ?%.*?(E: |(?i:error|fatal|panic)[: ]|<err>)`)
	tallyPattern   = regexp.MustCompile(`(?i)\b(N|\d+) fail(ed|ures?)?, (N|\d+) pass(ed)?\b|\b(N|\d+) pass(ed)?, (N|\d+) fail(ed|ures?)?\b`)
	successPattern = regexp.MustCompile(`(?i)\b(succeeded|success(ful(ly)?)?|passed)\W*$`)
)

func withoutProgress(line string) string {
	if !strings.Contains(line, "%") {
		return line
	}
	return progressPrefix.ReplaceAllString(line, "$1")
}

// reportsSuccess reports whether a line says that something went well, such as "Suite dynamic succeeded".
func reportsSuccess(line string) bool {
	return successPattern.MatchString(line) && !soundsWrong(line) && !slices.ContainsFunc(wordsOf(line), func(word string) bool {
		return word == "not" || word == "never"
	})
}

// Varies reports whether a title is that of a signature that holds a test's rare errors, which may be unrelated.
func Varies(title string) bool {
	return title == variesWholly || strings.HasSuffix(title, variesSuffix)
}

// IsTally reports whether a title only counts the results of other tests, as in "2 failed, 125 passed".
func IsTally(title string) bool { return tallyPattern.MatchString(title) }

// IsReadable reports whether a title has so few placeholders that it reads like the line it was made from.
func IsReadable(title string) bool {
	return !strings.Contains(title, ellipsis) && len(placeholder.FindAllStringIndex(title, 2)) < 2
}

// HasPlaceholders reports whether a title leaves out anything that the output has.
func HasPlaceholders(title string) bool {
	return strings.Contains(title, ellipsis) || placeholder.MatchString(title)
}

// Quote returns the line of an output that a title was made from, with its real values. It returns the title if
// the title has no placeholders, or if no line has all of the title's words.
func Quote(output, title string) string {
	pattern, varies := strings.CutSuffix(title, variesSuffix)
	if clipped, ok := strings.CutSuffix(pattern, ellipsis); ok {
		// The last word of a clipped title may be incomplete.
		pattern = clipped[:max(0, strings.LastIndex(clipped, " "))]
	}
	words := messageWords(WithValues(pattern))
	if !HasPlaceholders(title) || len(words) == 0 {
		return title
	}
	// Source code above an error has the same words and more, so the line with the fewest words wins.
	best, fewest := "", 0
	for _, line := range splitLines(output) {
		if has := wordsOf(line); containsAll(has, words) && (best == "" || len(has) < fewest) {
			best, fewest = line, len(has)
		}
	}
	if best == "" {
		return title
	}
	// A time or a log level before the message is left out.
	fields := strings.Fields(withoutProgress(strings.TrimPrefix(best, "E ")))
	if start := slices.IndexFunc(fields, func(field string) bool { return slices.Contains(wordsOf(field), words[0]) }); start > 0 {
		titleStart := slices.IndexFunc(strings.Fields(WithValues(pattern)), func(field string) bool { return len(wordsOf(field)) > 0 })
		fields = fields[max(0, start-titleStart):]
	}
	quoted := plain.Clip(plain.Line(strings.Join(fields, " ")), learnedTitleRunes)
	if varies {
		quoted += variesSuffix
	}
	return quoted
}

func containsAll(words, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(word string) bool { return !slices.Contains(words, word) })
}

// Wording returns the words of a title. Titles that differ only in numbers or punctuation have the same wording.
func Wording(title string) string { return wording(title, everyWord) }

// IsDistinctive reports whether a title says enough to name a cause by itself.
func IsDistinctive(title string) bool { return distinctive(placeholders.Replace(title)) }

// NamesAProblem reports whether a title is specific enough to tell one of a test's problems from the others.
func NamesAProblem(title string) bool {
	return tellingWords(placeholders.Replace(title)) >= detailWords && !strings.HasSuffix(title, variesSuffix) && !IsBareTimeout(title)
}

var timeoutWords = strings.Fields(`after async call cancelled context deadline elapsed exceeded execution expired hit limit
	milliseconds minutes operation out reached seconds time timed wait waited waiting while within`)

// IsBareTimeout reports whether a title says that time ran out, and not what the test was waiting for.
// "Test timeout hit after 30s" is bare, and "Timed out waiting for the database" is not.
func IsBareTimeout(title string) bool {
	words := Wording(title)
	return plain.ContainsAny(words, "timeout", "timed out", "deadline") && !slices.ContainsFunc(strings.Fields(words), func(word string) bool {
		return isTelling(word) && !strings.Contains(word, "timeout") && !slices.Contains(timeoutWords, word)
	})
}
