package flake

import (
	"math"
	"slices"

	"flakeboard/internal/history"
)

// impossible stands for a likelihood of zero, so that its logarithm stays finite.
const impossible = 1e-300

// hearing weighs one strain. Its likelihoods are relative to a history in which the test always passed.
type hearing struct {
	*model
	test   history.TestID
	strain *strain
	// otherFlakes and otherBreaks are those of the test's other strains.
	otherFlakes, otherBreaks float64
	kinship                  float64
}

// account is what it takes to explain one episode as a break.
type account struct {
	// usual is the expected number of breaks with its footprint, on any test.
	usual float64
	// amidBreaks is its likelihood if the strain's earlier episodes were breaks, and amidFlakes if the strain is a flake.
	amidBreaks, amidFlakes float64
}

// theory is one way for the strain to be a flake.
type theory struct {
	scope Scope
	rate  float64
	// weight is first the logarithm of its prior times its likelihood, then its probability.
	weight float64
}

func (h *hearing) hold() {
	s := h.strain
	accounts := h.accounts()
	noFlake := 0.0
	for _, a := range accounts {
		noFlake += math.Log(a.amidBreaks)
	}
	if s.retried {
		noFlake = math.Inf(-1)
	}
	theories := normalise(h.theories(accounts), noFlake)

	s.flaky, s.breaks = 0, 0
	for i := range s.exhibits {
		e, a := &s.exhibits[i], accounts[i]
		e.flaky = 0
		for _, t := range theories {
			asFlake := h.asFlake(e, t)
			e.flaky += t.weight * asFlake / (asFlake + a.amidFlakes)
		}
		s.flaky, s.breaks = max(s.flaky, e.flaky), s.breaks+1-e.flaky
		if !e.confirmed {
			// Takes back out what its companions told it, so that they do not hear their own word again.
			alone := soloShare*a.usual + impossible
			asFlake := e.flaky / max(1-e.flaky, 1e-12) * (alone + e.company)
			e.pull = 1 / (alone + asFlake)
		}
	}
	h.teach(theories)
}

func (h *hearing) accounts() []account {
	s := h.strain
	accounts, meetings := make([]account, len(s.exhibits)), h.census.meetings(s)
	repeat := h.repeatChance(s.signature)
	proneness := func(flakes, breaks float64) float64 {
		ways := h.habits.breakTargets.proneness(h.census, h.otherFlakes+flakes, h.otherBreaks+breaks)
		return sum(ways[:])
	}
	for i := range s.exhibits {
		e, a := &s.exhibits[i], &accounts[i]
		_, byReach := h.breakWeights(&e.footprint)
		a.usual = sum(byReach[:])
		e.company = h.company(e, a.usual, meetings)
		fresh := soloShare*a.usual + e.company
		a.amidFlakes = fresh*proneness(1, 0)*repeat + impossible
		a.amidBreaks = fresh*proneness(0, float64(i)) + impossible
		if i > 0 {
			a.amidBreaks = a.amidBreaks*repeat + h.relandWeight(&s.exhibits[i-1], e)/float64(i)
		}
	}
	return accounts
}

// company is the probability that a break left an episode's footprint on other tests.
// Tests that fail together time and again share a flake, and say nothing of a break.
func (h *hearing) company(e *exhibit, usual float64, meetings map[history.TestID]int) float64 {
	together := 1.0
	for _, other := range h.census.crowdOf(e).companions {
		if other.test == h.test || meetings[other.test] >= recurrent {
			continue
		}
		pull := min(other.pull, 1e30)
		if other.signature == e.signature && !h.Signatures[e.signature].Weak {
			pull *= sameOutput
		}
		together *= 1 + pull
	}
	odds := soloShare * usual * (together - 1)
	return odds / (1 + odds)
}

func (h *hearing) theories(accounts []account) []theory {
	s := h.strain
	ways := h.habits.flakeTargets.proneness(h.census, h.otherFlakes, h.otherBreaks)
	theories := make([]theory, 0, len(s.homes)*len(h.rates))
	for scope := range builderScopes {
		home := s.homes[scope]
		prior := h.habits.flakes[scope] * h.share(scope, home.place) / h.visible[scope] * sum(ways[:]) * h.kinship
		for _, r := range h.rates {
			t := theory{scope: scope, rate: r.rate, weight: math.Log(prior*r.weight) + home.logPasses(r.rate)}
			for i := range s.exhibits {
				t.weight += math.Log(h.asFlake(&s.exhibits[i], t) + accounts[i].amidFlakes)
			}
			theories = append(theories, t)
		}
	}
	return theories
}

// logPasses is the log likelihood of the passes, for a flake that may have begun late, or ended early.
func (h home) logPasses(rate float64) float64 {
	hazard := -math.Log1p(-rate)
	edge := func(passes int) float64 {
		quiet := hazard * float64(passes)
		return math.Log(steadyShare*math.Exp(-quiet) + (1-steadyShare)*-math.Expm1(-quiet)/(hazard*float64(h.passes+1)))
	}
	return edge(h.before) + edge(h.after) - hazard*float64(h.passes-h.before-h.after)
}

// asFlake is the likelihood of an episode's failures under a theory.
func (h *hearing) asFlake(e *exhibit, t theory) float64 {
	rate := t.rate
	if !e.within[t.scope] {
		rate = min(rate, strayFlakes/float64(h.strain.homes[ScopeAnywhere].passes+1))
	}
	if len(e.failures) > 1 {
		rate = math.Pow(rate, float64(len(e.failures)))
	}
	return rate + burstShare*e.burst
}

// normalise turns log weights into probabilities, beside a rival's, and drops the theories that are out of the question.
func normalise(theories []theory, rival float64) []theory {
	top := rival
	for _, t := range theories {
		top = max(top, t.weight)
	}
	total := math.Exp(rival - top)
	for i := range theories {
		theories[i].weight = math.Exp(theories[i].weight - top)
		total += theories[i].weight
	}
	for i := range theories {
		theories[i].weight /= total
	}
	return slices.DeleteFunc(theories, func(t theory) bool { return t.weight < 1e-9 })
}

// teach adds the strain's flake and breaks to the habits of the next round.
func (h *hearing) teach(theories []theory) {
	s, learned := h.strain, &h.learned
	var scopes [builderScopes]float64
	for _, t := range theories {
		scopes[t.scope] += t.weight
	}
	credit(learned.flakes[:], scopes[:], s.flaky)
	ways := h.habits.flakeTargets.proneness(h.census, h.otherFlakes, h.otherBreaks)
	credit(learned.flakeTargets[:], ways[:], s.flaky)

	ways = h.habits.breakTargets.proneness(h.census, h.otherFlakes, h.otherBreaks)
	credit(learned.breakTargets[:], ways[:], min(s.breaks, 1-s.flaky))
	for i := range s.exhibits {
		e := &s.exhibits[i]
		weights, byReach := h.breakWeights(&e.footprint)
		total := sum(byReach[:])
		if total == 0 {
			continue
		}
		// A break counts once, however many tests it hit.
		amount := (1 - e.flaky) / max(1, h.census.crowdOf(e).breaks)
		credit(learned.breaks[:], byReach[:], amount)
		for reach := range reaches {
			credit(learned.lengthsFor(reach)[:], weights[reach][:], amount*byReach[reach]/total)
		}
	}
}
