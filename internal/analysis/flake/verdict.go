package flake

import "flakeboard/internal/history"

// Verdict is the cause of a failure.
type Verdict uint8

// The verdicts.
const (
	VerdictUndecided Verdict = iota
	VerdictFlaky
	VerdictRegression
	VerdictInfra
)

func (v Verdict) String() string {
	return [...]string{"undecided", "flaky", "regression", "infra"}[v]
}

// NoBuild stands where the history has no build to name.
const NoBuild history.BuildID = -1

// Regression is one break: a span of commits in which its tests failed on every build of its builders.
type Regression struct {
	// Tests broke and recovered together. They are in rising order, as are Builders.
	Tests    []history.TestID
	Builders []history.BuilderID
	// Signature is that of the first failure.
	Signature history.SignatureID
	Branch    string
	// The four builds are in commit order, each on any of Builders. LastGood is NoBuild if the
	// history starts inside the break, and FirstGood if no pass has followed it.
	LastGood, FirstBad, LastBad, FirstGood history.BuildID
	Failures                               int
}

// Ended reports whether a pass has followed the break.
func (r *Regression) Ended() bool { return r.FirstGood != NoBuild }

// Outage is a stretch of one builder's builds in which many unrelated tests failed.
type Outage struct {
	Builder history.BuilderID
	// Worker is empty unless all the builds ran on one.
	Worker string
	Builds []history.BuildID
	// Tests counts distinct tests.
	Tests    int
	Failures int
}
