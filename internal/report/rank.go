package report

import (
	"slices"

	"flakeboard/internal/analysis/trend"
)

// Ranked is a flaky test within some weeks, and perhaps a place.
type Ranked struct {
	*Test
	// Within has the rate at that place or, without one, on the builders where the test flakes.
	Within Counts
	// StatusThere is at that place or, without one, at the end of those weeks.
	StatusThere trend.Status
}

// FlakedIn lists the tests that flaked in some consecutive weeks, the most harmful first.
func (r *Report) FlakedIn(weeks []*Week) []Ranked {
	var rows []Ranked
	for _, test := range r.Tests {
		row := Ranked{Test: test}
		for _, w := range weeks {
			in := test.Weeks[w.Index]
			in.Rate = in.Here
			row.Within = row.Within.Plus(in.Counts)
			row.StatusThere = in.Status
		}
		rows = append(rows, row)
	}
	return byHarm(rows)
}

// FlakedAt lists the tests that flaked at a place in some consecutive weeks, the most harmful first.
func (r *Report) FlakedAt(place *Place, weeks []*Week) []Ranked {
	var rows []Ranked
	for _, flake := range place.Flakes {
		row := Ranked{Test: flake.Test, Within: flake.Counts}
		for _, on := range flake.Test.Platforms {
			if on.Platform == place.Builders[0].Platform {
				row.StatusThere = on.Status
			}
		}
		if len(weeks) < len(r.Weeks) {
			row.Within = r.RunsOf(row.ID).Between(weeks[0].Start, weeks[len(weeks)-1].End, place.Builders...)
		}
		rows = append(rows, row)
	}
	return byHarm(rows)
}

func byHarm(rows []Ranked) []Ranked {
	rows = slices.DeleteFunc(rows, func(row Ranked) bool { return row.Within.Flaky == 0 })
	slices.SortStableFunc(rows, func(a, b Ranked) int { return CompareHarm(a.Within, b.Within) })
	return rows
}

// StillActive drops the flakes that are over, for a list of what hurts now.
func StillActive(rows []Ranked) []Ranked {
	return slices.DeleteFunc(rows, func(row Ranked) bool { return row.StatusThere.Over() })
}

// Worst is the ranking of the front page.
func (r *Report) Worst() []Ranked {
	return StillActive(r.FlakedIn(r.Weeks[max(0, len(r.Weeks)-RecentWeeks):]))
}
