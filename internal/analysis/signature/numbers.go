package signature

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// splitByNumbers gives a separate signature to a failure whose status code differs, such as a 404 after many 503s.
// It also fills in each title with the numbers that all the signature's failures share.
func splitByNumbers(s *history.Snapshot, variants []*variant) {
	type key struct {
		test      history.TestID
		signature history.SignatureID
	}
	var keys []key
	failures := map[key][]numbered{}
	for i := range s.Failures {
		f := &s.Failures[i]
		if numbers := messageNumbers(&s.Variants[f.Variant], s.Numbers[f.Numbers]); len(numbers) > 0 {
			k := key{f.Test, f.Signature}
			if failures[k] == nil {
				keys = append(keys, k)
			}
			failures[k] = append(failures[k], numbered{f, int32(i), numbers})
		}
	}
	firstKeys := map[string]string{}
	for _, v := range slices.Backward(variants) {
		if v.Message >= 0 {
			firstKeys[v.messageLine()] = v.Key
		}
	}
	s.NumberKeys = map[string]int32{}
	split := map[string]history.SignatureID{}
	shared := map[history.SignatureID][]string{}
	for _, k := range keys {
		slices.SortStableFunc(failures[k], func(a, b numbered) int { return cmp.Compare(s.Builds[a.Build].Start, s.Builds[b.Build].Start) })
		// In a shorter history, the signature may have had the key of this test's first variant, or of another test's.
		first := &s.Variants[failures[k][0].Variant]
		message := strings.Split(first.Lines, "\n")[first.Message]
		codes := findCodes(s, failures[k], s.Signatures[k.signature].Key, first.Key, firstKeys[message])
		for _, f := range failures[k] {
			if other := codes.differing(f.numbers); other != "" {
				derived := history.LearnedSignature{Signature: s.Signatures[f.Signature].Signature}
				derived.Key = hashOf(derived.Key, other)
				if _, ok := split[derived.Key]; !ok {
					split[derived.Key] = history.SignatureID(len(s.Signatures))
					s.Signatures = append(s.Signatures, derived)
				}
				f.Signature = split[derived.Key]
			}
			shared[f.Signature] = agree(shared[f.Signature], f.numbers)
		}
	}
	for id := range s.Signatures {
		s.Signatures[id].Title = fillIn(s.Signatures[id].Title, shared[history.SignatureID(id)])
	}
}

// numbersByLine yields each line of an extract that has small numbers, with the line's numbers.
func numbersByLine(lines, all string) iter.Seq2[string, []string] {
	return func(yield func(string, []string) bool) {
		numbers := strings.Fields(all)
		for line := range strings.SplitSeq(lines, "\n") {
			n := strings.Count(line, smallNumber)
			if n > len(numbers) || n > 0 && !yield(line, numbers[:n]) {
				return
			}
			numbers = numbers[n:]
		}
	}
}

func messageNumbers(v *history.Variant, all string) []string {
	if v.Message < 0 || all == "" {
		return nil
	}
	message := strings.Split(v.Lines, "\n")[v.Message]
	for line, numbers := range numbersByLine(v.Lines, all) {
		if line == message {
			return numbers
		}
	}
	return nil
}

// numbered is a failure and the small numbers in its message.
type numbered struct {
	*history.FailureRecord
	index   int32
	numbers []string
}

// codes has an element for each number in a message: the number's first value if it is a code, or else "".
type codes []string

// findCodes goes through a test's failures with one signature and oldest first. A number is a code if it seldom
// changes from one failure to the next on a builder. The keys that shorter histories gave, starting from any of
// some base keys, go into s.NumberKeys.
func findCodes(s *history.Snapshot, failures []numbered, bases ...string) (found codes) {
	changes, previous := make([]int, len(failures[0].numbers)), map[history.BuilderID][]string{}
	for n, f := range failures {
		builder, now, from := s.Builds[f.Build].Builder, codes(slices.Clone(failures[0].numbers)), n
		before, seen := previous[builder]
		if !seen {
			before = failures[max(0, n-1)].numbers
		}
		for i := range now {
			if len(before) != len(f.numbers) || i < len(before) && before[i] != f.numbers[i] {
				changes[i]++
			}
			if changes[i]*minCodeRepeats > n {
				now[i] = ""
			}
		}
		if !slices.Equal(now, found) {
			from = max(0, n-maxRecheckedFailures)
		}
		found, previous[builder] = now, f.numbers
		for _, earlier := range failures[from : n+1] {
			if other := found.differing(earlier.numbers); other != "" {
				for _, base := range bases {
					s.NumberKeys[hashOf(base, other)] = earlier.index
				}
			}
		}
	}
	return found
}

// differing lists the codes among numbers that differ from their first value, as one string.
func (c codes) differing(numbers []string) (spelt string) {
	for i, code := range c {
		if code != "" && len(numbers) == len(c) && numbers[i] != code {
			spelt += " " + numbers[i]
		}
	}
	return spelt
}

// agree merges two lists of numbers, putting a placeholder where they differ. An empty list is unknown, and is ignored.
func agree(shared, numbers []string) []string {
	if len(shared) == 0 {
		return slices.Clone(numbers)
	} else if len(numbers) == 0 {
		return shared
	}
	for i := range shared {
		if len(numbers) != len(shared) || numbers[i] != shared[i] {
			shared[i] = number
		}
	}
	return shared
}

func fillIn(title string, numbers []string) string {
	if strings.Count(title, smallNumber) == len(numbers) {
		for _, value := range numbers {
			title = strings.Replace(title, smallNumber, value, 1)
		}
	}
	return plain.Clip(plain.Line(strings.ReplaceAll(title, smallNumber, number)), learnedTitleRunes)
}

// KeyLines is what the store keeps of every failure's output, with its small numbers put back.
func KeyLines(v *history.Variant, numbers string) string {
	lines := v.Lines
	for value := range strings.FieldsSeq(numbers) {
		lines = strings.Replace(lines, smallNumber, value, 1)
	}
	return v.Title + "\n" + lines
}
