package report

import (
	"cmp"
	"slices"
)

// Counted is an item, such as a test or a platform, and how many failures it had.
type Counted[T any] struct {
	Item     T
	Failures int
}

// countUp counts the failures of each item, and returns the commonest item first. Ties keep their order.
func countUp[T comparable](failures []int32, item func(failure int32) T) []Counted[T] {
	var counted []Counted[T]
	places := map[T]int{}
	for _, failure := range failures {
		key := item(failure)
		if _, ok := places[key]; !ok {
			places[key] = len(counted)
			counted = append(counted, Counted[T]{Item: key})
		}
		counted[places[key]].Failures++
	}
	slices.SortStableFunc(counted, func(a, b Counted[T]) int { return cmp.Compare(b.Failures, a.Failures) })
	return counted
}

// filter returns a new slice of the wanted items.
func filter[T any](items []T, wanted func(T) bool) (kept []T) {
	for _, item := range items {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return slices.Clip(kept)
}

// count is 1 for true and 0 for false.
func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}
