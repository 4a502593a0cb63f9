package clue

import (
	"cmp"
	"slices"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/history"
)

// Creep describes a test whose passes have grown slower, towards the time limit at which it fails.
type Creep struct {
	// Stages are oldest first, and end with the last flake. They are on the builder where it has flaked most.
	Stages []Stage
	// Timed counts the flakes with a known duration, and AtLimit counts those that took longer than nearly every pass.
	// Limit is the median duration of the AtLimit flakes, in seconds.
	Limit          float64
	AtLimit, Timed int
}

// Stage is some consecutive passes.
type Stage struct {
	First, Last history.BuildID
	// Seconds is their median.
	Seconds float64
}

// creep looks for growth in the durations of passes only. A failure may be slow or quick for its own reasons.
func (f *Finder) creep(flake Flake) *Creep {
	t := f.timings[flake.Tests[0]]
	if t == nil || len(t.flakes) < fewestFlakes {
		return nil
	}
	lastFlake, _ := flake.Flaky.PreviousSet(uint(t.builder.End - 1))
	passes := slices.DeleteFunc(slices.Clone(t.passes), func(pass timed) bool { return uint(pass.build) > lastFlake })
	if len(passes) < stages {
		return nil
	}
	slices.SortFunc(passes, func(a, b timed) int { return cmp.Compare(a.build, b.build) })
	c := &Creep{}
	var seconds [stages][]float64
	for i := range stages {
		stage := passes[i*len(passes)/stages : (i+1)*len(passes)/stages]
		for _, pass := range stage {
			seconds[i] = append(seconds[i], float64(pass.seconds))
		}
		c.Stages = append(c.Stages, Stage{stage[0].build, stage[len(stage)-1].build, quantile(seconds[i], 0.5)})
	}
	first, last := c.Stages[0], c.Stages[stages-1]
	growth := last.Seconds / first.Seconds
	if growth < leastGrowth || !isLonger(seconds[stages-1], seconds[0]) {
		return nil
	}
	slow := quantile(seconds[stages-1], slowPasses)
	var atLimit []float64
	for _, failure := range t.flakes {
		if took := float64(failure.seconds); flake.Flaky.Test(uint(failure.build)) {
			if c.Timed++; took > slow && took <= nearLimit*slow {
				atLimit = append(atLimit, took)
			}
		}
	}
	c.Limit, c.AtLimit = quantile(atLimit, 0.5), len(atLimit)
	if c.AtLimit < fewestFlakes || 2*c.AtLimit < c.Timed {
		return nil
	}
	// If the other tests have slowed as much, the flakes must share one timeout and must have become more frequent.
	if growth < leastGrowth*f.growthOfAll(first, last) {
		rate := func(first, end history.BuildID) stats.Rate {
			return stats.Rate{Flaky: history.Count(flake.Flaky, first, end), Runs: history.Count(flake.Runs, first, end)}
		}
		middle := c.Stages[stages/2].First
		oneTimeout := quantile(atLimit, 0.75) <= fixedLimit*quantile(atLimit, 0.25) && c.Limit <= reachedLimit*slow
		if !oneTimeout || rate(middle, history.BuildID(lastFlake)).ChanceAbove(rate(first.First, middle)) >= kindChance {
			return nil
		}
	}
	return c
}

// isLonger is Mood's test of two medians.
func isLonger(later, earlier []float64) bool {
	median := quantile(slices.Concat(later, earlier), 0.5)
	above := func(seconds []float64) stats.Rate {
		shorter, _ := slices.BinarySearch(seconds, median)
		return stats.Rate{Flaky: len(seconds) - shorter, Runs: len(seconds)}
	}
	return above(later).ChanceAbove(above(earlier)) < kindChance
}

// growthOfAll is how many times slower the typical test is in one stage than in another, and 1 if that is unknown.
func (f *Finder) growthOfAll(from, to Stage) float64 {
	paceIn := func(stage Stage) float32 { return medianPace(slices.Clone(f.paces[stage.First : stage.Last+1])) }
	if before, after := paceIn(from), paceIn(to); isKnown(before) && isKnown(after) {
		return float64(after / before)
	}
	return 1
}
