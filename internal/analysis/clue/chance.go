package clue

import (
	"math"
	"slices"

	"flakeboard/internal/history"
)

// count is the flakes seen in some runs, and the flakes expected there if each lane's flakes were spread evenly.
type count struct{ seen, expected float64 }

func (c count) plus(other count) count {
	return count{c.seen + other.seen, c.expected + other.expected}
}

// counts sums the runs by their level, which is below levels.
func (lanes survey) counts(levels int, levelOf func(history.BuildID) int32) (each []count, all count) {
	each = make([]count, levels)
	for _, l := range lanes {
		flakes := float64(len(l.flakes))
		share := flakes / float64(len(l.runs))
		for _, build := range l.runs {
			each[levelOf(build)].expected += share
		}
		for _, i := range l.flakes {
			each[levelOf(l.runs[i])].seen++
		}
		all = all.plus(count{flakes, flakes})
	}
	return each, all
}

// strength is the log likelihood ratio for these runs having a higher rate than the rest, or zero if the difference
// is too small to report. It assumes that flakes are independent, so it only picks the candidates for isRare.
func (c count) strength(all count) float64 {
	rest := count{all.seen - c.seen, all.expected - c.expected}
	if c.seen < fewestFlakes || c.seen <= c.expected || c.seen*rest.expected < leastRatio*rest.seen*c.expected {
		return 0
	}
	strength := c.seen * math.Log(c.seen/c.expected)
	if rest.seen > 0 {
		strength += rest.seen * math.Log(rest.seen/rest.expected)
	}
	return strength
}

// isRare is a permutation test. It shifts each period's results along the period's runs, wrapping around, and reports
// whether the probability of so many flakes in the marked runs is below chance. A shift preserves streaks, and each
// builder's rate and hours. The builders of a period shift together, by the same share of their runs.
func (lanes survey) isRare(marked marks, chance float64) bool {
	var periods [][]int
	var seen int
	var mean, ranges float64
	for len(lanes) > 0 {
		n := 1
		for n < len(lanes) && lanes[n].period == lanes[0].period {
			n++
		}
		hits := lanes[:n].hitsByShift(marked)
		lanes = lanes[n:]
		if low, high := slices.Min(hits), slices.Max(hits); low < high {
			for i := range hits {
				hits[i] -= low
				mean += float64(hits[i]) / float64(len(hits))
			}
			periods, seen, ranges = append(periods, hits), seen+hits[0], ranges+float64((high-low)*(high-low))
		}
	}
	// Hoeffding's bound settles the cases that are too large to sum.
	excess := float64(seen) - mean
	return excess > 0 && (math.Exp(-2*excess*excess/ranges) < chance || chanceOfSum(periods, seen) < chance)
}

// hitsByShift counts the flakes that fall on marked runs after each shift of one period. Shift 0 is the real history.
func (lanes survey) hitsByShift(marked marks) []int {
	shifts := 1
	for _, l := range lanes {
		shifts = min(max(shifts, len(l.runs)), mostShifts)
	}
	hits := make([]int, shifts)
	var isMarked []bool
	for _, l := range lanes {
		isMarked = isMarked[:0]
		for _, build := range l.runs {
			isMarked = append(isMarked, marked(build))
		}
		for shift := range shifts {
			by := shift * len(l.runs) / shifts
			for _, i := range l.flakes {
				if isMarked[(i+by)%len(l.runs)] {
					hits[shift]++
				}
			}
		}
	}
	return hits
}

// chanceOfSum is the chance that drawing one value from each list gives a sum of least or more.
func chanceOfSum(lists [][]int, least int) float64 {
	chances, next := make([]float64, least+1), make([]float64, least+1)
	chances[0] = 1
	for _, values := range lists {
		shares := make([]float64, slices.Max(values)+1)
		for _, value := range values {
			shares[value] += 1 / float64(len(values))
		}
		clear(next)
		for sum, chance := range chances {
			for value, share := range shares {
				next[min(sum+value, least)] += chance * share
			}
		}
		chances, next = next, chances
	}
	return chances[least]
}

// isPromising reports whether isRare is worth running. Its probability is seldom much under exp(-2·strength).
func isPromising(strength, chance float64) bool { return math.Exp(-2*strength) < chance }
