package cause

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/history"
)

// problem is the flaky failures that report the same thing. Usually these are the failures of one signature. Signatures
// are joined if only their place in the code differs, and a signature is split if its failures have different details.
type problem struct {
	key string
	// signature is the oldest of the problem's signatures.
	signature history.SignatureID
	// failures index Snapshot.Failures, in rising order.
	failures []int32
	// hasDetail means that the failures share a detail, such as what a timeout waited for.
	hasDetail bool
}

// findProblems sorts flaky failures, given in rising order, into problems. It leaves out the failures that have
// a general message and a rare detail.
func findProblems(s *history.Snapshot, flaky []int32) (problems []*problem) {
	for _, whole := range joinMoved(s, flaky) {
		problems = append(problems, splitByDetail(s, whole)...)
	}
	return joinByKey(problems)
}

// sighting says when, and in which tests, a signature flaked.
type sighting struct {
	problem
	first, last int64
	tests       map[history.TestID]bool
}

// joinMoved makes a problem of each signature. If a test prints one message from two places, as after a library has
// moved a file, both signatures are one problem. For a short message, the old place must stop before the new one starts.
func joinMoved(s *history.Snapshot, flaky []int32) (problems []*problem) {
	var sightings []*sighting
	byID := map[history.SignatureID]*sighting{}
	for _, i := range flaky {
		f := &s.Failures[i]
		seen := byID[f.Signature]
		if seen == nil {
			seen = &sighting{problem{key: s.Signatures[f.Signature].Key, signature: f.Signature}, math.MaxInt64, math.MinInt64, map[history.TestID]bool{}}
			byID[f.Signature], sightings = seen, append(sightings, seen)
		}
		start := s.Builds[f.Build].Start
		seen.failures, seen.first, seen.last, seen.tests[f.Test] = append(seen.failures, i), min(seen.first, start), max(seen.last, start), true
	}
	slices.SortFunc(sightings, func(a, b *sighting) int { return cmp.Or(cmp.Compare(a.first, b.first), cmp.Compare(a.key, b.key)) })
	byTitle := map[string][]*sighting{}
	for _, newer := range sightings {
		learned := &s.Signatures[newer.signature]
		// A crash's title leaves out the callers, which tell two crashes apart.
		canMove := !learned.Weak && s.Variants[s.Failures[newer.failures[0]].Variant].Basis == history.BasisMessage
		at := slices.IndexFunc(byTitle[learned.Title], func(older *sighting) bool {
			sharesTest := slices.ContainsFunc(newer.failures, func(i int32) bool { return older.tests[s.Failures[i].Test] })
			return sharesTest && (signature.IsDistinctive(learned.Title) || signature.IsTelling(learned.Title) && older.last < newer.first)
		})
		if canMove && at >= 0 {
			older := byTitle[learned.Title][at]
			older.failures, older.last = append(older.failures, newer.failures...), max(older.last, newer.last)
			slices.Sort(older.failures)
			continue
		}
		if problems = append(problems, &newer.problem); canMove {
			byTitle[learned.Title] = append(byTitle[learned.Title], newer)
		}
	}
	return problems
}

// splitByDetail returns a problem for each detail that recurs, if several do. Otherwise the problem stays whole.
func splitByDetail(s *history.Snapshot, whole *problem) (split []*problem) {
	byKey := map[string]*problem{}
	for _, i := range whole.failures {
		if key := signature.DetailKey(s, &s.Failures[i]); key != "" {
			if byKey[key] == nil {
				byKey[key] = &problem{key: key, signature: whole.signature, hasDetail: true}
				split = append(split, byKey[key])
			}
			byKey[key].failures = append(byKey[key].failures, i)
		}
	}
	split = slices.DeleteFunc(split, func(p *problem) bool { return countBuilds(s, p.failures) < detailBuilds })
	if len(split) < 2 {
		whole.hasDetail = len(split) == 1 && 2*len(split[0].failures) > len(whole.failures)
		return []*problem{whole}
	}
	return split
}

// joinByKey joins the problems that have the same message and detail, though their signatures differ.
func joinByKey(problems []*problem) []*problem {
	byKey := map[string]*problem{}
	return slices.DeleteFunc(problems, func(p *problem) bool {
		first := byKey[p.key]
		if first == nil {
			byKey[p.key] = p
			return false
		}
		first.failures = slices.Sorted(slices.Values(append(first.failures, p.failures...)))
		return true
	})
}

// DetailKeys returns each key that a cause may have had because of a detail, with the newest failure that has the detail.
// The failure is an index in Snapshot.Failures.
func DetailKeys(s *history.Snapshot) map[string]int32 {
	newest, counts := map[string]int32{}, map[string]int{}
	startOf := func(i int32) int64 { return s.Builds[s.Failures[i].Build].Start }
	for i := range s.Failures {
		if key := signature.DetailKey(s, &s.Failures[i]); key != "" {
			if counts[key]++; counts[key] == 1 || startOf(int32(i)) > startOf(newest[key]) {
				newest[key] = int32(i)
			}
		}
	}
	maps.DeleteFunc(newest, func(key string, _ int32) bool { return counts[key] < detailBuilds })
	return newest
}

func countBuilds(s *history.Snapshot, failures []int32) int {
	builds := map[history.BuildID]bool{}
	for _, i := range failures {
		builds[s.Failures[i].Build] = true
	}
	return len(builds)
}

// catchAllTests finds the tests that report several different problems again and again, such as a test that
// fails if any alert fired.
func catchAllTests(s *history.Snapshot, problems []*problem) map[history.TestID]bool {
	wordings := map[history.TestID]map[string]bool{}
	for _, p := range problems {
		if !p.isNamed(s) {
			continue
		}
		for test, failures := range countByTest(s, p.failures) {
			if failures >= ownFailures {
				if wordings[test] == nil {
					wordings[test] = map[string]bool{}
				}
				wordings[test][p.wording(s)] = true
			}
		}
	}
	catchAll := map[history.TestID]bool{}
	for test, distinct := range wordings {
		catchAll[test] = len(distinct) >= catchAllProblems
	}
	return catchAll
}

// isNamed reports whether the output says what the problem is.
func (p *problem) isNamed(s *history.Snapshot) bool {
	learned := &s.Signatures[p.signature]
	return p.hasDetail || !learned.Blank && signature.NamesAProblem(learned.Title)
}

// wording is the same for problems whose messages differ only in a number.
func (p *problem) wording(s *history.Snapshot) string {
	if p.hasDetail {
		return p.key
	}
	return signature.Wording(s.Signatures[p.signature].Title)
}

func countByTest(s *history.Snapshot, failures []int32) map[history.TestID]int {
	counts := map[history.TestID]int{}
	for _, i := range failures {
		counts[s.Failures[i].Test]++
	}
	return counts
}
