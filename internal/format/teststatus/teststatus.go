// Package teststatus reads the words in which tables of results give a test's status.
package teststatus

import (
	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// Status is what one row says of its test. A skipped test neither passed nor failed, and a retried one did both.
type Status struct {
	Passed, Failed bool
	Kind           history.Kind
}

// Parse reads a word such as "ok" or "Timed out". Letter case and punctuation do not matter.
func Parse(word string) (status Status, known bool) {
	switch plain.Fold(plain.Line(word)) {
	case "pass", "passed", "passing", "ok", "success", "successful", "succeeded", "green", "fixed":
		return Status{Passed: true}, true
	case "fail", "failed", "failing", "failure", "error", "errored", "broken", "red", "notok", "nok", "ko",
		"regression", "unresolved", "xpass":
		return Status{Failed: true}, true
	case "timeout", "timedout":
		return Status{Failed: true, Kind: history.KindTimeout}, true
	case "crash", "crashed":
		return Status{Failed: true, Kind: history.KindCrash}, true
	case "flaky", "flakey", "flake", "flaked", "flakypass", "retried", "passedonretry", "passedwithretry":
		return Status{Passed: true, Failed: true}, true
	case "skip", "skipped", "ignored", "disabled", "pending", "notrun", "notexecuted", "unsupported", "excluded",
		"todo", "xfail", "xfailed", "expectedfailure", "cached", "cancelled", "canceled", "blocked", "untested",
		"inconclusive":
		return Status{}, true
	}
	return Status{}, false
}
