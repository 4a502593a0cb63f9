package results

import (
	"iter"
	"maps"
	"slices"

	"flakeboard/internal/history"
)

// rerun is what a run of nothing but the tests that just failed may be taken for.
type rerun uint8

const (
	// noRetry is for runners that never run a test again: the name is shared.
	noRetry rerun = iota
	maybeRetry
	retry
)

// addOrRetry adds a step, unless it only ran again what the last one failed, as `pytest --last-failed` does.
func (f *fileParser) addOrRetry(step history.Step, kind rerun) {
	if last := f.lastFinished(step); last == nil || kind == noRetry || !IsRetryOf(last, &step) {
		f.add(step)
	} else {
		MergeRetry(last, &step, kind == retry)
	}
}

// MergeRetry gives the failures of a run what became of them in a later attempt. sure means that it was meant as one.
func MergeRetry(first, second *history.Step, sure bool) {
	again := map[string]*history.Failure{}
	for i := range second.Failures {
		again[second.Failures[i].Test] = &second.Failures[i]
	}
	for i := range first.Failures {
		failure := &first.Failures[i]
		later := again[failure.Test]
		if later != nil && failure.Output == "" { // Many jobs ask for output only in the second run.
			failure.Output, later.Output = later.Output, ""
		}
		if later != nil {
			failure.Later = slices.Concat(failure.Later, []string{later.Output}, later.Later)
		}
		if !failure.Retried && (second.Passed.Has(failure.Test) || later != nil && later.Retried) {
			failure.Retried = true
			failure.Repeated = !sure
			delete(first.Repetitions, failure.Test) // The retry decides the result.
			first.Counts.Failed--
			first.Counts.Retried++
		}
	}
	first.Problems = addProblems(first.Problems, second.Problems...)
}

// newPart starts a run that addOrExtend may join to the last step. It then numbers its tests for itself:
// with the file's numbers, each of thousands of small programs would have sets as large as all of them.
func (f *fileParser) newPart(format string) *run {
	r := f.newRun(format)
	if len(f.Steps) > 0 && f.Steps[len(f.Steps)-1].Format == format {
		r.names, r.namesBefore = history.NewNames(), 0
	}
	return r
}

// addOrExtend is like addOrRetry, and also joins runs that share no test: a suite may be thousands of small programs.
func (f *fileParser) addOrExtend(step history.Step, kind rerun) {
	last := f.lastFinished(step)
	if last == nil || last.Coverage != step.Coverage || f.lastHasAnyOf(&step) {
		f.addOrRetry(step, kind)
		return
	}
	for _, failure := range step.Failures {
		f.lastFailed[failure.Test] = true
	}
	addAll(last.Passed, step.Passed)
	addAll(last.Skipped, step.Skipped)
	last.Failures = append(last.Failures, step.Failures...)
	if last.Repetitions == nil {
		last.Repetitions = step.Repetitions
	} else {
		maps.Copy(last.Repetitions, step.Repetitions)
	}
	last.Durations = append(last.Durations, step.Durations...)
	last.Problems = addProblems(last.Problems, step.Problems...)
	last.MayHaveStopped = last.MayHaveStopped || step.MayHaveStopped
	last.Counts.Tests += step.Counts.Tests
	last.Counts.Failed += step.Counts.Failed
	last.Counts.Skipped += step.Counts.Skipped
	last.Counts.Retried += step.Counts.Retried
	if last.Counts.Tests > maxTests {
		f.refuseTests()
	}
}

func (f *fileParser) lastHasAnyOf(step *history.Step) bool {
	last := &f.Steps[len(f.Steps)-1]
	if f.lastFailed == nil {
		f.lastFailed = failedTests(last)
	}
	for _, tests := range []iter.Seq[string]{step.Passed.All(), step.Skipped.All(), maps.Keys(failedTests(step))} {
		for test := range tests {
			if f.lastFailed[test] || last.Passed.Has(test) || last.Skipped.Has(test) {
				return true
			}
		}
	}
	return false
}

// addAll returns the first set, with the tests of the second, which may have another table of names.
func addAll(into, from history.TestSet) history.TestSet {
	for test := range from.All() {
		into.Add(test)
	}
	return into
}

// lastFinished returns the last step if both it and next are finished runs of one runner.
func (f *fileParser) lastFinished(next history.Step) *history.Step {
	if len(f.Steps) == 0 {
		return nil
	}
	last := &f.Steps[len(f.Steps)-1]
	if last.Format == next.Format && last.Coverage.Finished() && next.Coverage.Finished() {
		return last
	}
	return nil
}

// IsRetryOf reports whether a run holds nothing but the failures of another.
// One that also repeats passes may be another configuration.
func IsRetryOf(first, second *history.Step) bool {
	if second.Counts.Tests == 0 || second.Counts.Tests >= first.Counts.Tests ||
		int(second.Counts.Tests) > len(first.Failures) {
		return false
	}
	again, failedAgain := int32(0), failedTests(second)
	for _, failure := range first.Failures {
		if !failure.Retried && (failedAgain[failure.Test] || second.Passed.Has(failure.Test)) {
			again++
		}
	}
	return again == second.Counts.Tests
}

// failedTests returns the tests that failed, if only at first.
func failedTests(step *history.Step) map[string]bool {
	failed := map[string]bool{}
	for _, failure := range step.Failures {
		failed[failure.Test] = true
	}
	return failed
}
