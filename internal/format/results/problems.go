package results

import (
	"bytes"
	"slices"
	"strings"

	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// maxProblems is more than anyone reads. One is enough to stop a run.
const maxProblems = 10

func addProblems(problems []string, more ...string) []string {
	for _, problem := range more {
		if len(problems) < maxProblems && !slices.Contains(problems, problem) {
			problems = append(problems, problem)
		}
	}
	return problems
}

// problem notes a sign of failure that no named test accounts for.
func (r *run) problem(text string) { r.problems = addProblems(r.problems, text) }

// leftTestsOut notes that some tests did not run. The passes that are named still count, and none is assumed.
func (r *run) leftTestsOut(text string) {
	r.problem(text)
	r.hasUnrun = true
}

// cutShort notes that something other than a test's result ended the run.
func (r *run) cutShort(text string) {
	r.problem(text)
	r.isCutShort = true
}

// failedOutsideTests notes the failure of what holds tests, such as a package or a class. No flake excuses that.
func (r *run) failedOutsideTests(name string) { r.problem(name + " failed outside any test") }

func (r *run) coverage(whole history.Coverage) history.Coverage {
	if r.isCutShort || r.hasUnrun && whole == history.Assumed {
		return history.Incomplete
	}
	return whole
}

// quote gives a line of the input for a problem. It cuts between words, so that masks never meet half a secret.
func quote(line []byte) string {
	const longest = 200
	text := cleanName(bytes.TrimSpace(line))
	if len(text) > longest {
		text = text[:max(0, strings.LastIndexByte(text[:longest], ' '))] + " …"
	}
	return "“" + text + "”"
}

// timeLimitMarks are the words with which a CI system ends a job that hangs.
var timeLimitMarks = []string{
	"command timed out: ", "has exceeded the maximum execution time", "' has timed out after ",
	"No output has been received in ", "Too long with no output", "execution took longer than ",
	"Cancelling nested steps due to timeout", "ran longer than the maximum time", "+ Timeout +", "-- Test timed out at ",
}

// failLast blames the test that was running when a log ends, if its output shows a crash or a time limit.
// It has not failed if the log merely stops.
func (r *run) failLast(name []byte, output *excerpt) bool {
	text := string(output.text)
	kind := kindOf(text)
	if plain.ContainsAny(text, timeLimitMarks...) {
		kind = history.KindTimeout
	}
	if kind != history.KindFail {
		r.fail(r.id(name), kind, output)
	}
	return kind != history.KindFail
}
