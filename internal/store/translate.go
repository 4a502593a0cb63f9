package store

import (
	"math/bits"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

// translator turns one reader's sets of tests into sets of the store's ids.
type translator struct {
	// ids holds, for each number of the reader's Names, the test's id plus one.
	ids             []uint32
	passed, skipped translation
}

// translation is the last set that was translated. The next is much like it, so only the difference is looked up.
type translation struct{ from, to bitset.BitSet }

func (c *cache) testSetOf(step *history.Step) *testSet {
	return &testSet{
		ran:     c.translate(step.Passed, func(t *translator) *translation { return &t.passed }),
		skipped: c.translate(step.Skipped, func(t *translator) *translation { return &t.skipped }),
	}
}

func (c *cache) translate(set history.TestSet, pick func(*translator) *translation) *bitset.BitSet {
	if set.Bits == nil || set.Bits.None() {
		return bitset.New(0)
	}
	t := c.translatorOf(set.Names)
	last := pick(t)
	last.from.InPlaceSymmetricDifference(set.Bits)
	for i, changed := range last.from.Words() {
		for ; changed != 0; changed &= changed - 1 {
			number := i*64 + bits.TrailingZeros64(changed)
			if t.ids[number] == 0 {
				t.ids[number] = c.tests.id(set.Names.Name(uint32(number))) + 1
			}
			last.to.Flip(uint(t.ids[number] - 1))
		}
	}
	set.Bits.CopyFull(&last.from)
	return last.to.Clone()
}

func (c *cache) translatorOf(names *history.Names) *translator {
	const maxReaders = 16
	t := c.readers[names]
	if t == nil {
		if len(c.readers) >= maxReaders {
			clear(c.readers)
		}
		t = &translator{}
		c.readers[names] = t
	}
	t.ids = append(t.ids, make([]uint32, names.Len()-len(t.ids))...)
	return t
}
