package sample

import (
	"cmp"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

// testRun is what lit finds in one build.
type testRun struct {
	// ran includes the failures.
	ran, skipped *bitset.BitSet
	// failures are in order of test.
	failures []failure
}

type failure struct {
	test    uint
	cause   Cause
	symptom symptom
	retried bool
}

func (b *build) hasTests() bool { return b.fate != compileFailed && b.fate != running }

// run works out a build's results. Where faults meet in a test, an outage hides a regression, and that a flake.
func (f *Farm) run(b *build) testRun {
	present := f.tests.at(b.commit)
	present.InPlaceIntersection(b.builder.discovers)
	run := testRun{ran: present.Intersection(b.builder.supports), skipped: present}
	committed := f.commits[b.commit]
	for _, told := range f.story {
		if told.phaseAt(committed).disabled {
			for _, id := range told.tests {
				run.ran.Clear(id)
			}
		}
	}
	run.skipped.InPlaceDifference(run.ran)

	run.failures = slices.Concat(f.outageFailures(b), f.changeFailures(b))
	for _, broken := range f.regressionsByDay[f.dayOf(committed)] {
		if broken.where(b.builder) {
			run.strike(broken, b, committed, 0)
		}
	}
	key := f.key(forRuns, uint64(b.index))
	for _, flake := range b.builder.flakes {
		run.strike(flake, b, committed, key)
	}
	run.failures = slices.DeleteFunc(run.failures, func(x failure) bool { return !run.ran.Test(x.test) })
	slices.SortStableFunc(run.failures, func(x, y failure) int { return cmp.Compare(x.test, y.test) })
	run.failures = slices.CompactFunc(run.failures, func(x, y failure) bool { return x.test == y.test })
	return run
}

func (run *testRun) strike(planted *fault, b *build, committed int64, key uint64) {
	if planted.worker != 0 && planted.worker != b.worker+1 {
		return
	}
	now := planted.phaseAt(committed)
	for _, id := range planted.tests {
		if chance((key^planted.id)+uint64(id)) < now.rate {
			run.failures = append(run.failures, failure{id, planted.cause, planted.symptom, now.retried})
		}
	}
}

func (f *Farm) outageFailures(b *build) []failure {
	const fewest, most = 25, 250
	if b.fate != diskFull && b.fate != workerBroken {
		return nil
	}
	shown := symptom{form: message, text: "cannot write the output file: No space left on device"}
	if b.fate == workerBroken {
		shown = symptom{form: silence}
	}
	r := f.random(forOutage, b.index)
	failures := make([]failure, fewest+r.IntN(max(min(most, len(f.tests.all)/6)-fewest, 0)+1))
	for i := range failures {
		failures[i] = failure{test: r.UintN(uint(len(f.tests.all))), cause: Outage, symptom: shown}
	}
	return failures
}

// changeFailures are those that a try build's own change causes.
func (f *Farm) changeFailures(b *build) []failure {
	const badShare = 0.1
	if b.pull == 0 {
		return nil
	}
	r := f.random(forChange, b.pull)
	if r.Float64() >= badShare {
		return nil
	}
	return []failure{{test: r.UintN(uint(len(f.tests.all))), cause: Regression, symptom: drawSymptom(r, breakSymptoms)}}
}

func (run testRun) counts() history.Counts {
	counts := history.Counts{Skipped: int32(run.skipped.Count())}
	counts.Tests = counts.Skipped + int32(run.ran.Count())
	for _, x := range run.failures {
		if x.retried {
			counts.Retried++
		} else {
			counts.Failed++
		}
	}
	return counts
}

func (run testRun) red() bool {
	return slices.ContainsFunc(run.failures, func(x failure) bool { return !x.retried })
}

// result is how a build ended, given whether any test stayed failed.
func (b *build) result(red bool) history.Result {
	switch {
	case b.fate == running:
		return history.ResultUnknown
	case b.fate == cancelled:
		return history.ResultCancelled
	case b.fate == compileFailed || red:
		return history.ResultFailure
	}
	return history.ResultSuccess
}
