package flake

import "flakeboard/internal/history"

// Status says how a flake is going.
type Status uint8

// The statuses. StatusNone is that of a test that has not flaked, and is not broken.
const (
	StatusNone Status = iota
	StatusNew
	StatusWorse
	StatusSteady
	StatusBetter
	StatusFixed
	StatusReturned
	StatusDisabled
	StatusMasked
	StatusBroken
)

func (s Status) String() string {
	return [...]string{"none", "new", "worse", "steady", "better", "fixed", "returned", "disabled", "masked", "broken"}[s]
}

// Window is a pair of builds between which something happened. Their starts date it, and
// their revisions bound the commits. Either may be NoBuild.
type Window struct {
	After, By history.BuildID
}

// State is a flake at one moment.
type State struct {
	Status Status
	// Before and Since are the rates on either side of the latest change that chance does not explain:
	// the onset, rise, fall, return or end. With no such change, Since covers every run.
	Before, Since Rate
	// Change is when that happened, or when the test was disabled, masked or broken.
	Change Window
	// Onset ends at the first flake. Its After is the latest run at which the flake
	// was probably not there yet, and NoBuild if it may be as old as the history.
	Onset Window
	// End starts at the last flake. Its By is set once the flake is fixed: the run by which it was probably gone.
	End Window
	// QuietRuns have passed since the last flake, and RunsToFixed more would make it fixed.
	QuietRuns, RunsToFixed int
	Doubts
}

// Doubts are the ways in which quiet runs could be hiding a flake.
type Doubts struct {
	// AssumedPasses means that some logs name only failures, so the test may have been disabled.
	AssumedPasses bool
	// UnnamedRetries means that some builds retried tests without naming them, so it may be masked.
	UnnamedRetries bool
}
