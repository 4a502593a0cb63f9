package results

import (
	"slices"

	"flakeboard/internal/history"
)

// addOrRetry adds a step, unless it only ran again what the last one failed, as `pytest --last-failed` does.
// A run that also repeats passes may be another configuration, so it is no retry.
func (f *reading) addOrRetry(step history.Step) {
	last := f.lastFinished(step)
	if last == nil || !isRetryOf(last, &step) {
		f.add(step)
		return
	}
	for i := range last.Failures {
		if failure := &last.Failures[i]; !failure.Retried && step.Passed.Has(failure.Test) {
			failure.Retried = true
			last.Counts.Failed--
			last.Counts.Retried++
		}
	}
}

// addOrExtend is like addOrRetry, and also joins runs that share no test: a suite may be thousands of small programs.
func (f *reading) addOrExtend(step history.Step) {
	last := f.lastFinished(step)
	if last == nil || last.Coverage != step.Coverage || sharesTests(last, &step) {
		f.addOrRetry(step)
		return
	}
	last.Passed.Bits.InPlaceUnion(step.Passed.Bits)
	last.Skipped.Bits.InPlaceUnion(step.Skipped.Bits)
	last.Failures = append(last.Failures, step.Failures...)
	last.Counts.Tests += step.Counts.Tests
	last.Counts.Failed += step.Counts.Failed
	last.Counts.Skipped += step.Counts.Skipped
	last.Counts.Retried += step.Counts.Retried
}

// lastFinished returns the last step if both it and next are finished runs of one runner.
func (f *reading) lastFinished(next history.Step) *history.Step {
	if len(f.Steps) == 0 {
		return nil
	}
	if last := &f.Steps[len(f.Steps)-1]; last.Format == next.Format && last.Coverage.Finished() && next.Coverage.Finished() {
		return last
	}
	return nil
}

func isRetryOf(first, second *history.Step) bool {
	again := 0
	failedAgain := failedTests(second)
	for _, failure := range first.Failures {
		if second.Passed.Has(failure.Test) || failedAgain[failure.Test] {
			again++
		}
	}
	return again > 0 && again == int(second.Counts.Tests) && second.Counts.Tests < first.Counts.Tests
}

func sharesTests(a, b *history.Step) bool {
	failedInB := failedTests(b)
	return a.Passed.Bits.IntersectionCardinality(b.Passed.Bits) > 0 ||
		a.Passed.Bits.IntersectionCardinality(b.Skipped.Bits) > 0 ||
		a.Skipped.Bits.IntersectionCardinality(b.Passed.Bits) > 0 ||
		a.Skipped.Bits.IntersectionCardinality(b.Skipped.Bits) > 0 ||
		slices.ContainsFunc(b.Failures, func(f history.Failure) bool { return a.Passed.Has(f.Test) || a.Skipped.Has(f.Test) }) ||
		slices.ContainsFunc(a.Failures, func(f history.Failure) bool {
			return failedInB[f.Test] || b.Passed.Has(f.Test) || b.Skipped.Has(f.Test)
		})
}

func failedTests(step *history.Step) map[string]bool {
	failed := make(map[string]bool, len(step.Failures))
	for _, failure := range step.Failures {
		failed[failure.Test] = true
	}
	return failed
}
