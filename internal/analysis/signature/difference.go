package signature

import (
	"cmp"
	"slices"
	"strings"

	"flakeboard/internal/history"
)

// OtherEnding says that a fresh failure is a crash or a timeout and the flake never was, or returns "".
// It needs no output, so it also works for a runner that prints none.
func (p *Profile) OtherEnding(f Fresh) string {
	switch {
	case slices.Contains(p.Kinds, f.Kind):
	case f.Kind == history.KindCrash:
		return "it crashed, and the flake never has"
	case f.Kind == history.KindTimeout && !slices.Contains(p.Keys, f.Signature.Key):
		return "it timed out, and the flake never has"
	case f.Signature.Blank && slices.Equal(p.Kinds, []history.Kind{history.KindCrash}):
		return "it did not crash, and the flake always has"
	}
	return ""
}

// Contradiction says how the error of a fresh failure differs from the profile in a part that has never varied:
// a crash, a second error, another actual value, or a number far outside its range. It returns "" if none differs.
func (p *Profile) Contradiction(f Fresh) string {
	if p.isHashed() {
		return p.Difference(f)
	}
	return cmp.Or(p.OtherEnding(f), p.otherValue(f), p.otherError(f))
}

func (p *Profile) otherValue(f Fresh) string {
	for _, v := range f.values() {
		if usual, ok := p.Ranges[v.key]; ok && usual.excludes(v) {
			return "it has " + formatValue(v.number) + " where the flake has always had " + usual.String()
		}
	}
	return ""
}

func (p *Profile) otherError(f Fresh) string {
	crashes := Seen{Keys: p.Crashes}
	if !p.Whole {
		// Only the first report is on record, as the key.
		if len(f.crashes) == 0 {
			return ""
		}
		crashes.Keys = []string{f.crashes[0].key}
	}
	if text, found := crashes.firstNew(f.crashes); found {
		return "it also reports “" + text + "”"
	}
	if text, found := p.Actual.firstNew(f.actual); found && p.Whole {
		return "the actual output is “" + text + "”, which the flake has never had"
	}
	if text, found := p.Errors.firstNew(f.errors); found && p.Whole {
		return "it also says “" + text + "”"
	}
	return ""
}

// Difference is the stricter check for a fresh failure that passed HasMessage. It says how the rest of the output
// differs from the profile, and returns "" if it does not. Words in others, the test's other profiles, are not new.
// A few new lines of the test's source or logging are no difference.
func (p *Profile) Difference(f Fresh, others ...*Profile) string {
	if p.isHashed() {
		return cmp.Or(p.OtherEnding(f), p.hashedDifference(f))
	}
	known := func(word string) bool {
		return p.has(word) || slices.ContainsFunc(others, func(other *Profile) bool { return other.has(word) })
	}
	return cmp.Or(p.Contradiction(f), p.otherCode(f), p.newWords(f, known))
}

func (p *Profile) otherCode(f Fresh) string {
	for line, numbers := range numbersByLine(f.quiet.Extract.Lines, f.quiet.Numbers) {
		for i, code := range p.Codes[line] {
			if len(numbers) == len(p.Codes[line]) && code != number && code != numbers[i] && !f.isHarmless(line) {
				return "it has " + numbers[i] + " where the flake has always had " + code
			}
		}
	}
	return ""
}

func (p *Profile) newWords(f Fresh, known func(string) bool) string {
	errors := slices.DeleteFunc(strings.Split(f.quiet.Extract.Lines, "\n"), func(line string) bool {
		return severityOf(line) == neutral || f.isHarmless(line)
	})
	for _, line := range errors {
		if p.Constant && p.departsFrom(line, known) {
			return "it says “" + fillIn(line, nil) + "”, and the flake has always said the same"
		}
	}
	compareWhole := p.Whole && p.Basis != history.BasisCode
	if compareWhole && f.isMostlyNewButForEdits(p, known) {
		return "most of its output is new"
	}
	if p.ErrorsVary {
		return ""
	}
	// In a short output, a new line may be an error even if it does not sound like one.
	for _, l := range f.lines {
		mayBeError := severityOf(l.masked) != neutral || isAlarming(l.text) || len(f.lines) <= firstErrorLines+lastErrorLines
		if compareWhole && !p.OtherLinesVary && !l.role.isHarmless() && mayBeError {
			errors = append(errors, l.masked)
		}
	}
	for _, line := range errors {
		if isNewLine(line, known) {
			return "it also says “" + fillIn(line, nil) + "”"
		}
	}
	return ""
}

// departsFrom reports whether a line has a new word, or a large number where the profile always had a small code.
func (p *Profile) departsFrom(line string, known func(string) bool) bool {
	for usual, codes := range p.Codes {
		if _, seen := p.Codes[line]; !seen && !slices.Contains(codes, number) && fillIn(line, nil) == fillIn(usual, nil) {
			return true
		}
	}
	return hasNewWord(line, known)
}
