package verdict

import (
	"slices"

	"flakeboard/internal/history"
)

// episodes groups a test's failures, in commit order. The first grouping ignores signatures, since one regression
// may print something different on each os. Each signature that recurs is then grouped again on its own.
func (t *testRuns) episodes(failures []int32) []episode {
	t.allStreaks = t.streaks(failures)
	episodes := t.group(t.allStreaks)
	seen := countSignatures(episodes)
	const others history.SignatureID = -1
	groupOf := func(failure int32) history.SignatureID {
		if signature := t.Failures[failure].Signature; seen[signature] >= minRepeats {
			return signature
		}
		return others
	}
	if !slices.ContainsFunc(failures, func(i int32) bool { return groupOf(i) != groupOf(failures[0]) }) {
		return episodes
	}
	groups := map[history.SignatureID][]int32{}
	for _, failure := range failures {
		groups[groupOf(failure)] = append(groups[groupOf(failure)], failure)
	}
	episodes = episodes[:0]
	for _, group := range groups {
		episodes = append(episodes, t.group(t.streaks(group))...)
	}
	slices.SortFunc(episodes, func(a, b episode) int { return t.compare(a.first, b.first) })
	return episodes
}

func (t *testRuns) group(streaks []episode) []episode {
	return t.setConfirmedApart(t.join(t.splitOverlaps(t.join(streaks))))
}

func countSignatures(episodes []episode) map[history.SignatureID]int {
	counts := map[history.SignatureID]int{}
	for i := range episodes {
		counts[episodes[i].signature]++
	}
	return counts
}

// join merges each streak into the largest episode that it fits.
func (t *testRuns) join(streaks []episode) []episode {
	episodes := make([]episode, 0, len(streaks))
	var open []int
	for _, streak := range streaks {
		open = slices.DeleteFunc(open, func(i int) bool {
			return t.branch[episodes[i].first] != t.branch[streak.first] || !t.precedes(streak.first, episodes[i].after)
		})
		var best *episode
		for _, i := range open {
			e := &episodes[i]
			fits := t.fits(t.union(e.span, streak.span))
			if fits && (best == nil || len(e.failures) > len(best.failures)) {
				best = e
			}
		}
		if best != nil {
			best.span = t.union(best.span, streak.span)
			best.failures = append(best.failures, streak.failures...)
			continue
		}
		open = append(open, len(episodes))
		episodes = append(episodes, streak)
	}
	for i := range episodes {
		e := &episodes[i]
		t.sortByCommit(e.failures)
		e.signature = t.commonestSignature(e.failures)
	}
	return episodes
}

// splitOverlaps regroups overlapping episodes, unless that needs more regressions to explain them. When a commit is
// reverted and landed again, a slow builder may see one streak where the other builders see two.
func (t *testRuns) splitOverlaps(episodes []episode) []episode {
	result := make([]episode, 0, len(episodes))
	for len(episodes) > 0 {
		n, last := 1, episodes[0].last
		for ; n < len(episodes) && t.compare(episodes[n].first, last) < 0; n++ {
			last = t.later(last, episodes[n].last)
		}
		result = append(result, t.splitAtPasses(episodes[:n])...)
		episodes = episodes[n:]
	}
	return result
}

// splitAtPasses splits the failures of overlapping episodes wherever one of their builders passed.
func (t *testRuns) splitAtPasses(overlap []episode) []episode {
	if len(overlap) == 1 {
		return overlap
	}
	var failures []int32
	for _, e := range overlap {
		failures = append(failures, e.failures...)
	}
	t.sortByCommit(failures)
	builders := t.buildersOf(failures)
	passed := func(build history.BuildID) bool {
		_, involved := slices.BinarySearch(builders, t.builderOf(build))
		return involved && t.passes.Test(uint(build))
	}
	rank := func(i int) int32 { return t.rank[t.buildOf(failures[i])] }
	var pieces []episode
	for from, i := 0, 1; i <= len(failures); i++ {
		if i < len(failures) && !slices.ContainsFunc(t.builds[rank(i-1):rank(i)], passed) {
			continue
		}
		pieces = append(pieces, t.join(t.streaks(failures[from:i]))...)
		if len(pieces) > len(overlap) {
			return overlap
		}
		from = i
	}
	return pieces
}
