package flake

// habits are what is usual on a farm: how many flakes and breaks it has had, of which kinds, and
// on which tests. They are expected counts, which start from a few imagined cases and grow with the history.
type habits struct {
	flakes [builderScopes]float64
	breaks [reaches]float64
	// Breaks of every builder are mended sooner than the rest, so their lengths are counted apart.
	wideLengths, narrowLengths [lengths]float64
	flakeTargets, breakTargets targets
}

// targets splits causes by how they chose their test: any test, one that has flaked, or one that has broken.
type targets [3]float64

// imaginedHabits decide a short history, and count for little in a long one.
func imaginedHabits() habits {
	return habits{
		flakes:        [...]float64{2, 1, 0.5, 1, 1.5},
		breaks:        [...]float64{1.5, 0.3, 0.2, 0.3, 0.3, 0.3},
		wideLengths:   [...]float64{0.2, 0.8, 1.5, 1, 0.5},
		narrowLengths: [...]float64{0.1, 0.6, 1.5, 1, 0.8},
		flakeTargets:  targets{8, 1, 0.5},
		breakTargets:  targets{8, 1, 1},
	}
}

func (h *habits) lengthsFor(reach Scope) *[lengths]float64 {
	if reach == ScopeAnywhere {
		return &h.wideLengths
	}
	return &h.narrowLengths
}

// proneness is the chance that a cause picks a certain test in each of the ways that targets lists.
func (t *targets) proneness(c *census, flakes, breaks float64) targets {
	all := sum(t[:])
	return targets{
		t[0] / all / c.tests,
		t[1] / all * saturate(flakes) / (c.flaky + 1),
		t[2] / all * saturate(breaks) / (c.broken + 1),
	}
}

// saturate levels off a count: a test's tenth break says less about it than its first.
func saturate(count float64) float64 {
	const ceiling = 3
	count = max(0, count)
	return count / (1 + count/ceiling)
}

func sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}

// credit shares an amount out among counts, in proportion to weights.
func credit(counts, weights []float64, amount float64) {
	if total := sum(weights); total > 0 {
		for i, weight := range weights {
			counts[i] += amount * weight / total
		}
	}
}
