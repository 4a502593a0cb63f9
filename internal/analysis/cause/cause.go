// Package cause groups flaky failures by what they share: a signature, or the builds in which they strike.
// docs/method.md explains the rules.
package cause

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"math"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

const (
	// A test's signature is a cause of its own with ownFailures failures, and one in ownShare of the test's flakes.
	ownFailures = 5
	ownShare    = 5
	// A signature with which genericRegressions separate ones began is what a harness says of any failure.
	genericRegressions = 3
	keyDigits          = 12
)

// Group is the flaky failures of one cause.
type Group struct {
	// Keys are those of its parts, the oldest first. A part keeps its key whatever group it is in.
	Keys []string
	// Failures indexes Snapshot.Failures, in rising order.
	Failures []int32
	// Together means that some of its tests were joined by failing in the same builds.
	Together bool
}

// part is flaky failures that surely share a cause: those of one telling signature, or the rest of one test's.
type part struct {
	key      string
	failures []int32
	// test has the most of them.
	test history.TestID
	// builds are the distinct ones that count for a rate, in rising order.
	builds []history.BuildID
	// since is the start of the oldest.
	since   int64
	grouped bool
}

// Find puts every flaky failure in one group. A job's summary row is a group of its own.
// Each of reported holds the tests that one issue names.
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
			if !other.grouped && !summaries[other.test] && !summaries[leader.test] && !slices.Contains(members, other) {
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
	return groups
}

// KeyOfTest is that of the part which holds a test's failures that no signature sets apart.
func KeyOfTest(name string) string {
	sum := sha256.Sum256([]byte("test " + name))
	return hex.EncodeToString(sum[:])[:keyDigits]
}

func findParts(v *verdict.Verdicts, summaries map[history.TestID]bool) (parts []*part) {
	s := v.Snapshot
	byTest := map[history.TestID][]int32{}
	bySignature := map[history.SignatureID][]int32{}
	for i, f := range s.Failures {
		if v.Of(i) != verdict.Flaky {
			continue
		}
		byTest[f.Test] = append(byTest[f.Test], int32(i))
		if !s.Signatures[f.Signature].Weak && !summaries[f.Test] {
			bySignature[f.Signature] = append(bySignature[f.Signature], int32(i))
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
	for _, id := range slices.Sorted(maps.Keys(bySignature)) {
		failures := bySignature[id]
		first := &s.Failures[failures[0]]
		tests := len(slices.CompactFunc(slices.Clone(failures), func(a, b int32) bool { return s.Failures[a].Test == s.Failures[b].Test }))
		if broken := len(regressions[id]); broken >= genericRegressions && broken >= tests {
			continue
		}
		others := len(byTest[first.Test]) - len(failures)
		// Output of no known form differs too easily to tell two causes in one test.
		isSecondCause := min(len(failures), others) >= ownFailures && ownShare*len(failures) >= len(byTest[first.Test]) &&
			s.Variants[first.Variant].Basis != history.BasisText
		if tests > 1 || isSecondCause && !isOldest(s, failures, byTest[first.Test]) {
			parts = append(parts, newPart(v, s.Signatures[id].Key, failures))
			for _, i := range failures {
				taken.Set(uint(i))
			}
		}
	}
	for _, test := range slices.Sorted(maps.Keys(byTest)) {
		if rest := slices.DeleteFunc(byTest[test], func(i int32) bool { return taken.Test(uint(i)) }); len(rest) > 0 {
			parts = append(parts, newPart(v, KeyOfTest(s.Tests[test]), rest))
		}
	}
	return parts
}

// isOldest reports whether some of a test's failures hold its first, and so stay under the test's own key.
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
