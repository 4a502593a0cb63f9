package trend

import (
	"math"
	"slices"

	"flakeboard/internal/analysis/stats"
)

// window returns the builds between which the rate changed, from that of [previous, start) to that of [start, end).
//
// Each run near start is weighed by how well a change at that run explains the flakes, with both rates unknown.
// The window leaves out only missChance of that weight. For example, a 10% flake may have been present for about 35
// runs before it first failed. If one period has no flake, the nearest flake is a firm bound on the other side.
func (t *Timeline) window(previous, start, end int, clumping float64) Window {
	first, last, at := t.index.before(previous), t.index.before(end)-1, t.index.before(start)
	earliest, latest := first+1, last
	earlier, miss := len(t.flakesBefore(start)), missChance
	wasQuiet, isQuiet := t.rate(previous, start).Flaky == 0, t.rate(start, end).Flaky == 0
	switch {
	case wasQuiet:
		at = t.index.before(t.flakes[earlier].position)
		latest = at
	case isQuiet:
		at = t.index.before(t.flakes[earlier-1].position) + 1
		earliest = at
	default:
		miss /= 2
	}
	logLikelihood := func(run int) (sum float64) {
		position := t.index.position(min(run, last))
		if !wasQuiet {
			sum += logMarginal(t.rate(previous, position))
		}
		if !isQuiet {
			sum += logMarginal(t.rate(position, end))
		}
		return sum / max(1, clumping)
	}

	// The steps grow, since the weights change slowly far out.
	type step struct {
		run    int
		weight float64
	}
	peak, total := logLikelihood(at), 1.0
	walk := func(direction, limit int) (steps []step) {
		for run, distance := at, 0; (limit-run)*direction > 0; {
			width := min(1+distance/windowSteps, (limit-run)*direction)
			run, distance = run+direction*width, distance+width
			weight := float64(width) * math.Exp(logLikelihood(run-direction*(width/2))-peak)
			steps, total = append(steps, step{run, weight}), total+weight
			if weight < negligibleWeight*total {
				break
			}
		}
		return steps
	}
	reach := func(steps []step) int {
		outside := 0.0
		for _, step := range slices.Backward(steps) {
			if outside += step.weight; outside > miss*total {
				return step.run
			}
		}
		return at
	}
	back, forward := walk(-1, earliest), walk(1, latest)
	after, by := max(first, reach(back)-1), min(last, reach(forward))
	return Window{t.order.Builds[t.index.position(after)], t.order.Builds[t.index.position(by)]}
}

// logMarginal is the log likelihood of some runs, averaged over all rates (Jeffreys' prior).
func logMarginal(r stats.Rate) float64 {
	flaky, _ := math.Lgamma(float64(r.Flaky) + 0.5)
	passed, _ := math.Lgamma(float64(r.Runs-r.Flaky) + 0.5)
	all, _ := math.Lgamma(float64(r.Runs) + 1)
	return flaky + passed - all
}
