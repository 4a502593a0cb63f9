package report

import (
	"slices"

	"github.com/agnivade/levenshtein"

	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/history"
)

// renameBuilds is how far apart, in builds of one builder, a test may vanish and another appear.
const renameBuilds = 2

// suggestRenames finds, for each flaky test that has vanished, a like-named one that appeared just then.
func (r *Report) suggestRenames() {
	vanished := map[history.BuildID][]*Test{}
	for _, test := range r.Tests {
		if test.Flaky == 0 {
			continue
		}
		builder := test.FlakyBuilders()[0]
		edges := r.History.Edges[test.ID]
		if n, _ := slices.BinarySearch(edges, builder.Newest+1); n > 0 && n%2 == 0 {
			for near := edges[n-1] - renameBuilds; near <= min(edges[n-1]+renameBuilds, builder.Newest); near++ {
				vanished[near] = append(vanished[near], test)
			}
		}
	}
	distances := map[*Test]int{}
	for id, edges := range r.History.Edges {
		for i := 0; i < len(edges) && len(vanished) > 0; i += 2 {
			for _, test := range vanished[edges[i]] {
				name := r.History.Tests[id]
				first := r.History.Builders[r.Build(edges[i]).Builder].First
				isNew := edges[i] > first && (i == 0 || edges[i-1] <= first)
				if !isNew || !testname.Resembles(test.Name, name) {
					continue
				}
				if distance := levenshtein.ComputeDistance(test.Name, name); test.NewName == "" || distance < distances[test] {
					test.NewName, distances[test] = name, distance
				}
			}
		}
	}
	r.keepClosestRenames(distances)
}

// keepClosestRenames lets a new test succeed one old test at most.
func (r *Report) keepClosestRenames(distances map[*Test]int) {
	closest := map[string]*Test{}
	for _, test := range r.Tests {
		if rival := closest[test.NewName]; rival == nil || distances[test] < distances[rival] {
			closest[test.NewName] = test
		}
	}
	for _, test := range r.Tests {
		test.isSuccessor = closest[test.Name] != nil
		if closest[test.NewName] != test {
			test.NewName = ""
		}
	}
}
