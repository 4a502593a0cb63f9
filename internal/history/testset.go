package history

import (
	"iter"
	"slices"

	"github.com/bits-and-blooms/bitset"
)

// NewSet returns a set of the given tests.
func (n *Names) NewSet(tests ...string) TestSet {
	set := TestSet{Names: n, Bits: bitset.New(0)}
	for _, test := range tests {
		set.Add(test)
	}
	return set
}

// TestSet is a set of test names. The zero value is empty and read-only.
type TestSet struct {
	Names *Names
	// Bits is indexed by the numbers of Names.
	Bits *bitset.BitSet
	// Few holds those numbers instead, in order, in a read-only set without Bits.
	Few []uint32
}

// SetOf returns a read-only set of the tests with these numbers, in whichever form is smaller.
func (n *Names) SetOf(numbers []uint32) TestSet {
	const bitsPerNumber = 32
	if n.Len() > bitsPerNumber*len(numbers) {
		return TestSet{Names: n, Few: slices.Compact(slices.Sorted(slices.Values(numbers)))}
	}
	set := TestSet{Names: n, Bits: bitset.New(uint(n.Len()))}
	for _, number := range numbers {
		set.Bits.Set(uint(number))
	}
	return set
}

// Add puts a test into the set.
func (s TestSet) Add(test string) { s.Bits.Set(uint(s.Names.Number([]byte(test)))) }

// Has reports whether the test is in the set.
func (s TestSet) Has(test string) bool {
	if s.Names == nil {
		return false
	}
	number, ok := s.Names.Find([]byte(test))
	if s.Bits == nil {
		_, found := slices.BinarySearch(s.Few, number)
		return ok && found
	}
	return ok && s.Bits.Test(uint(number))
}

// Len is the number of tests in the set.
func (s TestSet) Len() int {
	if s.Bits == nil {
		return len(s.Few)
	}
	return int(s.Bits.Count())
}

// All yields the tests in the order in which Names first saw them.
func (s TestSet) All() iter.Seq[string] {
	return func(yield func(string) bool) {
		if s.Bits == nil {
			for _, number := range s.Few {
				if !yield(s.Names.names[number]) {
					return
				}
			}
			return
		}
		for number := range s.Bits.EachSet() {
			if !yield(s.Names.names[number]) {
				return
			}
		}
	}
}
