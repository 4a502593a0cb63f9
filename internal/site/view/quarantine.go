package view

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"flakeboard/internal/analysis/state"
	"flakeboard/internal/report"
	"flakeboard/internal/site/table"
	"flakeboard/internal/text/plain"
)

const quarantinePath = "quarantine.html"

// Quarantine sums up the list that the quarantine command prints without flags, as templates see it.
type Quarantine struct {
	// Listed counts its tests, of which Skipped are left out by builders on which they flaked.
	Listed, Skipped, Releasable int
	// MinRate is like "1%".
	MinRate string
}

func (v *View) quarantineData() *Quarantine {
	listed := v.quarantine.Listed
	return &Quarantine{
		Listed: len(listed), Releasable: len(v.quarantine.Releasable),
		Skipped: len(keep(listed, func(e quarantined) bool { return !e.SkippedSince.IsZero() })),
		MinRate: strings.Replace(plain.Percent(report.DefaultMinRate), ".0", "", 1),
	}
}

type quarantined = *report.QuarantineEntry

func (q *query) quarantineSummary() listing {
	counts := q.quarantineData()
	return tiles(
		tile("listed", "On the list", numberCell(counts.Listed)),
		tile("skipped", "Already skipped or absent in your CI", numberCell(counts.Skipped)),
		tile("releasable", "Safe to release", numberCell(counts.Releasable)),
	).titled("", q.asOf())
}

func (q *query) quarantineTable() listing {
	return q.quarantineListing(q.quarantine.Listed, "No test is on the list.",
		figure("rate", "Rate", func(e quarantined) table.Cell {
			return headlineCell(e.Rate, "")
		}),
		figure("age", "On the list for", func(e quarantined) table.Cell { return q.ageCell(e.Since) }),
		text("status", "In your CI", skippedCell),
		text("release", "Needed to leave the list", releaseCell),
	)
}

func (q *query) releaseTable() listing {
	entries := slices.SortedStableFunc(slices.Values(q.quarantine.Releasable), func(a, b quarantined) int {
		return cmp.Compare(b.There.QuietRuns, a.There.QuietRuns)
	})
	return q.quarantineListing(entries, "No test is ready to be released.",
		text("last_seen", "Last flake", func(e quarantined) table.Cell { return q.seenCell(e.There.LastSeen) }),
		figure("runs", "Passes since then", func(e quarantined) table.Cell {
			return numberCell(e.There.QuietRuns)
		}),
		text("release", "To do", func(e quarantined) table.Cell {
			switch {
			case e.Pinned:
				return table.Text("Remove it from site.toml")
			case !e.SkippedSince.IsZero():
				return table.Text("Run it again").Over("skipped since " + date(e.SkippedSince))
			case !q.runsStill(e.Test):
				return table.Text("Nothing").Over("the test no longer runs")
			}
			return table.Text("Nothing").Over("the test already runs")
		}),
	)
}

func (v *View) quarantineListing(entries []quarantined, empty string, columns ...column[quarantined]) listing {
	return list(entries, empty, slices.Concat(
		[]column[quarantined]{text("test", "Test", func(e quarantined) table.Cell {
			return testCell(e.Test).Over(listed(e.Test.FlakyPlatforms(), 2))
		})},
		columns,
		[]column[quarantined]{
			text("issue", "Issue", func(e quarantined) table.Cell { return testTrackerCell(e.Test) }),
			text("owner", "Owner", func(e quarantined) table.Cell { return v.ownerCell(e.Test.Owners, e.Issue) }),
			filter("owner", "Owner", func(e quarantined) []string { return v.ownerValues(e.Test.Owners) }),
			filter("platform", "Platform", func(e quarantined) []string { return e.Test.FlakyPlatforms() }),
			filter("issue", "Issue", func(e quarantined) []string {
				return v.tracking(&e.Test.Flake, e.Test.Draft, time.Time{})
			}),
		},
	)...)
}

// ageCell counts the days up to the end of the history.
func (v *View) ageCell(since time.Time) table.Cell {
	if since.IsZero() {
		return table.Text(nothing)
	}
	age := v.End.Sub(since)
	return table.Text(daysTaken(age, false)).Over("since " + date(since)).SortedBy(age.Hours())
}

func skippedCell(e quarantined) table.Cell {
	switch {
	case !e.AssumedUntil.IsZero():
		return labelCell("absent", labelWarning).Over("in no build since " + date(e.SkippedSince))
	case !e.SkippedSince.IsZero():
		return labelCell("skipped", labelWarning).Over(details("since "+date(e.SkippedSince),
			"on "+listed(transform(e.SkippedOn, func(b *report.Builder) string { return b.Name }), 1)))
	case e.There.Phase().Status == state.Disabled:
		return labelCell("not run", labelWarning)
	case e.There.Flaky == 0:
		return table.Text(nothing)
	}
	return labelCell("still runs", labelPlain)
}

func releaseCell(e quarantined) table.Cell {
	needs := when(e.There.RunsToFixed > 0, "%s", plain.Count(e.There.RunsToFixed, "more passing run"))
	if e.Pinned {
		return table.Text("Remove it from site.toml").Over(when(needs != "", "after %s", needs))
	}
	return table.Text(cmp.Or(needs, nothing))
}

// runsStill reports whether any builder on which a test flaked is still building, and still runs the test.
func (v *View) runsStill(test *report.Test) bool {
	return slices.ContainsFunc(test.Records.Flakes, func(f *state.Flake) bool {
		return f.Record.Gap() == nil && !v.Builders[f.Record.Builder].Silent
	})
}
