package store

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"flakeboard/internal/history"
)

// markLaterPasses marks each failure that a later attempt of the job passed.
func markLaterPasses(steps []*stepRow) {
	lastFailed := map[uint32]int{}
	for _, step := range steps {
		for _, f := range step.failures {
			if f.outcome != passedOnRetry {
				lastFailed[f.test] = max(lastFailed[f.test], step.attempt)
			}
		}
	}
	for _, step := range steps {
		for i := range step.failures {
			f := &step.failures[i]
			if f.outcome == passedOnRetry {
				continue
			}
			f.outcome = stayedFailed
			if passedAfter(steps, step, f.test, lastFailed[f.test]) {
				f.outcome = passedInLaterAttempt
			}
		}
	}
}

// passedAfter reports whether a test that failed in one step ran again after the given attempt.
// Where the job was run again only in part, a step with the same name is the only one that counts.
func passedAfter(steps []*stepRow, failedIn *stepRow, test uint32, attempt int) bool {
	return slices.ContainsFunc(steps, func(later *stepRow) bool {
		if later.attempt <= attempt {
			return false
		}
		if later.coverage == history.Assumed {
			return later.series == failedIn.series
		}
		return later.coverage == history.Named && later.tested.ran.Contains(test)
	})
}

// countTests gives a build's counts of distinct tests. Those that no step names
// cannot be told apart, so they add up within an attempt, and the largest attempt counts.
func countTests(steps []*stepRow) history.Counts {
	if len(steps) == 1 {
		return steps[0].counts
	}
	var ran, skipped, failed, retried roaring.Bitmap
	unnamed := map[int]history.Counts{}
	for _, step := range steps {
		rest := unnamed[step.attempt]
		rest.Failed += step.counts.Failed
		rest.Retried += step.counts.Retried
		for _, f := range step.failures {
			if f.outcome == passedOnRetry {
				rest.Retried--
			} else {
				rest.Failed--
			}
			if f.outcome == stayedFailed {
				failed.Add(f.test)
			} else {
				retried.Add(f.test)
			}
		}
		if step.coverage == history.Named {
			ran.Or(step.tested.ran)
			skipped.Or(step.tested.skipped)
		} else {
			rest.Tests += step.counts.Tests
			rest.Skipped += step.counts.Skipped
		}
		unnamed[step.attempt] = rest
	}
	var most history.Counts
	for _, rest := range unnamed {
		most = history.Counts{
			Tests: max(most.Tests, rest.Tests), Failed: max(most.Failed, rest.Failed),
			Skipped: max(most.Skipped, rest.Skipped), Retried: max(most.Retried, rest.Retried),
		}
	}
	return history.Counts{
		Tests:   most.Tests + int32(ran.OrCardinality(&skipped)),
		Failed:  most.Failed + int32(failed.GetCardinality()),
		Skipped: most.Skipped + int32(roaring.AndNot(&skipped, &ran).GetCardinality()),
		Retried: most.Retried + int32(roaring.AndNot(&retried, &failed).GetCardinality()),
	}
}
