package store

import (
	"math/bits"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

// loadRuns works out in which builds each test ran, and keeps only the builds at which that changes.
func (l *loader) loadRuns() error {
	s := l.snapshot
	size := uint(len(l.slotRows))
	s.Tested, s.Edges = bitset.New(uint(len(s.Builds))), make([][]history.BuildID, size)
	before, ran := bitset.New(size), bitset.New(size)
	for _, builder := range s.Builders {
		rosters, err := l.newBuilderRosters(builder)
		if err != nil {
			return err
		}
		for build := builder.First; build < builder.End; build++ {
			if err := rosters.noteNames(build); err != nil {
				return err
			}
			if !l.countsAsRun(build) {
				continue
			}
			if err := rosters.run(build, ran.ClearAll()); err != nil {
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
			slot := i*64 + bits.TrailingZeros64(changed)
			edges[slot] = append(edges[slot], build)
		}
	}
}

// builderRosters follows one builder's steps through time.
type builderRosters struct {
	*loader
	chains chains
	// latest holds each step's latest full roster or, before there is one, its first.
	latest map[stepKey]*chain
	// latestBuild holds the full rosters of the latest build that has any, or of the first.
	latestBuild []*chain
	// failedSince holds the tests that assumed steps showed to exist after the latest full roster.
	failedSince bitset.BitSet
}

func (l *loader) newBuilderRosters(builder history.BuilderRecord) (*builderRosters, error) {
	r := &builderRosters{loader: l, chains: newChains(l.db, l.slots), latest: map[stepKey]*chain{}}
	for build := builder.First; build < builder.End; build++ {
		var first []*chain
		for _, s := range l.steps.of(build) {
			if key := l.series[s.series]; s.coverage == history.Named && r.latest[key] == nil && l.countsAsRun(build) {
				chain, err := r.chains.at(s.series, s.roster)
				if err != nil {
					return nil, err
				}
				r.latest[key], first = chain, append(first, chain)
			}
		}
		if r.latestBuild == nil {
			r.latestBuild = first
		}
	}
	return r, nil
}

// noteNames adds the tests that a build names, even in a step that was cut short, to those known.
func (r *builderRosters) noteNames(build history.BuildID) error {
	for _, s := range r.steps.of(build) {
		own, err := r.chains.at(s.series, s.roster)
		if err != nil {
			return err
		}
		r.known.InPlaceUnion(own.ran)
		r.known.InPlaceUnion(own.skipped)
	}
	return nil
}

// run adds the tests that ran in a build to the set.
func (r *builderRosters) run(build history.BuildID, ran *bitset.BitSet) error {
	steps := r.steps.of(build)
	named := slices.ContainsFunc(steps, func(s step) bool { return s.coverage == history.Named })
	if named {
		r.latestBuild = r.latestBuild[:0]
		r.failedSince.ClearAll()
	}
	for _, slot := range r.ranUnnamed[build] {
		r.failedSince.Set(uint(slot))
	}
	for _, s := range steps {
		if !s.coverage.Finished() {
			continue
		}
		own, err := r.chains.at(s.series, s.roster)
		if err != nil {
			return err
		}
		if s.coverage == history.Named {
			r.latest[r.series[s.series]], r.latestBuild = own, append(r.latestBuild, own)
		} else {
			ran.InPlaceUnion(r.assumed(s, named).Difference(own.skipped))
		}
		ran.InPlaceUnion(own.ran)
	}
	return nil
}

// assumed returns the tests that a step which names only failures is taken to have run.
func (r *builderRosters) assumed(s step, besideNamedStep bool) *bitset.BitSet {
	if full := r.latest[r.series[s.series]]; full != nil {
		return full.ran.Union(&r.failedSince)
	}
	// The builder's other rosters stand in only if they may be this step's under another name.
	if besideNamedStep || len(r.latestBuild) == 0 {
		return bitset.New(uint(len(r.slotRows))).SetAll()
	}
	tests := r.failedSince.Clone()
	for _, full := range r.latestBuild {
		tests.InPlaceUnion(full.ran)
	}
	return tests
}
