package verdict

import (
	"slices"

	"flakeboard/internal/history"
)

// reconcile makes verdicts agree where one cause must lie behind several failures. The model judges each episode by
// itself, so it can split them. A verdict only ever moves away from flaky here, so that the two rules come to rest.
func (c *classifier) reconcile() {
	for i := range c.Failures {
		if c.verdicts.Of(i) == Flaky && c.isInferred(i) && c.verdicts.BelongsToMachine(c.Failures[i].Signature) {
			c.verdicts.decisions[i] = decision{kind: machineFault}
		}
	}
	for changed := true; changed; {
		c.reconcileStreaks()
		changed = c.reconcileBuilds()
	}
}

// isInferred reports whether a failure on a main line has a verdict that other failures may change.
func (c *classifier) isInferred(failure int) bool {
	f := &c.Failures[failure]
	return !f.Retried && !c.verdicts.decisions[failure].overruled && !c.verdicts.Try.Test(uint(f.Build))
}

// caution ranks the verdicts. Where they disagree, the highest wins.
func caution(v Verdict) int { return [...]int{Flaky: 0, Undecided: 1, Infra: 2, Regression: 3}[v] }

// reconcileStreaks goes through each test's failures in a row, on one builder and branch.
func (c *classifier) reconcileStreaks() {
	var streak []int
	for i := range c.Failures {
		if c.verdicts.Try.Test(uint(c.Failures[i].Build)) {
			continue
		}
		if len(streak) > 0 && !c.continuesStreak(streak[len(streak)-1], i) {
			c.unify(streak)
			streak = streak[:0]
		}
		if c.isInferred(i) {
			streak = append(streak, i)
		}
	}
	c.unify(streak)
}

func (c *classifier) continuesStreak(earlier, later int) bool {
	a, b := &c.Failures[earlier], &c.Failures[later]
	sameLine := c.builderOf(a.Build) == c.builderOf(b.Build) && c.branch[a.Build] == c.branch[b.Build]
	if a.Test != b.Test || !sameLine || !c.isInferred(later) {
		return false
	}
	for build := a.Build + 1; build < b.Build; build++ {
		if c.branch[build] == c.branch[a.Build] && c.Ran(a.Test, build) {
			return false
		}
	}
	return true
}

// unify gives the failures of a streak that have one signature the most cautious of their verdicts. A streak that
// holds a regression has no flakes at all: a break often changes its output as people work on it.
func (c *classifier) unify(streak []int) {
	if len(streak) < 2 {
		return
	}
	v := c.verdicts
	byCaution := func(a, b int) int { return caution(v.Of(a)) - caution(v.Of(b)) }
	for rest := streak; len(rest) > 0; {
		n := 1
		for n < len(rest) && c.Failures[rest[n]].Signature == c.Failures[rest[0]].Signature {
			n++
		}
		leader := slices.MaxFunc(rest[:n], byCaution)
		for _, i := range rest[:n] {
			c.decideLike(i, leader)
		}
		rest = rest[n:]
	}
	nearest := slices.MaxFunc(streak, byCaution)
	if v.Of(nearest) != Regression {
		return
	}
	for _, i := range streak {
		switch {
		case v.Of(i) == Regression:
			nearest = i
		case v.decisions[i].kind == intermittent:
			// It looks like the test's usual flake, so it must not move the start of the break.
			v.decisions[i] = decision{kind: nextToRegression, permille: v.decisions[i].permille}
		case v.Of(i) == Flaky:
			c.decideLike(i, nearest)
		}
	}
}

// decideLike gives a failure the verdict of another failure of its streak.
func (c *classifier) decideLike(failure, leader int) {
	v := c.verdicts
	if v.Of(failure) == v.Of(leader) {
		return
	}
	decided := v.decisions[leader]
	if decided.kind == partOfOutage {
		decided.kind = nextToOutage
	}
	if v.decisions[failure] = decided; decided.kind == partOfRegression {
		r, build := &c.regressed[decided.index], c.Failures[failure].Build
		r.first, r.last = c.earlier(r.first, build), c.later(r.last, build)
	}
}

// reconcileBuilds finds an error that is flaky in some tests of a build and a regression in others. One of the two
// verdicts is wrong, and calling a break flaky is the worse mistake, so the flaky failures become undecided.
// One or two flakes beside old breaks are left alone: they may just share a generic error.
func (c *classifier) reconcileBuilds() (changed bool) {
	type group struct {
		build     history.BuildID
		signature history.SignatureID
	}
	v := c.verdicts
	isCandidate := func(i int) bool {
		return c.isInferred(i) && c.Builds[c.Failures[i].Build].Counts.Failed >= 2*manyTests
	}
	counts := map[group]*[Infra + 1]int{}
	for i, f := range c.Failures {
		if v.Of(i) == Flaky && isCandidate(i) && counts[group{f.Build, f.Signature}] == nil {
			counts[group{f.Build, f.Signature}] = new([Infra + 1]int)
		}
	}
	for i, f := range c.Failures {
		if !isCandidate(i) {
			continue
		}
		if n := counts[group{f.Build, f.Signature}]; n != nil {
			n[v.Of(i)]++
		}
	}
	for i, f := range c.Failures {
		if v.Of(i) != Flaky || !isCandidate(i) {
			continue
		}
		if n := counts[group{f.Build, f.Signature}]; min(n[Flaky], n[Regression]) >= manyTests {
			v.decisions[i], changed = decision{kind: likeRegressions, permille: v.decisions[i].permille}, true
		}
	}
	return changed
}
