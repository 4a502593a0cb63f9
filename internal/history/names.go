package history

import (
	"hash/maphash"
	"strings"
)

// Names numbers test names, so that a set of 100,000 tests is a small bitmap
// and each name is hashed once a log. It is not safe for concurrent use: give
// each goroutine its own, reuse it from log to log, and store the builds made
// with it from that same goroutine.
//
// Most of the time spent reading a log goes to cache misses in this table. It is
// smaller than a map, and FindAll overlaps the misses. With a map, the "lit"
// benchmark takes about 15% more time and 10% more memory.
type Names struct {
	seed maphash.Seed
	// slots is an open hash table, whose size is a power of two.
	slots []slot
	names []string
	// text holds the latest names end to end, which saves an allocation for each.
	text strings.Builder
}

type slot struct {
	hash uint32
	// after is the name's number plus one, and zero in a free slot.
	after uint32
}

// NewNames returns an empty table.
func NewNames() *Names { return &Names{seed: maphash.MakeSeed(), slots: make([]slot, 64)} }

// Number returns the number of a name, and assigns the next one to a new name.
func (n *Names) Number(name []byte) uint32 {
	hash := n.hash(name)
	found := n.slotOf(name, hash)
	if found.after != 0 {
		return found.after - 1
	}
	n.names = append(n.names, n.keep(name))
	*found = slot{hash, uint32(len(n.names))}
	if 2*len(n.names) > len(n.slots) {
		n.grow()
	}
	return uint32(len(n.names) - 1)
}

// Find returns the number of a name that has one.
func (n *Names) Find(name []byte) (uint32, bool) {
	after := n.slotOf(name, n.hash(name)).after
	return after - 1, after != 0
}

// FindBatch is the most names that FindAll takes, and NoNumber what it gives for a new one.
const (
	FindBatch = 64
	NoNumber  = ^uint32(0)
)

// FindAll is Find for many names, and several times as fast. Each loop has one
// load from memory a name, on which no branch depends, so the processor makes them all at once.
func (n *Names) FindAll(names [][]byte) (numbers [FindBatch]uint32) {
	var hashes [FindBatch]uint32
	var guesses [FindBatch]string
	var ends [FindBatch]byte
	for i, name := range names {
		hashes[i] = n.hash(name)
	}
	mask := uint32(len(n.slots) - 1)
	for i := range names {
		numbers[i] = n.slots[hashes[i]&mask].after
	}
	for i := range names {
		at := hashes[i] & mask
		for numbers[i] != 0 && n.slots[at].hash != hashes[i] {
			at = (at + 1) & mask
			numbers[i] = n.slots[at].after
		}
	}
	for i := range names {
		if numbers[i] != 0 {
			guesses[i] = n.names[numbers[i]-1]
		}
	}
	for i := range names {
		if guess := guesses[i]; guess != "" {
			ends[i] = guess[0] ^ guess[len(guess)-1]
		}
	}
	for i, name := range names {
		if len(name) == 0 || ends[i] != name[0]^name[len(name)-1] || guesses[i] != string(name) {
			numbers[i] = n.slotOf(name, hashes[i]).after
		}
		numbers[i]--
	}
	return numbers
}

// Name is the inverse of Number.
func (n *Names) Name(number uint32) string { return n.names[number] }

// Len is how many names have a number.
func (n *Names) Len() int { return len(n.names) }

func (n *Names) hash(name []byte) uint32 { return uint32(maphash.Bytes(n.seed, name)) }

// slotOf returns the slot that holds a name, or the free one where it belongs.
func (n *Names) slotOf(name []byte, hash uint32) *slot {
	for at := hash; ; at++ {
		s := &n.slots[at&uint32(len(n.slots)-1)]
		if s.after == 0 || s.hash == hash && n.names[s.after-1] == string(name) {
			return s
		}
	}
}

func (n *Names) keep(name []byte) string {
	if n.text.Len()+len(name) > n.text.Cap() {
		size := max(len(name), min(2*n.text.Cap(), 256<<10), 1<<10)
		n.text = strings.Builder{}
		n.text.Grow(size)
	}
	n.text.Write(name)
	return n.text.String()[n.text.Len()-len(name):]
}

func (n *Names) grow() {
	old := n.slots
	n.slots = make([]slot, 2*len(old))
	mask := uint32(len(n.slots) - 1)
	for _, s := range old {
		if s.after == 0 {
			continue
		}
		at := s.hash & mask
		for n.slots[at].after != 0 {
			at = (at + 1) & mask
		}
		n.slots[at] = s
	}
}
