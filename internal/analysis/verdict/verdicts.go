package verdict

import (
	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

// Verdicts holds the verdict on every failure of a snapshot. Its methods take a failure's
// index in Snapshot.Failures, and are safe for concurrent use.
type Verdicts struct {
	Snapshot *history.Snapshot
	Order    *history.TimeOrder
	// Regressions and Outages are ordered by the start of their first build.
	Regressions []RegressionRecord
	Outages     []OutageRecord
	// These are sets of builds. Counted holds the builds that count towards a rate: finished, and outside an outage.
	// Hit holds those with a flake or a machine fault. Failed holds those whose job failed because of one, even if the
	// job was then run again. Red holds those that had nothing else wrong with them. Try holds the try builds.
	Counted, Hit, Failed, Red, Try *bitset.BitSet

	decisions []decision
	patterns  []pattern
	overrules []Overrule
	// ownFlakes holds the flaky failures that only one unlanded change has had.
	ownFlakes         bitset.BitSet
	machineSignatures map[history.SignatureID]bool
}

// Classify gives a verdict on every failure of a snapshot that package prepare has completed.
func Classify(s *history.Snapshot, overrules ...Overrule) *Verdicts {
	v := &Verdicts{Snapshot: s, Order: history.NewTimeOrder(s), decisions: make([]decision, len(s.Failures))}
	v.overrules = overrules
	v.applyOverrules()
	v.Try = bitset.New(uint(len(s.Builds)))
	for id := range s.Builds {
		v.Try.SetTo(uint(id), s.Builds[id].Try)
	}
	if len(s.Failures) > 0 {
		newClassifier(v).run()
	}
	v.countHarm()
	return v
}

// Of is the verdict on a failure.
func (v *Verdicts) Of(failure int) Verdict { return v.decisions[failure].kind.verdict() }

// Probability is the chance that a failure is a flake. Where a guard
// overrules the model, it is the nearest value that fits the verdict.
func (v *Verdicts) Probability(failure int) float64 {
	decided := v.decisions[failure]
	p := float64(decided.permille) / 1000
	switch {
	case v.Confirmed(failure), decided.kind == saidFlaky:
		return 1
	case decided.kind == unlandedChange:
		return 0.5
	case v.Of(failure) == Undecided:
		return min(p, minProbability-0.01)
	case v.Of(failure) == Regression:
		return min(p, 1-minProbability)
	}
	return p
}

// Confirmed reports whether a flake was seen to pass on the same code, and not only inferred.
func (v *Verdicts) Confirmed(failure int) bool {
	kind := v.decisions[failure].kind
	return kind == passedOnRetry || kind == passedOnRebuild
}

// RegressionOf returns the regression that a failure belongs to, or nil.
func (v *Verdicts) RegressionOf(failure int) *RegressionRecord {
	if v.decisions[failure].kind != partOfRegression {
		return nil
	}
	return &v.Regressions[v.decisions[failure].index]
}

// OutageOf returns the outage that a failure belongs to, or nil.
func (v *Verdicts) OutageOf(failure int) *OutageRecord {
	if v.decisions[failure].kind != partOfOutage {
		return nil
	}
	return &v.Outages[v.decisions[failure].index]
}
