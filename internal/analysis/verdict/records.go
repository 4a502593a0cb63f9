package verdict

import "flakeboard/internal/history"

// Verdict is the cause of a failure.
type Verdict uint8

// The verdicts.
const (
	Undecided Verdict = iota
	Flaky
	Regression
	Infra
)

var verdictNames = [...]string{"undecided", "flaky", "regression", "infra"}

func (v Verdict) String() string { return verdictNames[v] }

// RegressionRecord is a span of commits in which some tests failed in every build of some builders.
type RegressionRecord struct {
	// Tests began to fail and recovered together. They are in rising order, as are Builders.
	Tests    []history.TestID
	Builders []history.BuilderID
	// Signature is that of the first failure.
	Signature history.SignatureID
	Branch    string
	// The four builds are in commit order, each on any of Builders. LastGood is NoBuild if the
	// history starts inside the regression, and FirstGood if no pass has followed it.
	LastGood, FirstBad, LastBad, FirstGood history.BuildID
	Failures                               int
	// SameCode means that the tests had passed at the revision at which they began to fail.
	SameCode bool
}

// Ended reports whether a pass has followed the regression.
func (r *RegressionRecord) Ended() bool { return r.FirstGood != history.NoBuild }

// OutageRecord is some consecutive builds of one builder in which many unrelated tests failed.
type OutageRecord struct {
	Builder history.BuilderID
	// Worker is empty unless all the builds ran on one.
	Worker string
	Builds []history.BuildID
	// Tests counts distinct tests.
	Tests    int
	Failures int
}
