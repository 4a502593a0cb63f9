package rename

import (
	"cmp"
	"slices"

	"github.com/agnivade/levenshtein"

	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/history"
)

// Vanished is a test, and the first build that left it out for good.
type Vanished struct {
	Test history.TestID
	By   history.BuildID
}

// Suggest pairs each vanished test with the most similar test that appeared at the same time.
func Suggest(s *history.Snapshot, tests []Vanished) map[history.TestID]history.TestID {
	vanished := map[history.BuildID][]history.TestID{}
	for _, v := range tests {
		for near := v.By - maxGap; near <= v.By+maxGap; near++ {
			vanished[near] = append(vanished[near], v.Test)
		}
	}

	type similar struct {
		pair
		distance int
	}
	var pairs []similar
	for now, edges := range s.Edges {
		for i := 0; i < len(edges) && len(vanished) > 0; i += 2 {
			for _, old := range vanished[edges[i]] {
				first := s.Builders[s.Builds[edges[i]].Builder].First
				isFirstRun := edges[i] > first && (i == 0 || edges[i-1] <= first)
				oldName, newName := s.Tests[old], s.Tests[now]
				if isFirstRun && !s.KeptApart[oldName] && !s.KeptApart[newName] && testname.Resembles(oldName, newName) {
					pairs = append(pairs, similar{pair{old, history.TestID(now)}, levenshtein.ComputeDistance(oldName, newName)})
				}
			}
		}
	}

	slices.SortStableFunc(pairs, func(a, b similar) int { return cmp.Compare(a.distance, b.distance) })
	newNames, taken := map[history.TestID]history.TestID{}, map[history.TestID]bool{}
	for _, p := range pairs {
		if !taken[p.old] && !taken[p.now] {
			newNames[p.old], taken[p.now] = p.now, true
		}
		taken[p.old] = true
	}
	return newNames
}
