package store

import (
	"cmp"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

// loadRuns works out in which builds each test ran, and keeps only the builds at which that changes.
func (l *loader) loadRuns() error {
	s := l.snapshot
	s.Tested, s.Edges = bitset.New(uint(len(s.Builds))), make([][]history.BuildID, l.testRows)
	ran := roaring.New()
	for _, builder := range s.Builders {
		sets, err := l.newBuilderRuns(builder)
		if err == nil {
			ran, err = sets.addEdges(builder, ran)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addEdges takes the tests that ran before a builder's first build, and returns those that ran in its last.
func (r *builderRuns) addEdges(builder history.BuilderRecord, before *roaring.Bitmap) (*roaring.Bitmap, error) {
	s := r.snapshot
	previous := history.NoBuild
	// catchUp is for after builds that follow on, which spare the work of making their sets.
	catchUp := func() error {
		if before != nil {
			return nil
		}
		before = roaring.New()
		return r.run(previous, before)
	}
	for build := builder.First; build < builder.End; build++ {
		if !r.countsAsRun(build) {
			continue
		}
		s.Tested.Set(uint(build))
		var changed *roaring.Bitmap
		switch {
		case r.runsAlike(previous, build):
		case r.followsOn(previous, build):
			changed, before = r.changed(previous, build), nil
		default:
			ran := roaring.New()
			if err := cmp.Or(catchUp(), r.run(build, ran)); err != nil {
				return nil, err
			}
			if !ran.Equals(before) {
				changed, before = roaring.Xor(before, ran), ran
			}
		}
		if previous = build; changed != nil {
			changed.Iterate(func(test uint32) bool {
				s.Edges[test] = append(s.Edges[test], build)
				return true
			})
		}
	}
	err := catchUp()
	return before, err
}

func (l *loader) countsAsRun(id history.BuildID) bool {
	build := &l.snapshot.Builds[id]
	if build.Result.Interrupted() || !build.Coverage.Finished() {
		return false
	}
	// Some runners that name only failures give no count either.
	uncounted := build.Coverage == history.Assumed && build.Counts.Tests == 0
	return uncounted || build.Counts.Tests > build.Counts.Skipped
}
