package verdict

import (
	"math"
	"slices"

	"flakeboard/internal/history"
)

// model holds what the scoring of every signature group shares.
type model struct {
	*index
	exposure [regressionScopes][lengthClasses]float64
	rates    []flakeRate
	// visible is, for each scope, the prior weight of the rates that would cause any failure in a typical place.
	visible [builderScopes]float64

	priors priors
	all    *globalCounts
	// nextPriors accumulates the priors of the next round.
	nextPriors priors
	// spareHypotheses is a buffer that is reused for each group.
	spareHypotheses []flakeHypothesis
}

// flakeRate is a rate to try. hazard is −log(1 − rate), and logWeight is the logarithm of the rate's prior weight.
type flakeRate struct{ rate, hazard, logWeight float64 }

func newModel(x *index) *model {
	m := &model{index: x, exposure: x.exposure(), priors: defaultPriors()}
	runs := float64(x.Tested.Count() + 1)
	for rate := highestRate; rate*runs > leastExpectedFailures; rate /= 2 {
		weight := min(1, commonRate*commonRate/(rate*rate))
		m.rates = append(m.rates, flakeRate{rate, -math.Log1p(-rate), math.Log(weight)})
		for scope := range m.visible {
			m.visible[scope] -= weight * math.Expm1(-rate*runs/float64(len(x.placeSizes[scope])))
		}
	}
	return m
}

// learn scores the tests in several rounds, each with the priors that the previous round found.
// The summaries of deferred tests are not scored, and only add to the global counts.
func (m *model) learn(tests, summaries []*testEvidence) {
	suiteSize := int32(max(1, len(m.Tests)))
	for i := range m.Builds {
		suiteSize = max(suiteSize, m.Builds[i].Counts.Tests)
	}
	m.all = m.countAll(nil, float64(suiteSize))
	for round := range rounds {
		m.nextPriors = defaultPriors()
		for _, t := range tests {
			m.score(t, round > 1)
		}
		// The first round knows of no co-failures, and so counts a regression once for each of its tests.
		if round > 0 {
			m.priors = m.nextPriors
		}
		m.all = m.countAll(slices.Concat(tests, summaries), float64(suiteSize))
	}
}

// score updates the probabilities of one test. With useRelated, other groups of the same test or signature count
// as evidence. That is only sound after those groups have been scored.
func (m *model) score(t *testEvidence, useRelated bool) {
	record := t.causes()
	for i := range t.groups {
		g := &t.groups[i]
		p := posterior{model: m, test: t.test, group: g, signatureOdds: 1}
		if useRelated {
			p.otherCauses = record.minus(causes{g.pFlake, g.regressions})
			p.signatureOdds = m.signatureOdds(g)
		}
		p.compute()
	}
}

// scoreDeferred scores a test that took no part in the learning. If the test has a single group with very many
// episodes, related groups could not change the result, so one pass is enough.
func (m *model) scoreDeferred(t *testEvidence) {
	m.score(t, false)
	if len(t.groups) > 1 || len(t.groups[0].episodes) <= maxLearnedPerTest {
		m.score(t, true)
	}
}

// signatureOdds is the factor by which other tests with the same strong signature raise the odds of a flake.
func (m *model) signatureOdds(g *signatureGroup) float64 {
	if g.signature == varyingOutput || m.Signatures[g.signature].Weak {
		return 1
	}
	others := m.all.bySignature[g.signature].minus(g.asOneCause())
	return (max(0, others.flakes) + 1.0/sameSignatureOdds) / (max(0, others.regressions) + 1.0/sameSignatureOdds)
}

// repeatChance is the chance that a new regression of a test happens to have a signature.
func (m *model) repeatChance(signature history.SignatureID) float64 {
	if signature == varyingOutput {
		return 1
	}
	if !m.Signatures[signature].Weak {
		return 1.0 / sameSignatureOdds
	}
	alike := m.all.bySignature[m.shareable(signature)]
	return max(1.0/sameSignatureOdds, (alike.flakes+alike.regressions+1)/(m.all.groups+1))
}

// expectedRegressions is N(e), the expected number of regressions that fit an episode, by scope and length.
type expectedRegressions struct {
	byLength [regressionScopes][lengthClasses]float64
	byScope  [regressionScopes]float64
}

func (m *model) expectRegressions(fit *regressionFit) (n expectedRegressions) {
	for scope := range regressionScopes {
		if fit.startWindow[scope][0] == 0 {
			continue
		}
		lengths := m.priors.lengthsIn(scope)
		scale := m.priors.regressions[scope] * fit.choice[scope] / sum(lengths[:])
		for length, window := range fit.startWindow[scope] {
			n.byLength[scope][length] = scale * lengths[length] * float64(window) / m.exposure[scope][length]
		}
		n.byScope[scope] = sum(n.byLength[scope][:])
	}
	return n
}

// relandChance is the chance that the commit behind an earlier episode was reverted, landed again, and caused e.
func (m *model) relandChance(earlier *scoredEpisode, likelihood *regressionLikelihood, e *scoredEpisode) float64 {
	window := 0.0
	for scope := range regressionScopes {
		weight := likelihood.byScope[scope]
		if weight == 0 || !m.sameReach(scope, earlier, e) {
			continue
		}
		lengths := m.priors.lengthsIn(scope)
		for length, count := range lengths {
			window += weight / likelihood.expected * count / sum(lengths[:]) * float64(e.startWindow[scope][length])
		}
	}
	gap := max(0, float64(m.commitTime[e.first]-m.commitTime[earlier.last]))
	return relandShare * window * m.interval / relandSeconds * math.Exp(-gap/relandSeconds)
}

// sameReach reports whether two episodes are in the same place of a scope, such as the same os.
func (x *index) sameReach(scope history.Scope, a, b *scoredEpisode) bool {
	if scope == anyBuilders {
		return slices.Equal(a.builders, b.builders)
	}
	return x.placeOf(a.first, scope) == x.placeOf(b.first, scope)
}
