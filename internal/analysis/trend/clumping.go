package trend

import (
	"math"
	"sort"

	"flakeboard/internal/history"
)

// fit searches the timeline for changes. Some flakes come in clumps, for example when a machine is under load. Clumps
// look like changes, so the evidence that a change needs is multiplied by the clumping.
func (t *Timeline) fit() *search {
	farm := t.farm
	s := newSearch(t.gaps(), farm.changeCost(), 1)
	periods := s.allPeriods()
	own := s.scatter(periods)
	clumping := max(own.clumping(farm.clumping()), float64(len(periods)-1)/usualChanges)
	if clumping <= 1 {
		return s
	}
	return newSearch(s.gaps, farm.changeCost(), clumping)
}

func (t *Timeline) gaps() []gap {
	gaps := make([]gap, 0, len(t.flakes))
	from, weight := 0, 0.0
	for _, f := range t.flakes {
		if !f.repeat {
			passes := max(0, t.index.weightBefore(f.position)-weight)
			weight += passes + t.index.weightAt(f.position)
			gaps = append(gaps, gap{from: from, to: f.position, passes: passes, weight: weight})
		}
		from = f.position + 1
	}
	return gaps
}

func (s *search) allPeriods() []period {
	last := s.gaps[len(s.gaps)-1]
	return s.periods(last.best, len(s.gaps), last.weight)
}

// scatter is a chi-squared statistic, and its degrees of freedom.
type scatter struct{ sum, batches float64 }

// clumping is how many times more flakes vary than independent ones would. With few batches it stays near the prior.
func (s scatter) clumping(prior float64) float64 {
	return max(1, (s.sum+prior*priorBatches)/(s.batches+priorBatches))
}

// scatter compares neighbouring batches of gaps within each period. A change that was missed affects only one pair.
func (s *search) scatter(periods []period) (all scatter) {
	gaps := s.gaps
	for i := len(periods) - 1; i >= 0; i-- {
		first := sort.Search(len(gaps), func(j int) bool { return gaps[j].from >= periods[i].from })
		within := gaps[first:]
		gaps = gaps[:first]
		size := int(math.Sqrt(float64(len(within))))
		for ; size > 1 && len(within) >= 2*size; within = within[size:] {
			a, b, flakes := passesIn(within[:size]), passesIn(within[size:2*size]), float64(2*size)
			// For independent flakes, each term is 1 on average.
			all.sum += (a - b) * (a - b) * (flakes + 1) / max(1, (a+b)*(a+b+flakes))
			all.batches++
		}
	}
	return all
}

func passesIn(gaps []gap) (passes float64) {
	for _, g := range gaps {
		passes += g.passes
	}
	return passes
}

// measureClumping measures clumping over many tests, since most tests have too few flakes to measure their own.
func (f *Farm) measureClumping() float64 {
	var all scatter
	for runs := range f.someFlakes {
		s := newSearch(runs.Timeline(runs.FlakyBuilders()).gaps(), f.changeCost(), 1)
		if own := s.scatter(s.allPeriods()); own.batches > 0 {
			batches := min(own.batches, farmBatches)
			all.sum += batches * min(own.sum/own.batches, farmClumping)
			all.batches += batches
		}
	}
	return all.clumping(1)
}

// repeats counts flakes, how often the builder's next run flaked too, and how often the nearby rate predicts that.
type repeats struct{ flakes, seen, expected float64 }

func (r *Runs) repeats() (n repeats) {
	s := r.farm.Snapshot
	for build := range r.Flaky.EachSet() {
		end := s.Builders[s.Builds[build].Builder].End
		next, ok := r.Runs.NextSet(build + 1)
		after := history.BuildID(next + 1)
		if !ok || after >= end {
			continue
		}
		n.flakes++
		n.expected += r.Rate(after, min(end, after+nearbyBuilds)).Value()
		if r.Flaky.Test(next) {
			n.seen++
		}
	}
	return n
}

func (n repeats) areBeyondChance() bool {
	return n.seen-n.expected > repeatDeviations*math.Sqrt(n.expected)
}

// measureStreaks reports whether the farm's flakes tend to come in streaks.
func (f *Farm) measureStreaks() bool {
	var all repeats
	for runs := range f.someFlakes {
		own := runs.repeats()
		all = repeats{all.flakes + own.flakes, all.seen + own.seen, all.expected + own.expected}
	}
	return all.areBeyondChance() && all.seen-all.expected > repeatShare*all.flakes
}
