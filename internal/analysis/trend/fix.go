package trend

import (
	"time"

	"flakeboard/internal/analysis/stats"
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

// String is empty for OutcomeUnknown.
func (o Outcome) String() string {
	return [...]string{"", "held", "too early", "still failing", "disabled", "masked"}[o]
}

// Fix is what the runs say about a fix.
type Fix struct {
	Outcome Outcome
	// Before and Since are the rates on either side of the fix.
	Before, Since stats.Rate
	// RunsToHeld is how many more quiet runs it takes, when it is too early.
	RunsToHeld int
	Caveats
}

// Fix judges a fix that was made at the given moment, by all the runs on record.
func (t *Timeline) Fix(made time.Time) Fix {
	then, now := t.prefixAt(made.Unix()), t.prefixAt(max(made.Unix(), t.test.farm.Snapshot.End.Unix()))
	state := t.At(time.Unix(now.moment, 0))
	// Builds that start soon after a fix may not have it yet. They are forgiven once the flake has proved to be gone.
	if state.Status == StatusFixed {
		if last := t.order.Starts[state.End.After]; last > then.moment && last <= then.moment+day {
			then = t.prefixAt(last)
		}
	}
	fix := Fix{Before: then.activeRate(), Since: now.end().since(then.end()), Caveats: now.caveats(then.moment + 1)}
	_, disabled := now.disabled()
	switch {
	case len(now.flakes) == 0:
	case disabled:
		fix.Outcome = OutcomeDisabled
	case now.maskedSince(then):
		fix.Outcome = OutcomeMasked
	case fix.Since.Flaky > 0:
		fix.Outcome = OutcomeStillFailing
	case state.RunsToFixed > 0:
		// Issues are often closed some time after the fix, so every run since the last flake counts.
		fix.Outcome, fix.RunsToHeld = OutcomeTooEarly, state.RunsToFixed
	default:
		fix.Outcome = OutcomeHeld
	}
	return fix
}

// maskedSince reports whether retries have been hiding the flake since an earlier prefix.
func (p prefix) maskedSince(then prefix) bool {
	if len(then.flakes) == 0 || len(p.flakes) == len(then.flakes) {
		return false
	}
	if _, masked := p.masked(); masked {
		return true
	}
	// With the date known, less evidence will do.
	red := then.flakes[len(then.flakes)-1].redThrough()
	return 2*red > len(then.flakes) && p.flakes[len(p.flakes)-1].redThrough() == red
}
