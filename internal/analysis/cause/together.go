package cause

import (
	"maps"
	"slices"
	"strings"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

const (
	// falsePairs is how seldom chance may join any two parts of a farm, and maxChance how seldom any given two.
	falsePairs = 0.05
	maxChance  = 0.001
	// siblingChance is that for two tests of one file, class or suite, which have code in common.
	siblingChance = 0.05
)

// pairing finds the parts that strike in the same builds.
type pairing struct {
	*verdict.Verdicts
	inBuild map[history.BuildID][]*part
	chance  float64
}

func newPairing(v *verdict.Verdicts, parts []*part, summaries map[history.TestID]bool) *pairing {
	pairs := float64(len(parts)*len(parts)) / 2
	p := &pairing{Verdicts: v, inBuild: map[history.BuildID][]*part{}, chance: min(maxChance, falsePairs/pairs)}
	for _, one := range parts {
		if summaries[one.test] {
			one.builds = nil
		}
		for _, build := range one.builds {
			p.inBuild[build] = append(p.inBuild[build], one)
		}
	}
	return p
}

// companions are the ungrouped parts that strike with a leader. Each is
// held against the leader alone, so that no chain joins parts that never meet.
func (p *pairing) companions(leader *part) (found []*part) {
	shared := map[*part]int{}
	for _, build := range leader.builds {
		for _, other := range p.inBuild[build] {
			if !other.grouped {
				shared[other]++
			}
		}
	}
	for other, both := range shared {
		if 3*both >= len(other.builds) && p.strikeTogether(leader, other, both) {
			found = append(found, other)
		}
	}
	return found
}

// strikeTogether reports whether, where both could strike, at least half of the builds that either hit had both,
// and chance does not explain that on their builders.
func (p *pairing) strikeTogether(a, b *part, both int) bool {
	s := p.Snapshot
	hitsA, inA := p.hitsWhereRun(a, b)
	hitsB, inB := p.hitsWhereRun(b, a)
	if 2*both < hitsA+hitsB-both {
		return false
	}
	expected := 0.0
	for _, builder := range slices.Sorted(maps.Keys(inA)) {
		runs := max(inA[builder], inB[builder], min(p.runsOn(a.test, builder), p.runsOn(b.test, builder)))
		expected += float64(inA[builder]*inB[builder]) / float64(runs)
	}
	// So many builds of one builder would give as many meetings by chance as these builders do.
	builds := max(hitsA+hitsB-both, int(float64(hitsA*hitsB)/expected))
	chance := stats.Rate{Flaky: both, Runs: hitsA}.ChanceAbove(stats.Rate{Flaky: hitsB - both, Runs: builds - hitsA})
	return chance < p.chance || chance < siblingChance && both > 1 && areSiblings(s.Tests[a.test], s.Tests[b.test])
}

// hitsWhereRun counts the builds of a part in which another could have struck, in all and on each builder.
func (p *pairing) hitsWhereRun(one, other *part) (hits int, byBuilder map[history.BuilderID]int) {
	byBuilder = map[history.BuilderID]int{}
	for _, build := range one.builds {
		edgesPassed, _ := slices.BinarySearch(p.Snapshot.Edges[other.test], build+1)
		if _, struck := slices.BinarySearch(other.builds, build); struck || edgesPassed%2 == 1 {
			hits++
			byBuilder[p.Snapshot.Builds[build].Builder]++
		}
	}
	return hits, byBuilder
}

func (p *pairing) runsOn(test history.TestID, builder history.BuilderID) (runs int) {
	on := &p.Snapshot.Builders[builder]
	for first, end := range p.Snapshot.Spans(test) {
		if first < on.End && end > on.First {
			runs += history.Count(p.Counted, max(first, on.First), min(end, on.End))
		}
	}
	return runs
}

func areSiblings(a, b string) bool {
	parent := strings.TrimSuffix(a, testname.Short(a))
	return parent != "" && parent == strings.TrimSuffix(b, testname.Short(b))
}
