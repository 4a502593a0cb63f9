package gate

import (
	"slices"
	"strings"

	"flakeboard/internal/history"
	"flakeboard/internal/report/check"
)

// failure is a failed test that has not yet been seen to pass.
type failure struct {
	test string
	// runs is the number of test runs that ran the test in the attempt where it failed.
	// A script may run one test in two configurations, and a pass in only one of them is no proof.
	runs int
	// place and counts are those of the test run in which it failed.
	place  place
	counts history.Counts
}

// place identifies a test run from one attempt to the next, as in "the second lit run of the log".
type place struct {
	format string
	number int
}

func placeOf(runs []check.Run, index int) place {
	p := place{format: runs[index].Format}
	for i := range index {
		if runs[i].Format == p.format {
			p.number++
		}
	}
	return p
}

func failuresIn(runs []check.Run) (failures []failure) {
	for _, test := range failedTests(runs) {
		f := failure{test: test}
		for i := range runs {
			own := failureOf(&runs[i].Step, test)
			if own != nil || runs[i].Passed.Has(test) {
				f.runs++
			}
			if own != nil && own.FailsTheRun() {
				f.place, f.counts = placeOf(runs, i), runs[i].Counts
			}
		}
		failures = append(failures, f)
	}
	return failures
}

func failureOf(step *history.Step, test string) *history.Failure {
	if i := slices.IndexFunc(step.Failures, func(f history.Failure) bool { return f.Test == test }); i >= 0 {
		return &step.Failures[i]
	}
	return nil
}

// passedIn reports whether a rerun shows that the test passed.
// selected is the number of tests that the rerun was narrowed to, or 0 if it ran the whole command.
func (f failure) passedIn(runs []check.Run, selected int) bool {
	passes := 0
	for i := range runs {
		step := &runs[i].Step
		own := failureOf(step, f.test)
		switch {
		case own != nil && own.FailsTheRun():
			return false
		case !step.Coverage.Finished():
		case own != nil, step.Passed.Has(f.test):
			passes++
		case placeOf(runs, i) == f.place && f.isCountedAsPass(step, selected):
			passes++
		}
	}
	return passes >= f.runs
}

// isCountedAsPass reports whether the counts of a run that does not name its passes include a pass of this test.
func (f failure) isCountedAsPass(step *history.Step, selected int) bool {
	// go test prints no counts. Its "ok" also follows a skip, a cached result, or no test at all.
	hasCounts := !strings.HasPrefix(step.Format, "go")
	switch {
	case step.Coverage != history.Assumed || !hasCounts || step.Skipped.Has(f.test):
		return false
	case selected > 0:
		return int(step.Counts.Tests) == selected && step.Counts.Skipped == 0
	}
	return step.Counts.Tests >= max(1, f.counts.Tests) && step.Counts.Skipped <= f.counts.Skipped
}
