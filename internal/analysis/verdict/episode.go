package verdict

import (
	"cmp"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

// span is the first and last build of a set of failures on one branch, and the nearest passes on their builders.
type span struct {
	before, first, last, after history.BuildID
}

// episode is a set of one test's failures that a single regression could explain. They are consecutive runs on
// each builder, and one range of commits contains them all.
type episode struct {
	span
	// failures are in commit order.
	failures  []int32
	signature history.SignatureID
	// confirmed marks a single failure that a pass at the same revision shows to be a flake (confirm.go).
	confirmed bool
}

// testRuns is one test's passes, and its failures that need explaining.
type testRuns struct {
	*index
	// verdicts already has the decisions that need no model.
	verdicts *Verdicts
	// passes holds the builds in which the test passed, even if only on a retry.
	passes *bitset.BitSet
	// No pass has a rank outside these bounds, so a search for a pass can stop there.
	lowestRank, highestRank int32
	// allStreaks are the test's streaks on main lines, whatever their signatures.
	allStreaks []episode
}

// boundPasses sets lowestRank and highestRank. They speed up the search for a test with few passes, such as a test
// whose name includes a build number. A test with many passes gets the widest bounds.
func (t *testRuns) boundPasses() {
	const fewPasses = 256
	t.lowestRank, t.highestRank = int32(len(t.builds)), -1
	seen := 0
	for build := range t.passes.EachSet() {
		if seen++; seen > fewPasses {
			t.lowestRank, t.highestRank = 0, int32(len(t.builds))
			return
		}
		t.lowestRank = min(t.lowestRank, t.rank[build])
		t.highestRank = max(t.highestRank, t.rank[build])
	}
}

// passesAround returns the nearest passes on a build's builder and branch.
func (t *testRuns) passesAround(build history.BuildID) (before, after history.BuildID) {
	nearest := func(links []history.BuildID, isBeyond func(rank int32) bool) history.BuildID {
		found := follow(links, build, func(b uint) bool { return t.passes.Test(b) || isBeyond(t.rank[b]) })
		if found == history.NoBuild || !t.passes.Test(uint(found)) {
			return history.NoBuild
		}
		return found
	}
	return nearest(t.previous, func(rank int32) bool { return rank < t.lowestRank }),
		nearest(t.next, func(rank int32) bool { return rank > t.highestRank })
}

// streaks splits failures into runs of consecutive failures on one builder and branch, in commit order.
func (t *testRuns) streaks(failures []int32) []episode {
	slices.SortFunc(failures, func(a, b int32) int {
		first, second := t.buildOf(a), t.buildOf(b)
		return cmp.Or(cmp.Compare(t.builderOf(first), t.builderOf(second)), t.compare(first, second))
	})
	streaks := make([]episode, 0, len(failures))
	for len(failures) > 0 {
		first := t.buildOf(failures[0])
		before, after := t.passesAround(first)
		n := 1
		for ; n < len(failures); n++ {
			build := t.buildOf(failures[n])
			sameBranch := t.builderOf(build) == t.builderOf(first) && t.branch[build] == t.branch[first]
			if !sameBranch || t.earlier(build, after) != build {
				break
			}
		}
		streaks = append(streaks, t.newEpisode(before, failures[:n:n], after))
		failures = failures[n:]
	}
	slices.SortFunc(streaks, func(a, b episode) int { return t.compare(a.first, b.first) })
	return streaks
}

func (t *testRuns) newEpisode(before history.BuildID, failures []int32, after history.BuildID) episode {
	return episode{
		span:     span{before, t.buildOf(failures[0]), t.buildOf(failures[len(failures)-1]), after},
		failures: failures, signature: t.commonestSignature(failures),
	}
}

func (x *index) commonestSignature(failures []int32) history.SignatureID {
	best := x.Failures[failures[0]].Signature
	if !slices.ContainsFunc(failures, func(i int32) bool { return x.Failures[i].Signature != best }) {
		return best
	}
	counts := map[history.SignatureID]int{}
	for _, i := range failures {
		signature := x.Failures[i].Signature
		counts[signature]++
		if counts[signature] > counts[best] {
			best = signature
		}
	}
	return best
}

func (o *commitOrder) union(a, b span) span {
	return span{
		before: o.later(a.before, b.before), first: o.earlier(a.first, b.first),
		last: o.later(a.last, b.last), after: o.earlier(a.after, b.after),
	}
}

// fits reports whether one range of commits can contain all the failures of a span, and neither of its passes.
func (o *commitOrder) fits(s span) bool {
	return o.precedes(s.before, s.first) && o.precedes(s.last, s.after)
}

// buildersOf returns the builders of some failures, in rising order.
func (x *index) buildersOf(failures []int32) []history.BuilderID {
	builders := make([]history.BuilderID, len(failures))
	for i, failure := range failures {
		builders[i] = x.builderOf(x.buildOf(failure))
	}
	slices.Sort(builders)
	return slices.Clone(slices.Compact(builders))
}
