package trend

import (
	"slices"
	"time"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/history"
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
	// Before is the rate while the flake was last active before the fix, however long ago that was.
	// Since covers the runs after the fix, or after the last of the Forgiven.
	Before, Since stats.Rate
	// Forgiven counts the flakes in the day after the fix, if none came later. Those builds may not have had it.
	Forgiven int
	// QuietRuns have passed since the last flake. They are the evidence that it held,
	// since an issue is often closed some time after its fix.
	QuietRuns int
	// RunsToHeld is how many more it takes, when it is too early. It is zero where there is no useful figure.
	RunsToHeld int
	Caveats
}

// Fix judges a fix that was made at the given moment, by all the runs on record.
func (t *Timeline) Fix(made time.Time) Fix {
	c := t.courseAt(max(made.Unix(), t.test.farm.Snapshot.End.Unix()))
	if len(c.flakes) == 0 {
		return Fix{}
	}
	at, last := t.order.After(made.Unix()), c.flakes[len(c.flakes)-1].position
	fix := Fix{Before: c.activeBefore(at), Since: t.rate(at, c.end), QuietRuns: t.rate(last+1, c.end).Runs}
	fix.Caveats = t.caveats(min(made.Unix(), t.order.StartAt(last))+1, history.End)
	if _, disabled := c.disabled(); disabled {
		fix.Outcome = OutcomeDisabled
		return fix
	}
	forgiven := t.order.StartAt(last) <= made.Unix()+graceSeconds
	held := forgiven && c.status() == StatusFixed
	switch {
	case !held && c.maskedSince(at):
		fix.Outcome = OutcomeMasked
		return fix
	case !forgiven:
		fix.Outcome = OutcomeStillFailing
		return fix
	case held:
		fix.Outcome = OutcomeHeld
	default:
		fix.Outcome, fix.RunsToHeld = OutcomeTooEarly, c.runsToFixed
	}
	fix.Forgiven, fix.Since = fix.Since.Flaky, t.rate(max(at, last+1), c.end)
	return fix
}

// activeBefore is the rate in the period of the last flake before a position, up to that position.
func (c *course) activeBefore(position int) stats.Rate {
	flakes := c.flakesBefore(position)
	for i, p := range slices.Backward(c.periods) {
		if len(flakes) > 0 && p.from <= flakes[len(flakes)-1].position {
			return c.rate(p.from, min(position, c.endOf(i)))
		}
	}
	return c.rate(0, position)
}

// maskedSince reports whether retries have been hiding the flake since a position.
func (c *course) maskedSince(position int) bool {
	then := c.flakesBefore(position)
	if len(then) == 0 || len(then) == len(c.flakes) {
		return false
	}
	if _, masked := c.masked(); masked {
		return true
	}
	// With the date known, less evidence will do.
	red := then[len(then)-1].redThrough()
	return 2*red > len(then) && c.flakes[len(c.flakes)-1].redThrough() == red
}
