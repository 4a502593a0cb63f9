package buildbot

import (
	"context"
	"slices"

	"flakeboard/internal/format/results"
)

// namedEarlier reports whether an earlier log of the same day already names the tests that a clean log ran. If so, the
// clean log need not be downloaded.
//
// Each step's first finished log of the day is read whole, to get the test names. A later clean log is read only if its
// counts suggest that tests have stopped running. The choice depends only on that day's builds, so the order of reading
// and the number of collections do not change it.
func (r *buildReader) namedEarlier(ctx context.Context, stepName string, clean logTail) bool {
	for earlier := r.build.previous; earlier != nil; earlier = earlier.previous {
		if earlier.Result().Interrupted() {
			continue
		}
		steps, err := r.scan(ctx, earlier)
		if err != nil {
			r.unreachable = earlier
			return false
		}
		// For a log with a failure, only the last run is known. That may be too little to compare.
		if runs := runsIn(steps, stepName, clean.log.Name); len(runs) > 0 && (runs[0].Clean || len(clean.runs) == 1) {
			return slices.EqualFunc(runs, clean.runs, stillRunsAll)
		}
	}
	return false
}

// runsIn returns the runs in the log that has this step name and log name.
func runsIn(steps []scannedStep, stepName, logName string) []results.End {
	for _, step := range steps {
		for _, tail := range step.logs {
			if step.Name == stepName && tail.log.Name == logName {
				return tail.runs
			}
		}
	}
	return nil
}

// stillRunsAll reports whether the counts suggest that no test has stopped running. There are two warning signs: more
// skipped tests, and fewer tests run. One sign alone is normal after a clean run, because tests are added and removed.
// After a failure one sign is enough, because the failing test may have been disabled.
func stillRunsAll(before, after results.End) bool {
	notRun := func(e results.End) int { return int(e.Counts.Skipped) + e.ExpectedFailures }
	moreSkipped := notRun(after) > notRun(before)
	fewerRun := int(after.Counts.Tests)-notRun(after) < int(before.Counts.Tests)-notRun(before)
	if before.Clean {
		return after.Format == before.Format && (!moreSkipped || !fewerRun)
	}
	return after.Format == before.Format && !moreSkipped && !fewerRun
}
