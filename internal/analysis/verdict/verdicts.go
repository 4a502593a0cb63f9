package verdict

import (
	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

// Verdicts are those on a snapshot. Its methods take a failure's
// index in Snapshot.Failures, and are safe for concurrent use.
type Verdicts struct {
	Snapshot *history.Snapshot
	Order    *history.TimeOrder
	// Regressions and Outages are ordered by the start of their first build.
	Regressions []RegressionRecord
	Outages     []OutageRecord
	// These are sets of builds. Counted holds those that count for a platform's rate: finished, on a main
	// line and outside an outage. Hit holds those with a flake, and Red those that flakes alone turned red.
	Counted, Hit, Red, Try *bitset.BitSet

	decisions []decision
	patterns  []pattern
}

// Classify gives a verdict on every failure of a snapshot that package prepare has completed.
func Classify(s *history.Snapshot) *Verdicts { return classify(s, nil) }

// ClassifyTests is Classify for some tests, given in rising order, in a snapshot that holds every build, but
// only the failures of the builds in which those tests failed. Other tests' failures serve to show outages,
// and are otherwise undecided. With less to learn from, it may differ from Classify on a test that seldom fails.
func ClassifyTests(s *history.Snapshot, tests []history.TestID) *Verdicts {
	return classify(s, append([]history.TestID{}, tests...))
}

func classify(s *history.Snapshot, only []history.TestID) *Verdicts {
	v := &Verdicts{Snapshot: s, Order: history.NewTimeOrder(s), decisions: make([]decision, len(s.Failures))}
	v.Try = bitset.New(uint(len(s.Builds)))
	for id := range s.Builds {
		v.Try.SetTo(uint(id), s.Builds[id].Try)
	}
	if len(s.Failures) > 0 {
		newClassifier(v, only).run()
	}
	v.countHarm()
	return v
}

// Of is the verdict on a failure.
func (v *Verdicts) Of(failure int) Verdict { return v.decisions[failure].kind.verdict() }

// Confirmed reports whether a flake was seen to pass on the same code, and not only inferred.
func (v *Verdicts) Confirmed(failure int) bool {
	kind := v.decisions[failure].kind
	return kind == passedOnRetry || kind == passedOnRebuild
}

// RegressionOf returns the regression that a failure belongs to, or nil.
func (v *Verdicts) RegressionOf(failure int) *RegressionRecord {
	if v.Of(failure) != Regression {
		return nil
	}
	return &v.Regressions[v.decisions[failure].index]
}

// OutageOf returns the outage that a failure belongs to, or nil.
func (v *Verdicts) OutageOf(failure int) *OutageRecord {
	if v.Of(failure) != Infra {
		return nil
	}
	return &v.Outages[v.decisions[failure].index]
}
