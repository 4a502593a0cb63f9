package flake

import "time"

// Outcome answers "did the fix hold?".
type Outcome uint8

// The outcomes. OutcomeUnknown means that no flake is on record to compare with.
const (
	OutcomeUnknown Outcome = iota
	OutcomeHeld
	OutcomeTooEarly
	OutcomeStillFailing
	OutcomeDisabled
	OutcomeMasked
)

func (o Outcome) String() string {
	return [...]string{"unknown", "held", "too early", "still failing", "disabled", "masked"}[o]
}

// Fix is what the runs say about a fix.
type Fix struct {
	Outcome Outcome
	// Before and Since are the rates on either side of the fix.
	Before, Since Rate
	// RunsToHeld is how many more quiet runs it takes, when it is too early.
	RunsToHeld int
	Doubts
}

// Fix judges a fix that was made at the given moment, by all the runs on record.
func (c *Course) Fix(made time.Time) Fix {
	fix := Fix{Before: c.At(made).Since}
	fix.Since = c.At(c.record.judgement.snapshot.End).Since.Minus(fix.Before)
	if fix.Since.Flaky > 0 {
		fix.Outcome = OutcomeStillFailing
	}
	return fix
}
