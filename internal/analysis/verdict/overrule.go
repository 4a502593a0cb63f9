package verdict

import (
	"slices"
)

// Overrule is a verdict that a person gave.
type Overrule struct {
	Is  Verdict
	Why string
	// Failures indexes Snapshot.Failures, in rising order. If two overrules list a failure, the first overrule wins.
	Failures []int32
}

// Named returns the verdict of that name.
func Named(name string) Verdict { return Verdict(max(0, slices.Index(verdictNames[:], name))) }

// OverruleOf returns the overrule that decided a failure, or nil.
func (v *Verdicts) OverruleOf(failure int) *Overrule {
	for i := 0; v.decisions[failure].overruled && i < len(v.overrules); i++ {
		if _, found := slices.BinarySearch(v.overrules[i].Failures, int32(failure)); found {
			return &v.overrules[i]
		}
	}
	return nil
}

// applyOverrules decides the overruled failures before the model runs, so the model learns nothing from them.
func (v *Verdicts) applyOverrules() {
	kinds := map[Verdict]reasonKind{Flaky: saidFlaky, Regression: saidRegression, Infra: saidInfra}
	for _, overrule := range slices.Backward(v.overrules) {
		for _, failure := range overrule.Failures {
			v.decisions[failure] = decision{kind: kinds[overrule.Is], overruled: true}
		}
	}
}

// listAsRegressions finds the commits of failures on a main line that a person called regressions.
func (c *classifier) listAsRegressions(runs *testRuns, failures []int32) {
	for _, e := range runs.join(runs.streaks(failures)) {
		for _, failure := range e.failures {
			c.verdicts.decisions[failure] = decision{kind: partOfRegression, index: int32(len(c.regressed)), overruled: true}
		}
		c.regressed = append(c.regressed, regressedEpisode{e.span, c.buildersOf(e.failures), e.signature})
	}
}
