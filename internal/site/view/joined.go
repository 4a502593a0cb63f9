package view

import (
	"cmp"
	"slices"
	"time"

	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/text/plain"
)

// maxJoined keeps the Sources page short. A test's own page lists all its former names.
const maxJoined = 100

// Joined is the tests that changed the same part of their names on one day.
type Joined struct {
	// Day is like "2026-03-31", and Tests is like "12 tests".
	Day, Tests string
	// Old and New are the names of one of the tests.
	Old, New string
}

func (v *View) joined() (rows []Joined) {
	type change struct{ day, from, to string }
	index, tests := map[change]int{}, map[change]int{}
	for _, former := range v.History.FormerNames {
		if former.Detected == nil {
			continue
		}
		key := change{day: v.TimeOf(former.Detected.By).Format(time.DateOnly)}
		_, key.from, key.to = testname.Difference(former.Name, former.Detected.To)
		if tests[key]++; tests[key] == 1 {
			index[key] = len(rows)
			rows = append(rows, Joined{Day: key.day, Old: former.Name, New: former.Detected.To})
		}
		rows[index[key]].Tests = plain.Count(tests[key], "test")
	}
	slices.SortStableFunc(rows, func(a, b Joined) int { return cmp.Compare(b.Day, a.Day) })
	return rows[:min(len(rows), maxJoined)]
}
