package store

import (
	"github.com/RoaringBitmap/roaring/v2"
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

func (c *cache) translate(set history.TestSet, pick func(*translator) *translation) *roaring.Bitmap {
	if set.Len() == 0 {
		return roaring.New()
	}
	t := c.translatorOf(set.Names)
	idOf := func(number uint32) uint32 {
		if t.ids[number] == 0 {
			t.ids[number] = c.tests.id(set.Names.Name(number)) + 1
		}
		return t.ids[number] - 1
	}
	if set.Bits == nil {
		ids := roaring.New()
		for _, number := range set.Few {
			ids.Add(idOf(number))
		}
		return ids
	}
	last := pick(t)
	last.from.InPlaceSymmetricDifference(set.Bits)
	for number := range last.from.EachSet() {
		last.to.Flip(uint(idOf(uint32(number))))
	}
	set.Bits.CopyFull(&last.from)
	return roaring.FromDense(last.to.Words(), true)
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
