package verdict

import (
	"slices"

	"flakeboard/internal/history"
)

// measureLocalRates allows for flakes that are worse on one builder, or for a while. It takes their
// rate from how often a pass is followed by a failure, which a long regression cannot inflate.
func (t *testRuns) measureLocalRates(g *signatureGroup, passesByBuilder []int) {
	if len(g.episodes) <= luckyStreaks+1 {
		return
	}
	starts := t.streakStarts(g)
	rate := func(first, end history.BuildID, passes int) float64 {
		from, _ := slices.BinarySearch(starts, first)
		to, _ := slices.BinarySearch(starts, end)
		return min(1, float64(max(0, to-from-1-luckyStreaks))/float64(passes+1))
	}
	for i := range g.episodes {
		e := &g.episodes[i]
		e.atLocalRate = 1
		for _, failure := range e.failures {
			build := t.buildOf(failure)
			builder := &t.Builders[t.builderOf(build)]
			first, end := max(builder.First, build-localBuilds), min(builder.End, build+localBuilds+1)
			onBuilder := rate(builder.First, builder.End, passesByBuilder[t.builderOf(build)])
			e.atLocalRate *= max(onBuilder, rate(first, end, history.Count(t.passes, first, end)))
		}
	}
}

// streakStarts returns the first build of each of a group's streaks, in rising order.
func (x *index) streakStarts(g *signatureGroup) []history.BuildID {
	var starts []history.BuildID
	for i := range g.episodes {
		seen := map[history.BuilderID]bool{}
		for _, failure := range g.episodes[i].failures {
			if build := x.buildOf(failure); !seen[x.builderOf(build)] {
				seen[x.builderOf(build)] = true
				starts = append(starts, build)
			}
		}
	}
	slices.Sort(starts)
	return starts
}
