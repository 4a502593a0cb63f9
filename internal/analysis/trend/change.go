package trend

import (
	"math"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/history"
)

const (
	// riseEvidence and fallEvidence are the log likelihood ratios that two rates need over one. Together they
	// keep false alarms under one week in 50, and most of that goes to rises, which are the more urgent.
	riseEvidence = 4.2
	fallEvidence = 6.5
	// edgePenalty asks more of a date near either end, where there are more ways for luck to make a cluster.
	edgePenalty = 0.8
	// shiftRatio is the least change of rate worth telling.
	shiftRatio = 1.5
	// builderEvidence is the number of standard deviations by which a shift must show within builders.
	builderEvidence = 2
	// fewestRuns are needed to put a figure on a rate.
	fewestRuns = 40
	// minClusterFlakes are needed before a higher rate counts as the flake's own.
	minClusterFlakes = 3
	// longGap is how many flakes the old rate must have missed for any flake after them to be a return.
	longGap = 40
	// returnsSought is how many flakes back a return is looked for.
	returnsSought = 2000
)

// change is a point from which a flake has another rate.
type change struct {
	status Status
	at     point
	before stats.Rate
}

// changes returns the onset, the latest return, and the latest rise or fall since, as far as there are such.
func (p prefix) changes() []change {
	var changes []change
	var from point
	if at, ok := p.onset(); ok {
		changes, from = append(changes, change{StatusNew, at, stats.Rate{Runs: at.runs}}), at
	}
	if at, quiet, ok := p.latestReturn(from); ok {
		changes, from = append(changes, change{StatusReturned, at, stats.Rate{Runs: quiet}}), at
	}
	if at, before, ok := p.latestShift(from); ok {
		status := StatusBetter
		if p.end().since(at).Value() > before.Value() {
			status = StatusWorse
		}
		changes = append(changes, change{status, at, before})
	}
	return changes
}

// activeRate is the rate since the latest change. A rise that a mere cluster of
// flakes could feign is passed over, or the quiet after the cluster would read as a fix.
func (p prefix) activeRate() stats.Rate {
	active := p.whole()
	if len(p.flakes) == 0 {
		return active
	}
	for _, c := range p.changes() {
		since := p.end().since(c.at)
		cluster := float64(since.Flaky) * math.Pow(float64(since.Runs)/float64(active.Runs), float64(since.Flaky-1))
		switch {
		case c.status == StatusBetter:
			active = since
		case since.Flaky >= minClusterFlakes && cluster < quietChance:
			active = p.end().since(p.leadIn(c.at))
		case c.status == StatusReturned:
			// The gap has disproved the rate before it, which would soon call a rarer flake fixed again.
			active = since.Plus(c.before)
		}
	}
	return active
}

// leadIn moves a point at a flake back over the quiet runs that probably had the same rate.
// Counted from one flake to another, a rate comes out too high.
func (p prefix) leadIn(at point) point {
	since, earliest := p.end().since(at), 0
	if at.flakes > 0 {
		earliest = p.past(at.flakes - 1).runs
	}
	return point{at.flakes, max(earliest, min(at.runs-since.Runs/since.Flaky, p.runs-fewestRuns))}
}

// onset returns the point of the first flake, if the quiet runs before it are too many for luck.
func (p prefix) onset() (point, bool) {
	first, end := p.before(0), p.end()
	// A later rise must not make the flakes before it look late, nor a later fix make them look early.
	if split, ok := p.bestSplit(point{}, end); ok && split.flakes > 0 {
		end = split
	}
	late := func(end point, flakes int) float64 {
		return math.Pow(float64(end.runs-first.runs)/float64(end.runs), float64(flakes))
	}
	return first, late(end, end.flakes) < luckChance || late(p.past(end.flakes-1), end.flakes-1) < quietChance
}

// isNewTest reports whether the test's builders were at work long before it first ran.
func (p prefix) isNewTest() bool {
	farm, born := p.test.farm, p.startOfRun(0)
	for _, builder := range p.Builders {
		if first, end := p.order.Between(builder, history.Beginning, born); history.Count(farm.Counted, first,
			end) >= missesToBeGone+p.runs/10 &&
			history.Count(p.test.ran, first, end) == 0 {
			return true
		}
	}
	return false
}

// latestReturn finds the latest flake since a point that followed enough quiet runs to have been fixed.
func (p prefix) latestReturn(from point) (back point, quiet int, ok bool) {
	for i := len(p.flakes) - 1; i > max(from.flakes, len(p.flakes)-returnsSought); i-- {
		old, since := p.past(i-1).since(from), p.end().since(p.before(i))
		gap := p.flakes[i].run - p.flakes[i-1].run - 1
		if !isReturn(old, gap, since) {
			continue
		}
		// The rate may have fallen long before the gap.
		if at, _, shifted := p.until(i - 1).latestShift(from); !shifted || isReturn(p.past(i-1).since(at), gap, since) {
			return p.before(i), gap, true
		}
	}
	return point{}, 0, false
}

