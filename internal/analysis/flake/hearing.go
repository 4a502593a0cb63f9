package flake

import (
	"math"
	"slices"

	"flakeboard/internal/history"
)

const (
	// impossible stands for a likelihood of zero, so that its logarithm stays finite.
	impossible = 1e-150
	negligible = 1e-7
	// strongestPull keeps the product over a crowd finite.
	strongestPull = 1e30
)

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
	// usual is the expected number of breaks with its footprint, on any test, and the sum of byReach.
	usual   float64
	byReach [reaches]float64
	// fresh is the number of places for a test in such breaks, whether alone or in company.
	fresh float64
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
			asFlake := e.flaky / max(1-e.flaky, negligible) * a.fresh
			e.pull = min(1/(soloShare*a.usual+asFlake), strongestPull)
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
		_, a.byReach = h.breakWeights(&e.footprint)
		a.usual = sum(a.byReach[:])
		e.company = h.company(e, a.usual, meetings)
		// The more tests a break hit, the likelier that it hit this one.
		a.fresh = soloShare*a.usual + e.company*max(1, h.census.crowdOf(e).breaks-1)
		a.amidFlakes = a.fresh*proneness(1, 0)*repeat + impossible
		a.amidBreaks = a.fresh*proneness(0, float64(i)) + impossible
		if i > 0 {
			a.amidBreaks = a.amidBreaks*repeat + h.relandWeight(&s.exhibits[i-1], &accounts[i-1], e)/float64(i)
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
		pull := other.pull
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
			// A rate that would give many times the failures seen is not worth the work.
			if r.rate*float64(home.passes-home.before-home.after) > 4*float64(len(s.exhibits))+20 {
				continue
			}
			t := theory{scope: scope, rate: r.rate}
			t.weight = h.logFailures(t, accounts) + home.logPasses(r) + math.Log(prior*r.weight)
			theories = append(theories, t)
		}
	}
	return theories
}

// logFailures is the log likelihood of the episodes, each of which is the flake's doing or a break.
func (h *hearing) logFailures(t theory, accounts []account) float64 {
	// Multiplying is far cheaper than taking logarithms, for as long as the product can be held.
	total, product := 0.0, 1.0
	for i := range accounts {
		if product *= h.asFlake(&h.strain.exhibits[i], t) + accounts[i].amidFlakes; product < impossible {
			total, product = total+math.Log(product), 1
		}
	}
	return total + math.Log(product)
}

// logPasses is the log likelihood of the passes, for a flake that may have begun late, or ended early.
func (h home) logPasses(r flakeRate) float64 {
	edge := func(passes int) float64 {
		quiet := math.Exp(-r.hazard * float64(passes))
		return steadyShare*quiet + (1-steadyShare)*(1-quiet)/(r.hazard*float64(h.passes+1))
	}
	return math.Log(edge(h.before)*edge(h.after)) - r.hazard*float64(h.passes-h.before-h.after)
}

// asFlake is the likelihood of an episode's failures under a theory.
func (h *hearing) asFlake(e *exhibit, t theory) float64 {
	rate := t.rate
	if !e.within[t.scope] {
		rate = min(rate, strayFlakes/float64(h.strain.homes[ScopeAnywhere].passes+1))
	}
	likelihood := rate
	for n := len(e.failures); n > 1 && likelihood > impossible*impossible; n-- {
		likelihood *= rate
	}
	return likelihood + burstShare*e.burst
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
	return slices.DeleteFunc(theories, func(t theory) bool { return t.weight < negligible })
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
		if e.flaky > 1-negligible {
			continue
		}
		weights, byReach := h.breakWeights(&e.footprint)
		total := sum(byReach[:]) + impossible
		// A break counts once, however many tests it hit.
		amount := (1 - e.flaky) / max(1, h.census.crowdOf(e).breaks)
		credit(learned.breaks[:], byReach[:], amount)
		for reach := range reaches {
			credit(learned.lengthsFor(reach)[:], weights[reach][:], amount*byReach[reach]/total)
		}
	}
}
