package verdict

import (
	"maps"
	"slices"

	"flakeboard/internal/history"
)

// decide turns the probabilities of a test into decisions.
func (c *classifier) decide(t *testEvidence) {
	firstRegressed := len(c.regressed)
	flakes := map[history.SignatureID]decision{}
	for i := range t.groups {
		g := &t.groups[i]
		asFlake, mayBeOneBreak := c.flakyDecision(g), c.mayHaveLandedAgain(g)
		for k := range g.episodes {
			e := &g.episodes[k]
			if e.confirmed {
				c.confirm(e.failures[0], e.span)
				continue
			}
			decided := decision{kind: c.reasonFor(g, e, mayBeOneBreak)}
			switch decided.kind {
			case intermittent:
				decided = asFlake
				decided.setProbability(e.pFlaky)
				flakes[e.signature] = decided
			case partOfRegression:
				decided.index = int32(len(c.regressed))
				c.regressed = append(c.regressed, regressedEpisode{e.span, e.builders, e.signature})
			default:
			}
			decided.setProbability(e.pFlaky)
			for _, failure := range e.failures {
				c.verdicts.decisions[failure] = decided
			}
		}
	}
	c.exemptFromOutages(t.test, flakes, firstRegressed)
	c.doubtWithoutPass(t)
}

// doubtWithoutPass turns "flaky" into "undecided" on a builder where the test has never passed, and in
// a build where it failed every repetition.
func (c *classifier) doubtWithoutPass(t *testEvidence) {
	for i, end := c.FailuresOf(t.test); i < end; i++ {
		f, decided := &c.Failures[i], &c.verdicts.decisions[i]
		inferredFlaky := decided.kind.verdict() == Flaky && !decided.overruled && !f.Retried
		if inferredFlaky && !c.verdicts.Try.Test(uint(f.Build)) && slices.Contains(t.withoutPass, c.builderOf(f.Build)) {
			*decided = decision{kind: neverPassed, permille: decided.permille}
		} else if inferredFlaky && c.RepetitionsOf(f).AllFailed() {
			*decided = decision{kind: failedEveryRepetition, permille: decided.permille}
		}
	}
}

func (c *classifier) reasonFor(g *signatureGroup, e *scoredEpisode, mayBeOneBreak bool) reasonKind {
	single := len(e.failures) == 1
	probablyRegression := 1-e.pFlaky >= minProbability && (!single || e.pShared >= minProbability)
	streakWithoutPattern := len(g.episodes) < minRepeats && slices.Max(c.streakLengths(&e.episode)) >= minRegressionStreak
	switch {
	case e.pFlaky >= minProbability && (single || !mayBeOneBreak) && c.isIntermittent(g, e) && e.tooLong == 0:
		return intermittent
	case single && e.after == history.NoBuild && e.tooLong < longStreak:
		return noRunSince
	case e.tooLong >= longStreak, probablyRegression, streakWithoutPattern:
		return partOfRegression
	case single:
		return flakeOrShortRegression
	}
	return flakeOrRegression
}

// isIntermittent guards against the model, which has little evidence in a short history. It reports whether a group
// has recurred often enough to excuse an episode of this size. For example, an episode of three failures needs three
// other episodes. A test's only failure needs a pass on each side, unless a retry or another test shows the flake.
func (c *classifier) isIntermittent(g *signatureGroup, e *scoredEpisode) bool {
	others := len(g.episodes) - 1
	if g.retried {
		others += minRepeats - 1
	}
	if len(e.failures) > 1 {
		return others >= min(len(e.failures), enoughEpisodes)
	}
	hasPassesAround := e.before != history.NoBuild && e.after != history.NoBuild
	return others > 0 || c.flakesInOtherTests(g) || hasPassesAround
}

// mayHaveLandedAgain reports whether a group may be one break that was reverted and landed again: it has never failed
// just once and then passed, and its episodes are close together.
func (x *index) mayHaveLandedAgain(g *signatureGroup) bool {
	var whole span
	var broken int32
	for i := range g.episodes {
		e := &g.episodes[i].episode
		if e.after != history.NoBuild && slices.Contains(x.streakLengths(e), 1) {
			return false
		}
		if broken += x.rank[e.last] - x.rank[e.first] + 1; i == 0 {
			whole = e.span
		}
		whole = x.union(whole, e.span)
	}
	return !g.retried && landedAgainOdds*broken > x.rank[whole.last]-x.rank[whole.first]
}

// streakLengths returns the number of an episode's failures on each of its builders.
func (x *index) streakLengths(e *episode) []int {
	lengths := map[history.BuilderID]int{}
	for _, failure := range e.failures {
		lengths[x.builderOf(x.buildOf(failure))]++
	}
	return slices.Collect(maps.Values(lengths))
}

func (c *classifier) flakesInOtherTests(g *signatureGroup) bool {
	return c.model.signatureOdds(g) > knownElsewhereOdds
}

// flakyDecision records the pattern of a group, and returns the decision for its flaky failures.
func (c *classifier) flakyDecision(g *signatureGroup) decision {
	p := pattern{varying: g.signature == varyingOutput}
	var failures []int32
	for i := range g.episodes {
		if e := &g.episodes[i]; e.pFlaky >= minProbability {
			p.episodes++
			failures = append(failures, e.failures...)
		}
	}
	p.failures = int32(len(failures))
	p.builders = int32(len(c.buildersOf(failures)))
	switch {
	case p.episodes > 1:
		c.verdicts.patterns = append(c.verdicts.patterns, p)
		return decision{kind: intermittent, index: int32(len(c.verdicts.patterns) - 1)}
	case g.retried:
		return decision{kind: retriedElsewhere}
	case c.flakesInOtherTests(g):
		return decision{kind: flakyInOtherTests}
	}
	return decision{kind: betweenPasses}
}

// exemptFromOutages takes the failures that a test would have had anyway out of outages. A failure is exempt if it
// lies inside one of the test's regressions, c.regressed[first:], or has the signature of the test's flake and not
// the signature of the outage.
func (c *classifier) exemptFromOutages(test history.TestID, flakes map[history.SignatureID]decision, first int) {
	for i, end := c.FailuresOf(test); i < end; i++ {
		f, decided := &c.Failures[i], &c.verdicts.decisions[i]
		if decided.kind != partOfOutage || f.Retried || c.verdicts.Try.Test(uint(f.Build)) {
			continue
		}
		if asFlake, ok := flakes[f.Signature]; ok && c.shareable(f.Signature) != c.outages[f.Build] {
			*decided = asFlake
		}
		for k := first; k < len(c.regressed); k++ {
			if r := &c.regressed[k]; c.belongsTo(r, f) {
				*decided = decision{kind: partOfRegression, index: int32(k)}
				r.first, r.last = c.earlier(r.first, f.Build), c.later(r.last, f.Build)
			}
		}
	}
}

// belongsTo reports whether a failure lies inside a regression, or is next to it and has the same signature.
func (c *classifier) belongsTo(r *regressedEpisode, f *history.FailureRecord) bool {
	if c.branch[f.Build] != c.branch[r.first] || !slices.Contains(r.builders, c.builderOf(f.Build)) {
		return false
	}
	inside := c.compare(r.first, f.Build) < 0 && c.compare(f.Build, r.last) < 0
	betweenItsPasses := c.precedes(r.before, f.Build) && c.precedes(f.Build, r.after)
	return inside || betweenItsPasses && f.Signature == r.signature
}
