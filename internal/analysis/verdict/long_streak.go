package verdict

import (
	"math"

	"flakeboard/internal/history"
)

// markLongStreaks finds the episodes with a streak that is longer than the test's other streaks explain, whatever
// each of its failures printed. The model doubts that a regression would print what a flake does, but a change can
// make a race certain.
func (t *testRuns) markLongStreaks(evidence *testEvidence) {
	streaks := t.allStreaks
	type tally struct{ streaks, failures float64 }
	// Only streaks that ended, and that are not in doubt themselves, show how a flake goes on.
	var all tally
	onBuilder := map[history.BuilderID]tally{}
	for _, s := range streaks {
		if s.after != history.NoBuild {
			n := float64(min(len(s.failures), longStreak))
			here := onBuilder[t.builderOf(s.first)]
			onBuilder[t.builderOf(s.first)] = tally{here.streaks + 1, here.failures + n}
			all = tally{all.streaks + 1, all.failures + n}
		}
	}
	tooLong := map[int32]int{}
	for _, s := range streaks {
		if len(s.failures) < minRegressionStreak || len(s.failures) < longStreak && s.after != history.NoBuild {
			continue
		}
		chance := 0.0
		for _, others := range []tally{all, onBuilder[t.builderOf(s.first)]} {
			if s.after != history.NoBuild {
				others = tally{others.streaks - 1, others.failures - float64(min(len(s.failures), longStreak))}
			}
			again := (others.failures - others.streaks) / (others.failures + 1)
			chance = max(chance, others.streaks*math.Pow(again, float64(len(s.failures)-1)))
		}
		if chance < minStreakChance {
			for _, failure := range s.failures {
				if !t.isApart(failure, &s) {
					tooLong[failure] = len(s.failures)
				}
			}
		}
	}
	for i := range evidence.groups {
		for k := range evidence.groups[i].episodes {
			e := &evidence.groups[i].episodes[k]
			for _, failure := range e.failures {
				e.tooLong = max(e.tooLong, tooLong[failure])
			}
		}
	}
}

// isApart reports whether a failure at the edge of a streak surely has another cause: another place in the code.
func (t *testRuns) isApart(failure int32, streak *episode) bool {
	f := &t.Failures[failure]
	atEdge := f.Build == streak.first || f.Build == streak.last
	return atEdge && f.Signature != streak.signature && !t.Signatures[f.Signature].Weak &&
		t.Variants[f.Variant].Basis == history.BasisCode
}
