package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"flakeboard/internal/analysis/parallel"
	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// QuarantineOptions choose a list.
type QuarantineOptions struct {
	// Builders will use the list. Without any, the list is for the whole farm.
	Builders []*Builder
	MinRate  float64
}

// Quarantine is the tests that a runner should leave out. Each list has the most harmful test first.
type Quarantine struct {
	Listed []*QuarantineEntry
	// Releasable tests are fixed: recently, or while a builder or site.toml still leaves them out.
	Releasable []*QuarantineEntry
}

// QuarantineEntry is a test that is on the list, or was on it.
type QuarantineEntry struct {
	Test *Test
	// There is the test's state on the builders that the list is for, and Rate is its headline rate there.
	There Stats
	Rate  Headline
	// Issue tracks the flake, or is nil.
	Issue *Issue
	// Since is when the test qualified for the list. It is zero if only site.toml puts the test there.
	Since time.Time
	// SkippedSince is set while the builders that had most of its flakes leave the test out. They are SkippedOn.
	SkippedSince time.Time
	SkippedOn    []*Builder
	// AssumedUntil is set if no build names the test any more. From that time on, the test counts as deleted.
	AssumedUntil time.Time
	// Pinned means that site.toml keeps the test on the list.
	Pinned bool
}

// Quarantine works out a list.
func (c *Catalog) Quarantine(options QuarantineOptions) (q Quarantine, err error) {
	entries := make([]*QuarantineEntry, len(c.Tests))
	parallel.Each(len(c.Tests), func(i int) { entries[i] = quarantineEntry(c, c.Tests[i], options) })
	entries = filter(entries, func(e *QuarantineEntry) bool { return e != nil })
	if err := findNamedSkips(c.past, entries); err != nil {
		return q, err
	}
	for _, e := range entries {
		if isDeleted := !e.AssumedUntil.IsZero() && e.AssumedUntil.Before(c.past.End); isDeleted && !e.Pinned {
			continue
		} else if isDeleted {
			e.AssumedUntil = time.Time{}
		}
		if e.Pinned || !e.IsFixed() {
			q.Listed = append(q.Listed, e)
		}
		if e.IsFixed() {
			q.Releasable = append(q.Releasable, e)
		}
	}
	slices.SortStableFunc(q.Listed, func(a, b *QuarantineEntry) int { return CompareHarm(a.Rate.Counts, b.Rate.Counts) })
	return q, nil
}

// findNamedSkips clears AssumedUntil if a builder's newest build names the test as skipped, so that it still exists.
func findNamedSkips(p *Past, entries []*QuarantineEntry) error {
	asked := map[history.BuildID][]*QuarantineEntry{}
	for _, e := range entries {
		for _, builder := range e.SkippedOn {
			if newest, _ := p.Verdicts.Counted.PreviousSet(uint(builder.Newest)); !builder.Silent && !e.AssumedUntil.IsZero() {
				asked[history.BuildID(newest)] = append(asked[history.BuildID(newest)], e)
			}
		}
	}
	wanted := func(build history.BuildID) bool { return len(asked[build]) > 0 }
	return p.EachStep(wanted, func(build history.BuildID, step history.NamedStep) {
		for _, e := range asked[build] {
			if step.Skipped.Contains(uint32(e.Test.ID)) {
				e.AssumedUntil = time.Time{}
			}
		}
	})
}

// Reason says in sentences why the test is on the list, and what would take it off.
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
		parts = append(parts, fmt.Sprintf("It has not run since %s. It will count as deleted from %s.",
			since, e.AssumedUntil.Format(time.DateOnly)))
	case !e.SkippedSince.IsZero():
		parts = append(parts, "It has been skipped since "+since+".")
	}
	switch {
	case e.IsFixed():
		parts = append(parts, "It is fixed.")
	case e.There.RunsToFixed > 0:
		parts = append(parts, "It will count as fixed after "+plain.Count(e.There.RunsToFixed, "more passing run")+".")
	}
	return strings.Join(parts, " ")
}

// TestsRunOn returns a function that reports whether any of some builders has run a test recently.
// Without builders, it looks at all builders.
func (c *Catalog) TestsRunOn(builders []*Builder) func(history.TestID) bool {
	if len(builders) == 0 {
		builders = c.places.Builders
	}
	return func(test history.TestID) bool {
		runs := c.past.History.Runs(test)
		return slices.ContainsFunc(builders, func(b *Builder) bool {
			newest := c.past.TimeOf(b.Newest)
			builds := c.past.buildsOf(b.ID, Span{newest.Add(-absentFor), newest.Add(time.Second)})
			return history.Count(runs, builds.first, builds.end) > 0
		})
	}
}
