package state

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/history"
)

// pool is the changes that some flakes show together. One builder seldom has enough runs, so the evidence is pooled:
// for a cause over all its tests, for a test over all its builders, and for a test over the builders of a platform.
// writeBack then gives the conclusions to each flake in the pool. Nothing else reads a pool.
type pool struct {
	changes    []*trend.Change
	runsToStop int
	// oneCause marks a pool that leaves out the other causes of its tests.
	oneCause, onePlatform, manyTests bool
}

// newPool returns a nil timeline for flakes that have no counted run.
func (s *State) newPool(runs *trend.Runs, flakes Set) (pool, *trend.Timeline) {
	builders := slices.DeleteFunc(flakes.Builders(), func(id history.BuilderID) bool {
		return runs.Rate(s.Order.Between(id, history.Beginning, history.End)).Flaky == 0
	})
	if len(builders) == 0 {
		return pool{}, nil
	}
	var standIns []trend.StandIn
	for _, flake := range flakes.Flakes {
		for _, builder := range flake.Record.StandIns {
			standIns = append(standIns, trend.StandIn{Builder: builder, For: flake.Record.Builder})
		}
	}
	timeline := runs.Timeline(builders, standIns...)
	p := pool{onePlatform: len(flakes.byPlatform()) == 1}
	p.changes, p.runsToStop = timeline.Changes()
	return p, timeline
}

// poolOfCause pools the tests of a cause. It is empty for a cause of one test.
func (s *State) poolOfCause(id CauseID) pool {
	flakes := s.OfCause(id)
	tests := flakes.Tests()
	if len(tests) == 1 {
		return pool{}
	}
	builds := bitset.New(uint(len(s.Snapshot.Builds)))
	for _, test := range tests {
		builds.InPlaceUnion(s.provenRuns(test))
	}
	p, _ := s.newPool(s.NewRuns(builds, s.Causes[id].Failures), flakes)
	// The passes of one test cannot stand in for another test, even on the same platform.
	p.oneCause, p.onePlatform, p.manyTests = true, false, true
	// If the tests that had most of the flakes were switched off, the passes of the other tests prove little.
	p.changes = slices.DeleteFunc(p.changes, func(c *trend.Change) bool {
		leftOut := flakes.where(func(r *Record) bool { return s.gapAt(r, s.Order.Starts[c.Shown]) != nil })
		return (c.Kind == trend.Stop || c.Kind == trend.Fall) && 2*leftOut.failures() > flakes.failures()
	})
	return p
}

// writeBack gives each flake of a test its changes and its phases.
func (s *State) writeBack(test history.TestID, ofCauses []pool) {
	all := s.OfTest(test)
	if len(all.Flakes) == 0 {
		return
	}
	builds, causes := s.provenRuns(test), all.Causes()
	var ofTest pool
	if len(causes) > 1 {
		ofTest, _ = s.newPool(s.NewRuns(builds, all.Failures()), all)
		// A rise or a fall of the whole test does not say which cause changed.
		ofTest.changes = slices.DeleteFunc(ofTest.changes, func(c *trend.Change) bool {
			return c.Kind == trend.Rise || c.Kind == trend.Fall
		})
	}
	for _, cause := range causes {
		flakes := all.WithCauses(cause)
		runs := s.NewRuns(builds, flakes.Failures())
		pools := []pool{ofTest, ofCauses[cause]}
		platforms := flakes.byPlatform()
		if len(platforms) > 1 {
			everywhere, _ := s.newPool(runs, flakes)
			everywhere.oneCause = true
			pools = append(pools, everywhere)
		}
		for _, here := range platforms {
			if own, timeline := s.newPool(runs, here); timeline != nil {
				own.oneCause = true
				s.conclude(here, timeline, append(pools, own))
			}
		}
	}
}

// conclude writes the changes of some pools, the widest first, to the flakes of one test and cause on one platform.
func (s *State) conclude(here Set, timeline *trend.Timeline, pools []pool) {
	var news []*trend.Change
	isRenamed := s.isNewName[here.Flakes[0].Record.Test] // The flake of a renamed test is not new.
	for _, p := range pools {
		for _, change := range p.changes {
			isNews := change.Kind != trend.Stop && (change.Kind != trend.Onset || !isRenamed)
			if isNews && timeline.Fits(change) && !s.repeatsAny(change, news) {
				news = append(news, change)
			}
		}
	}
	for _, flake := range here.Flakes {
		flake.Changes = slices.Clip(news)
		for i := range pools {
			p := &pools[i]
			for _, change := range p.changes {
				if change.Kind == trend.Stop && s.isFixedBy(flake, change, p) {
					flake.Changes = append(flake.Changes, change)
				}
			}
			canFix := p.onePlatform || flake.Record.Gap() == nil
			if canFix && p.runsToStop > 0 && (flake.RunsToFixed == 0 || p.runsToStop < flake.RunsToFixed) {
				flake.RunsToFixed = p.runsToStop
			}
		}
		flake.Phases = s.phasesOf(flake)
	}
}

// repeatsAny reports whether a wider pool has already found a change of the same kind at about the same time.
func (s *State) repeatsAny(change *trend.Change, found []*trend.Change) bool {
	return slices.ContainsFunc(found, func(other *trend.Change) bool {
		apart := s.Order.Starts[change.Start] - s.Order.Starts[other.Start]
		return other.Kind == change.Kind && max(apart, -apart) <= newsTime
	})
}
