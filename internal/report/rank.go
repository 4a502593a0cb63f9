package report

import (
	"cmp"
	"slices"

	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/history"
)

// Share is a flake's part in some weeks, and perhaps a place.
type Share struct {
	// Within has the rate at that place or, without one, on the builders where it flakes.
	Within Counts
	// StatusThere is at that place or, without one, at the end of those weeks.
	StatusThere trend.Status
	// hurts is false for a flake that was over before the last of those weeks.
	hurts   bool
	summary bool
}

// Hurts reports whether the flake belongs in a list of what hurts at the end of the weeks.
func (s Share) Hurts() bool { return s.hurts && !s.summary }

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

func (r *Report) shareOf(f *Flake, weeks []*Week, summary bool) Share {
	status := f.Weeks[weeks[len(weeks)-1].Index].Status
	// The flakes behind a headline are named under it, even if they have stopped since.
	latest := weeks[len(weeks)-1:]
	if r.MomentOf(latest[0]).IsZero() {
		latest = r.HeadlineWeeks
	}
	return Share{Within: f.In(weeks), StatusThere: status, hurts: !status.Over() || f.In(latest).Flaky > 0, summary: summary}
}

func compareShares(a, b Share) int {
	return cmp.Or(cmp.Compare(count(a.summary), count(b.summary)), CompareHarm(a.Within, b.Within))
}

// FlakedIn lists the tests that flaked in some consecutive weeks, the most harmful first and job summaries last.
func (r *Report) FlakedIn(weeks []*Week) (rows []Ranked) {
	for i := 0; i < len(r.Tests) && len(weeks) > 0; i++ {
		if share := r.shareOf(&r.Tests[i].Flake, weeks, r.Tests[i].Summary); share.Within.Flaky > 0 {
			rows = append(rows, Ranked{r.Tests[i], share})
		}
	}
	slices.SortStableFunc(rows, func(a, b Ranked) int { return compareShares(a.Share, b.Share) })
	return rows
}

// CausesIn is FlakedIn for causes. It leaves job summaries out.
func (r *Report) CausesIn(weeks []*Week) (rows []RankedCause) {
	for _, cause := range r.Causes {
		if share := r.shareOf(cause.Flake, weeks, cause.IsSummary()); share.Within.Flaky > 0 && !share.summary {
			rows = append(rows, RankedCause{cause, share})
		}
	}
	slices.SortStableFunc(rows, func(a, b RankedCause) int { return compareShares(a.Share, b.Share) })
	return rows
}

// FlakedAt is FlakedIn for one place.
func (r *Report) FlakedAt(place *Place, weeks []*Week) (rows []Ranked) {
	for _, flake := range place.Flakes {
		share := Share{Within: flake.Counts, StatusThere: flake.Status, hurts: !flake.Status.Over(), summary: flake.Test.Summary}
		if len(weeks) < len(r.Weeks) {
			share.Within = r.RunsOf(flake.Test.ID).Between(weeks[0].Start, weeks[len(weeks)-1].End, place.Builders...)
		}
		if share.Within.Flaky > 0 {
			rows = append(rows, Ranked{flake.Test, share})
		}
	}
	slices.SortStableFunc(rows, func(a, b Ranked) int { return compareShares(a.Share, b.Share) })
	return rows
}

// Worst is the ranking of the front page.
func (r *Report) Worst() []RankedCause {
	return slices.DeleteFunc(r.CausesIn(r.RecentTo(len(r.Weeks)-1)), func(row RankedCause) bool { return !row.Hurts() })
}

// rankTests orders the tests by harm, and tells each place which have flaked there.
func (r *Report) rankTests() {
	slices.SortFunc(r.Tests, func(a, b *Test) int {
		return cmp.Or(cmp.Compare(count(a.Summary), count(b.Summary)), CompareHarm(a.Counts, b.Counts), cmp.Compare(a.Name, b.Name))
	})
	for _, test := range r.Tests {
		for _, on := range test.Platforms {
			if on.Flaky > 0 {
				on.Platform.Flakes = append(on.Platform.Flakes, TestCounts{test, on.Counts, on.Status})
			}
		}
		for _, on := range test.builders {
			on.builder.Flakes = append(on.builder.Flakes, TestCounts{test, on.Counts, on.status})
		}
	}
}

// chooseHarm finds whether most builds that flakes fail would have been red anyway, in all or of late.
func (r *Report) chooseHarm() {
	const enough = 20
	var red, failed int
	for id := range r.Verdicts.Failed.EachSet() {
		if r.End.Sub(r.TimeOf(history.BuildID(id))) < 4*week {
			red += count(r.Verdicts.Red.Test(id))
			failed++
		}
	}
	r.RedAnyway = 2*r.Verdicts.Red.Count() < r.Verdicts.Failed.Count() || 2*red < failed && failed >= enough
}
