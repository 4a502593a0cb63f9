package verdict

import (
	"cmp"
	"slices"

	"flakeboard/internal/history"
)

// globalCounts sums the previous round's results over all tests. Each test is scored against these sums.
type globalCounts struct {
	// tests is the size of the suite, and groups the number of signature groups.
	tests, groups float64
	// levelled sums the causes of all tests, after capping each test's counts smoothly at countCeiling.
	levelled causes
	// bySignature has all blank signatures under anyBlank.
	bySignature map[history.SignatureID]causes
	coFailures  map[extent]*coFailures
}

// causes are expected numbers of flakes and of regressions.
type causes struct{ flakes, regressions float64 }

func (c causes) plus(other causes) causes {
	return causes{c.flakes + other.flakes, c.regressions + other.regressions}
}

func (c causes) minus(other causes) causes {
	return causes{c.flakes - other.flakes, c.regressions - other.regressions}
}

func (c causes) levelled() causes {
	level := func(count float64) float64 { return max(0, count) / (1 + max(0, count)/countCeiling) }
	return causes{level(c.flakes), level(c.regressions)}
}

// extent is an episode's first and last build. The tests of one regression share it.
type extent struct{ first, last history.BuildID }

// coFailures are the episodes, in any tests, that have the same extent.
type coFailures struct {
	// regressions is the expected number of these episodes that are regressions.
	regressions float64
	// strongest are the episodes that are hardest to explain without a shared regression.
	strongest []coFailure
}

type coFailure struct {
	test       history.TestID
	signature  history.SignatureID
	sharedOdds float64
}

func (x *index) countAll(tests []*testEvidence, suiteSize float64) *globalCounts {
	c := &globalCounts{
		tests: suiteSize, bySignature: map[history.SignatureID]causes{}, coFailures: map[extent]*coFailures{},
	}
	for _, t := range tests {
		c.levelled = c.levelled.plus(t.causes().levelled())
		for i := range t.groups {
			g := &t.groups[i]
			key := x.shareable(g.signature)
			c.bySignature[key] = c.bySignature[key].plus(g.asOneCause())
			c.groups++
			for k := range g.episodes {
				c.addCoFailure(t.test, &g.episodes[k])
			}
		}
	}
	return c
}

func (c *globalCounts) addCoFailure(test history.TestID, e *scoredEpisode) {
	if e.sharedOdds == 0 {
		return
	}
	together := c.coFailures[extent{e.first, e.last}]
	if together == nil {
		together = &coFailures{}
		c.coFailures[extent{e.first, e.last}] = together
	}
	together.regressions += 1 - e.pFlaky
	together.strongest = append(together.strongest, coFailure{test, e.signature, e.sharedOdds})
	if len(together.strongest) > maxCoFailures {
		slices.SortStableFunc(together.strongest, func(a, b coFailure) int { return cmp.Compare(b.sharedOdds, a.sharedOdds) })
		together.strongest = together.strongest[:maxCoFailures]
	}
}

func (c *globalCounts) coFailuresOf(e *scoredEpisode) coFailures {
	if together := c.coFailures[extent{e.first, e.last}]; together != nil {
		return *together
	}
	return coFailures{}
}

// timesTogether counts how often each test failed together with a group.
func (c *globalCounts) timesTogether(g *signatureGroup) map[history.TestID]int {
	times := map[history.TestID]int{}
	for i := range g.episodes {
		for _, other := range c.coFailuresOf(&g.episodes[i]).strongest {
			times[other.test]++
		}
	}
	return times
}
