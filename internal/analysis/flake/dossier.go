package flake

import (
	"maps"
	"slices"

	"flakeboard/internal/history"
)

// variedOutput is the signature of a strain that has many.
const variedOutput history.SignatureID = -2

// dossier is the evidence on one test, and what is believed of it so far.
type dossier struct {
	test    history.TestID
	strains []strain
	// retries marks a test that has passed on a retry.
	retries bool
}

// strain is a test's episodes of one signature. Either it is a flake, perhaps with a break or two
// among its episodes, or they are all breaks.
type strain struct {
	signature history.SignatureID
	exhibits  []exhibit
	// homes are where it would live as a flake: in each scope, the place with most of its episodes.
	homes [builderScopes]home
	// retried marks a strain that has also passed on a retry, and so is a flake for certain.
	retried bool
	// flaky is the probability that it is a flake, and breaks the expected number of breaks in it.
	flaky, breaks float64
}

// home is a place, with the test's passes there.
type home struct {
	place  int32
	passes int
	// before and after are the passes before the strain's first failure, and after its last.
	before, after int
}

// exhibit is an episode under examination.
type exhibit struct {
	episode
	footprint
	// within says which of the strain's homes hold all of it.
	within [builderScopes]bool
	// burst is its likelihood at the rate of the strain's other failures around it.
	burst float64
	// flaky is the probability that it is a flake's doing.
	flaky float64
	// pull is the odds that it belongs to a break, given that one left this footprint on other tests.
	pull float64
	// company is the probability that one did.
	company float64
}

// newDossier gathers the evidence on episodes.
func (t *trail) newDossier(test history.TestID, episodes []episode) *dossier {
	retried := map[history.SignatureID]bool{}
	for i, end := t.FailuresOf(test); i < end; i++ {
		if t.findings[i].ground == passedOnRetry {
			retried[t.Failures[i].Signature] = true
		}
	}
	d := &dossier{test: test, retries: len(retried) > 0}
	passes, running := t.passesByPlace(always, forever), 0
	for _, n := range passes[ScopeBuilder] {
		running += min(n, 1)
	}
	d.strains = strainsOf(episodes)
	for i := range d.strains {
		s := &d.strains[i]
		for k := range s.exhibits {
			e := &s.exhibits[k]
			e.footprint, s.retried = t.footprint(&e.episode, running), s.retried || retried[e.signature]
		}
		t.findHomes(s, &passes)
		t.measureBursts(s, passes[ScopeBuilder])
	}
	return d
}

// strainsOf sorts episodes by signature. If many single failures have one that does not recur, the
// test's output says little, and all such episodes make one strain. Longer ones alone show a test that often breaks.
func strainsOf(episodes []episode) []strain {
	counts, odd, single := countSignatures(episodes), 0, 0
	for _, e := range episodes {
		if counts[e.signature] < recurrent {
			odd++
			if len(e.failures) == 1 {
				single++
			}
		}
	}
	varied := odd >= plenty && 3*single >= 2*odd
	var strains []strain
	numbers := map[history.SignatureID]int32{}
	for _, e := range episodes {
		signature, size := e.signature, counts[e.signature]
		if size < recurrent && varied {
			signature, size = variedOutput, odd
		}
		n := int(numberOf(numbers, signature))
		if n == len(strains) {
			strains = append(strains, strain{signature: signature, exhibits: make([]exhibit, 0, size)})
		}
		strains[n].exhibits = append(strains[n].exhibits, exhibit{episode: e})
	}
	return strains
}

// sketch stands in for the dossier of a test with too many episodes to keep. A signature that has plenty is taken for a flake.
func sketch(episodes []episode) *dossier {
	d, counts := &dossier{}, countSignatures(episodes)
	for _, signature := range slices.Sorted(maps.Keys(counts)) {
		if counts[signature] > plenty {
			d.strains = append(d.strains, strain{signature: signature, flaky: 1})
		}
	}
	return d
}

// passesByPlace counts the passes in builds that started in [from, to).
func (t *trail) passesByPlace(from, to int64) (passes [builderScopes][]int) {
	for scope := range passes {
		passes[scope] = make([]int, len(t.sizes[scope]))
	}
	for builder, places := range t.places {
		first, end := t.calendar.between(history.BuilderID(builder), from, to)
		n := countBetween(t.passes, first, end)
		for scope, place := range places {
			passes[scope][place] += n
		}
	}
	return passes
}

func (t *trail) findHomes(s *strain, passes *[builderScopes][]int) {
	from, to := int64(forever), int64(always)
	for i := range s.exhibits {
		e := &s.exhibits[i]
		from, to = min(from, t.Builds[e.first].Start), max(to, t.Builds[e.last].Start)
	}
	var before, after [builderScopes][]int
	if len(s.exhibits) > 1 {
		before, after = t.passesByPlace(always, from), t.passesByPlace(to, forever)
	}
	for scope := range builderScopes {
		place := t.commonestPlace(s.exhibits, scope)
		h := home{place: place, passes: passes[scope][place]}
		if len(s.exhibits) > 1 {
			h.before, h.after = before[scope][place], after[scope][place]
		}
		s.homes[scope] = h
		for i := range s.exhibits {
			e := &s.exhibits[i]
			e.within[scope] = !slices.ContainsFunc(e.failures, func(f int32) bool { return t.placeOf(t.buildOf(f), scope) != place })
		}
	}
}

func (f *farm) commonestPlace(exhibits []exhibit, scope Scope) int32 {
	best, counts := f.placeOf(exhibits[0].first, scope), map[int32]int{}
	for i := range exhibits {
		place := f.placeOf(exhibits[i].first, scope)
		if counts[place]++; counts[place] > counts[best] {
			best = place
		}
	}
	return best
}

// totals are the expected numbers of the test's flakes and breaks.
func (d *dossier) totals() (flakes, breaks float64) {
	for i := range d.strains {
		flakes, breaks = flakes+d.strains[i].flaky, breaks+d.strains[i].breaks
	}
	if d.retries {
		flakes = max(flakes, 1)
	}
	return flakes, breaks
}
