package flake

import (
	"slices"

	"flakeboard/internal/history"
)

const (
	// nearbyBuilds on either side of a failure show a flake's rate at that time.
	nearbyBuilds = 20
	// nearbyLuck is how many other streaks may lie near a failure before they show a rate.
	nearbyLuck = 2
)

// measureBursts allows for flakes that are worse on one builder, or for a while. It takes their rate
// from how often a pass is followed by a failure, which a long break cannot inflate.
func (t *trail) measureBursts(s *strain, passesByBuilder []int) {
	if len(s.exhibits) <= nearbyLuck+1 {
		return
	}
	var starts []history.BuildID
	for i := range s.exhibits {
		seen := map[history.BuilderID]bool{}
		for _, failure := range s.exhibits[i].failures {
			if build := t.buildOf(failure); !seen[t.builderOf(build)] {
				seen[t.builderOf(build)], starts = true, append(starts, build)
			}
		}
	}
	slices.Sort(starts)
	rate := func(first, end history.BuildID, passes int) float64 {
		from, _ := slices.BinarySearch(starts, first)
		to, _ := slices.BinarySearch(starts, end)
		return min(1, float64(max(0, to-from-1-nearbyLuck))/float64(passes+1))
	}
	for i := range s.exhibits {
		e := &s.exhibits[i]
		e.burst = 1
		for _, failure := range e.failures {
			build := t.buildOf(failure)
			id := t.builderOf(build)
			builder := &t.Builders[id]
			first, end := max(builder.First, build-nearbyBuilds), min(builder.End, build+nearbyBuilds+1)
			e.burst *= max(rate(builder.First, builder.End, passesByBuilder[id]), rate(first, end, countBetween(t.passes, first, end)))
		}
	}
}
