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

// pairing finds the parts that fail in the same builds.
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

// companions returns the ungrouped parts that fail together with a leader. Each part is compared with the leader only.
// So if A fails with B, and B with C, that alone does not put A and C in one group.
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
		if candidateOdds*both >= len(other.builds) && p.failTogether(leader, other, both) {
			found = append(found, other)
		}
	}
	return found
}

// failTogether reports whether two parts fail in the same builds more often than chance explains.
// both is the number of builds in which both failed. Only builds that ran both tests are compared.
func (p *pairing) failTogether(a, b *part, both int) bool {
	s := p.Snapshot
	hitsA, inA := p.hitsWhereRun(a, b)
	hitsB, inB := p.hitsWhereRun(b, a)
	if togetherOdds*both < hitsA+hitsB-both {
		return false
	}
	expected := 0.0
	for _, builder := range slices.Sorted(maps.Keys(inA)) {
		runs := max(inA[builder], inB[builder], min(p.runsOn(a.test, builder), p.runsOn(b.test, builder)))
		expected += float64(inA[builder]*inB[builder]) / float64(runs)
	}
	// Pool the builders: find how many builds of a single builder would give the same expected overlap by chance.
	builds := max(hitsA+hitsB-both, int(float64(hitsA*hitsB)/expected))
	chance := stats.Rate{Flaky: both, Runs: hitsA}.ChanceAbove(stats.Rate{Flaky: hitsB - both, Runs: builds - hitsA})
	siblingsMetTwice := both > 1 && areSiblings(s.Tests[a.test], s.Tests[b.test])
	return chance < p.chance || siblingsMetTwice && chance < siblingChance
}

// hitsWhereRun counts the failed builds of one part in which the other part's test ran, in total and by builder.
func (p *pairing) hitsWhereRun(one, other *part) (hits int, byBuilder map[history.BuilderID]int) {
	byBuilder = map[history.BuilderID]int{}
	for _, build := range one.builds {
		edgesPassed, _ := slices.BinarySearch(p.Snapshot.Edges[other.test], build+1)
		if _, failed := slices.BinarySearch(other.builds, build); failed || edgesPassed%2 == 1 {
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
