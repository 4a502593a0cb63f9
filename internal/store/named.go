package store

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

// EachStep calls visit, in order and until it returns false, with each step of each
// wanted build, and then with nil.
func (r *Reader) EachStep(
	wanted func(history.BuildID) bool, visit func(history.BuildID, *history.NamedStep) bool,
) error {
	return r.read(func() error {
		build := history.BuildID(0)
		for _, end := range r.rows.builderEnds {
			for chains := newChains(r.db); build < end; build++ {
				if !wanted(build) {
					continue
				}
				if more, err := r.visitSteps(build, chains, visit); err != nil || !more {
					return err
				}
			}
		}
		return nil
	})
}

func (r *Reader) visitSteps(
	build history.BuildID, chains chains, visit func(history.BuildID, *history.NamedStep) bool,
) (more bool, err error) {
	type row struct {
		step
		history.NamedStep
	}
	steps, err := list(r.db,
		"SELECT series, roster, text, tests, skipped FROM steps JOIN labels ON labels.id = format WHERE build = ?",
		func(s *row) columns { return columns{&s.series, &s.tested, &s.Format, &s.Tests, &s.SkippedTests} },
		r.rows.buildRows[build])
	if err != nil {
		return false, err
	}
	for _, s := range steps {
		chain, err := chains.at(s.series, s.tested)
		if err != nil {
			return false, err
		}
		s.Ran, s.Skipped = r.byTestID(chain.ran), r.byTestID(chain.skipped)
		if !visit(build, &s.NamedStep) {
			return false, nil
		}
	}
	return visit(build, nil), nil
}

// byTestID turns a set of rows into a new set of TestIDs.
func (r *Reader) byTestID(rows *roaring.Bitmap) *roaring.Bitmap {
	tests := func(yield func(uint32) bool) {
		rows.Iterate(func(row uint32) bool {
			test := lookUp(r.testsByRow, int(row))
			return test < 0 || yield(uint32(test))
		})
	}
	// Setting bits is quicker than sorting, unless the tests are few among many.
	if int(rows.GetCardinality()) < r.tests/64 {
		return roaring.BitmapOf(slices.Sorted(tests)...)
	}
	bits := bitset.New(uint(r.tests))
	for test := range tests {
		bits.Set(uint(test))
	}
	return roaring.FromDense(bits.Words(), true)
}
