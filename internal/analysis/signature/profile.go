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
	// Hashes stand in for all the fields below, except Kinds, in a profile from NewHashedProfile.
	Hashes []string
	// Message holds the words common to all the failures' messages, and Words every word printed. Both are sorted.
	Message, Words []string
	// Codes holds the small numbers of each line that has been seen often enough to tell which never vary.
	Codes map[string][]string
	// Kinds are the ways in which the failures ended: a plain failure, a crash or a timeout.
	Kinds []history.Kind
	// Crashes holds a sorted hash of each crash, data race or sanitizer report in the outputs.
	Crashes []string
	// Errors are the errors that the runner marked, and Actual the values that the assertions got.
	Errors, Actual Seen
	// Ranges holds the numbers of the error lines, by a hash of the line and the number's position.
	Ranges map[string]Range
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
	Kind            history.Kind
	Test            string
	Numbers, Output string
}

// NewProfile sums up some failures, given oldest first.
func NewProfile(samples []Sample) Profile {
	p := Profile{Basis: samples[0].Variant.Basis, Codes: map[string][]string{}, Ranges: map[string]Range{}}
	sightings := map[string]int{}
	words := map[string]bool{}
	seen := map[*history.Variant]bool{}
	var newErrors, newLines, outputs float64
	var crashes, errors, actual [][]item
	for i, s := range samples {
		if !slices.Contains(p.Kinds, s.Kind) {
			p.Kinds = append(p.Kinds, s.Kind)
		}
		values := valuesOfExtract(s.Variant.Lines, s.Numbers)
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
			r := readOutput(s.Test, s.Output)
			crashes, errors, actual = append(crashes, r.crashes), append(errors, r.errors), append(actual, r.actual)
			values = append(r.values(), values...)
			if addLines(words, r.maskedLines()) && p.Whole {
				newLines++
			}
			// A crash goes by its key, so the words of its long stack would only make the profile large.
			if s.Variant.Basis != history.BasisCode {
				addWords(words, s.Output)
			}
			p.Whole = true
			outputs++
		}
		addValues(p.Ranges, values)
	}
	p.Crashes, p.Errors, p.Actual = slices.Sorted(maps.Keys(countOutputs(crashes))), newSeen(errors), newSeen(actual)
	maps.DeleteFunc(p.Ranges, func(_ string, r Range) bool { return r.Count < minCodeSightings })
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
	isKnown := func(word string) bool { return known[word] }
	lines = slices.DeleteFunc(lines, func(line string) bool { return !hasNewWord(line, isKnown) })
	anyNew = slices.ContainsFunc(lines, func(line string) bool { return isNewLine(line, isKnown) })
	for _, line := range lines {
		addWords(known, line)
	}
	return anyNew
}

// addWords copies each new word, so that the set does not keep the whole text in memory.
func addWords(known map[string]bool, text string) {
	for word := range eachWord(text) {
		if !known[word] {
			known[strings.Clone(word)] = true
		}
	}
}

func isNewLine(line string, known func(string) bool) bool {
	words := distinctWords(line)
	unknown := len(slices.DeleteFunc(slices.Clone(words), known))
	return unknown >= minNewWords && newWordOdds*unknown >= len(words)
}

func distinctWords(text string) []string {
	return slices.Compact(slices.Sorted(slices.Values(wordsOf(text))))
}

// HasMessage reports whether a fresh failure has the profile's signature. Like Learn, it compares wordings.
func (p *Profile) HasMessage(f Fresh) bool {
	if p.isHashed() {
		return slices.Contains(p.Keys, f.Signature.Key) || p.hashedDifference(f) == ""
	}
	return p.hasMessageOf(f.Failure) || f.quiet != f.Failure && p.hasMessageOf(f.quiet)
}

func (p *Profile) hasMessageOf(f *history.Failure) bool {
	sameKey := slices.Contains(p.Keys, f.Signature.Key)
	if p.goesByKey(f, sameKey) {
		return sameKey
	}
	recurs := everyWord
	if p.MessageVaries {
		recurs = func(word string) bool { return slices.Contains(p.Message, word) }
	}
	return slices.ContainsFunc(strings.Split(f.Extract.Lines, "\n"), func(line string) bool {
		if start, isCut := beforeCut(line); isCut && p.MessageVaries && slices.Equal(distinctWords(Wording(start)), p.Message) {
			return true
		}
		return slices.Equal(distinctWords(wording(line, recurs)), p.Message)
	})
}

// goesByKey reports whether the rules alone decide the signature, as for a crash, so that no message is compared.
func (p *Profile) goesByKey(f *history.Failure, sameKey bool) bool {
	if hasMessage := len(p.Message) > 0 || p.MessageVaries; !hasMessage || f.Extract.Basis == history.BasisCode {
		return true
	}
	// An exception's key includes its place in the code. Another place matches only if several already share the message.
	return p.Basis == history.BasisMessage && (sameKey || len(p.Keys) == 1)
}

func (p *Profile) has(word string) bool {
	_, found := slices.BinarySearch(p.Words, word)
	return found
}
