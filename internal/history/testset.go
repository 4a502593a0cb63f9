package history

import (
	"iter"

	"github.com/bits-and-blooms/bitset"
)

// Names numbers test names, so that a set of 100,000 tests is a small bitmap
// and each name is hashed once a log. It is not safe for concurrent use: give
// each goroutine its own, reuse it from log to log, and store the builds made
// with it from that same goroutine.
type Names struct {
	numbers map[string]uint32
	names   []string
}

// NewNames returns an empty table.
func NewNames() *Names { return &Names{numbers: map[string]uint32{}} }

// Number returns the number of a name, and assigns the next one to a new name.
func (n *Names) Number(name []byte) uint32 {
	if number, ok := n.numbers[string(name)]; ok {
		return number
	}
	number, kept := uint32(len(n.names)), string(name)
	n.numbers[kept] = number
	n.names = append(n.names, kept)
	return number
}

// Find returns the number of a name that has one.
func (n *Names) Find(name []byte) (uint32, bool) {
	number, ok := n.numbers[string(name)]
	return number, ok
}

// Name is the inverse of Number.
func (n *Names) Name(number uint32) string { return n.names[number] }

// Len is how many names have a number.
func (n *Names) Len() int { return len(n.names) }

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
}

// Add puts a test into the set.
func (s TestSet) Add(test string) { s.Bits.Set(uint(s.Names.Number([]byte(test)))) }

// Has reports whether the test is in the set.
func (s TestSet) Has(test string) bool {
	if s.Bits == nil {
		return false
	}
	number, ok := s.Names.numbers[test]
	return ok && s.Bits.Test(uint(number))
}

// Len is the number of tests in the set.
func (s TestSet) Len() int {
	if s.Bits == nil {
		return 0
	}
	return int(s.Bits.Count())
}

// All yields the tests in the order in which Names first saw them.
func (s TestSet) All() iter.Seq[string] {
	return func(yield func(string) bool) {
		if s.Bits == nil {
			return
		}
		for number := range s.Bits.EachSet() {
			if !yield(s.Names.names[number]) {
				return
			}
		}
	}
}
