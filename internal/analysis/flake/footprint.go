package flake

import (
	"math"
	"math/bits"

	"flakeboard/internal/history"
)

// A break reaches the builders of one place in some scope, or else any set of them.
const (
	anyBuilders = builderScopes
	reaches     = anyBuilders + 1
)

// A break's length is log-logistic about one of several medians, in units of the farm's pace.
const (
	lengths        = 5
	shortestMedian = 0.5
	medianStep     = 4
	// leastGap keeps a break possible between two builds of one revision.
	leastGap = 0.01
	// longAgo stands for the distance to a pass that is not on record.
	longAgo = 1e6
)

// footprint says how readily a break would leave exactly an episode's failures. For each reach and
// length, it is the range of moments at which such a break could start, weighted by the chance that it ends in time.
type footprint struct {
	// builders are those that failed, in rising order.
	builders []history.BuilderID
	room     [reaches][lengths]float32
	// choice is the chance that a break of each reach picks these builders.
	choice [reaches]float64
}

// overhang is the mean length by which a break outlasts a time.
func overhang(median, time float64) float64 { return median * math.Atan2(median, time) }

func (t *trail) footprint(e *episode, buildersRunning int) footprint {
	fp := footprint{builders: t.buildersOf(e.failures)}
	if e.confirmed {
		return fp
	}
	builders := fp.builders
	own := t.room(e.span)
	for scope := range builderScopes {
		place := t.placeOf(e.first, scope)
		if !t.allIn(builders, scope, place) {
			continue
		}
		fp.choice[scope] = t.share(scope, place)
		if t.sizes[scope][place] == len(builders) {
			fp.room[scope] = own
		} else if s, ok := t.narrow(e.span, scope, place); ok {
			fp.room[scope] = t.room(s)
		}
	}
	n := max(buildersRunning, len(builders))
	fp.room[anyBuilders], fp.choice[anyBuilders] = own, math.Exp(-logChoose(n, len(builders)))/float64(n)
	return fp
}

func (f *farm) allIn(builders []history.BuilderID, scope Scope, place int32) bool {
	for _, builder := range builders {
		if f.places[builder][scope] != place {
			return false
		}
	}
	return true
}

// narrow tightens a span by the passes of all builders in a place, and reports whether it survives them.
func (t *trail) narrow(s span, scope Scope, place int32) (span, bool) {
	nearestPass := func(step int, limit history.BuildID) history.BuildID {
		for rank := int(t.rank[s.first]) + step; rank >= 0 && rank < len(t.builds); rank += step {
			build := t.builds[rank]
			if build == limit || t.line[build] != t.line[s.first] {
				break
			}
			if t.passes.Test(uint(build)) && t.placeOf(build, scope) == place {
				return build
			}
		}
		return limit
	}
	if s.after = nearestPass(1, s.after); !t.precedes(s.last, s.after) {
		return s, false
	}
	s.before = nearestPass(-1, s.before)
	return s, t.fits(s)
}

func (o *commitOrder) room(s span) (room [lengths]float32) {
	gap := func(from, to history.BuildID) float64 {
		if from == NoBuild || to == NoBuild {
			return longAgo
		}
		return max(leastGap, float64(o.moment[to]-o.moment[from])/o.pace)
	}
	lead, length, tail := gap(s.before, s.first), gap(s.first, s.last), gap(s.last, s.after)
	median := shortestMedian
	for i := range room {
		room[i] = float32(max(1e-12, overhang(median, length)-overhang(median, lead+length)-
			overhang(median, length+tail)+overhang(median, lead+length+tail)))
		median *= medianStep
	}
	return room
}

// exposure returns the sum of choice times room over every footprint that a break could
// leave on the farm. Dividing by it gives the chance of one footprint, for a break that shows at all.
func (f *farm) exposure() (exposure [reaches][lengths]float64) {
	for scope := range builderScopes {
		// Gaps between a place's builds are pooled by their order of magnitude.
		var pools [65]struct{ weight, sum float64 }
		latest := noBuilds(len(f.sizes[scope]))
		for _, build := range f.builds {
			if !f.Tested.Test(uint(build)) || f.Builds[build].Try {
				continue
			}
			place, gap := f.placeOf(build, scope), int64(f.pace)
			if before := latest[place]; before != NoBuild && f.line[before] == f.line[build] {
				gap = f.moment[build] - f.moment[before]
			}
			latest[place] = build
			pool, share := &pools[bits.Len64(uint64(gap))], f.share(scope, place)
			pool.weight += share
			pool.sum += share * float64(gap) / f.pace
		}
		median := shortestMedian
		for length := range lengths {
			total := 0.0
			for _, pool := range pools {
				if pool.weight > 0 {
					total += pool.weight * (overhang(median, 0) - overhang(median, pool.sum/pool.weight))
				}
			}
			exposure[scope][length] = max(1, total)
			median *= medianStep
		}
	}
	exposure[anyBuilders] = exposure[ScopeAnywhere]
	return exposure
}
