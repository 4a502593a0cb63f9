package store

import (
	"github.com/RoaringBitmap/roaring/v2"
)

// testSet is the tests of one step. Its cost follows their number, and not that of all the tests in the store.
type testSet struct {
	// number is its place in its series; 0 is the empty test set.
	number       int32
	ran, skipped *roaring.Bitmap
}

func emptyTestSet() *testSet { return &testSet{ran: roaring.New(), skipped: roaring.New()} }

// difference is a row of the rosters table.
type difference struct{ ran, skipped []byte }

// deltaChain replays the test sets of one series. A difference undoes itself, so the chain moves both ways.
type deltaChain struct {
	testSet
	differences []difference
}

func loadDeltaChain(db *session, series int64) (*deltaChain, error) {
	differences, err := list(db, "SELECT ran, skipped FROM rosters WHERE series = ? ORDER BY number",
		func(d *difference) columns { return columns{&d.ran, &d.skipped} }, series)
	return &deltaChain{testSet: *emptyTestSet(), differences: differences}, err
}

// seek makes the chain hold the test set of that number.
func (c *deltaChain) seek(number int32) error {
	if number < 0 || int(number) > len(c.differences) {
		return damageError("a set of tests is missing")
	}
	for _, d := range c.differences[min(c.number, number):max(c.number, number)] {
		if err := flip(c.ran, d.ran); err != nil {
			return err
		}
		if err := flip(c.skipped, d.skipped); err != nil {
			return err
		}
	}
	c.number = number
	return nil
}

func flip(tests *roaring.Bitmap, encoded []byte) error {
	if len(encoded) == 0 {
		return nil
	}
	var changed roaring.Bitmap
	if err := changed.UnmarshalBinary(encoded); err != nil || changed.Validate() != nil {
		return damageError("a set of tests cannot be read")
	}
	// A store of a billion tests is a damaged one, whose set must not be made.
	if !changed.IsEmpty() && changed.Maximum() >= 1<<30 {
		return damageError("a set of tests names one that is missing")
	}
	tests.Xor(&changed)
	return nil
}

// addTestSet gives the test set its number in the series, and stores how it differs from the last one, if it does.
func (c *cache) addTestSet(series int64, next *testSet) error {
	if next.ran.IsEmpty() && next.skipped.IsEmpty() {
		return nil
	}
	head, err := c.head(series)
	if err != nil {
		return err
	}
	ran, err := encodeDifference(head.ran, next.ran)
	if err != nil {
		return err
	}
	skipped, err := encodeDifference(head.skipped, next.skipped)
	if err != nil {
		return err
	}
	next.number = head.number
	if ran == nil && skipped == nil {
		return nil
	}
	next.number++
	*head = *next
	return c.db.exec("INSERT INTO rosters VALUES (?, ?, ?, ?)", series, next.number, ran, skipped)
}

// head returns the last test set of a series.
func (c *cache) head(series int64) (*testSet, error) {
	if head, ok := c.heads[series]; ok {
		return head, nil
	}
	chain, err := loadDeltaChain(c.db, series)
	if err != nil {
		return nil, err
	}
	if err := chain.seek(int32(len(chain.differences))); err != nil {
		return nil, err
	}
	if len(c.heads) >= maxCached {
		clear(c.heads)
	}
	head := chain.testSet
	c.heads[series] = &head
	return &head, nil
}

func encodeDifference(from, to *roaring.Bitmap) ([]byte, error) {
	changed := roaring.Xor(from, to)
	if changed.IsEmpty() {
		return nil, nil
	}
	changed.RunOptimize()
	return changed.ToBytes()
}

// chains loads each series as it is first needed.
type chains struct {
	db     *session
	loaded map[int32]*deltaChain
	empty  *deltaChain
}

func newChains(db *session) chains {
	return chains{db: db, loaded: map[int32]*deltaChain{}, empty: &deltaChain{testSet: *emptyTestSet()}}
}

// at returns the chain of a series, moved to the test set of that number.
func (c chains) at(series, number int32) (found *deltaChain, err error) {
	if number == 0 {
		return c.empty, nil
	}
	if found = c.loaded[series]; found == nil {
		if found, err = loadDeltaChain(c.db, int64(series)); err != nil {
			return nil, err
		}
		c.loaded[series] = found
	}
	return found, found.seek(number)
}
