package state

import (
	"slices"
	"sort"

	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/history"
)

// phasesOf turns a flake's changes and its record's gaps into phases.
func (s *State) phasesOf(flake *Flake) (phases []Phase) {
	failures := s.counted(flake.Failures)
	if len(failures) == 0 {
		return nil
	}
	// The status can change only at these times.
	times := []int64{s.timeOf(failures[0])}
	for _, change := range flake.Changes {
		shown := s.Order.Starts[change.Shown]
		times = append(times, shown, s.newsUntil(change, flake.Record.Builder))
		if next := s.countUntil(failures, shown); next < len(failures) {
			times = append(times, s.timeOf(failures[next]))
		}
	}
	for _, gap := range flake.Record.Gaps {
		if times = append(times, s.Order.Starts[gap.By]); gap.Resumed != history.NoBuild {
			times = append(times, s.Order.Starts[gap.Resumed])
		}
	}
	slices.Sort(times)

	for _, time := range times {
		if time < s.timeOf(failures[0]) || time > s.Snapshot.End.Unix() {
			continue
		}
		phase := s.phaseAt(flake, s.timeOf(failures[s.countUntil(failures, time)-1]), time)
		if len(phases) == 0 || phases[len(phases)-1].Status != phase.Status {
			phases = append(phases, phase)
		}
	}
	return phases
}

// phaseAt gives a flake's status at a time, given the time of its last failure until then. The first rule that
// applies wins: fixed, disabled, masked, new, the latest rise or fall, steady.
func (s *State) phaseAt(flake *Flake, lastFailure, time int64) Phase {
	latest := map[trend.Kind]*trend.Change{}
	for _, change := range flake.Changes {
		shown, kind := s.Order.Starts[change.Shown], change.Kind
		switch {
		case shown > time:
		case kind == trend.Stop:
			if lastFailure < shown {
				return Phase{time, Fixed, change}
			}
		case kind == trend.Masking:
			latest[kind] = change
		case time < s.newsUntil(change, flake.Record.Builder):
			if kind == trend.Fall {
				kind = trend.Rise
			}
			if latest[kind] == nil || s.Order.Starts[change.Start] > s.Order.Starts[latest[kind].Start] {
				latest[kind] = change
			}
		}
	}
	switch gap, shift := s.gapAt(flake.Record, time), latest[trend.Rise]; {
	case gap != nil:
		return Phase{time, Disabled, &trend.Change{Window: gap.Window, Previous: gap.After, Start: gap.By, Shown: gap.By}}
	case latest[trend.Masking] != nil:
		return Phase{time, Masked, latest[trend.Masking]}
	case latest[trend.Onset] != nil:
		return Phase{time, New, latest[trend.Onset]}
	case shift != nil && shift.Kind == trend.Rise:
		return Phase{time, Worse, shift}
	case shift != nil:
		return Phase{time, Better, shift}
	}
	return Phase{From: time, Status: Steady}
}

// newsUntil returns the time at which a change stops being news on a builder.
func (s *State) newsUntil(change *trend.Change, builder history.BuilderID) int64 {
	start, shown := s.Order.Starts[change.Start], s.Order.Starts[change.Shown]
	until := shown + longestNewsTime
	if first, end := s.Order.Between(builder, start, history.End); first+newsBuilds < end {
		until = min(until, s.Order.Starts[first+newsBuilds])
	}
	until = max(until, start+newsTime, shown+leastNewsTime)
	if change.FadedAt != 0 {
		return min(until, change.FadedAt)
	}
	return until
}

// counted leaves out the flakes that only one unlanded change has had. They enter no rate and no status.
func (s *State) counted(failures []int32) []int32 {
	isLeftOut := func(i int32) bool { return s.IsOfOneChange(int(i)) }
	if !slices.ContainsFunc(failures, isLeftOut) {
		return failures
	}
	return slices.DeleteFunc(slices.Clone(failures), isLeftOut)
}

// countUntil counts the failures up to and including a time. The failures must be oldest first.
func (s *State) countUntil(failures []int32, time int64) int {
	return sort.Search(len(failures), func(i int) bool { return s.timeOf(failures[i]) > time })
}

// PhaseAt returns the phase that holds a time. Before the first phase, its status is None.
func PhaseAt(phases []Phase, time int64) Phase {
	if n := sort.Search(len(phases), func(i int) bool { return phases[i].From > time }); n > 0 {
		return phases[n-1]
	}
	return Phase{}
}
