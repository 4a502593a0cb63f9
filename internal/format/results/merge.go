package results

import (
	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

// addOrRetry adds a step, unless it only ran again what the last one failed, as `pytest --last-failed` does.
// A run that also repeats passes may be another configuration, so it is no retry.
func (f *fileParser) addOrRetry(step history.Step) {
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
func (f *fileParser) addOrExtend(step history.Step) {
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

func isRetryOf(first, second *history.Step) bool {
	again := failedTests(first).IntersectionCardinality(failedTests(second).Union(second.Passed.Bits))
	return again > 0 && again == uint(second.Counts.Tests) && second.Counts.Tests < first.Counts.Tests
}

func sharesTests(a, b *history.Step) bool {
	inB := failedTests(b).Union(b.Passed.Bits).Union(b.Skipped.Bits)
	shares := func(inA *bitset.BitSet) bool { return inA.IntersectionCardinality(inB) > 0 }
	return shares(a.Passed.Bits) || shares(a.Skipped.Bits) || shares(failedTests(a))
}

// failedTests returns the numbers of the tests that failed, if only at first.
func failedTests(step *history.Step) *bitset.BitSet {
	failed := &bitset.BitSet{}
	for _, failure := range step.Failures {
		failed.Set(uint(step.Passed.Names.Number([]byte(failure.Test))))
	}
	return failed
}
