package report

import (
	"math"
	"slices"

	"flakeboard/internal/analysis/stats"
)

// SuspectStreak counts a test's newest failures on a builder, if there are more in a row than its flake explains.
func (r *Runs) SuspectStreak(builder *Builder) (longest int) {
	for _, kind := range []streakKind{onMainLines, withChanges, withReruns} {
		n, before := r.failuresInARow(builder, kind)
		rate := float64(before.Flaky+1) / float64(before.Runs+2)
		isUnlikely := math.Pow(rate, float64(n)) < usualStreakChance
		isSuspect := n >= alwaysSuspect || n >= leastStreak && (before.Runs < runsBefore || isUnlikely)
		if kind == withReruns {
			// Passes on the same code speak for a flake, so only a long and unlikely streak counts.
			isSuspect = n >= alwaysSuspect && before.Runs > 0 && isUnlikely
		}
		if isSuspect {
			longest = max(longest, n)
		}
	}
	return longest
}

// streakKind says which failures make a streak. Each kind includes the kinds before it.
type streakKind int

const (
	onMainLines streakKind = iota
	// withChanges adds pull requests, because a project may build its main line seldom or never.
	withChanges
	// withReruns adds the failures that passed when the job ran again. A rerun of only the failed tests passes a test that
	// always fails after some other test.
	withReruns
)

// failuresInARow counts a test's newest failures on a builder, back to its last pass. A change counts once, because it
// may have broken the test itself. If there are any, it also counts the failures in the runsBefore runs before them.
func (r *Runs) failuresInARow(builder *Builder, kind streakKind) (n int, before stats.Rate) {
	s, test := r.past.History, r.tests[0]
	var changes []string
	first, _ := s.FailureIn(test, s.Builders[builder.ID].First)
	// next is the index after the newest failure that has not been looked at.
	next, _ := s.FailureIn(test, builder.Newest+1)
	for id := builder.Newest; id >= s.Builders[builder.ID].First && before.Runs < runsBefore && (n > 0 || next > first); id-- {
		failed := next > first && s.Failures[next-1].Build == id
		next -= count(failed)
		stayedFailed := failed && (!s.Failures[next].Retried || kind == withReruns && s.Failures[next].Rerun)
		switch {
		case s.Builds[id].Try && (kind == onMainLines || s.Builds[id].Change == "") || !failed && !r.runs.Runs.Test(uint(id)):
		case stayedFailed && before.Runs == 0:
			if change := s.Builds[id].Change; change == "" || !slices.Contains(changes, change) {
				n, changes = n+1, append(changes, change)
			}
		case n == 0:
			return 0, before
		default:
			before = before.Plus(stats.Rate{Flaky: count(stayedFailed), Runs: 1})
		}
	}
	return n, before
}
