package trend

import (
	"cmp"
	"slices"
	"sort"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/history"
)

// Timeline is a test's runs in order of time, on the builders where it flakes. Like TestRuns, it is too big to keep.
// Its positions are those of the farm's history.TimeOrder.
type Timeline struct {
	// Builders are those of the given ones on which the test has flaked.
	Builders []history.BuilderID

	order *history.TimeOrder
	test  *TestRuns
	// whole is the test's timeline on all builders, which may be this one.
	whole  *Timeline
	runs   *runIndex
	flakes []flakyRun
	search *search
	// leftOut are the Builders that have left the test out of some builds since they first ran it.
	leftOut []history.BuilderID
}

type flakyRun struct {
	// red counts the flakes before this one that no retry made good.
	position, red int
	retried       bool
	// repeat marks one that only goes on with a streak on its builder.
	repeat bool
}

// redThrough counts the red flakes up to and including this one.
func (f flakyRun) redThrough() int {
	if f.retried {
		return f.red
	}
	return f.red + 1
}

// Timeline follows the test on the given builders, or on all if there are none.
func (r *TestRuns) Timeline(builders ...history.BuilderID) *Timeline {
	whole := r.whole()
	chosen := slices.DeleteFunc(slices.Clone(whole.Builders), func(id history.BuilderID) bool {
		return len(builders) > 0 && !slices.Contains(builders, id)
	})
	if len(chosen) == len(whole.Builders) {
		return whole
	}
	t := r.newTimeline(chosen)
	t.whole = whole
	t.search = t.fit()
	return t
}

// wholeTimeline has no search yet.
func (r *TestRuns) wholeTimeline() *Timeline {
	r.comesInStreaks = r.farm.comesInStreaks() || r.repeats().areBeyondChance()
	var builders []history.BuilderID
	for id := range history.BuilderID(len(r.farm.Snapshot.Builders)) {
		if first, end := r.farm.Order.Between(id, history.Beginning, history.End); r.Rate(first, end).Flaky > 0 {
			builders = append(builders, id)
		}
	}
	t := r.newTimeline(builders)
	t.whole = t
	return t
}

func (r *TestRuns) newTimeline(builders []history.BuilderID) *Timeline {
	t := &Timeline{Builders: builders, order: r.farm.Order, test: r}
	t.runs = newRunIndex(r, builders)
	for _, builder := range builders {
		t.addFlakes(builder)
		if r.wasEverLeftOut(builder) {
			t.leftOut = append(t.leftOut, builder)
		}
	}
	t.runs.sum()
	slices.SortFunc(t.flakes, func(a, b flakyRun) int { return cmp.Compare(a.position, b.position) })
	for i := 1; i < len(t.flakes); i++ {
		t.flakes[i].red = t.flakes[i-1].redThrough()
	}
	return t
}

func (t *Timeline) addFlakes(builder history.BuilderID) {
	r := t.test
	first, end := t.order.Between(builder, history.Beginning, history.End)
	streak := 0
	for build, ok := r.Flaky.NextSet(uint(first)); ok && build < uint(end); build, ok = r.Flaky.NextSet(build + 1) {
		position := int(t.order.Position[build])
		retried := r.retried[history.BuildID(build)]
		t.flakes = append(t.flakes, flakyRun{position: position, retried: retried, repeat: streak > 0})
		next, ok := r.Runs.NextSet(build + 1)
		if !r.comesInStreaks || !ok || next >= uint(end) {
			continue
		}
		if streak = (streak + 1) % streakRuns; streak > 0 {
			t.runs.discount(int(t.order.Position[next]))
		}
		if !r.Flaky.Test(next) {
			streak = 0
		}
	}
}

// flakesBefore returns those before a position.
func (t *Timeline) flakesBefore(position int) []flakyRun {
	return t.flakes[:sort.Search(len(t.flakes), func(i int) bool { return t.flakes[i].position >= position })]
}

// rate counts the runs with from <= position < to.
func (t *Timeline) rate(from, to int) stats.Rate {
	return stats.Rate{
		Flaky: len(t.flakesBefore(to)) - len(t.flakesBefore(from)), Runs: t.runs.before(to) - t.runs.before(from),
	}
}

// buildNear returns the build that is so many runs from the run at a position, but within from <= position < to.
func (t *Timeline) buildNear(position, runs, from, to int) history.BuildID {
	run := max(t.runs.before(from), min(t.runs.before(to)-1, t.runs.before(position)+runs))
	return t.order.Builds[t.runs.position(run)]
}

// caveats looks at the builds that started in [from, to), in Unix seconds.
func (t *Timeline) caveats(from, to int64) Caveats {
	hasAny := func(starts [][]int64) bool {
		return slices.ContainsFunc(t.Builders, func(builder history.BuilderID) bool {
			next, _ := slices.BinarySearch(starts[builder], from)
			return next < len(starts[builder]) && starts[builder][next] < to
		})
	}
	return Caveats{AssumedPasses: hasAny(t.test.farm.assumed), UnnamedRetries: hasAny(t.test.farm.unnamedRetries)}
}
