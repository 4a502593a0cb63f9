package results

import "flakeboard/internal/history"

// outcome is how one attempt at a test ended, in words that all runners share.
type outcome uint8

const (
	// noOutcome is that of a test that has not ended, or of a word that we do not know.
	noOutcome outcome = iota
	passedOutcome
	// rerunOutcome is an attempt that failed and was followed by another, and retriedOutcome a pass that followed one.
	rerunOutcome
	retriedOutcome
	skippedOutcome
	// expectedOutcome is a failure that was expected.
	expectedOutcome
	failedOutcome
	timeoutOutcome
)

func (o outcome) isFailure() bool { return o >= failedOutcome }

// record is for runners that say when they retry. With them, a pass after a
// failure is another test of the same name, or another phase of the test.
func (r *run) record(test testID, result outcome, output *excerpt) {
	switch result {
	case passedOutcome:
		r.passed.Set(uint(test))
	case retriedOutcome:
		r.passOnRetry(test, output)
	case skippedOutcome:
		r.skip(test)
	case failedOutcome:
		r.fail(test, history.KindFail, output)
	case timeoutOutcome:
		r.fail(test, history.KindTimeout, output)
	default:
		r.noteInconclusive(test)
	}
}
