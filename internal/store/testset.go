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

// difference is a row of the rosters table. Either set is nil if it did not change.
type difference struct{ ran, skipped *roaring.Bitmap }

// deltaChain replays the test sets of one series. A difference undoes itself, so the chain moves both ways.
type deltaChain struct {
	testSet
	differences []difference
}

func loadDeltaChain(db *session, series int64) (*deltaChain, error) {
	c := &deltaChain{testSet: *emptyTestSet()}
	var ran, skipped []byte
	const query = "SELECT ran, skipped FROM rosters WHERE series = ? ORDER BY number"
	return c, db.each(query, columns{&ran, &skipped}, func() (err error) {
		var d difference
		if d.ran, err = decodeDifference(ran); err == nil {
			d.skipped, err = decodeDifference(skipped)
		}
		c.differences = append(c.differences, d)
		return err
	}, series)
}

func decodeDifference(encoded []byte) (changed *roaring.Bitmap, err error) {
	if len(encoded) == 0 {
		return changed, nil
	}
	changed = roaring.New()
	if _, err := changed.FromUnsafeBytes(encoded); err != nil || changed.Validate() != nil {
		return nil, damageError("a set of tests cannot be read")
	}
	// A store of a billion tests is a damaged one, whose set must not be made.
	if !changed.IsEmpty() && changed.Maximum() >= 1<<30 {
		return nil, damageError("a set of tests names one that is missing")
	}
	return changed, nil
}

// between returns the differences that lead from one test set to another.
func (c *deltaChain) between(from, to int32) ([]difference, error) {
	if to < 0 || int(to) > len(c.differences) {
		return nil, damageError("a set of tests is missing")
	}
	return c.differences[min(from, to):max(from, to)], nil
}

// seek makes the chain hold the test set of that number.
func (c *deltaChain) seek(number int32) error {
	differences, err := c.between(c.number, number)
	if err != nil {
		return err
	}
	for _, d := range differences {
		flip(c.ran, d.ran)
		flip(c.skipped, d.skipped)
	}
	c.number = number
	return nil
}

// flip takes a few changes one by one, since Xor copies each part of the set that it touches.
func flip(tests, changed *roaring.Bitmap) {
	const few = 256
	switch {
	case changed == nil:
	case changed.GetCardinality() > few:
		// A set that is held as runs is slow to change.
		tests.Xor(roaring.BitmapOf(changed.ToArray()...))
	default:
		changed.Iterate(func(test uint32) bool {
			if tests.Contains(test) {
				tests.Remove(test)
			} else {
				tests.Add(test)
			}
			return true
		})
	}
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
