package state

import (
	"slices"

	"flakeboard/internal/analysis/rename"
	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/history"
)

// findNewNames pairs each flaky test that has vanished with the most similar test that appeared at the same time.
func (s *State) findNewNames() map[history.TestID]history.TestID {
	var vanished []rename.Vanished
	for _, test := range s.FlakyTests {
		worst := slices.MaxFunc(s.OfTest(test).Flakes, func(a, b *Flake) int { return len(a.Failures) - len(b.Failures) })
		if gap := worst.Record.Gap(); gap != nil {
			vanished = append(vanished, rename.Vanished{Test: test, By: gap.By})
		}
	}
	return rename.Suggest(s.Snapshot, vanished)
}

// renamingsByTest returns the renames that were detected and joined, by the test that has the joined history.
func (s *State) renamingsByTest() map[history.TestID][]*history.Renaming {
	byTest := map[history.TestID][]*history.Renaming{}
	for _, former := range s.Snapshot.FormerNames {
		if former.Detected != nil {
			byTest[former.Test] = append(byTest[former.Test], former.Detected)
		}
	}
	return byTest
}

// renameEvents returns an event for each rename of a test that had flaked by then.
func (s *Summary) renameEvents(renamings []*history.Renaming) (events []Event) {
	state := s.Records.state
	for _, renaming := range renamings {
		at := state.Order.Starts[renaming.By]
		flaked := s.Records.filter(func(f *Flake) bool {
			return len(f.Phases) > 0 && state.countUntil(f.Failures, at) > 0
		}, func(*Streak) bool { return false })
		if len(flaked.Flakes) > 0 && s.Records.LastFlakeUntil(at) != history.NoBuild {
			change := &trend.Change{Window: trend.Window{After: renaming.After, By: renaming.By}}
			events = append(events, s.newEvent(Renamed, Phase{at, PhaseAt(s.Phases, at).Status, change}, flaked))
		}
	}
	return events
}
