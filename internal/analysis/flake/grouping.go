package flake

import (
	"slices"

	"flakeboard/internal/history"
)

// episodes groups a test's failures, in commit order. Signatures play no part at first, since one break
// may show differently on each system; but the test's recurrent ones are then kept apart from the rest.
func (t *trail) episodes(failures []int32) []episode {
	episodes := t.group(failures)
	seen := countSignatures(episodes)
	const others history.SignatureID = -1
	habit := func(failure int32) history.SignatureID {
		if signature := t.Failures[failure].Signature; seen[signature] >= recurrent {
			return signature
		}
		return others
	}
	if !slices.ContainsFunc(failures, func(i int32) bool { return habit(i) != habit(failures[0]) }) {
		return episodes
	}
	groups := map[history.SignatureID][]int32{}
	for _, failure := range failures {
		groups[habit(failure)] = append(groups[habit(failure)], failure)
	}
	episodes = episodes[:0]
	for _, group := range groups {
		episodes = append(episodes, t.group(group)...)
	}
	slices.SortFunc(episodes, func(a, b episode) int { return t.compare(a.first, b.first) })
	return episodes
}

func (t *trail) group(failures []int32) []episode {
	return t.join(t.untangle(t.join(t.streaks(failures))))
}

func countSignatures(episodes []episode) map[history.SignatureID]int {
	counts := map[history.SignatureID]int{}
	for i := range episodes {
		counts[episodes[i].signature]++
	}
	return counts
}

// join merges each streak into the largest episode that it fits.
func (t *trail) join(streaks []episode) []episode {
	episodes := make([]episode, 0, len(streaks))
	var open []int
	for _, streak := range streaks {
		open = slices.DeleteFunc(open, func(i int) bool {
			return t.line[episodes[i].first] != t.line[streak.first] || !t.precedes(streak.first, episodes[i].after)
		})
		var best *episode
		for _, i := range open {
			if e := &episodes[i]; !streak.confirmed && t.fits(t.union(e.span, streak.span)) &&
				(best == nil || len(e.failures) > len(best.failures)) {
				best = e
			}
		}
		if best != nil {
			best.span, best.failures = t.union(best.span, streak.span), append(best.failures, streak.failures...)
			continue
		}
		if !streak.confirmed {
			open = append(open, len(episodes))
		}
		episodes = append(episodes, streak)
	}
	for i := range episodes {
		e := &episodes[i]
		slices.SortFunc(e.failures, t.byCommit)
		e.signature = t.commonestSignature(e.failures)
	}
	return episodes
}

// untangle cuts overlapping episodes anew, if that takes no more breaks. When a break is reverted
// and landed again, a slow builder may see one streak where the others see two.
func (t *trail) untangle(episodes []episode) []episode {
	result := make([]episode, 0, len(episodes))
	for len(episodes) > 0 {
		n, last := 1, episodes[0].last
		for ; n < len(episodes) && t.compare(episodes[n].first, last) < 0; n++ {
			last = t.later(last, episodes[n].last)
		}
		result, episodes = append(result, t.recut(episodes[:n])...), episodes[n:]
	}
	return result
}

// recut splits a tangle's failures wherever one of its builders passed.
func (t *trail) recut(tangle []episode) []episode {
	if len(tangle) == 1 {
		return tangle
	}
	var failures []int32
	for _, e := range tangle {
		failures = append(failures, e.failures...)
	}
	slices.SortFunc(failures, t.byCommit)
	builders := t.buildersOf(failures)
	passed := func(build history.BuildID) bool {
		_, involved := slices.BinarySearch(builders, t.builderOf(build))
		return involved && t.passes.Test(uint(build))
	}
	var pieces []episode
	for from, i := 0, 1; i <= len(failures); i++ {
		if i < len(failures) && !slices.ContainsFunc(t.builds[t.rank[t.buildOf(failures[i-1])]:t.rank[t.buildOf(failures[i])]], passed) {
			continue
		}
		if pieces, from = append(pieces, t.join(t.streaks(failures[from:i]))...), i; len(pieces) > len(tangle) {
			return tangle
		}
	}
	return pieces
}
