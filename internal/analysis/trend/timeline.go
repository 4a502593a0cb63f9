package trend

import (
	"cmp"
	"slices"
	"sort"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/history"
)

// Timeline is a flake's runs on some builders, in order of time. Like Runs, it is too big to keep.
// A position is an index of history.TimeOrder.Builds.
type Timeline struct {
	*Runs
	builders []history.BuilderID
	order    *history.TimeOrder
	index    *runIndex
	flakes   []flakyRun
}

// StandIn is a builder on which the test has never flaked. Its passes count like passes on the builder For.
type StandIn struct{ Builder, For history.BuilderID }

type flakyRun struct {
	// red counts the earlier flakes that failed their build, because no retry passed.
	position, red int
	retried       bool
	// repeat marks a flake that continues a streak on its builder.
	repeat bool
}

// redThrough is red, with this flake included.
func (f flakyRun) redThrough() int {
	if f.retried {
		return f.red
	}
	return f.red + 1
}

// Timeline follows the flake on some builders. Each of the builders must have a flaky run.
func (r *Runs) Timeline(builders []history.BuilderID, standIns ...StandIn) *Timeline {
	t := &Timeline{Runs: r, builders: builders, order: r.farm.Order, index: newRunIndex(r, builders, standIns)}
	comesInStreaks := r.farm.comesInStreaks() || r.repeats().areBeyondChance()
	for _, builder := range builders {
		t.addFlakes(builder, comesInStreaks)
	}
	t.index.sum()
	slices.SortFunc(t.flakes, func(a, b flakyRun) int { return cmp.Compare(a.position, b.position) })
	for i := 1; i < len(t.flakes); i++ {
		t.flakes[i].red = t.flakes[i-1].redThrough()
	}
	return t
}

// addFlakes adds a builder's flaky runs. If flakes come in streaks, the run after a flake is no new evidence.
func (t *Timeline) addFlakes(builder history.BuilderID, comesInStreaks bool) {
	first, end := t.order.Between(builder, history.Beginning, history.End)
	streak := 0
	for build, ok := t.Flaky.NextSet(uint(first)); ok && build < uint(end); build, ok = t.Flaky.NextSet(build + 1) {
		position := int(t.order.Position[build])
		retried := t.retried[history.BuildID(build)]
		t.flakes = append(t.flakes, flakyRun{position: position, retried: retried, repeat: streak > 0})
		next, ok := t.Runs.Runs.NextSet(build + 1)
		if !comesInStreaks || !ok || next >= uint(end) {
			continue
		}
		if streak = (streak + 1) % streakRuns; streak > 0 {
			t.index.discount(int(t.order.Position[next]))
		}
		if !t.Flaky.Test(next) {
			streak = 0
		}
	}
}

func (t *Timeline) flakesBefore(position int) []flakyRun {
	return t.flakes[:sort.Search(len(t.flakes), func(i int) bool { return t.flakes[i].position >= position })]
}

// rate counts the runs with from <= position < to.
func (t *Timeline) rate(from, to int) stats.Rate {
	return stats.Rate{
		Flaky: len(t.flakesBefore(to)) - len(t.flakesBefore(from)), Runs: t.index.before(to) - t.index.before(from),
	}
}
