package trend

import (
	"math"
	"slices"
)

// saveEvery is how many gaps lie between the saved steps of a search. It trades memory against time.
const saveEvery = 16

// search divides a flake's life into the periods of constant rate that explain its runs best, where each change
// has a cost. This is Viterbi's algorithm: it keeps the best path that ends at each rate, and extends them all by
// one gap between flakes at a time, so one pass serves every moment.
//
// The rate may shift after any flake. A single gap may also be a quiet period: the first gap makes an onset,
// a later one a fix and a return, and the gap still open a fix.
type search struct {
	// clumping is how much more the flakes bunch together than chance would make them. It weakens all evidence.
	clumping float64
	gaps     []gap
	rates    []triedRate
	// These are the costs of an onset or a fix, of a rise or a fall, of the newest such, and of a return.
	stop, shift, lastShift, resume float64
	// saved[i] holds the paths after i*saveEvery gaps.
	saved [][]path
}

// gap is the runs up to a flake that starts a streak.
type gap struct {
	// from is the position after the flake before, and to is that of this flake.
	from, to int
	// passes is their weight, and weight that of all runs through this flake.
	passes, weight float64
	// best is the best path through this gap, and logRate its rate.
	best    path
	logRate float64
}

type triedRate struct{ rate, logFlake, logPass float64 }

// path is the best explanation of some gaps that ends at a given rate.
type path struct {
	// score is its log likelihood, less its costs.
	score float64
	// first is the first gap of its last period.
	first int32
	// afterQuiet means that the gap before that was a quiet period.
	afterQuiet bool
}

// newSearch writes its paths into the gaps.
func newSearch(gaps []gap, stop, clumping float64) *search {
	s := &search{gaps: gaps}
	dates := math.Log1p(float64(len(gaps))/manyFlakes) / 2
	s.clumping, s.stop = clumping, stop*clumping
	s.shift = (stop + shiftCost + dates) * clumping
	s.lastShift = (stop + lastShiftCost + dates) * clumping
	s.resume = (returnCost + dates) * clumping
	if len(gaps) == 0 {
		return s
	}
	s.rates = make([]triedRate, 0, 96)
	// The mean is among the rates, so that a constant flake fits exactly.
	mean := min(highestRate, float64(len(gaps))/gaps[len(gaps)-1].weight)
	for step := math.Floor(math.Log(lowestRate) / math.Log(rateStep)); ; step++ {
		rate := mean * math.Pow(rateStep, step)
		if rate > highestRate {
			break
		}
		s.rates = append(s.rates, triedRate{rate, math.Log(rate), math.Log1p(-rate)})
	}
	paths := make([]path, len(s.rates))
	for i := range s.gaps {
		if i%saveEvery == 0 {
			s.saved = append(s.saved, slices.Clone(paths))
		}
		s.gaps[i].best, s.gaps[i].logRate = s.extend(paths, i)
	}
	return s
}

// extend takes the paths through gap i, and returns the best of them before any change that follows it.
func (s *search) extend(paths []path, i int) (best path, logRate float64) {
	passes := s.gaps[i].passes
	best.score = math.Inf(-1)
	for j, rate := range s.rates {
		if paths[j].score += rate.logFlake + passes*rate.logPass; paths[j].score > best.score {
			best, logRate = paths[j], rate.logFlake
		}
	}
	shifted := path{score: best.score - s.shift, first: int32(i + 1)}
	resumed := path{score: quietLikelihood(passes) - s.stop, first: int32(i + 1), afterQuiet: true}
	if i > 0 {
		resumed.score += s.gaps[i-1].best.score - s.resume
		// A flake returns only from a gap that had made it fixed.
		if passes*math.Exp(s.gaps[i-1].logRate) < s.stop {
			resumed.score = math.Inf(-1)
		}
	}
	for j, rate := range s.rates {
		if shifted.score > paths[j].score {
			paths[j] = shifted
		}
		if resumed.score > paths[j].score && rate.rate*passes > 1 {
			paths[j] = resumed
		}
	}
	return best, logRate
}

// quietLikelihood is the log likelihood of a gap at the rate that suits it best.
func quietLikelihood(passes float64) float64 { return -math.Log1p(passes) - 1 }

