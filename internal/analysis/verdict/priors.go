package verdict

import "flakeboard/internal/history"

// priors say what is usual on a farm: how many flakes and regressions it has had, of which scopes and
// lengths, and in which tests. They are expected counts, which start at defaultPriors and grow with the history.
type priors struct {
	flakes      [builderScopes]float64
	stickiness  [stickinessClasses]float64
	regressions [regressionScopes]float64
	// Regressions that break every builder are fixed sooner than other regressions, so their lengths are counted apart.
	wideLengths, narrowLengths      [lengthClasses]float64
	flakeTargets, regressionTargets targetWeights
}

func (p *priors) lengthsIn(scope history.Scope) *[lengthClasses]float64 {
	if scope == history.ScopeAnywhere {
		return &p.wideLengths
	}
	return &p.narrowLengths
}

// targetWeights splits causes by the test that they affect: any test, a test that has flaked, or a test that has regressed.
type targetWeights [3]float64

// testPrior is the chance, for each of the three kinds of target, that a cause affects a test with this record.
func (t *targetWeights) testPrior(all *globalCounts, record causes) targetWeights {
	total := sum(t[:])
	record = record.levelled()
	return targetWeights{
		t[0] / total / all.tests,
		t[1] / total * record.flakes / (all.levelled.flakes + 1),
		t[2] / total * record.regressions / (all.levelled.regressions + 1),
	}
}

func sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}

// distribute shares an amount out among counts, in proportion to weights.
func distribute(counts, weights []float64, amount float64) {
	if total := sum(weights); total > 0 {
		for i, weight := range weights {
			counts[i] += amount * weight / total
		}
	}
}
