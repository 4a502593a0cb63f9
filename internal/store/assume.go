package store

import (
	"cmp"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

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
	unlisted, failedSince roaring.Bitmap
}

// newBuilderRuns looks through a builder's steps for the tests that they name, and for the first test sets.
func (l *loader) newBuilderRuns(builder history.BuilderRecord) (*builderRuns, error) {
	r := &builderRuns{loader: l, chains: newChains(l.db), latest: map[stepKey]*deltaChain{}}
	var listed roaring.Bitmap
	// merged holds the test set of each series that was last added to listed.
	merged := map[int32]int32{}
	for build := builder.First; build < builder.End; build++ {
		var full []*deltaChain
		for _, s := range l.steps.of(build) {
			// Each chain stays at its first test set.
			own, err := r.chains.loaded[s.series], error(nil)
			if own == nil || s.tested == 0 {
				own, err = r.chains.at(s.series, s.tested)
			}
			if err == nil && s.tested != 0 {
				err = own.addChanges(&listed, merged[s.series], s.tested)
				merged[s.series] = s.tested
			}
			if err != nil {
				return nil, err
			}
			if key := l.series[s.series].stepKey; r.isFull(s) && l.countsAsRun(build) {
				r.latest[key], full = cmp.Or(r.latest[key], own), append(full, own)
			}
		}
		if r.latestBuild == nil {
			r.latestBuild = full
		}
		for _, test := range l.ranUnnamed[build] {
			r.unlisted.Add(uint32(test))
		}
	}
	if !listed.IsEmpty() && uint(listed.Maximum()) >= l.testRows {
		return nil, damageError("a set of tests names one that is missing")
	}
	r.unlisted.AndNot(&listed)
	l.known.InPlaceUnion(listed.ToBitSet())
	return r, nil
}

// addChanges adds the tests that one of two test sets names and the other does not.
func (c *deltaChain) addChanges(tests *roaring.Bitmap, from, to int32) error {
	differences, err := c.between(from, to)
	if len(differences) > 1 {
		net := difference{roaring.New(), roaring.New()}
		for _, d := range differences {
			flip(net.ran, d.ran)
			flip(net.skipped, d.skipped)
		}
		differences = []difference{net}
	}
	for _, d := range differences {
		for _, changed := range [...]*roaring.Bitmap{d.ran, d.skipped} {
			if changed != nil {
				tests.Or(changed)
			}
		}
	}
	return err
}

func (r *builderRuns) isFull(s step) bool { return r.series[s.series].namesPasses }

// runsAlike reports whether a build surely ran the same tests as the one before it, as most do.
func (r *builderRuns) runsAlike(before, build history.BuildID) bool {
	return before != history.NoBuild && slices.Equal(r.steps.of(before), r.steps.of(build)) &&
		len(r.ranUnnamed[before])+len(r.ranUnnamed[build]) == 0
}

// followsOn reports whether a build and the one before it each have one step, the same, which names all its
// tests, and whose test sets were stored in a row. One difference then says which tests started or stopped running.
func (r *builderRuns) followsOn(before, build history.BuildID) bool {
	if before == history.NoBuild || len(r.steps.of(before)) != 1 || len(r.steps.of(build)) != 1 {
		return false
	}
	a, b := r.steps.of(before)[0], r.steps.of(build)[0]
	return a.series == b.series && a.coverage == history.Named && b.coverage == history.Named &&
		min(a.tested, b.tested) > 0 && max(a.tested-b.tested, b.tested-a.tested) == 1
}

// changed returns those tests, or nil.
func (r *builderRuns) changed(before, build history.BuildID) *roaring.Bitmap {
	a, b := r.steps.of(before)[0], r.steps.of(build)[0]
	return r.chains.loaded[a.series].differences[min(a.tested, b.tested)].ran
}

// run adds the tests that ran in a build to the set. Builds must come in order.
func (r *builderRuns) run(build history.BuildID, ran *roaring.Bitmap) error {
	steps := r.steps.of(build)
	hasFull := slices.ContainsFunc(steps, r.isFull)
	if hasFull {
		r.latestBuild = r.latestBuild[:0]
		r.failedSince.Clear()
	}
	for _, test := range r.ranUnnamed[build] {
		r.failedSince.Add(uint32(test))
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
		ran.Or(own.ran)
		if s.coverage == history.Assumed {
			assumed := r.assumed(s, hasFull)
			assumed.AndNot(own.skipped)
			ran.Or(assumed)
		}
	}
	return nil
}

// assumed returns the tests that a step which does not name every pass is taken to have run.
func (r *builderRuns) assumed(s step, besideFull bool) *roaring.Bitmap {
	tests := roaring.New()
	sets := r.latestBuild
	if full := r.latest[r.series[s.series].stepKey]; full != nil {
		sets = []*deltaChain{full}
	} else if besideFull || len(sets) == 0 {
		// The builder's other test sets stand in only if they may be this step's under another name.
		tests.AddRange(0, uint64(r.testRows))
		return tests
	}
	for _, full := range sets {
		tests.Or(full.ran)
	}
	tests.Or(&r.unlisted)
	tests.Or(&r.failedSince)
	return tests
}
