package sample

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Cause is the true reason for a failure, named as the verdict that it deserves.
type Cause string

// The causes. A try build that its author's change broke is a Regression too.
const (
	Flake      Cause = "flaky"
	Regression Cause = "regression"
	Outage     Cause = "infra"
)

// fault makes some tests fail in one way.
type fault struct {
	id    uint64
	cause Cause
	tests []uint
	where scope
	// only, if set, chooses the builds that can have it.
	only func(*build) bool
	// streak, if above one, is the most builds in a row that one strike lasts.
	streak int
	// atOnce means that it strikes all of its tests or none.
	atOnce bool
	// phases are in order of time. Before the first there is no fault.
	phases []phase
	mode   failureMode
}

// phase is how a fault behaves in the commits made from a moment on.
type phase struct {
	from int64
	rate float64
	// retried means that the test is allowed retries, and passes on the second attempt.
	retried bool
	// disabled means that the test is marked as unsupported.
	disabled bool
	// subject, if set, is that of the commit which begins it, and which touches the first test.
	subject string
}

func (f *fault) phaseAt(moment int64) phase {
	for i := len(f.phases) - 1; i >= 0; i-- {
		if f.phases[i].from <= moment {
			return f.phases[i]
		}
	}
	return phase{}
}

// add plants a fault, in those of its tests that a small farm has.
func (f *Farm) add(planted *fault) {
	f.faults++
	planted.id = f.key(forFaults, f.faults)
	planted.tests = slices.DeleteFunc(planted.tests, func(id uint) bool { return id >= uint(len(f.tests.all)) })
	if planted.cause == Flake {
		for _, b := range f.builders {
			if planted.where(b) {
				b.flakes = append(b.flakes, planted)
			}
		}
		return
	}
	last := f.options.Days
	if end := planted.phases[len(planted.phases)-1]; end.rate == 0 {
		last = f.dayOf(end.from)
	}
	for d := f.dayOf(planted.phases[0].from); d <= last; d++ {
		f.regressionsByDay[d] = append(f.regressionsByDay[d], planted)
	}
}

func (f *Farm) dayOf(moment int64) int { return min(int(max(moment-f.start, 0)/day), f.options.Days) }

// addBackground plants the minor flakes and short regressions that any farm has, outside the scenario's tests.
func (f *Farm) addBackground() {
	others := len(f.tests.all) - len(scenarioTests)
	if others <= 0 {
		return
	}
	r := f.random(forFlakes, 0)
	for _, n := range r.Perm(others)[:min(f.options.Flakes, others)] {
		f.add(f.minorFlake(r, uint(len(scenarioTests)+n)))
	}
	r = f.random(forRegressions, 0)
	for range f.options.Regressions {
		f.add(f.shortRegression(r))
	}
}

func (f *Farm) minorFlake(r *rand.Rand, id uint) *fault {
	flake := &fault{cause: Flake, tests: []uint{id}, where: f.drawScope(r, 0.25), mode: drawFailureMode(r, flakeForms)}
	runs := 1
	for _, b := range f.builders {
		if flake.where(b) {
			runs += len(b.builds)
		}
	}
	// On a larger farm a flake fails more often, though in a smaller share of runs.
	hits := spread(r, 2, 16) * math.Sqrt(float64(len(f.builds))/5000)
	flake.phases = []phase{{rate: min(hits/float64(runs), 0.1)}}
	changed := pick(r, f.commits)
	switch r.IntN(6) {
	case 0:
		flake.phases[0].from = changed
	case 1:
		flake.phases = append(flake.phases, phase{from: changed})
	}
	return flake
}

func (f *Farm) shortRegression(r *rand.Rand) *fault {
	first := r.IntN(len(f.commits))
	broken := &fault{
		cause: Regression, where: f.drawScope(r, 0.6), mode: drawFailureMode(r, regressionForms),
		phases: []phase{{from: f.commits[first], rate: 1}},
	}
	if fix := first + int(spread(r, 2, 30)); fix < len(f.commits) {
		broken.phases = append(broken.phases, phase{from: f.commits[fix]})
	}
	for range int(spread(r, 1, 4.5)) {
		broken.tests = append(broken.tests, uint(len(scenarioTests)+r.IntN(len(f.tests.all)-len(scenarioTests))))
	}
	return broken
}

// drawScope chooses every builder with the given chance, else a system, a platform or one builder.
func (f *Farm) drawScope(r *rand.Rand, everywhereShare float64) scope {
	if r.Float64() < everywhereShare {
		return everywhere
	}
	b := pick(r, f.builders)
	return pick(r, []scope{onOS(b.os), onPlatform(b.os, b.arch), onPlatform(b.os, b.arch), onBuilder(b.index)})
}
