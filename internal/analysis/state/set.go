package state

import (
	"cmp"
	"slices"

	"flakeboard/internal/history"
)

// Set is a selection from the records, such as one test on one platform. Its Summary combines them.
// The zero Set is empty.
type Set struct {
	state   *State
	Flakes  []*Flake
	Streaks []*Streak
}

// OfTest selects a test's records.
func (s *State) OfTest(test history.TestID) Set {
	set := Set{state: s}
	for i := 0; test != history.NoTest && i < len(s.records[test]); i++ {
		set = set.with(&s.records[test][i], nil)
	}
	return set
}

// OfCause selects a cause's part of the records of all its tests.
func (s *State) OfCause(cause CauseID) Set {
	set, last := Set{state: s}, history.NoTest
	if s.Causes[cause].OfMachine {
		for i := range s.records[history.NoTest] {
			set = set.with(&s.records[history.NoTest][i], []CauseID{cause})
		}
		return set
	}
	for _, failure := range s.Causes[cause].Failures {
		if test := s.Snapshot.Failures[failure].Test; test != last {
			for i := range s.records[test] {
				set = set.with(&s.records[test][i], []CauseID{cause})
			}
			last = test
		}
	}
	return set
}

// with adds the part of a record that belongs to some causes. Nil stands for every cause.
func (s Set) with(record *Record, causes []CauseID) Set {
	for i := range record.Flakes {
		if causes == nil || slices.Contains(causes, record.Flakes[i].Cause) {
			s.Flakes = append(s.Flakes, &record.Flakes[i])
		}
	}
	for i := range record.Streaks {
		if causes == nil || slices.Contains(causes, record.Streaks[i].Cause) {
			s.Streaks = append(s.Streaks, &record.Streaks[i])
		}
	}
	return s
}

// On keeps the records of the wanted builders.
func (s Set) On(wanted func(history.BuilderID) bool) Set {
	return s.filter(
		func(f *Flake) bool { return wanted(f.Record.Builder) }, func(k *Streak) bool { return wanted(k.Builder) })
}

// WithCauses keeps the flakes of some causes, and the breaks that fail in the same way.
func (s Set) WithCauses(causes ...CauseID) Set {
	return s.filter(
		func(f *Flake) bool { return slices.Contains(causes, f.Cause) },
		func(k *Streak) bool { return slices.Contains(causes, k.Cause) })
}

// where keeps the flakes of the wanted records.
func (s Set) where(wanted func(*Record) bool) Set {
	return s.filter(func(f *Flake) bool { return wanted(f.Record) }, func(*Streak) bool { return false })
}

func (s Set) filter(keepFlake func(*Flake) bool, keepStreak func(*Streak) bool) Set {
	kept := Set{state: s.state}
	for _, flake := range s.Flakes {
		if keepFlake(flake) {
			kept.Flakes = append(kept.Flakes, flake)
		}
	}
	for _, streak := range s.Streaks {
		if keepStreak(streak) {
			kept.Streaks = append(kept.Streaks, streak)
		}
	}
	return kept
}

// byPlatform splits the flakes by the platform of their builder.
func (s Set) byPlatform() (sets []Set) {
	for _, platform := range distinct(s.Flakes, func(f *Flake) string { return s.state.platformOf(f.Record.Builder) }) {
		sets = append(sets, s.where(func(r *Record) bool { return s.state.platformOf(r.Builder) == platform }))
	}
	return sets
}

// Builders returns the builders of the flakes, in rising order.
func (s Set) Builders() []history.BuilderID {
	return distinct(s.Flakes, func(f *Flake) history.BuilderID { return f.Record.Builder })
}

// Tests returns the tests of the flakes, in rising order.
func (s Set) Tests() []history.TestID {
	return distinct(s.Flakes, func(f *Flake) history.TestID { return f.Record.Test })
}

// Causes returns the causes of the flakes, in rising order.
func (s Set) Causes() []CauseID { return distinct(s.Flakes, func(f *Flake) CauseID { return f.Cause }) }

func distinct[Item any, Key cmp.Ordered](items []Item, keyOf func(Item) Key) []Key {
	keys := make([]Key, len(items))
	for i, item := range items {
		keys[i] = keyOf(item)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Failures returns the flaky failures, by their index in Snapshot.Failures, in no particular order.
func (s Set) Failures() (failures []int32) {
	for _, flake := range s.Flakes {
		failures = append(failures, flake.Failures...)
	}
	return failures
}

// failures counts the flaky failures.
func (s Set) failures() (n int) {
	for _, flake := range s.Flakes {
		n += len(flake.Failures)
	}
	return n
}

// seen returns the builds of the first and the last flaky failure, or history.NoBuild twice.
func (s Set) seen() (first, last history.BuildID) {
	first = history.NoBuild
	for _, flake := range s.Flakes {
		position := s.state.Order.Position
		if oldest := s.state.buildOf(flake.Failures[0]); first == history.NoBuild || position[oldest] < position[first] {
			first = oldest
		}
	}
	return first, s.LastFlakeUntil(never)
}

// LastFlakeUntil returns the build of the last flaky failure up to and including a time, or history.NoBuild.
func (s Set) LastFlakeUntil(time int64) history.BuildID {
	last := history.NoBuild
	for _, flake := range s.Flakes {
		if n := s.state.countUntil(flake.Failures, time); n > 0 {
			build, position := s.state.buildOf(flake.Failures[n-1]), s.state.Order.Position
			if last == history.NoBuild || position[build] > position[last] {
				last = build
			}
		}
	}
	return last
}

// ActiveAt keeps the flakes that had begun and were not over at a time.
func (s Set) ActiveAt(time int64) Set {
	return s.filter(func(f *Flake) bool {
		status := PhaseAt(f.Phases, time).Status
		return status != None && !status.Over()
	}, func(*Streak) bool { return false })
}

// Broken returns the streaks in which the tests are broken now.
func (s Set) Broken(caution Caution) []*Streak {
	return s.filter(func(*Flake) bool { return false }, func(k *Streak) bool { return k.IsBroken(caution) }).Streaks
}
