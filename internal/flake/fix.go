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
	from := made.Unix() + 1
	then, now := c.viewAt(made.Unix()), c.viewAt(max(made.Unix(), c.snapshot.End.Unix()))
	fix := Fix{Before: then.activeRate(), Since: now.end().since(then.end()), Doubts: now.doubts(from)}
	_, disabled := now.disabled()
	switch {
	case len(now.flakes) == 0:
	case disabled:
		fix.Outcome = OutcomeDisabled
	case now.maskedSince(then):
		fix.Outcome = OutcomeMasked
	case fix.Since.Flaky > 0:
		fix.Outcome = OutcomeStillFailing
	default:
		fix.Outcome = OutcomeHeld
		// Issues are often closed some time after the fix, so every run since the last flake counts.
		if state := c.At(time.Unix(now.moment, 0)); state.RunsToFixed > 0 {
			fix.Outcome, fix.RunsToHeld = OutcomeTooEarly, state.RunsToFixed
		}
	}
	return fix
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
