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
	mode    failureMode
	retried bool
}

func (b *build) hasTests() bool { return b.status != compileFailed && b.status != running }

// run works out a build's results. Where faults meet in a test, an outage hides a regression, and that a flake.
func (f *Farm) run(b *build) testRun {
	present := f.tests.at(b.commit)
	present.InPlaceIntersection(b.builder.discovers)
	run := testRun{ran: present.Intersection(b.builder.supports), skipped: present}
	committed := f.commits[b.commit]
	for _, planted := range f.scenario {
		if planted.phaseAt(committed).disabled {
			for _, id := range planted.tests {
				run.ran.Clear(id)
			}
		}
	}
	run.skipped.InPlaceDifference(run.ran)

	run.failures = slices.Concat(f.outageFailures(b), f.changeFailures(b))
	for _, broken := range f.regressionsByDay[f.dayOf(committed)] {
		if broken.where(b.builder) {
			f.applyFault(&run, broken, b)
		}
	}
	for _, flake := range b.builder.flakes {
		f.applyFault(&run, flake, b)
	}
	run.failures = slices.DeleteFunc(run.failures, func(x failure) bool { return !run.ran.Test(x.test) })
	slices.SortStableFunc(run.failures, func(x, y failure) int { return cmp.Compare(x.test, y.test) })
	run.failures = slices.CompactFunc(run.failures, func(x, y failure) bool { return x.test == y.test })
	return run
}

func (f *Farm) applyFault(run *testRun, planted *fault, b *build) {
	now := planted.phaseAt(f.commits[b.commit])
	if now.rate == 0 || planted.only != nil && !planted.only(b) {
		return
	}
	for _, id := range planted.tests {
		if f.strikes(planted, id, b, now.rate) {
			run.failures = append(run.failures, failure{id, planted.cause, planted.mode, now.retried})
		}
	}
}

// strikes draws for this build and, where a strike can last, for those before it.
func (f *Farm) strikes(planted *fault, id uint, b *build, rate float64) bool {
	if planted.atOnce {
		id = planted.tests[0]
	}
	longest := max(1, planted.streak)
	for ago := range min(longest, b.number) {
		key := (f.key(forRuns, uint64(b.builder.builds[b.number-1-ago])) ^ planted.id) + uint64(id)
		if chance(key) < rate*float64(longest-ago)/float64(longest) {
			return true
		}
	}
	return false
}

func (f *Farm) outageFailures(b *build) []failure {
	const fewest, most = 25, 250
	if b.status != diskFull && b.status != workerBroken {
		return nil
	}
	shown := failureMode{form: message, text: "cannot write the output file: No space left on device"}
	if b.status == workerBroken {
		shown = failureMode{form: noOutput}
	}
	r := f.random(forOutage, b.index)
	failures := make([]failure, fewest+r.IntN(max(min(most, len(f.tests.all)/6)-fewest, 0)+1))
	for i := range failures {
		failures[i] = failure{test: r.UintN(uint(len(f.tests.all))), cause: Outage, mode: shown}
	}
	return failures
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
	case b.status == running:
		return history.ResultUnknown
	case b.status == cancelled:
		return history.ResultCancelled
	case b.status == compileFailed || red:
		return history.ResultFailure
	}
	return history.ResultSuccess
}
