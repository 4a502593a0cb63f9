package flake

import "math"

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
	// longGap is how many flakes the old rate must have missed for any flake after them to be a return.
	longGap = 40
	// returnsSought is how many flakes back a return is looked for.
	returnsSought = 2000
)

// change is a point from which a flake has another rate.
type change struct {
	status Status
	at     point
	before Rate
}

// changes returns the onset, the latest return, and the latest rise or fall since, as far as there are such.
func (v view) changes() []change {
	var changes []change
	var from point
	if at, ok := v.onset(); ok {
		changes, from = append(changes, change{StatusNew, at, Rate{Runs: at.runs}}), at
	}
	if at, quiet, ok := v.latestReturn(from); ok {
		changes, from = append(changes, change{StatusReturned, at, Rate{Runs: quiet}}), at
	}
	if at, before, ok := v.latestShift(from); ok {
		status := StatusBetter
		if v.end().since(at).Value() > before.Value() {
			status = StatusWorse
		}
		changes = append(changes, change{status, at, before})
	}
	return changes
}

// activeRate is the rate since the latest change. A rise that a mere cluster of
// flakes could feign is passed over, or the quiet after the cluster would read as a fix.
func (v view) activeRate() Rate {
	active := v.whole()
	if len(v.flakes) == 0 {
		return active
	}
	for _, c := range v.changes() {
		since := v.end().since(c.at)
		cluster := float64(since.Flaky) * math.Pow(float64(since.Runs)/float64(active.Runs), float64(since.Flaky-1))
		switch {
		case c.status == StatusBetter:
			active = since
		case since.Flaky >= recurrent && cluster < quietChance:
			active = v.end().since(v.leadIn(c.at))
		case c.status == StatusReturned:
			// The gap has disproved the rate before it, which would soon call a rarer flake fixed again.
			active = since.Plus(c.before)
		}
	}
	return active
}

// leadIn moves a point at a flake back over the quiet runs that probably had the same rate.
// Counted from one flake to another, a rate comes out too high.
func (v view) leadIn(at point) point {
	since, earliest := v.end().since(at), 0
	if at.flakes > 0 {
		earliest = v.past(at.flakes - 1).runs
	}
	return point{at.flakes, max(earliest, min(at.runs-since.Runs/since.Flaky, v.runs-fewestRuns))}
}

// onset returns the point of the first flake, if the quiet runs before it are too many for luck.
func (v view) onset() (point, bool) {
	first, end := v.before(0), v.end()
	// A later rise must not make the flakes before it look late, nor a later fix make them look early.
	if split, ok := v.bestSplit(point{}, end); ok && split.flakes > 0 {
		end = split
	}
	late := func(end point, flakes int) float64 {
		return math.Pow(float64(end.runs-first.runs)/float64(end.runs), float64(flakes))
	}
	return first, late(end, end.flakes) < luckChance || late(v.past(end.flakes-1), end.flakes-1) < quietChance
}

// isNewTest reports whether the test's builders were at work long before it first ran.
func (v view) isNewTest() bool {
	j, born := v.record.judgement, v.start(v.slotOfRun(0))
	for _, builder := range v.Builders {
		if first, end := v.between(builder, always, born); countBetween(j.Tested, first, end) >= missesToBeGone+v.runs/10 &&
			countBetween(v.record.ran, first, end) == 0 {
			return true
		}
	}
	return false
}

// latestReturn finds the latest flake since a point that followed enough quiet runs to have been fixed.
func (v view) latestReturn(from point) (back point, quiet int, ok bool) {
	for i := len(v.flakes) - 1; i > max(from.flakes, len(v.flakes)-returnsSought); i-- {
		old, since := v.past(i-1).since(from), v.end().since(v.before(i))
		gap := v.flakes[i].run - v.flakes[i-1].run - 1
		if !isReturn(old, gap, since) {
			continue
		}
		// The rate may have fallen long before the gap.
		if at, _, shifted := v.until(i - 1).latestShift(from); !shifted || isReturn(v.past(i-1).since(at), gap, since) {
			return v.before(i), gap, true
		}
	}
	return point{}, 0, false
}

