package state

import (
	"cmp"
	"slices"

	"flakeboard/internal/analysis/parallel"
	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

// EventKind says what happened to a test. The words are promised in `flakeboard export events`.
type EventKind string

// The kinds. A flake is hidden if its test is no longer run, or if retries now cover it.
const (
	Appeared  EventKind = "appeared"
	GotWorse  EventKind = "worse"
	GotBetter EventKind = "better"
	WasFixed  EventKind = "fixed"
	WasHidden EventKind = "hidden"
	CameBack  EventKind = "returned"
	Renamed   EventKind = "renamed"
	Broke     EventKind = "broke"
	Repaired  EventKind = "repaired"
)

// Event is something that happened to a test. "What changed", weeks, quarters, feeds and digests all filter one list.
type Event struct {
	// Time is when the runs first showed the event, in Unix seconds. Window is when it happened, which may be earlier.
	Time   int64
	Window trend.Window
	Kind   EventKind
	// Status is the status that the event gave the test on Builders. It is None for Repaired.
	Status   Status
	Test     history.TestID
	Builders []history.BuilderID
	// Cause had most of the test's flakes on those builders. It is NoCause for Broke and Repaired.
	Cause CauseID
	// First and Last are the first flake since the test was last fixed, and the last flake before the event.
	First, Last history.BuildID
}

func (s *State) listEvents(tests []history.TestID) []Event {
	byTest := make([][]Event, len(tests))
	renamings := s.renamingsByTest()
	parallel.Each(len(tests), func(i int) {
		test := s.OfTest(tests[i]).Summary()
		byTest[i] = slices.Concat(test.flakeEvents(), test.gapEvents(), test.renameEvents(renamings[tests[i]]), test.breakEvents())
		for n := range byTest[i] {
			byTest[i][n].Test = tests[i]
		}
	})
	events := slices.Concat(byTest...)
	slices.SortStableFunc(events, func(a, b Event) int { return cmp.Compare(a.Time, b.Time) })
	return events
}

// flakeEvents returns an event for each phase of a test that is news.
func (s *Summary) flakeEvents() (events []Event) {
	kinds := map[Status]EventKind{
		New: Appeared, Worse: GotWorse, Better: GotBetter, Fixed: WasFixed, Returned: CameBack, Masked: WasHidden,
	}
	for _, phase := range s.Phases {
		kind, isNews := kinds[phase.Status]
		// A status may lapse and come back within one change, when the builders take turns to have most flakes.
		isRepeat := func(e Event) bool {
			return e.Kind == kind && (e.Window == phase.Change.Window || phase.From-e.Time < newsTime && kind != WasFixed && kind != CameBack)
		}
		if !isNews || len(events) > 0 && isRepeat(events[len(events)-1]) {
			continue
		}
		changed := s.Records.filter(func(f *Flake) bool {
			status := PhaseAt(f.Phases, phase.From).Status
			return status != None && (phase.Status == Fixed || !status.Over())
		}, func(*Streak) bool { return false })
		events = append(events, s.newEvent(kind, phase, changed))
	}
	return events
}

// gapEvents returns an event for each time that builders stopped running a test that was flaking there.
// The test may still run and flake on other builders.
func (s *Summary) gapEvents() (events []Event) {
	if s.Records.failures() < 2 {
		return nil
	}
	type start struct {
		Phase
		flake *Flake
	}
	var starts []start
	for _, flake := range s.Records.Flakes {
		for _, phase := range flake.Phases {
			recent := s.Records.state.countUntil(flake.Failures, phase.From) - s.Records.state.countUntil(flake.Failures, phase.From-longestNewsTime)
			if phase.Status != Disabled || recent == 0 {
				continue
			}
			// A test that soon ran again was not hidden. Its builds may just have failed before they reached it.
			state := s.Records.state
			if gap := state.gapAt(flake.Record, phase.From); gap.Resumed == history.NoBuild || state.Order.Starts[gap.Resumed]-phase.From > newsTime {
				starts = append(starts, start{phase, flake})
			}
		}
	}
	slices.SortStableFunc(starts, func(a, b start) int { return cmp.Compare(a.From, b.From) })

	// Builders get the commit that skips a test at different times, so a week of starts is one event.
	for len(starts) > 0 {
		first, stopped, kind := starts[0], Set{state: s.Records.state}, WasHidden
		for ; len(starts) > 0 && starts[0].From-first.From <= leastNewsTime; starts = starts[1:] {
			stopped.Flakes = append(stopped.Flakes, starts[0].flake)
		}
		gap := s.Records.state.gapAt(first.flake.Record, first.From)
		if _, renamed := s.Records.state.NewNames[first.flake.Record.Test]; renamed && gap.Resumed == history.NoBuild {
			kind = Renamed
		}
		events = append(events, s.newEvent(kind, first.Phase, stopped))
	}
	return events
}

// newEvent describes the start of a phase. changed are the flakes that it concerns.
func (s *Summary) newEvent(kind EventKind, phase Phase, changed Set) Event {
	event := Event{
		Time: phase.From, Window: phase.Change.Window, Kind: kind, Status: phase.Status,
		Builders: changed.Builders(), First: s.FirstSeen, Last: s.Records.LastFlakeUntil(phase.From),
	}
	for _, earlier := range s.Phases {
		if earlier.Status == Returned && earlier.From <= phase.From {
			event.First = earlier.Change.Start
		}
	}
	failures := map[CauseID]int{}
	for _, flake := range changed.Flakes {
		failures[flake.Cause] += s.Records.state.countUntil(flake.Failures, phase.From)
	}
	event.Cause = slices.MaxFunc(changed.Causes(), func(a, b CauseID) int { return cmp.Compare(failures[a], failures[b]) })
	return event
}

// breakEvents returns when each regression of a test began, and when the last of its builders passed the test again.
func (s *Summary) breakEvents() (events []Event) {
	var regressions []*verdict.RegressionRecord
	streaks := map[*verdict.RegressionRecord][]*Streak{}
	for _, streak := range s.Records.Streaks {
		if r := streak.Regression; r != nil {
			if streaks[r] == nil {
				regressions = append(regressions, r)
			}
			streaks[r] = append(streaks[r], streak)
		}
	}
	for _, r := range regressions {
		broke := Event{
			Time: never, Window: trend.Window{After: r.LastGood, By: r.FirstBad}, Kind: Broke, Status: Broken,
			Builders: distinct(streaks[r], func(k *Streak) history.BuilderID { return k.Builder }),
			Cause:    NoCause, First: r.FirstBad, Last: r.LastBad,
		}
		for _, streak := range streaks[r] {
			broke.Time = min(broke.Time, s.Records.state.Order.Starts[streak.First])
		}
		events = append(events, broke)
		if pass := s.Records.state.RepairOf(streaks[r]); pass != history.NoBuild {
			repaired := broke
			repaired.Time, repaired.Kind, repaired.Status = s.Records.state.Order.Starts[pass], Repaired, None
			repaired.Window = trend.Window{After: r.LastBad, By: pass}
			events = append(events, repaired)
		}
	}
	return events
}

// RepairOf returns the pass that ended the last of some streaks, or history.NoBuild if any of them has not ended.
func (s *State) RepairOf(streaks []*Streak) history.BuildID {
	last := history.NoBuild
	for _, streak := range streaks {
		if streak.Pass == history.NoBuild {
			return history.NoBuild
		}
		if last == history.NoBuild || s.Order.Position[streak.Pass] > s.Order.Position[last] {
			last = streak.Pass
		}
	}
	return last
}
