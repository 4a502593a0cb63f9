package state

import (
	"slices"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/history"
)

// Summary is what is true of a Set. The rules are the same for a test, a platform, a cause and an issue:
//
//   - First seen is the earliest flaky failure, and last seen is the latest.
//   - The set is broken if any record is broken.
//   - The set is fixed only if every flake is fixed. It is disabled if every flake is fixed or disabled.
//   - Otherwise it has the status of the active flakes that had most of the recent failures.
type Summary struct {
	Records Set
	// Status is at the end of the history.
	Status Status
	// FirstSeen and LastSeen are history.NoBuild without a flaky failure.
	FirstSeen, LastSeen history.BuildID
	// Phases are those of the flakes alone. They leave out the times in which a test was broken.
	Phases []Phase
	// RunsToFixed is how many more passes would make the set fixed, or zero if there is no useful figure.
	RunsToFixed int
}

// Summary combines the records.
func (s Set) Summary() Summary {
	sum := Summary{Records: s, Phases: s.combinePhases()}
	sum.FirstSeen, sum.LastSeen = s.seen()
	sum.Status = sum.At(never)
	for _, flake := range s.Flakes {
		if status := PhaseAt(flake.Phases, never).Status; status == None || status == Fixed {
			continue
		}
		if sum.RunsToFixed = max(sum.RunsToFixed, flake.RunsToFixed); flake.RunsToFixed == 0 {
			sum.RunsToFixed = 0
			break
		}
	}
	return sum
}

// At returns the status at a time, in Unix seconds.
func (s *Summary) At(time int64) Status {
	if slices.ContainsFunc(s.Records.Streaks, func(k *Streak) bool { return s.Records.state.WasBroken(k, time) }) {
		return Broken
	}
	return PhaseAt(s.Phases, time).Status
}

// Phase returns the present phase of the flakes. Its status differs from Status only if a test is broken.
func (s *Summary) Phase() Phase { return PhaseAt(s.Phases, never) }

// Onset is the window in which the flake began. Its After is history.NoBuild if the runs show no onset.
func (s *Summary) Onset() trend.Window {
	for _, flake := range s.Records.Flakes {
		for _, change := range flake.Changes {
			if change.Kind == trend.Onset && change.Window.By == s.FirstSeen {
				return change.Window
			}
		}
	}
	return trend.Window{After: history.NoBuild, By: s.FirstSeen}
}

// Window is when the latest change happened: the newest break, or else the change that began the present phase.
func (s *Summary) Window() trend.Window {
	window := trend.Window{After: history.NoBuild, By: history.NoBuild}
	for _, streak := range s.Records.Broken(Proven) {
		onset, position := streak.Onset(), s.Records.state.Order.Position
		if window.By == history.NoBuild || position[onset.By] > position[window.By] {
			window = onset
		}
	}
	if change := s.Phase().Change; change != nil && s.Status != Broken {
		return change.Window
	}
	return window
}

// combinePhases returns the phases of the whole set.
func (s Set) combinePhases() (phases []Phase) {
	var times []int64
	for _, flake := range s.Flakes {
		for _, phase := range flake.Phases {
			times = append(times, phase.From)
		}
	}
	if len(times) == 0 {
		return nil
	}
	slices.Sort(times)
	first, _ := s.seen()
	firstSeen, end := s.state.Order.Starts[first], s.state.Snapshot.End.Unix()
	times = insert(slices.Compact(times), max(times[0], firstSeen+longestNewsTime))

	// A set has returned if it flakes again after it was fixed. That is news for a while, like any other change.
	var comeback *trend.Change
	var comebackUntil int64
	moved := map[*trend.Change]bool{}
	for i := 0; i < len(times) && times[i] <= end; i++ {
		phase, previous := s.combineAt(times[i], firstSeen), PhaseAt(phases, never)
		if phase.Status == Worse || phase.Status == Better {
			if _, known := moved[phase.Change]; !known {
				moved[phase.Change] = s.rateMoved(phase)
			}
			if !moved[phase.Change] {
				phase.Status, phase.Change = Steady, nil
			}
		}
		if previous.Status.Over() && !phase.Status.Over() {
			if comeback = s.comebackAt(times[i], previous); comeback != nil {
				comebackUntil = s.state.newsUntil(comeback, s.state.Snapshot.Builds[comeback.Start].Builder)
				times = insert(times, comebackUntil)
			}
		}
		if comeback != nil && times[i] < comebackUntil && !phase.Status.Over() && phase.Status != Masked {
			phase.Status, phase.Change = Returned, comeback
		}
		if phase.Status != previous.Status {
			phases = append(phases, phase)
		}
	}
	return phases
}

