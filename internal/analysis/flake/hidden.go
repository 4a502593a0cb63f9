package flake

import (
	"math"
	"sort"

	"flakeboard/internal/history"
)

// missesToBeGone is the fewest builds in a row that must leave a test out for it to be disabled.
const missesToBeGone = 3

// disabled reports whether the builders that had most of the flakes have stopped running
// the test, with no flake elsewhere since, and between which builds the last of them did.
func (v view) disabled() (Window, bool) {
	var latest Window
	lost := 0
	for _, builder := range v.Builders {
		window, gone := v.record.droppedFrom(builder, v.moment)
		if !gone {
			continue
		}
		if lost == 0 || v.slots[window.By] > v.slots[latest.By] {
			latest = window
		}
		lost += v.record.Rate(v.between(builder, always, v.moment+1)).Flaky
	}
	return latest, 2*lost > len(v.flakes) && v.flakes[len(v.flakes)-1].slot < int(v.slots[latest.By])
}

// droppedFrom reports whether a builder's latest builds have all left the test out, more
// of them than its habit of doing so explains, and between which builds that began.
func (r *Record) droppedFrom(builder history.BuilderID, moment int64) (Window, bool) {
	j := r.judgement
	first, end := j.calendar.between(builder, always, moment+1)
	runs := countBetween(r.ran, first, end)
	if runs == 0 {
		return Window{}, false
	}
	firstRun, _ := r.ran.NextSet(uint(first))
	lastRun, _ := r.ran.PreviousSet(uint(end - 1))
	misses := countBetween(j.Tested, history.BuildID(lastRun+1), end)
	usualMisses := 1 - float64(runs)/float64(countBetween(j.Tested, int(firstRun), int(lastRun+1)))
	if misses < missesToBeGone || math.Pow(usualMisses, float64(misses)) >= quietChance*quietChance {
		return Window{}, false
	}
	firstMiss, _ := j.Tested.NextSet(lastRun + 1)
	return Window{history.BuildID(lastRun), history.BuildID(firstMiss)}, true
}

// masked reports whether flakes that mostly used to fail their builds now pass on a retry, and since when.
func (v view) masked() (Window, bool) {
	last := v.flakes[len(v.flakes)-1]
	if !last.retried {
		return Window{}, false
	}
	// Retries began with the first flake that passed on one, or else after the last that did not.
	firstRetried := sort.Search(len(v.flakes), func(i int) bool { return v.flakes[i].redThrough() <= i })
	pastLastRed := sort.Search(len(v.flakes), func(i int) bool { return v.flakes[i].red == last.red })
	for _, at := range [...]int{firstRetried, pastLastRed} {
		red := v.flakes[at].red
		before, since := Rate{red, at}, Rate{last.red - red, len(v.flakes) - at}
		if before.Value() > 0.5 && since.Value() < 0.5 && before.chanceAbove(since) < luckChance {
			return Window{v.buildAt(v.flakes[at-1].slot), v.buildAt(v.flakes[at].slot)}, true
		}
	}
	return Window{}, false
}
