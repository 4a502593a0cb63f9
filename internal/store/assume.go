package store

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

// builderRuns follows one builder's steps through time, and says which tests
// ran in each build, also where a log names only some of them.
type builderRuns struct {
	*loader
	chains chains
	// latest holds each step's latest full test set or, before there is one, its first.
	latest map[stepKey]*deltaChain
	// latestBuild holds the full test sets of the latest build that has any, or of the first.
	latestBuild []*deltaChain
	// unlisted holds the tests that the builder names only when they fail, such as
	// GoogleTest's cases under lit. failedSince holds those that failed after the latest full test set.
	unlisted, failedSince bitset.BitSet
	scratch               *bitset.BitSet
}

// newBuilderRuns looks through a builder's steps, newest first, so that it ends at the first test sets.
func (l *loader) newBuilderRuns(builder history.BuilderRecord) (*builderRuns, error) {
	r := &builderRuns{
		loader: l, chains: newChains(l.db), latest: map[stepKey]*deltaChain{},
		scratch: bitset.New(l.testRows),
	}
	var listed bitset.BitSet
	for build := builder.End - 1; build >= builder.First; build-- {
		var full []*deltaChain
		for _, s := range l.steps.of(build) {
			own, err := r.chains.at(s.series, s.tested)
			if err != nil {
				return nil, err
			}
			listed.InPlaceUnion(own.ran)
			listed.InPlaceUnion(own.skipped)
			if r.isFull(s) && l.countsAsRun(build) {
				r.latest[l.series[s.series].stepKey], full = own, append(full, own)
			}
		}
		if full != nil {
			r.latestBuild = full
		}
		for _, test := range l.ranUnnamed[build] {
			r.unlisted.Set(uint(test))
		}
	}
	if listed.Len() > l.testRows {
		return nil, damageError("a set of tests names one that is missing")
	}
	r.unlisted.InPlaceDifference(&listed)
	l.known.InPlaceUnion(&listed)
	return r, nil
}

func (r *builderRuns) isFull(s step) bool { return r.series[s.series].namesPasses }

// run adds the tests that ran in a build to the set. Builds must come in order.
func (r *builderRuns) run(build history.BuildID, ran *bitset.BitSet) error {
	steps := r.steps.of(build)
	hasFull := slices.ContainsFunc(steps, r.isFull)
	if hasFull {
		r.latestBuild = r.latestBuild[:0]
		r.failedSince.ClearAll()
	}
	for _, test := range r.ranUnnamed[build] {
		r.failedSince.Set(uint(test))
	}
	for _, s := range steps {
		if !s.coverage.Finished() {
			continue
		}
		own, err := r.chains.at(s.series, s.tested)
		if err != nil {
			return err
		}
		if r.isFull(s) {
			r.latest[r.series[s.series].stepKey], r.latestBuild = own, append(r.latestBuild, own)
		}
		ran.InPlaceUnion(own.ran)
		if s.coverage == history.Assumed {
			assumed := r.assumed(s, hasFull)
			assumed.InPlaceDifference(own.skipped)
			ran.InPlaceUnion(assumed)
		}
	}
	return nil
}

// assumed returns the tests that a step which does not name every pass is taken
// to have run. The set is valid until the next call.
func (r *builderRuns) assumed(s step, besideFull bool) *bitset.BitSet {
	tests := r.scratch.ClearAll()
	sets := r.latestBuild
	if full := r.latest[r.series[s.series].stepKey]; full != nil {
		sets = []*deltaChain{full}
	} else if besideFull || len(sets) == 0 {
		// The builder's other test sets stand in only if they may be this step's under another name.
		return tests.SetAll()
	}
	for _, full := range sets {
		tests.InPlaceUnion(full.ran)
	}
	tests.InPlaceUnion(&r.unlisted)
	tests.InPlaceUnion(&r.failedSince)
	return tests
}
