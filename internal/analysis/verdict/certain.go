package verdict

import (
	"slices"

	"flakeboard/internal/history"
)

// The model sees a test's builds one by one, so a failure that is certain under some condition can look like a flake.
// The guards in this file make such failures undecided.

// doubtCertainFailures goes through a test's failures, with first <= index < end.
func (c *classifier) doubtCertainFailures(first, end int32) {
	var inferred, regressions []int32
	passedAgain := map[history.SignatureID]bool{}
	for i := first; i < end; i++ {
		switch v := c.verdicts; {
		case v.Confirmed(int(i)):
			passedAgain[c.Failures[i].Signature] = true
		case v.Of(int(i)) == Flaky && c.isInferred(int(i)):
			inferred = append(inferred, i)
		case v.Of(int(i)) == Regression:
			regressions = append(regressions, i)
		}
	}
	if len(inferred) == 0 {
		return
	}
	for _, i := range inferred {
		if f := &c.Failures[i]; f.FailedAgain > 0 && !passedAgain[f.Signature] {
			c.verdicts.decisions[i].kind = failedEveryAttempt
		}
	}
	c.doubtBesideBreaks(inferred, regressions)
	c.doubtOnOneWorker(inferred)
}

// doubtBesideBreaks finds a failure at a revision at which most of the failed builders are broken with the same error.
// It had looked like a flake because the test really flaked there just before.
func (c *classifier) doubtBesideBreaks(inferred, regressions []int32) {
	type place struct {
		revision  string
		signature history.SignatureID
	}
	placeOf := func(i int32) place { return place{c.Builds[c.buildOf(i)].Revision, c.Failures[i].Signature} }
	if len(regressions) < manyBuilders {
		return
	}
	lead, broken := map[place]int{}, map[place][]int32{}
	for _, i := range inferred {
		lead[placeOf(i)]--
	}
	for _, i := range regressions {
		if _, hasFlake := lead[placeOf(i)]; hasFlake {
			lead[placeOf(i)]++
			broken[placeOf(i)] = append(broken[placeOf(i)], i)
		}
	}
	for _, i := range inferred {
		if at := placeOf(i); at.revision != "" && lead[at] > 0 && len(c.buildersOf(broken[at])) >= manyBuilders {
			c.verdicts.decisions[i].kind = besideBreak
		}
	}
}

// doubtOnOneWorker finds a test that fails in every run on one worker, while the builder's other workers pass it.
func (c *classifier) doubtOnOneWorker(inferred []int32) {
	type machine struct {
		builder history.BuilderID
		worker  string
	}
	byMachine := map[machine][]int32{}
	for _, i := range inferred {
		if build := &c.Builds[c.buildOf(i)]; build.Worker != "" {
			byMachine[machine{build.Builder, build.Worker}] = append(byMachine[machine{build.Builder, build.Worker}], i)
		}
	}
	for m, failures := range byMachine {
		if len(failures) < longStreak {
			continue
		}
		test, on := c.Failures[failures[0]].Test, &c.Builders[m.builder]
		// streaks holds the failures between each two passes on the worker.
		streaks, hasOtherWorkers := [][]int32{nil}, false
		for build := on.First; build < on.End; build++ {
			switch {
			case !c.testedOnMain.Test(uint(build)):
			case c.Builds[build].Worker != m.worker:
				hasOtherWorkers = true
			case len(failures) > 0 && c.buildOf(failures[0]) == build:
				streaks[len(streaks)-1], failures = append(streaks[len(streaks)-1], failures[0]), failures[1:]
			case c.Ran(test, build):
				streaks = append(streaks, nil)
			}
		}
		if hasOtherWorkers {
			c.doubtLongStreaks(slices.DeleteFunc(streaks, func(streak []int32) bool { return len(streak) == 0 }))
		}
	}
}

// doubtLongStreaks finds the streaks on a worker that are much longer than its other streaks, as markLongStreaks does
// for a builder.
func (c *classifier) doubtLongStreaks(streaks [][]int32) {
	var failures float64
	for _, streak := range streaks {
		failures += float64(min(len(streak), longStreak))
	}
	others := tally{float64(len(streaks) - 1), failures - longStreak}
	for _, streak := range streaks {
		if len(streak) >= longStreak && others.expect(len(streak)) < minWorkerStreakChance {
			for _, i := range streak {
				c.verdicts.decisions[i].kind = alwaysOnWorker
			}
		}
	}
}
