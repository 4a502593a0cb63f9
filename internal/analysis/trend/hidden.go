package trend

import (
	"math"
	"sort"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/history"
)

// A test is disabled once missesToBeGone builds in a row have left it out, if the builder's
// habit of leaving it out would do that with less than habitChance.
const (
	missesToBeGone = 3
	habitChance    = 0.0001
)

// disabled reports whether the builders that had most of the flakes have stopped running
// the test, with no flake elsewhere since, and between which builds the last of them did.
func (c *course) disabled() (Window, bool) {
	var latest Window
	lost := 0
	for _, builder := range c.leftOut {
		window, gone := c.test.DroppedFrom(builder, c.moment)
		if !gone {
			continue
		}
		if lost == 0 || c.order.Position[window.By] > c.order.Position[latest.By] {
			latest = window
		}
		lost += c.test.Rate(c.order.Between(builder, history.Beginning, c.moment+1)).Flaky
	}
	return latest, 2*lost > len(c.flakes) && c.flakes[len(c.flakes)-1].position < int(c.order.Position[latest.By])
}

// DroppedFrom reports whether a builder's latest builds have all left the test out, more
// of them than its habit of doing so explains, and between which builds that began.
func (r *TestRuns) DroppedFrom(builder history.BuilderID, moment int64) (Window, bool) {
	farm := r.farm
	first, end := farm.Order.Between(builder, history.Beginning, moment+1)
	runs := history.Count(r.ran, first, end)
	if runs == 0 {
		return Window{}, false
	}
	firstRun, _ := r.ran.NextSet(uint(first))
	lastRun, _ := r.ran.PreviousSet(uint(end - 1))
	misses := history.Count(farm.Counted, history.BuildID(lastRun+1), end)
	usualMisses := 1 - float64(runs)/float64(history.Count(farm.Counted, int(firstRun), int(lastRun+1)))
	if misses < missesToBeGone || math.Pow(usualMisses, float64(misses)) >= habitChance {
		return Window{}, false
	}
	firstMiss, _ := farm.Counted.NextSet(lastRun + 1)
	return Window{history.BuildID(lastRun), history.BuildID(firstMiss)}, true
}

// wasEverLeftOut is a quick test of whether DroppedFrom can hold at any moment.
func (r *TestRuns) wasEverLeftOut(builder history.BuilderID) bool {
	first, end := r.farm.Order.Between(builder, history.Beginning, history.End)
	firstRun, _ := r.ran.NextSet(uint(first))
	first = history.BuildID(firstRun)
	return history.Count(r.farm.Counted, first, end)-history.Count(r.ran, first, end) >= missesToBeGone
}

// masked reports whether flakes that mostly used to fail their builds now pass on a retry, and since when.
func (c *course) masked() (Window, bool) {
	last := c.flakes[len(c.flakes)-1]
	if !last.retried {
		return Window{}, false
	}
	// Retries began with the first flake that passed on one, or else after the last that did not.
	firstRetried := sort.Search(len(c.flakes), func(i int) bool { return c.flakes[i].redThrough() <= i })
	pastLastRed := sort.Search(len(c.flakes), func(i int) bool { return c.flakes[i].red == last.red })
	for _, at := range [...]int{firstRetried, pastLastRed} {
		red := c.flakes[at].red
		before, since := stats.Rate{Flaky: red, Runs: at}, stats.Rate{Flaky: last.red - red, Runs: len(c.flakes) - at}
		if before.Value() > 0.5 && since.Value() < 0.5 && before.ChanceAbove(since) < c.test.farm.newsChance {
			return Window{c.order.Builds[c.flakes[at-1].position], c.order.Builds[c.flakes[at].position]}, true
		}
	}
	return Window{}, false
}
