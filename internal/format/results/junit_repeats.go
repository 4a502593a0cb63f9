package results

import "maps"

// countRepetition counts a case before it is recorded. settleRepetitions later drops the cases that were retries.
func (r *junitReader) countRepetition(test *junitCase) {
	if test.skipped && !test.failed {
		return
	}
	// pytest writes several records for a retry or for a failed teardown, and gives repetitions their own names.
	mayRepeat := test.dialect != pytestDialect && r.suite().dialect.repeatsTests()
	isElsewhere := r.failure(test.id) != nil && r.failedIn[test.id] != r.scope()
	if !mayRepeat || isElsewhere || test.isSetUp || test.flaky || test.failedAttempt {
		r.retriedOrShared.Set(uint(test.id))
	}
	if mayRepeat {
		r.repetitions.add(test.id, test.failed)
	}
}

// settleRepetitions keeps the tests that ran again after a pass, which no retry does. If any test passed twice, the
// whole suite was repeated, and so were the tests that failed first.
func (r *junitReader) settleRepetitions() {
	r.repetitions.mayBeSettings = true
	maps.DeleteFunc(r.repetitions.byTest, func(test testID, s *sequence) bool {
		failure := r.failure(test)
		wentOnAfterPass := s.leadingFailures() < s.runs-1
		return r.retriedOrShared.Test(uint(test)) || r.identities.shared.Test(uint(test)) ||
			mayNameSeveralTests(r.name(test)) ||
			failure != nil && (!failure.FailsTheRun() || !wentOnAfterPass && !r.ending.passRepeated)
	})
	if r.lastDialect == pytestDialect {
		r.joinPytestRepeats()
	}
}
