package results

import (
	"strings"

	"flakeboard/internal/history"
)

// goRun is a run of `go test`, in either form.
type goRun struct {
	*run
	// firstSize is how many tests at the top level each package had when it first ran.
	firstSize map[string]int
	// wentOn means that some package went on after a failure.
	wentOn bool
}

func newGoRun(r *run) goRun {
	r.repetitions.mayBeSettings = true
	return goRun{run: r, firstSize: map[string]int{}}
}

// recordPackage adds the results of a package that has ended. An empty name is a test binary run by hand.
func (r *goRun) recordPackage(p *goPackage, name string, outcome outcome) {
	died := len(p.panicked.text) > 0 || len(p.attempts) == 0
	if outcome == failedOutcome {
		p.copyPanicToSubtest()
		died = p.failUnfinished(r.file) || died
	}
	prefix := ""
	if name != "" {
		prefix = name + "."
	}
	if last := p.lastActive(); outcome == noOutcome && last != nil && last.outcome == noOutcome {
		r.failLast([]byte(prefix+last.name), &last.output)
	}
	anyFailed := r.recordTests(p, prefix, outcome)
	label := strings.TrimSpace("the package " + name)
	switch {
	case outcome != failedOutcome:
	case died && !p.hasVerdict:
		r.leftTestsOut(label + " did not build, or ended before all its tests had run")
	case !anyFailed:
		r.failedOutsideTests(label)
	case !p.hasVerdict && !p.isVerbose:
		r.problem(label + " ended without its FAIL line, as it does when a test calls os.Exit or log.Fatal")
	case p.complaint != "":
		r.problem("after its tests, " + label + " printed " + p.complaint)
	}
	r.wentOn = r.wentOn || p.wentOn
	r.mayHaveStopped = !r.wentOn
	if outcome == failedOutcome && !anyFailed {
		if len(p.panicked.text) > 0 {
			p.output = p.panicked
		}
		r.fail(r.id([]byte(name)), history.KindFail, &p.output)
	} else if name != "" && !p.cached && (outcome == passedOutcome || anyFailed) {
		r.passGroup(r.id([]byte(name)))
	}
}

func (r *goRun) recordTests(p *goPackage, prefix string, whole outcome) (anyFailed bool) {
	again := r.rerunOf(p, prefix)
	repeats := len(p.attempts) > len(p.latest) && !p.cached
	for _, test := range p.attempts {
		id := r.id([]byte(prefix + test.name))
		result := p.outcomeOf(test, whole)
		if again != noRetry {
			r.repetitions.forget(id)
		} else if repeats && (result == failedOutcome || result == passedOutcome) {
			r.repetitions.add(id, result == failedOutcome)
		}
		switch {
		case result == failedOutcome:
			anyFailed = true
			r.failAttempt(id, history.KindFail, &test.output)
		case result == skippedOutcome:
			r.skip(id)
		case result == noOutcome || p.cached && r.failure(id) == nil:
			r.noteInconclusive(id)
		case again == retry:
			r.pass(id)
		case again == maybeRetry:
			r.passAgain(id)
		default:
			r.record(id, passedOutcome, nil)
		}
		r.took(id, test.elapsed)
	}
	return anyFailed
}

// rerunOf knows a package that is run again for its failures alone. Repeats within one run of it are no retries:
// -cpu 1,4 looks just like -count=2, and either fails the package.
func (r *goRun) rerunOf(p *goPackage, prefix string) rerun {
	before, ranBefore := r.firstSize[prefix]
	size, onlyFailures := 0, ranBefore && len(p.attempts) == len(p.latest)
	for _, test := range p.attempts {
		if !strings.Contains(test.name, "/") {
			size++
			onlyFailures = onlyFailures && r.failure(r.id([]byte(prefix+test.name))) != nil
		}
	}
	switch {
	case !ranBefore:
		r.firstSize[prefix] = size
	case onlyFailures && size < before:
		return retry
	case onlyFailures:
		return maybeRetry
	}
	return noRetry
}
