package state

import (
	"cmp"
	"slices"

	"github.com/agnivade/levenshtein"

	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/history"
)

// findNewNames pairs each flaky test that has vanished with the most similar test that appeared at the same time.
func (s *State) findNewNames() map[history.TestID]history.TestID {
	vanished := map[history.BuildID][]history.TestID{}
	for _, test := range s.FlakyTests {
		worst := slices.MaxFunc(s.OfTest(test).Flakes, func(a, b *Flake) int { return len(a.Failures) - len(b.Failures) })
		if gap := worst.Record.Gap(); gap != nil {
			for near := gap.By - renameBuilds; near <= gap.By+renameBuilds; near++ {
				vanished[near] = append(vanished[near], test)
			}
		}
	}

	type pair struct {
		old, now history.TestID
		distance int
	}
	var pairs []pair
	names := s.Snapshot.Tests
	for now, edges := range s.Snapshot.Edges {
		for i := 0; i < len(edges) && len(vanished) > 0; i += 2 {
			for _, old := range vanished[edges[i]] {
				first := s.Snapshot.Builders[s.Snapshot.Builds[edges[i]].Builder].First
				isFirstRun := edges[i] > first && (i == 0 || edges[i-1] <= first)
				if isFirstRun && testname.Resembles(names[old], names[now]) {
					pairs = append(pairs, pair{old, history.TestID(now), levenshtein.ComputeDistance(names[old], names[now])})
				}
			}
		}
	}

	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(a.distance, b.distance) })
	newNames, taken := map[history.TestID]history.TestID{}, map[history.TestID]bool{}
	for _, p := range pairs {
		if !taken[p.old] && !taken[p.now] {
			newNames[p.old], taken[p.now] = p.now, true
		}
		taken[p.old] = true
	}
	return newNames
}
