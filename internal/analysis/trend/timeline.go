package trend

import (
	"cmp"
	"slices"
	"sort"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/history"
)

// Timeline is a test's runs in order of time, on the builders where it flakes. Like TestRuns, it is too big to keep.
type Timeline struct {
	// Builders are those of the given ones on which the test has flaked.
	Builders []history.BuilderID

	order *history.TimeOrder
	test  *TestRuns
	// runPositions holds the runs, by their position in the order.
	runPositions *bitset.BitSet
	flakes       []flakyRun
}

type flakyRun struct {
	// run counts the runs before this one, and red the flakes before it that no retry made good.
	position, run, red int
	retried            bool
}

// Timeline follows the test on the given builders, or on all if there are none.
func (r *TestRuns) Timeline(builders ...history.BuilderID) *Timeline {
	s := r.farm.Snapshot
	t := &Timeline{order: r.farm.Order, test: r, runPositions: bitset.New(uint(len(s.Builds)))}
	for id := range history.BuilderID(len(s.Builders)) {
		if (len(builders) == 0 || slices.Contains(builders, id)) && r.rateOn(id).Flaky > 0 {
			t.add(id)
		}
	}
	slices.SortFunc(t.flakes, func(a, b flakyRun) int { return cmp.Compare(a.position, b.position) })
	last := flakyRun{retried: true}
	for i := range t.flakes {
		f := &t.flakes[i]
		f.run = last.run + history.Count(t.runPositions, last.position, f.position)
		f.red = last.redThrough()
		last = *f
	}
	return t
}

// redThrough counts the red flakes up to and including this one.
func (f flakyRun) redThrough() int {
	if f.retried {
		return f.red
	}
	return f.red + 1
}

func (t *Timeline) add(builder history.BuilderID) {
	t.Builders = append(t.Builders, builder)
	for build, end := t.order.Between(builder, history.Beginning, history.End); build < end; build++ {
		if !t.test.Runs.Test(uint(build)) {
			continue
		}
		position := t.order.Position[build]
		t.runPositions.Set(uint(position))
		if t.test.Flaky.Test(uint(build)) {
			t.flakes = append(t.flakes, flakyRun{position: int(position), retried: t.test.retried.Test(uint(build))})
		}
	}
}

// prefix is a timeline up to a moment.
type prefix struct {
	*Timeline
	moment int64
	runs   int
	flakes []flakyRun
}

func (t *Timeline) prefixAt(moment int64) prefix {
	end := t.order.After(moment)
	p := prefix{Timeline: t, moment: moment}
	p.flakes = t.flakes[:sort.Search(len(t.flakes), func(i int) bool { return t.flakes[i].position >= end })]
	var last flakyRun
	if len(p.flakes) > 0 {
		last = p.flakes[len(p.flakes)-1]
	}
	p.runs = last.run + history.Count(t.runPositions, last.position, end)
	return p
}

// point lies between two runs of a timeline: so many flakes and runs come before it.
type point struct{ flakes, runs int }

func (p point) since(earlier point) stats.Rate {
	return stats.Rate{Flaky: p.flakes - earlier.flakes, Runs: p.runs - earlier.runs}
}

func (p prefix) end() point        { return point{len(p.flakes), p.runs} }
func (p prefix) whole() stats.Rate { return p.end().since(point{}) }

// before and past are the points on either side of a flake.
func (p prefix) before(flake int) point { return point{flake, p.flakes[flake].run} }
func (p prefix) past(flake int) point   { return point{flake + 1, p.flakes[flake].run + 1} }

func (t *Timeline) buildAt(position int) history.BuildID { return t.order.Builds[position] }

func (t *Timeline) buildOfRun(run int) history.BuildID {
	return t.buildAt(int(t.runPositions.Select(uint(run))))
}

func (t *Timeline) startOfRun(run int) int64 { return t.order.Starts[t.buildOfRun(run)] }

// caveats looks at the runs from a moment on.
func (p prefix) caveats(from int64) (caveats Caveats) {
	farm := p.test.farm
	for _, builder := range p.Builders {
		first, end := p.order.Between(builder, from, p.moment+1)
		caveats.AssumedPasses = caveats.AssumedPasses || history.Count(farm.assumed, first, end) > 0
		caveats.UnnamedRetries = caveats.UnnamedRetries || history.Count(farm.unnamedRetries, first, end) > 0
	}
	return caveats
}