// finish returns the best path through n gaps and then some passes, if the flake continues. toFix is how many more
// passes would make a stop the better explanation. It is zero or negative if a stop is the better explanation already.
func (s *search) finish(n int, passes float64) (best path, toFix float64) {
	start := (n - 1) / saveEvery
	var room [128]path
	paths := append(room[:0], s.saved[start]...)
	for i := start * saveEvery; i < n; i++ {
		s.extend(paths, i)
	}
	fixed := s.gaps[n-1].best.score - s.stop
	top := 0
	toFix = math.Inf(-1)
	for j, rate := range s.rates {
		if paths[j].score += passes * rate.logPass; paths[j].score > paths[top].score {
			top = j
		}
		toFix = max(toFix, (fixed-paths[j].score)/rate.logPass)
	}
	return s.withLastChange(paths, top), toFix
}

// withLastChange returns the top path, or one with a later change if there is evidence enough for that.
func (s *search) withLastChange(paths []path, top int) path {
	best, changed := paths[top], path{score: math.Inf(-1)}
	for j, p := range paths {
		if p.first <= best.first {
			continue
		}
		p.score += s.firstFlake(p, s.rates[j])
		if s.previous(p).first < best.first {
			// It has its change in place of the top path's, which is then the newest too.
			p.score -= s.firstFlake(best, s.rates[top]) + s.newestRebate(best)
		}
		if p.score > changed.score {
			changed = p
		}
	}
	if changed.score+s.newestRebate(changed) > best.score {
		return changed
	}
	return best
}

// newestRebate is how much less a path's last change costs for being the newest.
func (s *search) newestRebate(p path) float64 {
	if p.afterQuiet {
		return 0
	}
	return s.shift - s.lastShift
}

// firstFlake is the evidence that the first flake of a rise adds. It counts only while the rise lasts,
// because a burst that has ended could have come at any time.
func (s *search) firstFlake(p path, rate triedRate) float64 {
	start := s.gaps[p.first-1]
	if p.afterQuiet {
		start.logRate = quietLikelihood(start.passes)
	}
	return max(0, rate.logFlake-start.logRate)
}

// previous is the path before p's last period, and before the quiet one that it may follow.
func (s *search) previous(p path) path {
	switch {
	case !p.afterQuiet:
		return s.gaps[p.first-1].best
	case p.first > 1:
		return s.gaps[p.first-2].best
	}
	return path{}
}

// period is a part of a flake's life with one rate. It lasts until the next begins.
type period struct {
	// from is its first position, and began is the change there.
	from  int
	began Kind
}

// periods follows a path through n gaps back to the start. weight is that of all the runs that it explains.
func (s *search) periods(p path, n int, weight float64) []period {
	var periods []period
	for ; p.first > 0; p = s.previous(p) {
		first := int(p.first)
		start := s.gaps[first-1]
		from := int(s.previous(p).first)
		// The rate before would have given so many flakes since.
		expected := float64(first-from) / (start.weight - s.weightBefore(from)) * (weight - start.weight)
		switch flakes := float64(n - first); {
		case p.afterQuiet && first == 1:
			periods = append(periods, period{start.to, Onset})
		case p.afterQuiet:
			periods = append(periods, period{start.to, Return}, period{start.from, Stop})
			n, weight = first-1, s.weightBefore(first-1)
		case flakes == 1 && expected > s.stop && len(periods) == 0:
			// One flake after a fix is a return. It takes more to show a lower rate.
			back := s.gaps[first]
			periods = append(periods, period{back.to, Return}, period{back.from, Stop})
			n, weight = first, start.weight
		case flakes >= shiftRatio*expected && flakes > 0:
			periods = append(periods, period{start.to, Rise})
			n, weight = first, start.weight
		case shiftRatio*flakes <= expected && flakes > 0:
			periods = append(periods, period{s.gaps[first].from, Fall})
			n, weight = first, start.weight
		}
	}
	periods = append(periods, period{0, unchanged})
	slices.Reverse(periods)
	return periods
}

// weightBefore is that of the runs before gap i.
func (s *search) weightBefore(i int) float64 {
	if i == 0 {
		return 0
	}
	return s.gaps[i-1].weight
}
