package verdict

import (
	"math"
	"math/bits"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/history"
)

// A regression breaks the builders of one place, such as one os, or else any set of builders.
const (
	anyBuilders      = builderScopes
	regressionScopes = anyBuilders + 1
)

const (
	// leastGap keeps a regression possible between two builds of one revision.
	leastGap = 0.01
	// longAgo stands for the distance to a pass that is outside the history.
	longAgo = 1e6
)

// regressionFit says how likely a regression is to cause exactly an episode's failures.
type regressionFit struct {
	// builders are the builders that failed, in rising order.
	builders []history.BuilderID
	// startWindow is, by scope and class of length, the range of times at which
	// such a regression could start, weighted by the chance that it ends in time.
	startWindow [regressionScopes][lengthClasses]float32
	// choice is the chance that a regression of each scope picks these builders.
	choice [regressionScopes]float64
}

// meanExcess is the mean length by which a regression outlasts a time, for a log-logistic length of shape 2.
func meanExcess(median, time float64) float64 { return median * math.Atan2(median, time) }

func (t *testRuns) fitRegression(e *episode, buildersRunning int) regressionFit {
	fit := regressionFit{builders: t.buildersOf(e.failures)}
	if e.confirmed {
		return fit
	}
	own := t.startWindow(e.span)
	for scope := range builderScopes {
		place := t.placeOf(e.first, scope)
		if !t.allIn(fit.builders, scope, place) {
			continue
		}
		fit.choice[scope] = t.share(scope, place)
		if t.placeSizes[scope][place] == len(fit.builders) {
			fit.startWindow[scope] = own
		} else if s, ok := t.narrow(e.span, scope, place); ok {
			fit.startWindow[scope] = t.startWindow(s)
		}
	}
	// Any number of builders is as likely as any other, and then any set of that size.
	n := max(buildersRunning, len(fit.builders))
	fit.choice[anyBuilders] = math.Exp(-stats.LogChoose(n, len(fit.builders))) / float64(n)
	fit.startWindow[anyBuilders] = own
	return fit
}

func (x *index) allIn(builders []history.BuilderID, scope history.Scope, place int32) bool {
	for _, builder := range builders {
		if x.places[builder][scope] != place {
			return false
		}
	}
	return true
}

// narrow tightens a span with the passes of all builders in a place. It returns false if a pass falls inside the span,
// which rules out a regression of the whole place.
func (t *testRuns) narrow(s span, scope history.Scope, place int32) (span, bool) {
	nearestPass := func(step int, limit history.BuildID) history.BuildID {
		for rank := int(t.rank[s.first]) + step; rank >= 0 && rank < len(t.builds); rank += step {
			build := t.builds[rank]
			beyond := step < 0 && rank < int(t.lowestRank) || step > 0 && rank > int(t.highestRank)
			if build == limit || beyond || t.branch[build] != t.branch[s.first] {
				break
			}
			if t.passes.Test(uint(build)) && t.placeOf(build, scope) == place {
				return build
			}
		}
		return limit
	}
	s.after = nearestPass(1, s.after)
	if !t.precedes(s.last, s.after) {
		return s, false
	}
	s.before = nearestPass(-1, s.before)
	return s, t.fits(s)
}

// startWindow integrates, over each start between the pass before a span and its first
// failure, the chance of an end between its last failure and the pass after it.
func (o *commitOrder) startWindow(s span) (window [lengthClasses]float32) {
	gap := func(from, to history.BuildID) float64 {
		if from == history.NoBuild || to == history.NoBuild {
			return longAgo
		}
		return max(leastGap, float64(o.commitTime[to]-o.commitTime[from])/o.interval)
	}
	lead, length, tail := gap(s.before, s.first), gap(s.first, s.last), gap(s.last, s.after)
	median := shortestMedian
	for i := range window {
		window[i] = float32(max(1e-12, meanExcess(median, length)-meanExcess(median, lead+length)-
			meanExcess(median, length+tail)+meanExcess(median, lead+length+tail)))
		median *= medianStep
	}
	return window
}

// exposure returns the sum of choice times startWindow over every episode that a regression could
// leave on the farm. Dividing by it gives the chance of one episode, for a regression that shows at all.
func (x *index) exposure() (exposure [regressionScopes][lengthClasses]float64) {
	for scope := range builderScopes {
		pools := x.poolGaps(scope)
		median := shortestMedian
		for length := range lengthClasses {
			total := 0.0
			for _, pool := range pools {
				if pool.weight > 0 {
					total += pool.weight * (meanExcess(median, 0) - meanExcess(median, pool.sum/pool.weight))
				}
			}
			exposure[scope][length] = max(1, total)
			median *= medianStep
		}
	}
	exposure[anyBuilders] = exposure[history.ScopeAnywhere]
	return exposure
}

// gapPool sums the gaps between builds that have one order of magnitude.
type gapPool struct{ weight, sum float64 }

// poolGaps measures the gaps between the builds of each place in a scope.
func (x *index) poolGaps(scope history.Scope) (pools [65]gapPool) {
	latest := noBuilds(len(x.placeSizes[scope]))
	for _, build := range x.builds {
		if !x.Tested.Test(uint(build)) || x.Builds[build].Try {
			continue
		}
		place := x.placeOf(build, scope)
		gap := int64(x.interval)
		if before := latest[place]; before != history.NoBuild && x.branch[before] == x.branch[build] {
			gap = x.commitTime[build] - x.commitTime[before]
		}
		latest[place] = build
		pool := &pools[bits.Len64(uint64(gap))]
		pool.weight += x.share(scope, place)
		pool.sum += x.share(scope, place) * float64(gap) / x.interval
	}
	return pools
}