func isReturn(old stats.Rate, gap int, since stats.Rate) bool {
	// The first test is a cheap form of the second.
	if float64(gap)*old.Value() < 1 || gap < runsToMiss(old.Value(), quietChance) || gap < runsByLuck(old, luckChance) {
		return false
	}
	if since.Flaky == 1 {
		// One flake and more quiet, soon after the rest, show a rate that fell and never ended.
		return since.Runs <= runsToMiss(old.Value(), luckChance) || float64(gap)*old.Value() > longGap
	}
	// A gap that is ordinary at a lower rate since was the start of a fall.
	if after := since.Minus(stats.Rate{Flaky: 1, Runs: 1}); gap < runsToMiss(after.Value(), quietChance) &&
		old.ChanceAbove(after) < luckChance {
		return false
	}
	// The more flakes have come since, the more gaps there were in which to be unlucky.
	gaps := float64(since.Flaky)
	return gap >= runsByLuck(old.Plus(since), quietChance/gaps/gaps)
}

// until cuts a prefix short after a flake.
func (p prefix) until(flake int) prefix {
	f := p.flakes[flake]
	return prefix{Timeline: p.Timeline, moment: p.order.StartAt(f.position), runs: f.run + 1, flakes: p.flakes[:flake+1]}
}

// latestShift finds the latest change of rate since a point, and the rate that held before it.
// A fall to no flakes at all is left to the test for a fix.
func (p prefix) latestShift(from point) (at point, before stats.Rate, ok bool) {
	for {
		next, found := p.bestSplit(from, p.end())
		if !found {
			return at, before, ok
		}
		for start, earlier := from, true; earlier; {
			before = next.since(start)
			start, earlier = p.bestSplit(start, next)
		}
		at, from, ok = next, next, before.Flaky > 0
	}
}

// bestSplit finds where two rates fit the runs between two points best, and reports whether one rate will not do.
func (p prefix) bestSplit(from, to point) (point, bool) {
	var best point
	whole, bestFit := to.since(from), math.Inf(-1)
	enough := false
	oneRate := whole.LogLikelihood()
	try := func(flake int) {
		for _, at := range [...]point{p.before(flake), p.past(flake)} {
			before, after := at.since(from), to.since(at)
			rise := at.flakes == flake && after.Value() >= shiftRatio*before.Value()
			fall := at.flakes > flake && before.Value() >= shiftRatio*after.Value()
			if before.Runs == 0 || after.Flaky == 0 || !rise && !fall {
				continue
			}
			balance := 4 * float64(before.Runs) * float64(after.Runs) / float64(whole.Runs) / float64(whole.Runs)
			fit := before.LogLikelihood() + after.LogLikelihood() - oneRate + edgePenalty*math.Log(balance)
			if fit > bestFit {
				best, bestFit = at, fit
				enough = fit > fallEvidence || rise && fit > evidenceForRise(before)
			}
		}
	}
	// Far from both ends the fit changes slowly, so a coarse search comes first.
	const fineness = 16
	stride := func(flake int) int { return 1 + min(flake-from.flakes, to.flakes-flake)/fineness }
	for flake := from.flakes; flake < to.flakes; flake += stride(flake) {
		try(flake)
	}
	if !enough {
		return best, false
	}
	near, reach := best.flakes, stride(best.flakes)
	for flake := max(from.flakes, near-reach); flake < min(to.flakes, near+reach); flake++ {
		try(flake)
	}
	return best, p.shiftsWithinBuilders(from, best, to)
}

// evidenceForRise grows a little with the flakes before the rise, since each gives luck another date to try.
func evidenceForRise(before stats.Rate) float64 {
	const few, many, growth = 4, 30, 0.7
	return riseEvidence + growth*math.Log(float64(min(many, max(few, before.Flaky)))/few)
}

// shiftsWithinBuilders reports whether builders changed, and not only the mix of them.
func (p prefix) shiftsWithinBuilders(from, at, to point) bool {
	if len(p.Builders) == 1 {
		return true
	}
	begin, middle, end := p.startOfRun(from.runs), p.startOfRun(at.runs), p.startOfRun(to.runs-1)+1
	var shift stats.Shift
	for _, builder := range p.Builders {
		shift.Add(p.test.rateBetween(builder, begin, middle), p.test.rateBetween(builder, middle, end))
	}
	if to.since(at).Value() < at.since(from).Value() {
		return -shift.Excess > builderEvidence*shift.Spread()
	}
	return shift.Excess > builderEvidence*shift.Spread()
}
