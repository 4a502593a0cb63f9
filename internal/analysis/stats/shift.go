package stats

import "math"

// Shift compares two periods builder by builder, as the Cochran-Mantel-Haenszel
// test does, so that a change in the mix of builders is no change in the rate.
type Shift struct {
	// Excess is how many more flakes the later period has than unchanged rates would give it.
	Excess   float64
	variance float64
}

// Add takes in one builder.
func (s *Shift) Add(before, after Rate) {
	if all := before.Plus(after); all.Runs > 1 {
		p := all.Value()
		s.Excess += float64(after.Flaky) - p*float64(after.Runs)
		s.variance += p * (1 - p) * float64(before.Runs) * float64(after.Runs) / float64(all.Runs-1)
	}
}

// Spread is the standard deviation that chance gives Excess.
func (s *Shift) Spread() float64 { return math.Sqrt(s.variance) }
