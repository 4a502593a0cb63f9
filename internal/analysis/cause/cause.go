// Package cause groups flaky failures by what they share: a signature, or the builds in which they occur.
//
// Failures are first split into parts (findParts). Parts are then joined if they fail in the same builds (together.go),
// or if one issue names their tests (reported.go). The thresholds are in params.go.
package cause

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"math"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

// keyDigits is the length of a key, which is part of the path of a cause's page.
const keyDigits = 12

// Group is the flaky failures of one cause.
type Group struct {
	// Keys are the keys of the group's parts, oldest first. A part keeps its key whatever group it is in.
	Keys []string
	// Failures indexes Snapshot.Failures, in rising order.
	Failures []int32
	// Together means that some of the group's tests were joined because they fail in the same builds.
	Together bool
	// OfMachine means that the failures are faults of a test machine, and not flakes of their tests.
	OfMachine bool
}

// part is a set of flaky failures that surely share a cause. It is either the failures of one problem (problem.go),
// or all the remaining failures of one test.
type part struct {
	key      string
	failures []int32
	// test is the test with the most failures in the part.
	test history.TestID
	// builds are the distinct builds of the failures, in rising order. Only builds that count for a rate are listed.
	builds []history.BuildID
	// since is the start time of the oldest failure's build.
	since   int64
	grouped bool
}

// Find puts every flaky failure, and every fault of a machine, in one group. A job's summary row is a group of its own.
// Each element of reported lists the tests that one issue names.
func Find(v *verdict.Verdicts, summaries map[history.TestID]bool, reported [][]history.TestID) []Group {
	parts := findParts(v, summaries)
	alike := reportedAlike(v.Snapshot, parts, reported)
	slices.SortStableFunc(parts, func(a, b *part) int { return cmp.Compare(len(b.builds), len(a.builds)) })
	pairs := newPairing(v, parts, summaries)
	var groups []Group
	for _, leader := range parts {
		if leader.grouped {
			continue
		}
		leader.grouped = true
		members := append(pairs.companions(leader), leader)
		group := Group{Together: len(members) > 1}
		for _, other := range alike[leader] {
			eitherIsSummary := summaries[other.test] || summaries[leader.test]
			if !other.grouped && !eitherIsSummary && !slices.Contains(members, other) {
				members = append(members, other)
			}
		}
		slices.SortFunc(members, func(a, b *part) int { return cmp.Or(cmp.Compare(a.since, b.since), cmp.Compare(a.key, b.key)) })
		for _, member := range members {
			member.grouped = true
			group.Keys = append(group.Keys, member.key)
			group.Failures = append(group.Failures, member.failures...)
		}
		slices.Sort(group.Failures)
		groups = append(groups, group)
	}
	return append(groups, machineGroups(v)...)
}

// KeyOfTest is the key of a test's own part, which holds the failures that are not grouped by signature.
func KeyOfTest(name string) string {
	sum := sha256.Sum256([]byte("test " + name))
	return hex.EncodeToString(sum[:])[:keyDigits]
}

func findParts(v *verdict.Verdicts, summaries map[history.TestID]bool) (parts []*part) {
	s := v.Snapshot
	byTest := map[history.TestID][]int32{}
	var ofRealTests []int32
	for i, f := range s.Failures {
		if v.Of(i) != verdict.Flaky {
			continue
		}
		byTest[f.Test] = append(byTest[f.Test], int32(i))
		// The key of a machine's error is taken by the machine's group.
		if !summaries[f.Test] && !v.BelongsToMachine(f.Signature) {
			ofRealTests = append(ofRealTests, int32(i))
		}
	}
	regressions := map[history.SignatureID]map[history.TestID]bool{}
	for _, regression := range v.Regressions {
		if regressions[regression.Signature] == nil {
			regressions[regression.Signature] = map[history.TestID]bool{}
		}
		regressions[regression.Signature][regression.Tests[0]] = true
	}
	taken := bitset.New(uint(len(s.Failures)))
	problems := findProblems(s, ofRealTests)
	catchAll := catchAllTests(s, problems)
	for _, p := range problems {
		failures, counts := p.failures, countByTest(s, p.failures)
		learned, broken := &s.Signatures[p.signature], len(regressions[p.signature])
		isGeneric := !p.hasDetail && (learned.Weak || signature.IsBareTimeout(learned.Title) || broken >= genericRegressions && broken >= len(counts))
		if isGeneric || len(counts) == 1 && !isSecondCause(s, p, byTest[s.Failures[failures[0]].Test]) {
			// The failures stay with their tests, except in a catch-all test.
			failures = slices.DeleteFunc(failures, func(i int32) bool {
				return !catchAll[s.Failures[i].Test] || counts[s.Failures[i].Test] < ownFailures
			})
			if len(failures) == 0 || !p.isNamed(s) {
				continue
			}
		}
		parts = append(parts, newPart(v, p.key, failures))
		for _, i := range failures {
			taken.Set(uint(i))
		}
	}
	for _, test := range slices.Sorted(maps.Keys(byTest)) {
		if rest := slices.DeleteFunc(byTest[test], func(i int32) bool { return taken.Test(uint(i)) }); len(rest) > 0 {
			parts = append(parts, newPart(v, KeyOfTest(s.Tests[test]), rest))
		}
	}
	return parts
}

// isSecondCause reports whether a problem of one test is common enough, among all the test's flaky failures, to be a
// cause of its own. Free text varies too easily to show that. A crash, an exception or a detail can show it.
func isSecondCause(s *history.Snapshot, p *problem, all []int32) bool {
	isCommon := min(len(p.failures), len(all)-len(p.failures)) >= ownFailures && ownShare*len(p.failures) >= len(all)
	isFreeText := !p.hasDetail && s.Variants[s.Failures[p.failures[0]].Variant].Basis == history.BasisText
	return isCommon && !isFreeText && !isOldest(s, p.failures, all)
}

// isOldest reports whether some of a test's failures include the test's first failure.
// Those failures stay under the test's own key, so that the key does not change as the history grows.
func isOldest(s *history.Snapshot, some, all []int32) bool {
	return slices.Contains(some, slices.MinFunc(all, func(a, b int32) int {
		return cmp.Compare(s.Builds[s.Failures[a].Build].Start, s.Builds[s.Failures[b].Build].Start)
	}))
}

func newPart(v *verdict.Verdicts, key string, failures []int32) *part {
	s := v.Snapshot
	p := &part{key: key, failures: failures, since: math.MaxInt64}
	counts := map[history.TestID]int{}
	for _, i := range failures {
		f := &s.Failures[i]
		if counts[f.Test]++; counts[f.Test] > counts[p.test] {
			p.test = f.Test
		}
		p.since = min(p.since, s.Builds[f.Build].Start)
		if v.Counted.Test(uint(f.Build)) {
			p.builds = append(p.builds, f.Build)
		}
	}
	slices.Sort(p.builds)
	p.builds = slices.Compact(p.builds)
	return p
}
