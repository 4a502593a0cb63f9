package report

import (
	"sync"

	"flakeboard/internal/analysis/state"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

// Explanation says what explains a failure or a build. A later value is a stronger reason to look at the build.
type Explanation uint8

// The explanations. The last three apply only to builds.
const (
	ByRetry Explanation = iota
	ByKnownFlake
	// ByFixedFlake would be a known flake, but the flake has been fixed since.
	ByFixedFlake
	ByMachineFault
	ByOutage
	// ByUnprovenFlake has the verdict flaky, but state.IsKnown does not accept it.
	ByUnprovenFlake
	ByUndecided
	ByBreak
	// ByMissingResults is a build that was stopped, or whose results are incomplete.
	ByMissingResults
	// ByUnnamedFailure is a build that failed beyond its named tests.
	ByUnnamedFailure
	// ByNoTest is a failed build that names no failed test.
	ByNoTest
)

// explainer caches what many builds ask about the same test.
type explainer struct {
	past *Past
	// evidence is keyed by TestID, and statuses by flakeOnBuilder.
	evidence, statuses sync.Map
}

type flakeOnBuilder struct {
	test      history.TestID
	signature history.SignatureID
	builder   history.BuilderID
}

// ExplainBuild says what explains a build that has a page.
func (b *BuildPages) ExplainBuild(id history.BuildID) Explanation {
	worst, stayedFailed, build := ByRetry, int32(0), b.past.Build(id)
	for _, group := range b.ErrorGroups(id) {
		for _, i := range group.Failures {
			worst = max(worst, b.ExplainFailure(int(i)))
			stayedFailed += int32(count(b.past.History.Failures[i].StayedFailed()))
		}
	}
	switch {
	case len(b.ErrorGroups(id)) == 0:
		return ByNoTest
	case worst == ByBreak || worst == ByOutage:
		return worst
	case stayedFailed < build.Counts.Failed || stayedFailed == 0 && HasFailed(build) || build.Result == history.ResultException:
		return ByUnnamedFailure
	case build.Partial || build.Result.Interrupted():
		return ByMissingResults
	}
	return worst
}

// ExplainFailure takes an index into History.Failures.
func (e *explainer) ExplainFailure(failure int) Explanation {
	verdicts := e.past.Verdicts
	switch of := verdicts.Of(failure); {
	case of == verdict.Regression:
		return ByBreak
	case !e.past.History.Failures[failure].StayedFailed():
		return ByRetry
	case verdicts.OutageOf(failure) != nil:
		return ByOutage
	case of == verdict.Infra:
		return ByMachineFault
	case of == verdict.Undecided:
		return ByUndecided
	}
	evidence, status := e.flakeLike(failure)
	switch least := e.past.Config.Check.MinFlakes; {
	case state.IsKnown(evidence, status, least):
		return ByKnownFlake
	case status == state.Fixed && state.IsKnown(evidence, state.Steady, least):
		return ByFixedFlake
	}
	return ByUnprovenFlake
}

// ResemblesKnownFlake reports whether a failure's test has a known flake with the same error on the same platform.
func (e *explainer) ResemblesKnownFlake(failure int) bool {
	evidence, status := e.flakeLike(failure)
	return status != state.None && state.IsKnown(evidence, status, e.past.Config.Check.MinFlakes)
}

// flakeLike returns what state.IsKnown needs to know about the flakes with a failure's test and error.
func (e *explainer) flakeLike(failure int) (state.Evidence, state.Status) {
	f := &e.past.History.Failures[failure]
	evidence := cached(&e.evidence, f.Test, func() map[history.SignatureID]state.Evidence {
		return e.past.State.OfTest(f.Test).Evidence()
	})
	key := flakeOnBuilder{f.Test, f.Signature, e.past.Build(f.Build).Builder}
	return evidence[f.Signature], cached(&e.statuses, key, func() state.Status {
		return e.past.State.OfTest(f.Test).StatusWith(key.signature, key.builder)
	})
}

func cached[Key comparable, Value any](cache *sync.Map, key Key, compute func() Value) Value {
	value, ok := cache.Load(key)
	if !ok {
		value, _ = cache.LoadOrStore(key, compute())
	}
	return value.(Value)
}
