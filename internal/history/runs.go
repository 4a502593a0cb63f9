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
