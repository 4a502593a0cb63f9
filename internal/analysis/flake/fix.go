package flake

import (
	"slices"
	"time"
)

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
	then, now := c.viewAt(made.Unix()), c.viewAt(max(made.Unix(), c.snapshot.End.Unix()))
	state := c.At(time.Unix(now.moment, 0))
	// Builds that start soon after a fix may not have it yet. They are forgiven once the flake has proved to be gone.
	if state.Status == StatusFixed {
		if last := c.starts[state.End.After]; last > then.moment && last <= then.moment+day {
			then = c.viewAt(last)
		}
	}
	fix := Fix{Before: then.activeRate(), Since: now.end().since(then.end()), Doubts: now.doubts(then.moment + 1)}
	_, disabled := now.disabled()
	switch {
	case len(now.flakes) == 0:
	case disabled:
		fix.Outcome = OutcomeDisabled
	case now.maskedSince(then):
		fix.Outcome = OutcomeMasked
	case fix.Since.Flaky > 0 || now.turnedSolid():
		fix.Outcome = OutcomeStillFailing
	case state.RunsToFixed > 0:
		// Issues are often closed some time after the fix, so every run since the last flake counts.
		fix.Outcome, fix.RunsToHeld = OutcomeTooEarly, state.RunsToFixed
	default:
		fix.Outcome = OutcomeHeld
	}
	return fix
}

// turnedSolid reports whether the test now fails every run in the way in which it used to flake.
func (v view) turnedSolid() bool {
	r := v.breakAt(v.moment)
	return r != nil && slices.Contains(v.record.signatures, r.Signature)
}

// maskedSince reports whether retries have been hiding the flake since an earlier view.
func (v view) maskedSince(then view) bool {
	if len(then.flakes) == 0 || len(v.flakes) == len(then.flakes) {
		return false
	}
	if _, masked := v.masked(); masked {
		return true
	}
	// With the date known, less evidence will do.
	red := then.flakes[len(then.flakes)-1].redThrough()
	return 2*red > len(then.flakes) && v.flakes[len(v.flakes)-1].redThrough() == red
}
