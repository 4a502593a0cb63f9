package store

import (
	"math/bits"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

// loadRuns works out in which builds each test ran, and keeps only the builds at which that changes.
func (l *loader) loadRuns() error {
	s := l.snapshot
	size := l.testRows
	s.Tested, s.Edges = bitset.New(uint(len(s.Builds))), make([][]history.BuildID, size)
	before, ran := bitset.New(size), bitset.New(size)
	for _, builder := range s.Builders {
		sets, err := l.newBuilderRuns(builder)
		if err != nil {
			return err
		}
		for build := builder.First; build < builder.End; build++ {
			if !l.countsAsRun(build) {
				continue
			}
			if err := sets.run(build, ran.ClearAll()); err != nil {
				return err
			}
			s.Tested.Set(uint(build))
			l.addEdges(build, before, ran)
			before, ran = ran, before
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

func (l *loader) addEdges(build history.BuildID, before, now *bitset.BitSet) {
	edges, was := l.snapshot.Edges, before.Words()
	for i, word := range now.Words() {
		for changed := word ^ was[i]; changed != 0; changed &= changed - 1 {
			test := i*64 + bits.TrailingZeros64(changed)
			edges[test] = append(edges[test], build)
		}
	}
}