// rateMoved reports whether the rate of the whole set went the way that a phase says. For example, a test is not
// worse if one of its causes grew while another cause went away.
func (s Set) rateMoved(phase Phase) bool {
	starts := s.state.Order.Starts
	start := starts[phase.Change.Start]
	before := s.rateBetween(starts[phase.Change.Previous], start)
	since := s.rateBetween(start, starts[phase.Change.Shown]+longestNewsTime)
	if phase.Status == Better {
		before, since = since, before
	}
	return before.Runs > 0 && since.Value() >= leastSetShift*before.Value()
}

// rateBetween is the flaky failures among the runs of the set's records, in [from, to).
func (s Set) rateBetween(from, to int64) (rate stats.Rate) {
	for i, flake := range s.Flakes {
		rate.Flaky += s.state.countUntil(flake.Failures, to-1) - s.state.countUntil(flake.Failures, from-1)
		if i > 0 && s.Flakes[i-1].Record == flake.Record {
			continue
		}
		low, high := s.state.Order.Between(flake.Record.Builder, from, to)
		if flake.Record.Test == history.NoTest {
			rate.Runs += int(high - low)
			continue
		}
		for first, end := range s.state.Snapshot.Spans(flake.Record.Test) {
			if first < high && end > low {
				rate.Runs += history.Count(s.state.Counted, max(first, low), min(end, high))
			}
		}
	}
	return rate
}

func insert(times []int64, time int64) []int64 {
	if at, found := slices.BinarySearch(times, time); !found {
		return slices.Insert(times, at, time)
	}
	return times
}

// combineAt returns the phase of the set at a time. The set first flaked at firstSeen.
func (s Set) combineAt(time, firstSeen int64) Phase {
	var latest [Broken]Phase
	statuses := 0
	for _, flake := range s.Flakes {
		phase := s.asPartOfSet(PhaseAt(flake.Phases, time), time, firstSeen)
		known := &latest[phase.Status]
		if known.Status == None && phase.Status != None && !phase.Status.Over() {
			statuses++
		}
		if known.Status == None || phase.From > known.From {
			*known = phase
		}
	}
	if statuses == 0 && latest[Disabled].Status == Disabled {
		return Phase{time, Disabled, latest[Disabled].Change}
	}
	if statuses == 0 {
		return Phase{time, Fixed, s.stopAt(time, latest[Fixed].Change)}
	}

	var recent [Broken]int
	for i := 0; statuses > 1 && i < len(s.Flakes); i++ {
		flake := s.Flakes[i]
		status := s.asPartOfSet(PhaseAt(flake.Phases, time), time, firstSeen).Status
		recent[status] += s.state.countUntil(flake.Failures, time) - s.state.countUntil(flake.Failures, time-longestNewsTime)
	}
	best := None
	for _, status := range [...]Status{Steady, New, Worse, Better, Masked} {
		if latest[status].Status == status && (best == None || recent[status] > recent[best]) {
			best = status
		}
	}
	return Phase{time, best, latest[best].Change}
}

// asPartOfSet says what a flake's phase means for a set that first flaked at firstSeen. A flake that is new on one
// platform makes an older set worse, and not new.
func (s Set) asPartOfSet(phase Phase, time, firstSeen int64) Phase {
	switch {
	case phase.Status != New:
	case s.state.Order.Starts[phase.Change.Start] > firstSeen+newsTime:
		phase.Status = Worse
	case time >= firstSeen+longestNewsTime:
		phase.Status, phase.Change = Steady, nil
	}
	return phase
}

// stopAt returns a stop whose window starts at the set's own last flake.
func (s Set) stopAt(time int64, pooled *trend.Change) *trend.Change {
	stop := *pooled
	stop.Window.After = s.LastFlakeUntil(time)
	if position := s.state.Order.Position; position[stop.Window.By] < position[stop.Window.After] {
		stop.Window.By = stop.Shown
	}
	return &stop
}

// comebackAt returns the change with which a set that was over became active again. It is nil if the set only runs
// again after it was disabled.
func (s Set) comebackAt(time int64, over Phase) *trend.Change {
	build := s.LastFlakeUntil(time)
	wasDisabledHere := func(f *Flake) bool {
		return f.Record.Builder == s.state.Snapshot.Builds[build].Builder && PhaseAt(f.Phases, time-1).Status == Disabled
	}
	if s.state.Order.Starts[build] != time || slices.ContainsFunc(s.Flakes, wasDisabledHere) {
		return nil
	}
	for _, flake := range s.Flakes {
		for _, change := range flake.Changes {
			if change.Kind == trend.Return && change.Shown == build {
				return change
			}
		}
	}
	return &trend.Change{
		Kind: trend.Return, Window: trend.Window{After: history.NoBuild, By: build},
		Previous: over.Change.Start, Start: build, Shown: build,
	}
}
