package flake

import (
	"cmp"
	"slices"
	"sort"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

// Course is a test's runs in order of time, on the builders where it flakes. Like a Record, it is too big to keep.
type Course struct {
	// Builders are those of the given ones on which the test has flaked.
	Builders []history.BuilderID

	*calendar
	record *Record
	// runSlots holds the runs, by their slot in the calendar.
	runSlots *bitset.BitSet
	flakes   []flakyRun
	// breaks are the test's regressions on any of the given builders.
	breaks []*Regression
}

type flakyRun struct {
	// run counts the runs before this one, and red the flakes before it that no retry made good.
	slot, run, red int
	retried        bool
}

// Course follows the test on the given builders, or on all if there are none.
func (r *Record) Course(builders ...history.BuilderID) *Course {
	j := r.judgement
	c := &Course{calendar: &j.calendar, record: r, runSlots: bitset.New(uint(len(j.snapshot.Builds)))}
	given := func(builder history.BuilderID) bool { return len(builders) == 0 || slices.Contains(builders, builder) }
	for id := range history.BuilderID(len(j.snapshot.Builders)) {
		if given(id) && r.rateOn(id).Flaky > 0 {
			c.add(id)
		}
	}
	slices.SortFunc(c.flakes, func(a, b flakyRun) int { return cmp.Compare(a.slot, b.slot) })
	for i, last := 0, (flakyRun{retried: true}); i < len(c.flakes); i++ {
		f := &c.flakes[i]
		f.run, f.red = last.run+countBetween(c.runSlots, last.slot, f.slot), last.redThrough()
		last = *f
	}
	for _, index := range r.regressions {
		if regression := &j.Regressions[index]; slices.ContainsFunc(regression.Builders, given) {
			c.breaks = append(c.breaks, regression)
		}
	}
	return c
}

func (f flakyRun) redThrough() int {
	if f.retried {
		return f.red
	}
	return f.red + 1
}

func (c *Course) add(id history.BuilderID) {
	c.Builders = append(c.Builders, id)
	r, builder := c.record, &c.snapshot.Builders[id]
	for build := uint(builder.First); build < uint(builder.End); build++ {
		if !r.Runs.Test(build) {
			continue
		}
		slot := c.slots[build]
		c.runSlots.Set(uint(slot))
		if r.Flaky.Test(build) {
			c.flakes = append(c.flakes, flakyRun{slot: int(slot), retried: r.retried.Test(build)})
		}
	}
}

// breakAt returns a regression that had begun by a moment and not ended, in a test that was still being run.
func (c *Course) breakAt(moment int64) *Regression {
	builds := c.snapshot.Builds
	for _, r := range slices.Backward(c.breaks) {
		if builds[r.FirstBad].Start > moment || r.Ended() && builds[r.FirstGood].Start <= moment {
			continue
		}
		if _, gone := c.record.droppedFrom(builds[r.LastBad].Builder, moment); !gone {
			return r
		}
	}
	return nil
}

// view is a course up to a moment.
type view struct {
	*Course
	moment int64
	runs   int
	flakes []flakyRun
}

func (c *Course) viewAt(moment int64) view {
	end := c.after(moment)
	v := view{Course: c, moment: moment}
	v.flakes = c.flakes[:sort.Search(len(c.flakes), func(i int) bool { return c.flakes[i].slot >= end })]
	var last flakyRun
	if len(v.flakes) > 0 {
		last = v.flakes[len(v.flakes)-1]
	}
	v.runs = last.run + countBetween(c.runSlots, last.slot, end)
	return v
}

// point is a place in a course: so many flakes and runs lie before it.
type point struct{ flakes, runs int }

func (p point) since(earlier point) Rate {
	return Rate{p.flakes - earlier.flakes, p.runs - earlier.runs}
}

func (v view) end() point  { return point{len(v.flakes), v.runs} }
func (v view) whole() Rate { return v.end().since(point{}) }

// before and past are the points on either side of a flake.
func (v view) before(flake int) point { return point{flake, v.flakes[flake].run} }
func (v view) past(flake int) point   { return point{flake + 1, v.flakes[flake].run + 1} }

func (c *Course) buildAt(slot int) history.BuildID { return c.builds[slot] }

func (c *Course) slotOfRun(run int) int { return int(c.runSlots.Select(uint(run))) }

func (c *Course) buildOfRun(run int) history.BuildID { return c.buildAt(c.slotOfRun(run)) }

// doubts looks at the runs from a moment on.
func (v view) doubts(from int64) (doubts Doubts) {
	j := v.record.judgement
	for _, builder := range v.Builders {
		first, end := v.between(builder, from, v.moment+1)
		doubts.AssumedPasses = doubts.AssumedPasses || countBetween(j.assumed, first, end) > 0
		doubts.UnnamedRetries = doubts.UnnamedRetries || countBetween(j.unnamedRetries, first, end) > 0
	}
	return doubts
}