func isReturn(old Rate, gap int, since Rate) bool {
	// The first test is a cheap form of the second.
	if float64(gap)*old.Value() < 1 || gap < runsToMiss(old.Value(), quietChance) || gap < runsByLuck(old, luckChance) {
		return false
	}
	if since.Flaky == 1 {
		// One flake and more quiet, soon after the rest, show a rate that fell and never ended.
		return since.Runs <= runsToMiss(old.Value(), luckChance) || float64(gap)*old.Value() > longGap
	}
	// A gap that is ordinary at a lower rate since was the start of a fall.
	if after := since.Minus(Rate{1, 1}); gap < runsToMiss(after.Value(), quietChance) && old.chanceAbove(after) < luckChance {
		return false
	}
	// The more flakes have come since, the more gaps there were in which to be unlucky.
	gaps := float64(since.Flaky)
	return gap >= runsByLuck(old.Plus(since), quietChance/gaps/gaps)
}

// until cuts a view short after a flake.
func (v view) until(flake int) view {
	f := v.flakes[flake]
	return view{Course: v.Course, moment: v.start(f.slot), runs: f.run + 1, flakes: v.flakes[:flake+1]}
}

// latestShift finds the latest change of rate since a point, and the rate that held before it.
// A fall to no flakes at all is left to the test for a fix.
func (v view) latestShift(from point) (at point, before Rate, ok bool) {
	for {
		next, found := v.bestSplit(from, v.end())
		if !found {
			return at, before, ok
		}
		for start, earlier := from, true; earlier; {
			before = next.since(start)
			start, earlier = v.bestSplit(start, next)
		}
		at, from, ok = next, next, before.Flaky > 0
	}
}

// bestSplit finds where two rates fit the runs between two points best, and reports whether one rate will not do.
func (v view) bestSplit(from, to point) (point, bool) {
	var best point
	whole, bestFit := to.since(from), math.Inf(-1)
	enough := false
	oneRate := whole.logLikelihood()
	try := func(flake int) {
		for _, p := range [...]point{v.before(flake), v.past(flake)} {
			before, after := p.since(from), to.since(p)
			rise := p.flakes == flake && after.Value() >= shiftRatio*before.Value()
			fall := p.flakes > flake && before.Value() >= shiftRatio*after.Value()
			if before.Runs == 0 || after.Flaky == 0 || !rise && !fall {
				continue
			}
			balance := 4 * float64(before.Runs) * float64(after.Runs) / float64(whole.Runs) / float64(whole.Runs)
			if fit := before.logLikelihood() + after.logLikelihood() - oneRate + edgePenalty*math.Log(balance); fit > bestFit {
				best, bestFit, enough = p, fit, fit > fallEvidence || rise && fit > evidenceForRise(before)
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
	return best, v.shiftsWithinBuilders(from, best, to)
}

// evidenceForRise grows a little with the flakes before the rise, since each gives luck another date to try.
func evidenceForRise(before Rate) float64 {
	const few, many, growth = 4, 30, 0.7
	return riseEvidence + growth*math.Log(float64(min(many, max(few, before.Flaky)))/few)
}

// shiftsWithinBuilders reports whether builders changed, and not only the mix of them.
func (v view) shiftsWithinBuilders(from, at, to point) bool {
	if len(v.Builders) == 1 {
		return true
	}
	begin, middle, end := v.start(v.slotOfRun(from.runs)), v.start(v.slotOfRun(at.runs)), v.start(v.slotOfRun(to.runs-1))+1
	var shift Shift
	for _, builder := range v.Builders {
		shift.Add(v.record.rateBetween(builder, begin, middle), v.record.rateBetween(builder, middle, end))
	}
	if to.since(at).Value() < at.since(from).Value() {
		return -shift.Excess > builderEvidence*shift.Spread()
	}
	return shift.Excess > builderEvidence*shift.Spread()
}
