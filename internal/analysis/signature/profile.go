package signature

import (
	"maps"
	"slices"
	"strings"

	"flakeboard/internal/history"
)

// Profile sums up what the failures of one signature have printed, for comparison with a fresh failure.
type Profile struct {
	Basis history.Basis
	// Keys are the keys that the rules gave the failures.
	Keys []string
	// Hashes stand in for all the fields below in a profile from NewHashedProfile.
	Hashes []string
	// Message holds the words common to all the failures' messages, and Words every word printed. Both are sorted.
	Message, Words []string
	// Codes holds the small numbers of each line that has been seen often enough to tell which never vary.
	Codes map[string][]string
	// Whole means that Words covers at least one whole output, and not only extracts.
	Whole bool
	// Constant means that several failures were seen, and all had the same extract.
	Constant bool
	// MessageVaries, ErrorsVary and OtherLinesVary say where later failures have brought new words.
	MessageVaries, ErrorsVary, OtherLinesVary bool
}

// Sample is a stored failure. Output is empty if it was not kept.
type Sample struct {
	Variant         *history.Variant
	Test            string
	Numbers, Output string
}

// NewProfile sums up some failures, given oldest first.
func NewProfile(samples []Sample) Profile {
	p := Profile{Basis: samples[0].Variant.Basis, Codes: map[string][]string{}}
	sightings := map[string]int{}
	words := map[string]bool{}
	seen := map[*history.Variant]bool{}
	var newErrors, newLines, outputs float64
	for i, s := range samples {
		for line, numbers := range numbersByLine(s.Variant.Lines, s.Numbers) {
			p.Codes[line] = agree(p.Codes[line], numbers)
			sightings[line]++
		}
		if !seen[s.Variant] {
			seen[s.Variant] = true
			p.addVariant(s.Variant, i == 0)
			if addLines(words, strings.Split(s.Variant.Lines, "\n")) && i > 0 {
				newErrors++
			}
		}
		if s.Output != "" {
			if addLines(words, maskedLines(s.Test, s.Output)) && p.Whole {
				newLines++
			}
			addLines(words, strings.Split(s.Output, "\n"))
			p.Whole = true
			outputs++
		}
	}
	maps.DeleteFunc(p.Codes, func(line string, _ []string) bool { return sightings[line] < minCodeSightings })
	p.Constant = len(seen) == 1 && len(samples) >= minCodeSightings && p.Basis != history.BasisCode
	p.ErrorsVary = newErrors > 0 && newErrors >= minNewLines*float64(len(samples)-1)
	p.OtherLinesVary = newLines > 0 && newLines >= minNewLines*(outputs-1)
	p.Words = slices.Sorted(maps.Keys(words))
	return p
}

func (p *Profile) addVariant(v *history.Variant, first bool) {
	if !slices.Contains(p.Keys, v.Key) && len(p.Keys) < maxAliases {
		p.Keys = append(p.Keys, v.Key)
	}
	if v.Message < 0 {
		return
	}
	words := distinctWords(Wording(strings.Split(v.Lines, "\n")[v.Message]))
	if first || p.Message == nil && !p.MessageVaries {
		p.Message = words
	}
	p.MessageVaries = p.MessageVaries || !slices.Equal(words, p.Message)
	p.Message = slices.DeleteFunc(p.Message, func(word string) bool { return !slices.Contains(words, word) })
}

// addLines adds the words of some lines to a set, and reports whether any line was mostly new to it.
func addLines(known map[string]bool, lines []string) (anyNew bool) {
	anyNew = slices.ContainsFunc(lines, func(line string) bool {
		return isNewLine(line, func(word string) bool { return known[word] })
	})
	for _, line := range lines {
		for _, word := range wordsOf(line) {
			known[word] = true
		}
	}
	return anyNew
}

func isNewLine(line string, known func(string) bool) bool {
	words := distinctWords(line)
	unknown := len(slices.DeleteFunc(slices.Clone(words), known))
	return unknown >= minNewWords && newWordOdds*unknown >= len(words)
}

func distinctWords(text string) []string {
	return slices.Compact(slices.Sorted(slices.Values(wordsOf(text))))
}

// maskedLines is all that a test printed but its stack, which differs from one system to the next.
func maskedLines(test, output string) (lines []string) {
	t := newTranscript(test, output)
	for _, line := range t.lines {
		if _, isFrame := parseFrame(line); !isFrame && !isAtFrame(line) {
			masked, _ := t.mask(line)
			lines = append(lines, masked)
		}
	}
	return lines
}

// Fresh is a failure that is being checked, and is not in the store.
type Fresh struct {
	*history.Failure
	extract, whole []string
}

