package signature

import (
	"cmp"
	"maps"
	"slices"

	"flakeboard/internal/history"
)

// PossibleKeys returns the keys that signatures may have had in any shorter history, each with a failure that had it.
// The failure is an index in Snapshot.Failures. As the history grows, keys are added and none is taken away, so that
// a page that was published under a key can always lead on.
func PossibleKeys(s *history.Snapshot) map[string]int32 {
	first, failures := make([]int32, len(s.Variants)), make([]int, len(s.Variants))
	startOf := func(i int32) int64 { return s.Builds[s.Failures[i].Build].Start }
	var used []history.VariantID
	for i, f := range s.Failures {
		if failures[f.Variant]++; failures[f.Variant] == 1 {
			used, first[f.Variant] = append(used, f.Variant), int32(i)
		} else if startOf(int32(i)) < startOf(first[f.Variant]) {
			first[f.Variant] = int32(i)
		}
	}
	slices.SortFunc(used, func(a, b history.VariantID) int {
		return cmp.Or(cmp.Compare(startOf(first[a]), startOf(first[b])), cmp.Compare(a, b))
	})

	// The oldest variant of a message that recurs gives its key to all the others.
	leaders, leads := map[string]history.VariantID{}, map[history.VariantID]bool{}
	for _, id := range used {
		message := Wording(s.Variants[id].Title)
		if leader, seen := leaders[message]; seen {
			leads[leader] = true
		} else {
			leaders[message] = id
		}
	}

	keys, variantsOfKey, variantsOfTest := map[string]int32{}, map[string]int{}, map[history.TestID]int{}
	for _, id := range used {
		v, test := &s.Variants[id], s.Failures[first[id]].Test
		variantsOfKey[v.Key]++
		variantsOfTest[test]++
		// A test that prints a new message each time must not get a page for each message.
		isCommon := failures[id] > 1 || leads[id] || variantsOfTest[test] <= maxAliases
		if _, known := keys[v.Key]; !known && (isCommon || variantsOfKey[v.Key] > 1) {
			keys[v.Key] = first[id]
		}
		if variantsOfKey[v.Key] > 1 && isCommon {
			keys[hashOf(v.Key, v.Lines)] = first[id]
		}
	}
	maps.Copy(keys, s.NumberKeys)
	return keys
}
