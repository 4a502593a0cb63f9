package history_test

import (
	"fmt"
	"slices"
	"testing"

	"flakeboard/internal/history"
)

// So many names make some share a hash.
func TestNamesKeepTheirNumbers(t *testing.T) {
	const known = 200_000
	all := [][]byte{{}}
	for i := range known + 1000 {
		all = append(all, fmt.Appendf(nil, "Suite :: %d.test", i))
	}
	names := history.NewNames()
	for i, name := range all[:known] {
		if got := names.Number(name); got != uint32(i) {
			t.Fatalf("new name %q has number %d, want %d", name, got, i)
		}
	}
	next := uint32(0)
	for batch := range slices.Chunk(all, history.FindBatch) {
		numbers := names.FindAll(batch)
		for i, name := range batch {
			number, found := names.Find(name)
			if next >= known && (found || numbers[i] != history.NoNumber) {
				t.Fatalf("%q was never added, and is found", name)
			}
			if next < known && (number != next || numbers[i] != next || names.Name(next) != string(name)) {
				t.Fatalf("%q has numbers %d and %d, want %d", name, number, numbers[i], next)
			}
			next++
		}
	}
}
