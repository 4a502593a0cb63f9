package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"flakeboard/internal/report/check"
	"flakeboard/internal/text/plain"
)

// Rerunner runs a command, and runs its failed tests again if they are all known flakes.
type Rerunner struct {
	Command Command
	// Retries is the most reruns that may follow the first attempt.
	Retries int
	// Check compares an attempt's results with the history. It is not called if the first attempt passes.
	// isPartial means that the attempt is not expected to have run all the builder's tests.
	Check func(runs []check.Run, isPartial bool) (check.Result, error)
	// BeforeRerun is told of each rerun, and AfterAttempt of each attempt before its files are deleted.
	// Attempts are numbered from 1.
	BeforeRerun  func(Rerun)
	AfterAttempt func(number int, attempt *Attempt)
}

// Rerun describes a rerun that is about to start.
type Rerun struct {
	// Number is 1 for the first rerun.
	Number int
	// Tests is the number of failed tests that must still pass.
	Tests      int
	IsNarrowed bool
}

// Outcome is the answer for all the attempts.
type Outcome struct {
	// Result holds the failures of every attempt. Its OK means that the command passed, or that each failed test then did.
	check.Result
	Attempts int
	// Overlooked counts the tests that failed although the command passed, as when a pipe hides the runner's exit code.
	Overlooked int
}

// progress is what the attempts so far have shown.
type progress struct {
	Outcome
	// pending are the failed tests that have not yet been seen to pass.
	pending []failure
	// failedLast are the tests that failed in the last attempt.
	failedLast []string
}

// Run makes the attempts. An error means that it could not find the answer.
func (r Rerunner) Run(ctx context.Context) (Outcome, error) {
	var p progress
	command, isNarrowed := r.Command, false
	for {
		if err := r.attempt(ctx, &p, command, isNarrowed); err != nil {
			return Outcome{}, err
		}
		if !p.OK || len(p.pending) == 0 {
			return p.Outcome, nil
		}
		if p.Attempts > r.Retries {
			p.OK, p.Stopped = false, []check.Stop{p.outOfRetries()}
			return p.Outcome, nil
		}
		command, isNarrowed = r.Command.rerunFor(p.pending)
		r.BeforeRerun(Rerun{p.Attempts, len(p.pending), isNarrowed})
	}
}

// attempt runs the command once, and adds what it shows to p.
func (r Rerunner) attempt(ctx context.Context, p *progress, command Command, isNarrowed bool) error {
	attempt, err := command.Run(ctx)
	if err != nil {
		return err
	}
	defer attempt.Close()
	p.Attempts++
	r.AfterAttempt(p.Attempts, attempt)
	if attempt.Interrupted {
		return ErrInterrupted
	}
	runs, logged, err := attempt.read()
	if p.Attempts == 1 && attempt.ExitCode == 0 {
		p.OK, p.Overlooked = true, len(failedTests(runs))
		return nil // A green run stays green, even if its output cannot be read.
	}
	if err != nil {
		return err
	}
	// This comes before Check, which masks secrets in the names of the tests.
	p.notePasses(runs, logged, isNarrowed)
	isPartial := r.Command.settleStops(runs)
	result, err := r.Check(runs, isPartial || isNarrowed)
	if err != nil {
		return err
	}
	p.add(result)
	if p.OK && attempt.ExitCode != 0 && len(p.failedLast) == 0 {
		p.OK, p.Stopped = false, []check.Stop{{
			Reason: fmt.Sprintf("the command exited with %d, but no test failed", attempt.ExitCode), Remedy: "Look at its output",
		}}
	}
	return nil
}

// notePasses takes the tests that have now passed off the pending list, and puts the new failures on it.
func (p *progress) notePasses(runs, logged []check.Run, isNarrowed bool) {
	selected := 0
	if isNarrowed {
		selected = len(p.pending)
	}
	p.failedLast = failedTests(runs)
	p.pending = slices.DeleteFunc(p.pending, func(f failure) bool {
		return f.passedIn(runs, selected) || f.passedIn(logged, selected)
	})
	for _, f := range failuresIn(runs) {
		if !slices.ContainsFunc(p.pending, func(old failure) bool { return old.test == f.test }) {
			p.pending = append(p.pending, f)
		}
	}
}

// add joins the answer for an attempt to those of the earlier attempts.
func (p *progress) add(result check.Result) {
	if p.Attempts == 1 {
		p.Result = result
		return
	}
	p.OK, p.Stopped, p.Unnamed = result.OK, result.Stopped, result.Unnamed
	for i := range p.Stopped {
		p.Stopped[i].Reason = fmt.Sprintf("in rerun %d, %s", p.Attempts-1, p.Stopped[i].Reason)
	}
	// The newest answer for a test replaces the earlier ones. What needs a look stays first.
	earlier := slices.DeleteFunc(p.Failures, func(old check.Finding) bool {
		return slices.ContainsFunc(result.Failures, func(f check.Finding) bool { return f.Test == old.Test })
	})
	p.Failures = slices.Concat(result.Failures, earlier)
}

// outOfRetries says why the pending tests stop the run.
func (p *progress) outOfRetries() check.Stop {
	if p.Attempts == 1 {
		return check.Stop{Reason: "the failed tests were not run again", Remedy: "Set --retries to 1 or more"}
	}
	reruns := plain.Count(p.Attempts-1, "rerun")
	if len(p.failedLast) > 0 {
		return check.Stop{
			Reason: p.nameTests(withoutParents(p.failedLast)) + " still failed after " + reruns,
			Remedy: "This change may have broken a flaky test; look at its output",
		}
	}
	return check.Stop{
		Reason: reruns + " did not show a pass of " + p.nameTests(testsOf(p.pending)),
		Remedy: "A skipped, cached or missing test is no pass; have the runner name its passes, as with -v",
	}
}

// nameTests names the first test, unless Check has masked a secret in its name.
func (p *progress) nameTests(tests []string) string {
	switch {
	case !slices.ContainsFunc(p.Failures, func(f check.Finding) bool { return f.Test == tests[0] }):
		return plain.Count(len(tests), "test")
	case len(tests) > 1:
		return tests[0] + " and " + plain.Count(len(tests)-1, "other test")
	}
	return tests[0]
}

func testsOf(failures []failure) (tests []string) {
	for _, f := range failures {
		tests = append(tests, f.test)
	}
	return tests
}

// rerunFor returns the command that runs the failed tests again, and whether it runs only them.
func (c Command) rerunFor(failures []failure) (Command, bool) {
	// If the runner stops at a failure, only a whole rerun reaches the tests after it.
	if r, ok := c.runner(); ok && r.onFailure(c) == goesOn {
		if narrowed, ok := c.Narrow(testsOf(failures)); ok {
			return narrowed, true
		}
	}
	if slices.ContainsFunc(failures, func(f failure) bool { return strings.HasPrefix(f.place.format, "go") }) {
		return c.withGoProof(), false
	}
	return c, false
}

// settleStops clears a log's doubt about whether the runner stopped at a failure, where that cannot hide a test:
// the command line shows that the runner goes on, or the whole command must pass in a rerun.
// It reports whether the runner leaves tests out by default.
func (c Command) settleStops(runs []check.Run) (isPartial bool) {
	behaviour := goesOn
	if r, ok := c.runner(); ok {
		behaviour = r.onFailure(c)
	}
	if behaviour == toldToStop {
		return false
	}
	for i := range runs {
		isPartial = isPartial || runs[i].MayHaveStopped && behaviour == stopsByDefault
		runs[i].MayHaveStopped = false
	}
	return isPartial
}
