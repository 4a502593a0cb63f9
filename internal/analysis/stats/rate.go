// Package stats has the statistics of rates: intervals, and tests of a difference.
package stats

import "math"

// z95 is the normal quantile of a two-sided 95% interval.
const z95 = 1.959964

// Rate is a count of flaky runs among runs, or of builds that a flake hit among builds.
type Rate struct {
	Flaky, Runs int
}

// Plus pools two rates.
func (r Rate) Plus(other Rate) Rate { return Rate{r.Flaky + other.Flaky, r.Runs + other.Runs} }

// Minus takes a part out of a rate.
func (r Rate) Minus(part Rate) Rate { return Rate{r.Flaky - part.Flaky, r.Runs - part.Runs} }

// Value is the rate as a fraction of 1, and 0 without runs.
func (r Rate) Value() float64 {
	if r.Runs == 0 {
		return 0
	}
	return float64(r.Flaky) / float64(r.Runs)
}

// Interval returns the bounds of the 95% interval, which are 0 and 1 without runs. It is Wilson's,
// with a correction for continuity on the side nearer to 0 or 1, where Wilson's alone covers too little.
func (r Rate) Interval() (low, high float64) {
	return lowerBound(r.Flaky, r.Runs), 1 - lowerBound(r.Runs-r.Flaky, r.Runs)
}

func lowerBound(events, runs int) float64 {
	if events == 0 {
		return 0
	}
	k, n := float64(events), float64(runs)
	if 2*events <= runs {
		k -= 0.5
	}
	return (k + z95*z95/2 - z95*math.Sqrt(k*(n-k)/n+z95*z95/4)) / (n + z95*z95)
}

// Differs reports whether chance would part two samples of one rate this far less than once in 20.
func (r Rate) Differs(other Rate) bool {
	return min(r.ChanceAbove(other), other.ChanceAbove(r)) < 0.025
}

// ChanceAbove is the chance that r would hold so many of the flakes of both, or more, if
// they had one rate: Fisher's exact test.
func (r Rate) ChanceAbove(other Rate) float64 {
	if r.Runs == 0 || other.Runs == 0 || r.Value() <= other.Value() {
		return 1
	}
	all := r.Plus(other)
	term := math.Exp(LogChoose(r.Runs, r.Flaky) + LogChoose(other.Runs, other.Flaky) - LogChoose(all.Runs, all.Flaky))
	sum := 0.0
	for here, there := r.Flaky, other.Flaky; term > sum*1e-9; here, there = here+1, there-1 {
		sum += term
		term *= float64(r.Runs-here) * float64(there) / (float64(here+1) * float64(other.Runs-there+1))
	}
	return sum
}

// LogChoose is the logarithm of the binomial coefficient.
func LogChoose(n, k int) float64 {
	return logGamma(float64(n+1)) - logGamma(float64(k+1)) - logGamma(float64(n-k+1))
}

func logGamma(x float64) float64 {
	y, _ := math.Lgamma(x)
	return y
}
