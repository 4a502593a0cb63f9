package gate

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/history"
	"flakeboard/internal/report/check"
)

// RunsToShow returns the number of runs in which a flake with this rate fails at least once, 95 times in 100.
func RunsToShow(rate float64) int {
	return max(1, int(math.Ceil(math.Log(missChance)/math.Log1p(-rate))))
}

// Repeat runs one test many times.
type Repeat struct {
	Command Command
	// Test may be a short name, such as "TestDial", if only one test fits it.
	Test  string
	Times int
	// Whole runs all of the command each time, and not only the test.
	Whole bool
	// LastLog gets the output of a run in which the test did not pass. OnPass is called after each other run.
	LastLog io.Writer
	OnPass  func(passes int)
}

// Run stops at the test's first failure. It returns an error if a run shows neither a failure nor a pass.
func (r Repeat) Run(ctx context.Context) (passes int, failed bool, err error) {
	for passes < r.Times {
		if failed, err = r.runOnce(ctx); failed || err != nil {
			return passes, failed, err
		}
		passes++
		r.OnPass(passes)
	}
	return passes, false, nil
}

// runOnce also replaces a short name in r.Test with the name that the runner gives.
func (r *Repeat) runOnce(ctx context.Context) (failed bool, err error) {
	command := r.Command
	if !r.Whole {
		command, _ = command.Narrow([]string{r.Test})
	}
	attempt, err := command.Run(ctx)
	if err != nil {
		return false, err
	}
	defer attempt.Close()
	if attempt.Interrupted {
		return false, ErrInterrupted
	}
	runs, err := attempt.Runs()
	if err != nil {
		return false, err
	}
	if failed, err = r.judge(runs); failed || err != nil {
		if log, openErr := os.Open(attempt.Log); openErr == nil {
			defer log.Close()
			_, _ = io.Copy(r.LastLog, log) // The answer holds even if nobody reads the log.
		}
	}
	return failed, err
}

// judge returns false and no error only if the runs were whole, and name the test as passed.
func (r *Repeat) judge(runs []check.Run) (failed bool, err error) {
	var failures, passes []string
	for i := range runs {
		passes = slices.AppendSeq(passes, runs[i].Passed.All())
		// A failure that the runner retried is still the flake.
		for _, failure := range runs[i].Failures {
			failures = append(failures, failure.Test)
		}
	}
	ran := slices.Compact(slices.Sorted(slices.Values(slices.Concat(failures, passes))))
	if !slices.Contains(ran, r.Test) {
		found := testname.NewIndex(ran).Find(r.Test)
		if len(found) > 1 {
			return false, fmt.Errorf("%q fits both %q and %q; give the test's full name", r.Test, ran[found[0]], ran[found[1]])
		} else if len(found) == 1 {
			r.Test = ran[found[0]]
		}
	}
	if slices.Contains(failures, r.Test) {
		return true, nil
	}
	for i := range runs {
		if run := &runs[i]; len(run.Problems) > 0 {
			return false, fmt.Errorf("this run proves nothing about %q: %s: %s", r.Test, run.File, run.Problems[0])
		} else if run.Coverage == history.Incomplete {
			return false, fmt.Errorf("this run proves nothing about %q: %s: no test ran, or the run was cut short; "+
				"check the test's full name", r.Test, run.File)
		}
	}
	if !slices.Contains(passes, r.Test) {
		return false, fmt.Errorf("%q did not run, or was skipped or cached; check its full name, "+
			"and make the runner name each pass, as with -v", r.Test)
	}
	return false, nil
}
