package verdict

import (
	"math"

	"flakeboard/internal/history"
)

// tally counts some streaks, and the failures in them.
type tally struct{ streaks, failures float64 }

// expect returns how many such streaks would reach a length by chance.
func (t tally) expect(length int) float64 {
	again := (t.failures - t.streaks) / (t.failures + 1)
	return t.streaks * math.Pow(again, float64(length-1))
}

// markLongStreaks marks the episodes with a streak that is much longer than the test's other streaks, whatever the
// failures printed. The model doubts that a regression prints the same as a flake, but a commit can turn an
// occasional race into a certain failure.
func (t *testRuns) markLongStreaks(evidence *testEvidence) {
	streaks := t.allStreaks
	// Only streaks that ended show how long the flake lasts. Lengths are capped, since a long streak may be a regression.
	var all tally
	onBuilder := map[history.BuilderID]tally{}
	for _, s := range streaks {
		if s.after != history.NoBuild {
			n := float64(min(t.attemptsIn(&s), longStreak))
			here := onBuilder[t.builderOf(s.first)]
			onBuilder[t.builderOf(s.first)] = tally{here.streaks + 1, here.failures + n}
			all = tally{all.streaks + 1, all.failures + n}
		}
	}
	tooLong := map[int32]int{}
	for _, s := range streaks {
		length := t.attemptsIn(&s)
		endedSoon := length < longStreak && s.after != history.NoBuild
		// The attempts of a single build may all have run on one bad machine.
		if len(s.failures) == 1 || length < minRegressionStreak || endedSoon {
			continue
		}
		chance := 0.0
		for _, others := range []tally{all, onBuilder[t.builderOf(s.first)]} {
			if s.after != history.NoBuild {
				others = tally{others.streaks - 1, others.failures - float64(min(t.attemptsIn(&s), longStreak))}
			}
			chance = max(chance, others.expect(length))
		}
		if chance < minStreakChance {
			for _, failure := range s.failures {
				if !t.isApart(failure, &s) {
					tooLong[failure] = length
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

// attemptsIn is the length of a streak. A job that was run again, and failed again, counts each time.
func (t *testRuns) attemptsIn(streak *episode) (attempts int) {
	for _, failure := range streak.failures {
		attempts += 1 + int(t.Failures[failure].FailedAgain)
	}
	return attempts
}

// isApart reports whether the first or last failure of a streak clearly has a different cause, such as a crash in
// another function.
func (t *testRuns) isApart(failure int32, streak *episode) bool {
	f := &t.Failures[failure]
	atEdge := f.Build == streak.first || f.Build == streak.last
	namesCode := !t.Signatures[f.Signature].Weak && t.Variants[f.Variant].Basis == history.BasisCode
	return atEdge && namesCode && f.Signature != streak.signature
}
