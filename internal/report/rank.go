package report

import (
	"cmp"
	"slices"
	"time"

	"flakeboard/internal/analysis/state"
)

// Share is a flake's part in some weeks, and perhaps in one place.
type Share struct {
	// Within has the rate in that place or, without a place, on the builders where the flake occurs.
	Within Counts
	// StatusThere is the status in that place, at the end of those weeks.
	StatusThere state.Status

	// hurts is false for a flake that was over before the last of those weeks.
	hurts, isSummary bool
}

// Hurts reports whether the flake belongs in a list of what hurts at the end of the weeks.
func (s Share) Hurts() bool { return s.hurts && !s.isSummary }

// Ranked is a flaky test, and its share.
type Ranked struct {
	*Test
	Share
}

// RankedCause is a cause, and its share.
type RankedCause struct {
	*Cause
	Share
}

// isActiveAt reports whether the flake was not over at a moment, whether or not a test was also broken.
func (m *Stats) isActiveAt(moment time.Time) bool {
	return !state.PhaseAt(m.Phases, unix(moment)).Status.Over()
}

func (c *Catalog) shareOf(f *Flake, weeks []*Week, isSummary bool) Share {
	share := Share{Within: f.In(weeks), isSummary: isSummary}
	if share.Within.Flaky == 0 {
		return share
	}
	newest := weeks[len(weeks)-1:]
	moment := c.calendar.MomentOf(newest[0])
	if moment.IsZero() {
		newest = c.calendar.HeadlineWeeks // The flakes that the headline counts are listed, even if they have stopped.
	}
	share.StatusThere, share.hurts = f.At(unix(moment)), f.isActiveAt(moment) || f.In(newest).Flaky > 0
	return share
}

// ShareOn narrows a flake's share of some consecutive weeks to one platform.
func (c *Calendar) ShareOn(share Share, runs *Runs, on *TestPlatform, weeks []*Week) Share {
	span, moment := SpanOf(weeks), c.MomentOf(weeks[len(weeks)-1])
	share.Within, share.StatusThere = runs.Between(span.Start, span.End, on.builders...), on.At(unix(moment))
	return share
}

// CompareShares orders shares by harm, the most harmful first and job summaries last.
func CompareShares(a, b Share) int {
	return cmp.Or(count(a.isSummary)-count(b.isSummary), CompareHarm(a.Within, b.Within))
}

// FlakedIn lists the tests that flaked in some consecutive weeks, the most harmful first and job summaries last.
func (c *Catalog) FlakedIn(weeks []*Week) (rows []Ranked) {
	for _, test := range c.Tests {
		if share := c.shareOf(&test.Flake, weeks, test.IsSummary); share.Within.Flaky > 0 {
			rows = append(rows, Ranked{test, share})
		}
	}
	slices.SortStableFunc(rows, func(a, b Ranked) int { return CompareShares(a.Share, b.Share) })
	return rows
}

// CausesIn is FlakedIn for causes. It leaves job summaries out.
func (c *Catalog) CausesIn(weeks []*Week) (rows []RankedCause) {
	for _, cause := range c.Causes {
		if share := c.shareOf(cause.Flake, weeks, cause.IsSummary()); share.Within.Flaky > 0 && !share.isSummary {
			rows = append(rows, RankedCause{cause, share})
		}
	}
	slices.SortStableFunc(rows, func(a, b RankedCause) int { return CompareShares(a.Share, b.Share) })
	return rows
}

// FlakedAt is FlakedIn for one platform or builder.
func (c *Catalog) FlakedAt(place *Place, weeks []*Week) (rows []Ranked) {
	for _, row := range place.Flakes {
		if len(weeks) < len(c.calendar.Weeks) {
			span := SpanOf(weeks)
			row.Within = c.past.RunsOf(row.ID).Between(span.Start, span.End, place.Builders...)
		}
		if row.Within.Flaky > 0 {
			rows = append(rows, row)
		}
	}
	slices.SortStableFunc(rows, func(a, b Ranked) int { return CompareShares(a.Share, b.Share) })
	return rows
}

// Worst is the ranking of the front page.
func (c *Catalog) Worst() []RankedCause {
	return filter(c.CausesIn(c.calendar.FrontWeeks), RankedCause.Hurts)
}

// rank orders the tests and the causes by harm, and tells each place which tests have flaked there.
func (c *Catalog) rank() {
	slices.SortFunc(c.Tests, func(a, b *Test) int {
		return cmp.Or(count(a.IsSummary)-count(b.IsSummary), CompareHarm(a.Counts, b.Counts), cmp.Compare(a.Name, b.Name))
	})
	slices.SortFunc(c.Causes, func(a, b *Cause) int {
		return cmp.Or(count(a.IsSummary())-count(b.IsSummary()), CompareHarm(a.Counts, b.Counts),
			cmp.Compare(a.Lead().Name, b.Lead().Name), cmp.Compare(a.Key, b.Key))
	})
	for _, test := range c.Tests {
		add := func(place *Place, counts Counts, there state.Summary) {
			share := Share{counts, there.Status, !there.Phase().Status.Over(), test.IsSummary}
			place.Flakes = append(place.Flakes, Ranked{test, share})
		}
		for _, on := range test.Platforms {
			if on.Flaky > 0 {
				add(&on.Platform.Place, on.Counts, on.Summary)
			}
		}
		for _, builder := range test.builders {
			add(&builder.Place, c.past.RunsOf(test.ID).On(builder), test.Records.On(isAmong(builder.Builders)).Summary())
		}
	}
}