// NewFresh signs a failure, and prepares it for comparing.
func NewFresh(f *history.Failure) Fresh {
	Sign(f)
	return Fresh{f, strings.Split(f.Extract.Lines, "\n"), maskedLines(f.Test, f.Output)}
}

// HasMessage reports whether a fresh failure has the profile's signature. Like Learn, it compares wordings.
func (p *Profile) HasMessage(f Fresh) bool {
	if p.isHashed() {
		return slices.Contains(p.Keys, f.Signature.Key) || p.hashedDifference(f) == ""
	}
	sameKey := slices.Contains(p.Keys, f.Signature.Key)
	if p.goesByKey(f, sameKey) {
		return sameKey
	}
	recurs := everyWord
	if p.MessageVaries {
		recurs = func(word string) bool { return slices.Contains(p.Message, word) }
	}
	return slices.ContainsFunc(f.extract, func(line string) bool {
		if start, isCut := beforeCut(line); isCut && p.MessageVaries && slices.Equal(distinctWords(Wording(start)), p.Message) {
			return true
		}
		return slices.Equal(distinctWords(wording(line, recurs)), p.Message)
	})
}

// goesByKey reports whether the rules alone decide the signature, as for a crash, so that no message is compared.
func (p *Profile) goesByKey(f Fresh, sameKey bool) bool {
	if hasMessage := len(p.Message) > 0 || p.MessageVaries; !hasMessage || f.Extract.Basis == history.BasisCode {
		return true
	}
	// An exception's key includes its place in the code. Another place matches only if several already share the message.
	return p.Basis == history.BasisMessage && (sameKey || len(p.Keys) == 1)
}

// Difference is the stricter check for a fresh failure that passed HasMessage. It says how the rest of the output
// differs from the profile, and returns "" if it does not. Words in others, the test's other profiles, are not new.
func (p *Profile) Difference(f Fresh, others ...*Profile) string {
	if p.isHashed() {
		return p.hashedDifference(f)
	}
	known := func(word string) bool {
		return p.has(word) || slices.ContainsFunc(others, func(other *Profile) bool { return other.has(word) })
	}
	for line, numbers := range numbersByLine(f.Extract.Lines, f.Numbers) {
		for i, code := range p.Codes[line] {
			if len(numbers) == len(p.Codes[line]) && code != number && code != numbers[i] {
				return "it has " + numbers[i] + " where the flake has always had " + code
			}
		}
	}
	for _, line := range f.extract {
		if p.Constant && severityOf(line) != neutral && p.departsFrom(line, known) {
			return "it says “" + fillIn(line, nil) + "”, and the flake has always said the same"
		}
	}
	compareWhole := p.Whole && p.Basis != history.BasisCode
	if compareWhole && f.IsMostlyNew(known) {
		return "most of its output is new"
	}
	// steady holds the lines of the kind that has not varied so far. A new line among them is a difference.
	var steady []string
	switch {
	case compareWhole && !p.ErrorsVary && !p.OtherLinesVary:
		steady = f.whole
	case !p.ErrorsVary:
		steady = slices.DeleteFunc(slices.Clone(f.extract), func(line string) bool { return severityOf(line) == neutral })
	}
	for _, line := range steady {
		if isNewLine(line, known) && (severityOf(line) != neutral || len(steady) <= firstErrorLines+lastErrorLines) {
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
	return slices.ContainsFunc(wordsOf(line), func(word string) bool { return !known(word) })
}

func (p *Profile) has(word string) bool {
	_, found := slices.BinarySearch(p.Words, word)
	return found
}

// IsMostlyNew reports whether too many of a fresh failure's words are unknown.
func (f Fresh) IsMostlyNew(known func(string) bool) bool {
	// New words that occur only in paths do not count, since another machine has other paths.
	if !slices.ContainsFunc(wordsOf(strings.Join(f.whole, " ")), func(word string) bool { return !known(word) }) {
		return false
	}
	words := distinctWords(f.Output)
	unknown := len(slices.DeleteFunc(slices.Clone(words), known))
	return float64(unknown) >= maxNewWords*float64(len(words))
}

// IsMadeOf reports whether a fresh failure mostly consists of words that the profiles have printed.
// It is false for a failure that names a place in the code, such as a crash, which must match by key.
func (f Fresh) IsMadeOf(profiles []*Profile) bool {
	return f.Extract.Basis != history.BasisCode && !f.IsMostlyNew(func(word string) bool {
		return slices.ContainsFunc(profiles, func(p *Profile) bool { return p.has(word) })
	})
}
