package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// DefaultMinRate is the least rate at which a flake is worth the loss of its test.
const DefaultMinRate = 0.01

// absentFor is how long a test that no build names is taken to be skipped, and not deleted. Most runners do not
// name what a filter leaves out, and a deleted test on the list does no harm.
const absentFor = 180 * day

// QuarantineOptions choose a list.
type QuarantineOptions struct {
	// Builders, where there are any, are those that will use the list.
	Builders []*Builder
	MinRate  float64
}

// Quarantine is the tests that a runner should leave out. Each list has the most harmful first.
type Quarantine struct {
	Listed []*QuarantineEntry
	// Releasable are those that runs show fixed: lately, or while a builder or site.toml still leaves them out.
	Releasable []*QuarantineEntry
}

// QuarantineEntry is a test that is on the list, or was.
type QuarantineEntry struct {
	Test *Test
	// Rate is the one that it was weighed by.
	Rate Headline
	// Issue tracks the flake, or is nil.
	Issue *Issue
	// Since is when it earned its place, and zero if only site.toml gives it one.
	Since time.Time
	// SkippedSince is set while builders on which it flaked leave it out.
	SkippedSince time.Time
	// AssumedUntil is set if no build names it any more. It then counts as deleted from that time on.
	AssumedUntil time.Time
	// Pinned means that site.toml keeps it on the list.
	Pinned bool
	Proof

	skippedOn []*Builder
}

// Proof is how far runs have gone to show a flake fixed.
type Proof struct {
	Fixed bool
	// LastFlake is history.NoBuild for a test that never flaked. QuietRuns have passed since, and RunsToGo more must.
	LastFlake           history.BuildID
	QuietRuns, RunsToGo int
	// Lacking names the platforms that those must be on, for a test that has been skipped.
	Lacking []string
	// AssumedPasses means that some of the quiet runs are in logs that name only failures.
	AssumedPasses bool
}

// Quarantine works out a list.
func (r *Report) Quarantine(options QuarantineOptions) (Quarantine, error) {
	entries := make([]*QuarantineEntry, len(r.Tests))
	inParallel(len(r.Tests), func(i int) { entries[i] = r.entryOf(r.Tests[i], options) })
	entries = slices.DeleteFunc(entries, func(e *QuarantineEntry) bool { return e == nil })
	if err := r.clearAssumptions(entries); err != nil {
		return Quarantine{}, err
	}
	var q Quarantine
	for _, e := range entries {
		if !e.AssumedUntil.IsZero() && e.AssumedUntil.Before(r.End) {
			if !e.Pinned {
				continue
			}
			e.AssumedUntil = time.Time{}
		}
		if e.Pinned || !e.Fixed {
			q.Listed = append(q.Listed, e)
		}
		if e.Fixed {
			q.Releasable = append(q.Releasable, e)
		}
	}
	slices.SortStableFunc(q.Listed, func(a, b *QuarantineEntry) int { return CompareHarm(a.Rate.Counts, b.Rate.Counts) })
	return q, nil
}

// entryOf returns nil for a test that is neither listed nor releasable.
func (r *Report) entryOf(test *Test, options QuarantineOptions) *QuarantineEntry {
	if rule := test.Rule.Quarantine; rule != nil && !*rule {
		return nil
	}
	pinned := test.Rule.Quarantine != nil
	var entry *QuarantineEntry
	if test.Flaky > 1 || pinned && test.Flaky > 0 {
		entry = r.newCandidate(test, options).entry(pinned)
	}
	if entry == nil && pinned {
		entry = &QuarantineEntry{Test: test, Pinned: true, Proof: Proof{LastFlake: history.NoBuild}}
	}
	if entry == nil {
		return nil
	}
	entry.Issue = test.Tracker()
	if len(options.Builders) > 0 {
		entry.Issue = test.TrackerOn(options.Builders[0].Platform.Builders...)
	}
	return entry
}

// clearAssumptions finds the tests that a builder's newest build names as skipped, and so cannot have been deleted.
func (r *Report) clearAssumptions(entries []*QuarantineEntry) error {
	asked := map[history.BuildID][]*QuarantineEntry{}
	for _, e := range entries {
		if e.AssumedUntil.IsZero() {
			continue
		}
		for _, builder := range e.skippedOn {
			newest, _ := r.Verdicts.Counted.PreviousSet(uint(builder.Newest))
			if !builder.Silent {
				asked[history.BuildID(newest)] = append(asked[history.BuildID(newest)], e)
			}
		}
	}
	wanted := func(build history.BuildID) bool { return len(asked[build]) > 0 }
	return r.EachStep(wanted, func(build history.BuildID, step history.NamedStep) {
		for _, e := range asked[build] {
			if step.Skipped.Contains(uint32(e.Test.ID)) {
				e.AssumedUntil = time.Time{}
			}
		}
	})
}

// Reason is sentences on why the test is on the list, and on what would take it off.
func (e *QuarantineEntry) Reason() string {
	var parts []string
	if e.Pinned {
		parts = append(parts, "site.toml keeps it on the list.")
	}
	if e.Rate.Flaky > 0 {
		parts = append(parts, fmt.Sprintf("It flaked in %s of runs from %s to %s.", plain.Rate(e.Rate.Flaky, e.Rate.Runs),
			e.Rate.From.Format(time.DateOnly), e.Rate.To.Format(time.DateOnly)))
	}
	switch since := e.SkippedSince.Format(time.DateOnly); {
	case !e.AssumedUntil.IsZero():
		parts = append(parts, fmt.Sprintf("It has not run since %s, and is taken to be skipped, not deleted, until %s.",
			since, e.AssumedUntil.Format(time.DateOnly)))
	case !e.SkippedSince.IsZero():
		parts = append(parts, "It has been skipped since "+since+".")
	}
	switch {
	case e.Fixed:
		parts = append(parts, "Runs show it fixed.")
	case e.RunsToGo > 0:
		parts = append(parts, "To show it fixed takes "+e.Needs()+".")
	}
	return strings.Join(parts, " ")
}

// Needs words the runs that are still to pass.
func (p Proof) Needs() string {
	runs := plain.Count(p.RunsToGo, "more passing run")
	switch {
	case len(p.Lacking) == 0:
		return runs
	case len(p.Lacking) > 2:
		return runs + " over " + plain.Count(len(p.Lacking), "platform")
	}
	return runs + " on " + strings.Join(p.Lacking, " and ")
}

// TestsRunOn returns a test of whether any of some builders has lately run a test, or any at all if there are none.
func (r *Report) TestsRunOn(builders []*Builder) func(history.TestID) bool {
	if len(builders) == 0 {
		builders = r.Builders
	}
	return func(test history.TestID) bool {
		runs := r.History.Runs(test)
		return slices.ContainsFunc(builders, func(b *Builder) bool {
			newest := r.TimeOf(b.Newest)
			builds := r.buildsOf(b, Span{newest.Add(-absentFor), newest.Add(time.Second)})
			return history.Count(runs, builds.first, builds.end) > 0
		})
	}
}
