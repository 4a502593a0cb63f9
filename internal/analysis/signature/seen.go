package signature

import (
	"maps"
	"slices"
)

// Seen is the set of errors, or of actual values, that a flake's outputs have had.
type Seen struct {
	// Keys are sorted hashes.
	Keys []string
	// Varies means that the outputs often have an item of their own, so a new item means nothing. Keys is then empty.
	Varies bool
}

// newSeen takes the items of each output.
func newSeen(outputs [][]item) Seen {
	counts := countOutputs(outputs)
	unique := 0
	for _, items := range outputs {
		if slices.ContainsFunc(items, func(i item) bool { return counts[i.key] == 1 }) {
			unique++
		}
	}
	if len(counts) > maxItems || unique >= minUniqueOutputs && float64(unique) >= minNewLines*float64(len(outputs)) {
		return Seen{Varies: true}
	}
	return Seen{Keys: slices.Sorted(maps.Keys(counts))}
}

// countOutputs returns how many outputs have each key.
func countOutputs(outputs [][]item) map[string]int {
	counts := map[string]int{}
	for _, items := range outputs {
		inOutput := map[string]bool{}
		for _, i := range items {
			if !inOutput[i.key] {
				inOutput[i.key] = true
				counts[i.key]++
			}
		}
	}
	return counts
}

// firstNew returns the text of the first item that is not in the set.
func (s Seen) firstNew(items []item) (text string, found bool) {
	for _, i := range items {
		if _, known := slices.BinarySearch(s.Keys, i.key); !known && !s.Varies {
			return fillIn(i.text, nil), true
		}
	}
	return "", false
}
