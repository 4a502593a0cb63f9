package report

import (
	"maps"
	"slices"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/history"
)

// extraRuns counts the repetitions of a flake's tests beyond the first in each build.
type extraRuns struct {
	// builds are in order, and sums[n] adds up the first n of them.
	builds []history.BuildID
	sums   []stats.Rate
}

// newExtraRuns takes the flaky failures by their index. For several tests, the highest counts of a build are used.
func newExtraRuns(s *history.Snapshot, tests []history.TestID, runs *trend.Runs, flakes []int32) extraRuns {
	byBuild := map[history.BuildID]stats.Rate{}
	for _, test := range tests {
		for _, repeat := range s.RepeatsOf(test) {
			if runs.Runs.Test(uint(repeat.Build)) {
				byBuild[repeat.Build] = stats.Rate{Runs: max(byBuild[repeat.Build].Runs, int(repeat.Runs)-1)}
			}
		}
	}
	for _, i := range flakes {
		f := &s.Failures[i]
		if extra, ok := byBuild[f.Build]; ok {
			extra.Flaky = max(extra.Flaky, int(s.RepetitionsOf(f).Failed)-1)
			byBuild[f.Build] = extra
		}
	}
	e := extraRuns{builds: slices.Sorted(maps.Keys(byBuild)), sums: []stats.Rate{{}}}
	for n, build := range e.builds {
		e.sums = append(e.sums, e.sums[n].Plus(byBuild[build]))
	}
	return e
}

// between counts the builds with first <= id < end.
func (e *extraRuns) between(first, end history.BuildID) stats.Rate {
	from, _ := slices.BinarySearch(e.builds, first)
	to, _ := slices.BinarySearch(e.builds, end)
	return e.sums[max(from, to)].Minus(e.sums[from])
}
