package cause

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/history"
)

// Summaries finds the rows that report a whole job's result and are not tests. Such a row fails whenever any test fails.
func Summaries(s *history.Snapshot) map[history.TestID]bool {
	failed := make([][]history.TestID, len(s.Builds))
	red := bitset.New(uint(len(s.Builds)))
	for _, f := range s.Failures {
		if !f.Retried && s.Tested.Test(uint(f.Build)) {
			failed[f.Build] = append(failed[f.Build], f.Test)
			red.Set(uint(f.Build))
		}
	}
	summaries := map[history.TestID]bool{}
	for first := 0; first < len(s.Failures); {
		test := s.Failures[first].Test
		_, end := s.FailuresOf(test)
		var builds []history.BuildID
		for _, f := range s.Failures[first:end] {
			if !f.Retried && red.Test(uint(f.Build)) {
				builds = append(builds, f.Build)
			}
		}
		if len(builds) >= summaryBuilds && failsWithAny(s, test, builds, failed, red) && followsSeveral(test, builds, failed) &&
			countReturns(s, test, builds, red) >= summaryReturns {
			summaries[test] = true
		}
		first = end
	}
	return summaries
}

// failsWithAny reports whether a test fails in most builds in which another test fails, and much less often alone.
func failsWithAny(
	s *history.Snapshot, test history.TestID, builds []history.BuildID, failed [][]history.TestID, red *bitset.BitSet,
) bool {
	share := summaryShare
	if printsTallies(s, test) {
		share = tallyShare
	}
	var withOthers, alone stats.Rate
	for _, build := range builds {
		if len(failed[build]) > 1 {
			withOthers.Flaky++
		} else {
			alone.Flaky++
		}
	}
	runs := 0
	for first, end := range s.Spans(test) {
		withOthers.Runs += history.Count(red, first, end)
		// Most tests are ruled out by their first builder.
		if share*float64(withOthers.Runs-alone.Flaky-1) > float64(withOthers.Flaky) {
			return false
		}
		runs += history.Count(s.Tested, first, end)
	}
	withOthers.Runs = max(withOthers.Flaky, withOthers.Runs-alone.Flaky)
	alone.Runs = max(alone.Flaky, runs-withOthers.Runs)
	return withOthers.Flaky >= summaryBuilds && withOthers.Value() >= share &&
		withOthers.ChanceAbove(alone) < summaryChance
}

// printsTallies reports whether most of a test's failures say only how many tests failed and passed.
func printsTallies(s *history.Snapshot, test history.TestID) bool {
	first, end := s.FailuresOf(test)
	counts := map[history.SignatureID]int{}
	for _, f := range s.Failures[first:end] {
		counts[f.Signature]++
	}
	tallies := 0
	for id, failures := range counts {
		if signature.IsTally(s.Signatures[id].Title) {
			tallies += failures
		}
	}
	return 2*tallies > end-first
}

// countReturns counts how often a test failed, passed in a green build, and then failed again on the same builder.
// The builds in which it failed are in rising order.
func countReturns(s *history.Snapshot, test history.TestID, builds []history.BuildID, red *bitset.BitSet) (returns int) {
	for i := 1; i < len(builds); i++ {
		if s.Builds[builds[i-1]].Builder != s.Builds[builds[i]].Builder {
			continue
		}
		for first, end := range s.Spans(test) {
			first, end = max(first, builds[i-1]), min(end, builds[i])
			if first < end && history.Count(s.Tested, first, end) > history.Count(red, first, end) {
				returns++
				break
			}
		}
	}
	return returns
}

// followsSeveral reports whether a test fails beside different tests in different builds.
// That tells a summary row from a member of a few tests that always fail together.
func followsSeveral(test history.TestID, builds []history.BuildID, failed [][]history.TestID) bool {
	meetings := map[history.TestID]int{}
	for _, build := range builds {
		for _, other := range failed[build] {
			meetings[other]++
		}
	}
	isMinor := func(other history.TestID) bool {
		return other != test && float64(meetings[other]) < minorShare*float64(len(builds))
	}
	covered, most := 0, 0
	for _, build := range builds {
		if slices.ContainsFunc(failed[build], isMinor) {
			covered++
		}
	}
	for other, n := range meetings {
		if isMinor(other) {
			most = max(most, n)
		}
	}
	return float64(covered) >= minorCover*float64(len(builds)) && float64(most) < minorShare*float64(covered)
}
