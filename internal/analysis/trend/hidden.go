package trend

import (
	"math"
	"sort"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/history"
)

// missesToBeGone is the fewest builds in a row that must leave a test out for it to be disabled.
const missesToBeGone = 3

// disabled reports whether the builders that had most of the flakes have stopped running
// the test, with no flake elsewhere since, and between which builds the last of them did.
func (p prefix) disabled() (Window, bool) {
	var latest Window
	lost := 0
	for _, builder := range p.Builders {
		window, gone := p.test.DroppedFrom(builder, p.moment)
		if !gone {
			continue
		}
		if lost == 0 || p.order.Position[window.By] > p.order.Position[latest.By] {
			latest = window
		}
		lost += p.test.Rate(p.order.Between(builder, history.Beginning, p.moment+1)).Flaky
	}
	return latest, 2*lost > len(p.flakes) && p.flakes[len(p.flakes)-1].position < int(p.order.Position[latest.By])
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
	if misses < missesToBeGone || math.Pow(usualMisses, float64(misses)) >= quietChance*quietChance {
		return Window{}, false
	}
	firstMiss, _ := farm.Counted.NextSet(lastRun + 1)
	return Window{history.BuildID(lastRun), history.BuildID(firstMiss)}, true
}

// masked reports whether flakes that mostly used to fail their builds now pass on a retry, and since when.
func (p prefix) masked() (Window, bool) {
	last := p.flakes[len(p.flakes)-1]
	if !last.retried {
		return Window{}, false
	}
	// Retries began with the first flake that passed on one, or else after the last that did not.
	firstRetried := sort.Search(len(p.flakes), func(i int) bool { return p.flakes[i].redThrough() <= i })
	pastLastRed := sort.Search(len(p.flakes), func(i int) bool { return p.flakes[i].red == last.red })
	for _, at := range [...]int{firstRetried, pastLastRed} {
		red := p.flakes[at].red
		before, since := stats.Rate{Flaky: red, Runs: at}, stats.Rate{Flaky: last.red - red, Runs: len(p.flakes) - at}
		if before.Value() > 0.5 && since.Value() < 0.5 && before.ChanceAbove(since) < luckChance {
			return Window{p.buildAt(p.flakes[at-1].position), p.buildAt(p.flakes[at].position)}, true
		}
	}
	return Window{}, false
}
