package store

import (
	"github.com/RoaringBitmap/roaring/v2"
	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

// loadRuns works out in which builds each test ran, and keeps only the builds at which that changes.
func (l *loader) loadRuns() error {
	s := l.snapshot
	s.Tested, s.Edges = bitset.New(uint(len(s.Builds))), make([][]history.BuildID, l.testRows)
	before := roaring.New()
	for _, builder := range s.Builders {
		sets, err := l.newBuilderRuns(builder)
		if err != nil {
			return err
		}
		previous := history.NoBuild
		for build := builder.First; build < builder.End; build++ {
			if !l.countsAsRun(build) {
				continue
			}
			s.Tested.Set(uint(build))
			if sets.runsAlike(previous, build) {
				continue
			}
			addEdge := func(test uint32) bool {
				s.Edges[test] = append(s.Edges[test], build)
				return true
			}
			if sets.followsOn(previous, build) {
				err = sets.eachChange(previous, build, func(test uint32, ran bool) {
					if ran && before.CheckedAdd(test) || !ran && before.CheckedRemove(test) {
						addEdge(test)
					}
				})
			} else {
				ran := roaring.New()
				err = sets.run(build, ran)
				roaring.Xor(before, ran).Iterate(addEdge)
				before = ran
			}
			if err != nil {
				return err
			}
			previous = build
		}
	}
	return nil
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
