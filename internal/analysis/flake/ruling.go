package flake

import (
	"slices"

	"flakeboard/internal/history"
)

const (
	// sure is the probability that a verdict needs. Anything less is undecided.
	sure = 0.8
	// A stretch of so many failures in a row is a break, unless the test has a record of flaking.
	stretch = 3
	// plenty of other episodes leave it to the model how large an episode a flake may have.
	plenty = 6
	// longOdds is the least chance that a flake's own rate must give a stretch that has not ended.
	longOdds = 0.001
)

// rule turns what is believed of a test into findings.
func (c *court) rule(d *dossier) {
	firstBreak := len(c.breaks)
	flakes := map[history.SignatureID]finding{}
	for i := range d.strains {
		s := &d.strains[i]
		asFlake := c.describe(s)
		for k := range s.exhibits {
			e := &s.exhibits[k]
			if e.confirmed {
				c.confirm(&e.episode)
				continue
			}
			found := finding{ground: c.groundFor(s, e), evidence: asFlake.evidence}
			switch found.ground {
			case comesAndGoes:
				found, flakes[e.signature] = asFlake, asFlake
			case partOfBreak:
				found.evidence = int32(len(c.breaks))
				c.breaks = append(c.breaks, brokenTest{e.span, e.builders})
			default:
			}
			for _, failure := range e.failures {
				c.judgement.findings[failure] = found
			}
		}
	}
	c.reclaim(d.test, flakes, firstBreak)
}

func (c *court) groundFor(s *strain, e *exhibit) ground {
	lone, others := len(e.failures) == 1, len(s.exhibits)-1
	switch {
	case e.flaky >= sure && c.isIntermittent(s, e) && !c.mayHaveTurnedSolid(e):
		return comesAndGoes
	case lone && e.after == NoBuild:
		return noRunSince
	case 1-e.flaky >= sure && (!lone || e.company >= sure), others <= 1 && c.longestStreak(&e.episode) >= stretch:
		return partOfBreak
	case lone:
		return flakeOrShortBreak
	}
	return flakeOrBreak
}

// isIntermittent is a check on the model, which has little to go by in a short history. It
// reports whether a strain has come and gone often enough to excuse an episode of this size.
func (c *court) isIntermittent(s *strain, e *exhibit) bool {
	others := len(s.exhibits) - 1
	if s.retried {
		others += 2
	}
	if len(e.failures) == 1 {
		// Tests that were not weighed may have broken together with this one.
		unseenCompany := c.few != nil && c.Builds[e.first].Counts.Failed > 1
		return others > 0 || c.hasFlakyKin(s) || e.before != NoBuild && e.after != NoBuild && !unseenCompany
	}
	return others >= min(len(e.failures), plenty)
}

// mayHaveTurnedSolid holds back the verdict on a stretch that is still going on, and that luck hardly explains.
// The model doubts that a break would print what the flake does, but a change can make a race certain.
func (c *court) mayHaveTurnedSolid(e *exhibit) bool {
	return e.after == NoBuild && e.burst < longOdds && c.longestStreak(&e.episode) >= stretch
}

// longestStreak is the most failures that an episode has on one builder.
func (f *farm) longestStreak(e *episode) (longest int) {
	streaks := map[history.BuilderID]int{}
	for _, failure := range e.failures {
		builder := f.builderOf(f.buildOf(failure))
		streaks[builder]++
		longest = max(longest, streaks[builder])
	}
	return longest
}

func (c *court) hasFlakyKin(s *strain) bool { return c.model.kinship(s) > sameOutput/2 }

// describe records the pattern of a strain, and returns the finding for its flaky failures.
func (c *court) describe(s *strain) finding {
	p := pattern{varied: s.signature == variedOutput}
	var failures []int32
	for i := range s.exhibits {
		if e := &s.exhibits[i]; e.flaky >= sure {
			p.episodes++
			failures = append(failures, e.failures...)
		}
	}
	p.failures, p.builders = int32(len(failures)), int32(len(c.buildersOf(failures)))
	found := finding{ground: comesAndGoes, evidence: int32(len(c.judgement.patterns))}
	switch {
	case p.episodes > 1:
		c.judgement.patterns = append(c.judgement.patterns, p)
	case s.retried:
		found.ground = retriedElsewhere
	case c.hasFlakyKin(s):
		found.ground = flakyKin
	default:
		found.ground = betweenPasses
	}
	return found
}

func (c *court) confirm(e *episode) {
	pass := e.after
	if !c.sameCommit(e.first, pass) {
		pass = e.before
	}
	c.judgement.findings[e.failures[0]] = finding{passedOnRebuild, int32(pass)}
}

// reclaim takes out of outages the failures that the test would have had anyway:
// those inside one of its breaks, and those that look like its flake and not like the outage.
func (c *court) reclaim(test history.TestID, flakes map[history.SignatureID]finding, firstBreak int) {
	for i, end := c.FailuresOf(test); i < end; i++ {
		f, found := &c.Failures[i], &c.judgement.findings[i]
		if found.ground != partOfOutage || f.Retried || c.Builds[f.Build].Try {
			continue
		}
		unlikeOutage := c.symptom(f.Signature) != c.outages[f.Build]
		if asFlake, ok := flakes[f.Signature]; ok && unlikeOutage {
			*found = asFlake
			continue
		}
		for k := firstBreak; k < len(c.breaks); k++ {
			if b := &c.breaks[k]; c.compare(b.first, f.Build) < 0 && c.compare(f.Build, b.last) < 0 &&
				slices.Contains(b.builders, c.builderOf(f.Build)) && (unlikeOutage || c.outages[f.Build] == blankOutput) {
				*found = finding{partOfBreak, int32(k)}
			}
		}
	}
}
