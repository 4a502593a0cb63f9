package signature

import (
	"slices"
	"strings"

	"flakeboard/internal/history"
)

// nameGroups gives each group the key of its oldest variant, so that the key stays as the history grows.
func nameGroups(groups [][]*variant) []history.LearnedSignature {
	signatures := make([]history.LearnedSignature, len(groups))
	taken := map[string]bool{}
	for i, group := range groups {
		oldest, learned := group[0], &signatures[i]
		learned.Signature = oldest.Signature
		if taken[oldest.Key] {
			learned.Key = hashOf(oldest.Key, oldest.Lines)
		}
		taken[learned.Key] = true
		if oldest.Message >= 0 {
			learned.Title, learned.Weak = titleOf(group), oldest.weak
			learned.Blank = oldest.Blank && !saysAnything(oldest.Lines)
		}
		if oldest.Basis == history.BasisText && (oldest.Message < 0 || reportsSuccess(oldest.messageLine())) {
			learned.Title, learned.Weak, learned.Blank = noUsefulOutput, true, true
		}
	}
	addAliases(signatures, groups, taken)
	return signatures
}

// addAliases gives each signature the keys that its variants would have had as groups of their own.
func addAliases(signatures []history.LearnedSignature, groups [][]*variant, taken map[string]bool) {
	type spelling struct {
		group int
		words string
	}
	groupsOfKey, counts := map[string]map[spelling]bool{}, map[spelling]int{}
	for i, group := range groups {
		for _, v := range group {
			addTo(groupsOfKey, v.Key, spelling{i, v.spelling})
		}
	}
	for i, group := range groups {
		for place, v := range group {
			n := counts[spelling{i, v.spelling}]
			counts[spelling{i, v.spelling}]++
			var keys []string
			if n < maxAliases || v.builds > 1 {
				keys = append(keys, v.Key)
			}
			if place > 0 && n < maxAliases && len(groupsOfKey[v.Key]) > 1 {
				keys = append(keys, hashOf(v.Key, v.Lines))
			}
			for _, key := range slices.DeleteFunc(keys, func(key string) bool { return taken[key] }) {
				taken[key] = true
				signatures[i].Aliases = append(signatures[i].Aliases, key)
			}
		}
	}
}

// titleOf is the oldest message of a group, without the words that most of the others lack.
func titleOf(group []*variant) string {
	oldest := group[0]
	if oldest.Basis == history.BasisMessage && oldest.group == oldest.Key &&
		!strings.Contains(oldest.lines[0], smallNumber) {
		return oldest.Title
	}
	counts := map[string]int{}
	messages := 0
	for _, v := range group {
		if v.Message >= 0 {
			messages++
			for _, word := range slices.Compact(slices.Sorted(strings.FieldsSeq(v.messageLine()))) {
				counts[word]++
			}
		}
	}
	words := strings.Fields(oldest.messageLine())
	for i, word := range words {
		if 2*counts[word] < messages && !strings.Contains(word, smallNumber) {
			words[i] = ellipsis
		}
	}
	title := withoutProgress(strings.Join(slices.Compact(words), " "))
	if !strings.HasPrefix(oldest.group, varyingPrefix) {
		return title
	} else if !saysAnything(title) {
		return variesWholly
	}
	return title + variesSuffix
}
