package history

import (
	"slices"
	"strconv"
)

// Ran reports whether a build is among a test's Runs.
func (s *Snapshot) Ran(test TestID, build BuildID) bool {
	edgesPassed, _ := slices.BinarySearch(s.Edges[test], build+1)
	return edgesPassed%2 == 1 && s.Tested.Test(uint(build))
}

// MayRunFrom is false if neither a build nor any later build of its builder ran a test.
func (s *Snapshot) MayRunFrom(test TestID, build BuildID) bool {
	edges := s.Edges[test]
	edgesPassed, _ := slices.BinarySearch(edges, build+1)
	return edgesPassed%2 == 1 || edgesPassed < len(edges) && edges[edgesPassed] < s.Builders[s.Builds[build].Builder].End
}

// NumberIsLower reports whether two build numbers are both integers, and the first is the lower.
func NumberIsLower(a, b string) bool {
	first, errA := strconv.ParseUint(a, 10, 64)
	second, errB := strconv.ParseUint(b, 10, 64)
	return errA == nil && errB == nil && first < second
}

// ShareRuns makes a test run in every build that runs any of some other tests.
func (s *Snapshot) ShareRuns(test TestID, others []TestID) {
	edges := [][]BuildID{s.Edges[test]}
	for _, other := range others {
		edges = append(edges, s.Edges[other])
	}
	s.Edges[test] = joinEdges(edges)
}

// RemoveRuns takes some builds, which are in rising order, out of a test's runs.
func (s *Snapshot) RemoveRuns(test TestID, builds []BuildID) {
	edges := slices.Clone(s.Edges[test])
	for _, build := range builds {
		if s.Ran(test, build) {
			edges = append(edges, build, build+1)
		}
	}
	slices.Sort(edges)
	// Two edges at one build cancel each other.
	kept := edges[:0]
	for _, edge := range edges {
		if last := len(kept) - 1; last >= 0 && kept[last] == edge {
			kept = kept[:last]
		} else {
			kept = append(kept, edge)
		}
	}
	s.Edges[test] = kept
}
