package verdict

import (
	"math"
	"slices"

	"flakeboard/internal/history"
)

const (
	// impossible stands for a likelihood of zero, so that its logarithm stays finite.
	impossible = 1e-150
	negligible = 1e-7
	// maxOdds keeps a product of odds finite.
	maxOdds = 1e30
)

// posterior scores one signature group, by the formula in doc.go.
type posterior struct {
	*model
	test  history.TestID
	group *signatureGroup
	// otherCauses counts the flakes and regressions in the test's other groups.
	otherCauses   causes
	signatureOdds float64
}

// regressionLikelihood is R(e), and its parts.
type regressionLikelihood struct {
	// expected is N(e), the sum of byScope.
	expected float64
	byScope  [regressionScopes]float64
	// anyTest is the expected number of tests that such regressions hit.
	anyTest float64
	// R(e) is ifFlake if the group is a flake, and ifNoFlake if its earlier episodes were regressions.
	ifFlake, ifNoFlake float64
}

// flakeHypothesis is one way for the group to be a flake.
type flakeHypothesis struct {
	scope history.Scope
	rate  float64
	// sticky indexes stickiness.
	sticky int
	// weight starts as log(prior × likelihood). normalise turns it into a probability.
	weight float64
}

func (p *posterior) compute() {
	g := p.group
	regressions := p.regressionLikelihoods()
	noFlake := 0.0
	for i, r := range regressions {
		noFlake += math.Log(r.ifNoFlake + g.episodes[i].asOtherOutput)
	}
	if g.retried {
		noFlake = math.Inf(-1)
	}
	hypotheses := normalise(p.hypotheses(regressions), noFlake)
	pFlake := 0.0
	for _, h := range hypotheses {
		pFlake += h.weight
	}

	g.pFlake, g.regressions = 0, 0
	for i := range g.episodes {
		e, r := &g.episodes[i], &regressions[i]
		e.pFlaky = max(0, 1-pFlake) * e.asOtherOutput / (e.asOtherOutput + r.ifNoFlake)
		for _, h := range hypotheses {
			asFlake := p.flakeLikelihood(e, h)
			e.pFlaky += h.weight * asFlake / (asFlake + r.ifFlake)
		}
		g.pFlake = max(g.pFlake, e.pFlaky)
		g.regressions = g.regressions + 1 - e.pFlaky
		if !e.confirmed {
			// Multiplying by anyTest cancels what the other tests contributed, or they would reinforce themselves.
			asFlake := e.pFlaky / max(1-e.pFlaky, negligible) * r.anyTest
			e.sharedOdds = min(1/(soloShare*r.expected+asFlake), maxOdds)
		}
	}
	p.accumulate(hypotheses)
}

func (p *posterior) regressionLikelihoods() []regressionLikelihood {
	g := p.group
	likelihoods := make([]regressionLikelihood, len(g.episodes))
	timesTogether := p.all.timesTogether(g)
	thisSignature := p.repeatChance(g.signature)
	thisTest := func(own causes) float64 {
		prior := p.priors.regressionTargets.testPrior(p.all, p.otherCauses.plus(own))
		return sum(prior[:])
	}
	for i := range g.episodes {
		e, r := &g.episodes[i], &likelihoods[i]
		r.byScope = p.expectRegressions(&e.regressionFit).byScope
		r.expected = sum(r.byScope[:])
		e.pShared = p.sharedRegression(e, r.expected, timesTogether)
		r.anyTest = soloShare*r.expected + e.pShared*max(1, p.all.coFailuresOf(e).regressions-1)
		r.ifFlake = r.anyTest*thisTest(causes{flakes: 1})*thisSignature + impossible
		r.ifNoFlake = r.anyTest*thisTest(causes{regressions: float64(i)}) + impossible
		if i > 0 {
			reland := p.relandChance(&g.episodes[i-1], &likelihoods[i-1], e)
			r.ifNoFlake = r.ifNoFlake*thisSignature + reland/float64(i)
		}
	}
	return likelihoods
}

// sharedRegression is the probability that a regression in other tests began and ended in the same builds as e.
// Tests that repeatedly fail together share a flake, so they are no evidence of a regression.
// The result is zero for a test that often fails for a single build on this builder.
func (p *posterior) sharedRegression(e *scoredEpisode, expected float64, timesTogether map[history.TestID]int) float64 {
	passedElsewhere := e.startWindow[history.ScopeAnywhere][0] == 0
	if e.otherLone >= minRepeats || e.otherLone >= habitualLoneFailures && passedElsewhere {
		return 0
	}
	anyOther := 1.0
	for _, other := range p.all.coFailuresOf(e).strongest {
		if other.test == p.test || timesTogether[other.test] >= minRepeats {
			continue
		}
		odds := other.sharedOdds
		if other.signature == e.signature && !p.Signatures[e.signature].Weak {
			odds *= sameSignatureOdds
		}
		anyOther *= 1 + odds
	}
	odds := (1 - soloShare) * expected * (anyOther - 1)
	return odds / (1 + odds)
}

