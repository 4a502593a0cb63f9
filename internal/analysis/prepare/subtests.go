package prepare

import (
	"regexp"
	"slices"

	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/history"
)

// subtestCount matches what Node and other runners report for a parent, such as "2 subtests failed". The count
// may be masked.
var subtestCount = regexp.MustCompile(`(?i)\bsubtests? ?failed\b|\bfailed subtests?\b`)

// SubtestPrefix starts the names of a test's subtests: "TestPush/" in Go, and "queue > " elsewhere.
func SubtestPrefix(name string) string {
	if _, _, isGo := testname.CutGoPackage(name); isGo {
		return name + "/"
	}
	return name + " > "
}

// AddsNothing reports whether a parent's output shows no failure other than that of its subtest.
func AddsNothing(parent, subtest history.Signature) bool {
	return parent.Blank || parent.Key == subtest.Key || subtestCount.MatchString(parent.Title)
}

// removeParentFailures removes the failures of tests that failed only because a subtest did, so that one flake
// counts once. A parent that reports an error of its own keeps its failure.
func removeParentFailures(s *history.Snapshot) {
	removed := map[int]bool{}
	var end int
	for first := 0; first < len(s.Failures); first = end {
		parent := s.Failures[first].Test
		_, end = s.FailuresOf(parent)
		var builds []history.BuildID
		noted := map[history.VariantID]bool{}
		for _, pair := range causedBySubtests(s, first, end) {
			f := &s.Failures[pair.parent]
			removed[pair.parent], builds = true, append(builds, f.Build)
			s.Uncount(f)
			if !noted[f.Variant] {
				noted[f.Variant] = true
				s.ParentFailures = append(s.ParentFailures, history.ParentFailure{
					Parent: s.Tests[parent], Subtest: s.Tests[s.Failures[pair.subtest].Test], Variant: f.Variant,
				})
			}
		}
		// These builds are not passes either. A pass would make a break of the parent look like a flake.
		if len(builds) > 0 && len(builds) < end-first {
			s.RemoveRuns(parent, builds)
		}
	}
	if len(removed) == 0 {
		return
	}
	kept := s.Failures[:0]
	for i, f := range s.Failures {
		if !removed[i] {
			kept = append(kept, f)
		}
	}
	s.Failures = kept
}

// failurePair holds two indexes of Snapshot.Failures in one build.
type failurePair struct{ parent, subtest int }

// causedBySubtests returns those of one test's failures, from first to end, that its subtests account for.
func causedBySubtests(s *history.Snapshot, first, end int) []failurePair {
	prefix := SubtestPrefix(s.Tests[s.Failures[first].Test])
	firstSubtest, _ := s.FindTest(prefix)
	endSubtest, _ := s.FindTest(prefix + "\xff")
	from, _ := s.FailuresOf(firstSubtest)
	to, _ := s.FailuresOf(endSubtest)
	if from == to {
		return nil
	}
	inBuild := map[history.BuildID][]int{}
	for i := from; i < to; i++ {
		inBuild[s.Failures[i].Build] = append(inBuild[s.Failures[i].Build], i)
	}
	var pairs []failurePair
	beside, alone := map[history.VariantID]int{}, map[history.VariantID]bool{}
	for i := first; i < end; i++ {
		f := &s.Failures[i]
		if subtest, ok := failedSubtest(s, f, inBuild[f.Build]); ok {
			pairs = append(pairs, failurePair{i, subtest})
			beside[f.Variant]++
		} else {
			alone[f.Variant] = true
		}
	}
	return slices.DeleteFunc(pairs, func(pair failurePair) bool {
		own, subtest := s.Failures[pair.parent].Variant, s.Failures[pair.subtest].Variant
		isLogging := !alone[own] && beside[own] >= minParentLogs
		return !isLogging && !AddsNothing(s.Variants[own].Signature, s.Variants[subtest].Signature)
	})
}

// failedSubtest returns the last of some subtests' failures that can explain their parent's. In the order of names,
// the last has no subtests of its own. The subtests must have failed in the same step, and at least as often.
func failedSubtest(s *history.Snapshot, parent *history.FailureRecord, failures []int) (last int, ok bool) {
	var times int32
	for _, i := range failures {
		if f := &s.Failures[i]; f.Step == parent.Step && (f.StayedFailed() || !parent.StayedFailed()) {
			last, times = i, times+max(1, s.RepetitionsOf(f).Failed)
		}
	}
	return last, times >= max(1, s.RepetitionsOf(parent).Failed)
}
