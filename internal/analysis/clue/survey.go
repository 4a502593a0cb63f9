package clue

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/history"
)

// marks picks out some builds.
type marks func(history.BuildID) bool

// search is the work on one flake.
type search struct {
	*Finder
	Flake
	builders []builderRuns
	// given are the marks of the clues found so far. Only runs with the same marks are compared with each other.
	given []marks
}

// builderRuns are a flake's runs on a builder where it has flaked. They lie in [first, end).
type builderRuns struct {
	first, end history.BuildID
	runs       int
	flakes     []history.BuildID
}

func (f *Finder) newSearch(flake Flake) *search {
	s := &search{Finder: f, Flake: flake}
	for id := range flake.Flaky.EachSet() {
		build := history.BuildID(id)
		if len(s.builders) == 0 || build >= s.builders[len(s.builders)-1].end {
			builder := &f.Snapshot.Builders[f.Snapshot.Builds[build].Builder]
			first, _ := flake.Runs.NextSet(uint(builder.First))
			last, _ := flake.Runs.PreviousSet(uint(builder.End - 1))
			s.builders = append(s.builders, builderRuns{
				first: history.BuildID(first), end: history.BuildID(last + 1),
				runs: history.Count(flake.Runs, builder.First, builder.End),
			})
		}
		on := &s.builders[len(s.builders)-1]
		on.flakes = append(on.flakes, build)
	}
	return s
}

// eachRun visits the runs in [first, end).
func (s *search) eachRun(first, end history.BuildID, visit func(build history.BuildID, flaked bool)) {
	for build := first; build < end; build++ {
		if s.Runs.Test(uint(build)) {
			visit(build, s.Flaky.Test(uint(build)))
		}
	}
}

// tally calls add for each run on the flake's builders, from the first flaky failure to the last.
func (s *search) tally(add func(history.BuildID, stats.Rate)) {
	from, to := int64(history.End), int64(history.Beginning)
	for _, on := range s.builders {
		from, to = min(from, s.Order.Starts[on.flakes[0]]), max(to, s.Order.Starts[on.flakes[len(on.flakes)-1]])
	}
	for _, on := range s.builders {
		first, end := s.Order.Between(s.Snapshot.Builds[on.first].Builder, from, to+1)
		s.eachRun(first, end, func(build history.BuildID, flaked bool) {
			run := stats.Rate{Runs: 1}
			if flaked {
				run.Flaky = 1
			}
			add(build, run)
		})
	}
}

// lane is the runs of one builder in one period, in order. flakes holds the indexes of the flaky runs.
type lane struct {
	period int64
	runs   []history.BuildID
	flakes []int
}

// survey is the lanes that have a flake, ordered by period. A lane without a flake is no evidence.
type survey []lane

// survey divides the usable runs into periods of whole cycles, given in seconds. Without a cycle it goes by the order
// of the builds, so that it needs no times.
func (s *search) survey(cycle int64, usable marks) (lanes survey) {
	clock := func(build history.BuildID) int64 { return int64(s.Order.Position[build]) }
	if cycle > 0 {
		clock = func(build history.BuildID) int64 { return s.Order.Starts[build] }
	}
	length := s.periodLength(cycle, clock)
	for _, on := range s.builders {
		end := on.first
		for _, flake := range on.flakes {
			if flake < end || !usable(flake) {
				continue
			}
			period := clock(flake) / length
			firstIn := func(period int64) history.BuildID {
				return end + history.BuildID(sort.Search(int(on.end-end), func(i int) bool {
					return clock(end+history.BuildID(i))/length >= period
				}))
			}
			first := s.afterStreak(on, firstIn(period))
			end = firstIn(period + 1)
			lanes = append(lanes, s.lanesOf(period, first, end, usable)...)
		}
	}
	slices.SortStableFunc(lanes, func(a, b lane) int { return cmp.Compare(a.period, b.period) })
	return lanes
}

// periodLength picks a length that suits the builders with most flakes. All builders use the same periods,
// since one bad hour may affect them all.
func (s *search) periodLength(cycle int64, clock func(history.BuildID) int64) int64 {
	var logs, flakes float64
	for _, on := range s.builders {
		runs, n := float64(cycleRuns), float64(len(on.flakes))
		if cycle == 0 {
			runs = min(max(periodFlakes*float64(on.runs)/n, fewestPeriodRuns), mostPeriodRuns)
		}
		logs += n * math.Log(runs*float64(clock(on.end-1)-clock(on.first)+1)/float64(on.runs))
		flakes += n
	}
	cycle = max(cycle, 1)
	return cycle * int64(math.Ceil(math.Exp(logs/flakes)/float64(cycle)))
}

// afterStreak skips the end of a streak that began before a build, so that it counts in one period only.
func (s *search) afterStreak(on builderRuns, first history.BuildID) history.BuildID {
	if first == on.first {
		return first
	}
	run, ok := s.Runs.PreviousSet(uint(first - 1))
	for ok && s.Flaky.Test(run) && first < on.end {
		run, ok = s.Runs.NextSet(run + 1)
		first = history.BuildID(run + 1)
	}
	if !ok {
		return on.end
	}
	return first
}

func (s *search) lanesOf(period int64, first, end history.BuildID, usable marks) []lane {
	lanes := make([]lane, 1<<len(s.given))
	lanes[0].runs = make([]history.BuildID, 0, max(0, end-first))
	s.eachRun(first, end, func(build history.BuildID, flaked bool) {
		if !usable(build) {
			return
		}
		alike := 0
		for i, given := range s.given {
			if given(build) {
				alike |= 1 << i
			}
		}
		l := &lanes[alike]
		if flaked {
			l.flakes = append(l.flakes, len(l.runs))
		}
		l.period, l.runs = period, append(l.runs, build)
	})
	return slices.DeleteFunc(lanes, func(l lane) bool { return len(l.flakes) == 0 || len(l.flakes) == len(l.runs) })
}