func (p *posterior) hypotheses(regressions []regressionLikelihood) []flakeHypothesis {
	g := p.group
	thisTest := p.priors.flakeTargets.testPrior(p.all, p.otherCauses)
	mostFailures := hopelessFactor*float64(len(g.episodes)) + hopelessMargin
	var logStickiness [stickinessClasses]float64
	for sticky, weight := range p.priors.stickiness {
		logStickiness[sticky] = math.Log(weight / sum(p.priors.stickiness[:]))
	}
	// Scopes whose place contains every episode have the same ∏ (F + R), so it is cached. Zero means not yet computed.
	whereAllWithin := make([][stickinessClasses]float64, len(p.rates))
	hypotheses := p.spareHypotheses[:0]
	for scope := range builderScopes {
		allWithin := !slices.ContainsFunc(g.episodes, func(e scoredEpisode) bool { return !e.within[scope] })
		place := g.places[scope]
		prior := p.priors.flakes[scope] * p.share(scope, place.place) / p.visible[scope] * sum(thisTest[:]) * p.signatureOdds
		logPrior := math.Log(prior)
		for i, r := range p.rates {
			if r.rate*float64(place.passes-place.before-place.after) > mostFailures {
				continue
			}
			logRest := place.logPasses(r) + logPrior + r.logWeight
			for sticky, shared := range whereAllWithin[i] {
				h := flakeHypothesis{scope: scope, rate: r.rate, sticky: sticky, weight: shared}
				if shared == 0 || !allWithin {
					h.weight = p.logEpisodes(h, regressions)
				}
				if allWithin {
					whereAllWithin[i][sticky] = h.weight
				}
				h.weight += logRest + logStickiness[sticky]
				hypotheses = append(hypotheses, h)
			}
		}
	}
	p.spareHypotheses = hypotheses
	return hypotheses
}

// logEpisodes is the logarithm of ∏ (F + R).
func (p *posterior) logEpisodes(h flakeHypothesis, regressions []regressionLikelihood) float64 {
	// Multiplying is far cheaper than taking logarithms, so a logarithm is taken only when the product nears underflow.
	total, product := 0.0, 1.0
	for i := range regressions {
		product *= p.flakeLikelihood(&p.group.episodes[i], h) + regressions[i].ifFlake
		if product < impossible {
			total += math.Log(product)
			product = 1
		}
	}
	return total + math.Log(product)
}

// logPasses is the logarithm of P(passes | h), for a flake that may have begun late, or ended early.
func (p flakePlace) logPasses(r flakeRate) float64 {
	edge := func(passes int) float64 {
		if passes == 0 {
			return steadyShare
		}
		quiet := math.Exp(-r.hazard * float64(passes))
		return steadyShare*quiet + (1-steadyShare)*(1-quiet)/(r.hazard*float64(p.passes+1))
	}
	return math.Log(edge(p.before)*edge(p.after)) - r.hazard*float64(p.passes-p.before-p.after)
}

// flakeLikelihood is F(e | h).
func (p *posterior) flakeLikelihood(e *scoredEpisode, h flakeHypothesis) float64 {
	rate := h.rate
	if !e.within[h.scope] {
		rate = min(rate, strayFailures/float64(p.group.places[history.ScopeAnywhere].passes+1))
	}
	return e.streaksAt(rate, stickiness()[h.sticky]) + e.asOtherOutput
}

// streaksAt is S(e | r): the chance that a flake starts each of an episode's streaks, lasts as long, and stops.
func (e *scoredEpisode) streaksAt(rate, sticky float64) float64 {
	start, again := rate*(1-sticky), sticky+(1-sticky)*rate
	if len(e.failures) == 1 {
		return start
	}
	return power(start, len(e.builders)) * power(again, len(e.failures)-len(e.builders))
}

// power is several times as quick as math.Pow.
func power(base float64, exponent int) float64 {
	result := 1.0
	for ; exponent > 0; exponent /= 2 {
		if exponent%2 == 1 {
			result *= base
		}
		// Arithmetic on subnormal numbers is slow.
		if base *= base; base < impossible*impossible {
			base = 0
		}
	}
	return result
}

// normalise turns log weights into probabilities, and drops the negligible hypotheses.
// noFlake is the log weight of the alternative, that the group has only regressions.
func normalise(hypotheses []flakeHypothesis, noFlake float64) []flakeHypothesis {
	top := noFlake
	for _, h := range hypotheses {
		top = max(top, h.weight)
	}
	total := math.Exp(noFlake - top)
	for i := range hypotheses {
		const logNothing = -40 // Adding so little to 1 does not change it.
		weight := 0.0
		if below := hypotheses[i].weight - top; below > logNothing {
			weight = math.Exp(below)
		}
		hypotheses[i].weight = weight
		total += weight
	}
	for i := range hypotheses {
		hypotheses[i].weight /= total
	}
	return slices.DeleteFunc(hypotheses, func(h flakeHypothesis) bool { return h.weight < negligible })
}

// accumulate adds the group's expected flake and regressions to the priors of the next round.
func (p *posterior) accumulate(hypotheses []flakeHypothesis) {
	g, next := p.group, &p.nextPriors
	var scopes [builderScopes]float64
	var sticky [stickinessClasses]float64
	for _, h := range hypotheses {
		scopes[h.scope] += h.weight
		sticky[h.sticky] += h.weight
	}
	distribute(next.stickiness[:], sticky[:], g.pFlake)
	distribute(next.flakes[:], scopes[:], g.pFlake)
	targets := p.priors.flakeTargets.testPrior(p.all, p.otherCauses)
	distribute(next.flakeTargets[:], targets[:], g.pFlake)

	targets = p.priors.regressionTargets.testPrior(p.all, p.otherCauses)
	distribute(next.regressionTargets[:], targets[:], g.asOneCause().regressions)
	for i := range g.episodes {
		e := &g.episodes[i]
		if e.pFlaky > 1-negligible {
			continue
		}
		n := p.expectRegressions(&e.regressionFit)
		total := sum(n.byScope[:]) + impossible
		// A regression counts once, however many tests it hit.
		amount := (1 - e.pFlaky) / max(1, p.all.coFailuresOf(e).regressions)
		distribute(next.regressions[:], n.byScope[:], amount)
		for scope := range regressionScopes {
			distribute(next.lengthsIn(scope)[:], n.byLength[scope][:], amount*n.byScope[scope]/total)
		}
	}
}
