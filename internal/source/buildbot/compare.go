package buildbot

import (
	"context"
	"slices"

	"flakeboard/internal/format/results"
)

// namedEarlier reports whether an earlier log of the day names the tests that a clean one ran.
//
// The day's first finished log of each step is read whole, for the names of its tests. A later clean one is needed
// only if tests seem to have stopped running since the one before it. That rests on nothing but the day's builds, so
// the choice is the same in whatever order, and over however many collections, they are read.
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
		// Of a log with a failure only the last run is known, which may be too little to compare.
		if runs := runsIn(steps, stepName, clean.log.Name); len(runs) > 0 && (runs[0].Clean || len(clean.runs) == 1) {
			return slices.EqualFunc(runs, clean.runs, stillRunsAll)
		}
	}
	return false
}

// runsIn finds a log by the names that make it the same one from build to build.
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

// stillRunsAll reports whether the counts give no sign that a test has stopped running. One sign alone is the usual
// coming and going of tests, since many a new one is skipped; but right after a failure it may be the failing test.
func stillRunsAll(before, after results.End) bool {
	notRun := func(e results.End) int { return int(e.Counts.Skipped) + e.ExpectedFailures }
	moreSkipped := notRun(after) > notRun(before)
	fewerRun := int(after.Counts.Tests)-notRun(after) < int(before.Counts.Tests)-notRun(before)
	if before.Clean {
		return after.Format == before.Format && (!moreSkipped || !fewerRun)
	}
	return after.Format == before.Format && !moreSkipped && !fewerRun
}
