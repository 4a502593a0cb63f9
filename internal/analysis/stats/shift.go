package stats

import "math"

// Sample sums up one count for each of some builds, such as the flaky failures in each.
type Sample struct {
	Builds, Sum, Squares int
}

// With adds one build.
func (s Sample) With(count int) Sample { return s.Plus(Sample{1, count, count * count}) }

// Plus pools two samples.
func (s Sample) Plus(other Sample) Sample {
	return Sample{s.Builds + other.Builds, s.Sum + other.Sum, s.Squares + other.Squares}
}

// Mean is 0 without builds.
func (s Sample) Mean() float64 { return float64(s.Sum) / float64(max(1, s.Builds)) }

func (s Sample) variance() float64 {
	return max(0, float64(s.Squares)-s.Mean()*float64(s.Sum)) / float64(max(1, s.Builds-1))
}

// Interval is the 95% interval of the mean. Counts vary at least as much as chance makes them, however few the builds.
func (s Sample) Interval() (low, high float64) {
	builds := float64(max(1, s.Builds))
	margin := z95 * math.Sqrt(max(s.variance(), s.Mean(), 1/builds)/builds)
	return max(0, s.Mean()-margin), s.Mean() + margin
}

// Shift compares two periods builder by builder, so that a change in the mix of builders is no change in the mean.
// For counts of 0 and 1 it is the Cochran-Mantel-Haenszel test.
type Shift struct {
	// Excess is how much more the later period has than unchanged means would give it.
	Excess   float64
	variance float64
}

// Add takes in one builder.
func (s *Shift) Add(before, after Sample) {
	if all := before.Plus(after); all.Builds > 1 {
		s.Excess += float64(after.Sum) - all.Mean()*float64(after.Builds)
		s.variance += all.variance() * float64(before.Builds) * float64(after.Builds) / float64(all.Builds)
	}
}

// Spread is the standard deviation that chance gives Excess.
func (s *Shift) Spread() float64 { return math.Sqrt(s.variance) }
