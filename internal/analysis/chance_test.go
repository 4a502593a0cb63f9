package analysis_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/dev/testenv"
	"flakeboard/internal/history"
)

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

// flakyRuns draws n runs that each pass on a retry at a rate.
func flakyRuns(random *rand.Rand, rate float64, n int) string {
	runs := []byte(passes(n))
	for i := range runs {
		if random.Float64() < rate {
			runs[i] = 'R'
		}
	}
	return string(runs)
}

func draw(random *rand.Rand, rate float64, runs int) stats.Rate {
	drawn := stats.Rate{Runs: runs}
	for range runs {
		if random.Float64() < rate {
			drawn.Flaky++
		}
	}
	return drawn
}

func TestIntervalsCoverTheTrueRate(t *testing.T) {
	const trials = 4000
	random, worst := seeded(1), 1.0
	for _, runs := range []int{5, 20, 100, 400} {
		for _, rate := range []float64{0.0004, 0.002, 0.01, 0.03, 0.1, 0.3, 0.5, 0.9} {
			covered := 0.0
			for range trials {
				if low, high := draw(random, rate, runs).Interval(); low <= rate && rate <= high {
					covered++
				}
			}
			if worst = min(worst, covered/trials); covered/trials < 0.93 {
				t.Errorf("%d runs at %g: covered %.3f, want at least 0.93", runs, rate, covered/trials)
			}
		}
	}
	t.Logf("least coverage: %.3f", worst)
}

func TestRatesDifferOnlyBeyondChance(t *testing.T) {
	const trials = 2000
	random := seeded(2)
	falseAlarms, found := 0, 0
	for range trials {
		usual := draw(random, 0.05, 300)
		if usual.Differs(draw(random, 0.05, 200)) {
			falseAlarms++
		}
		if usual.Differs(draw(random, 0.15, 200)) {
			found++
		}
	}
	if falseAlarms > trials/20 || found < trials*9/10 {
		t.Errorf("in %d trials: %d false alarms, and a threefold rise found %d times", trials, falseAlarms, found)
	}
}

// classifyMany judges one test for each call of results, on so many builders.
func classifyMany(tests, builders int, results func() string) (*story, *trend.Farm) {
	var lines []storyLine
	for test := range tests {
		for builder := range builders {
			lines = append(lines, storyLine{fmt.Sprint("linux-x64-", builder), fmt.Sprint("test", test), results()})
		}
	}
	s := tellLines(lines...)
	return s, trend.NewFarm(verdict.Classify(s.Snapshot))
}

func TestAConstantRateIsSeldomCalledAChange(t *testing.T) {
	testenv.Slow(t)
	const tests, weeks = 200, 20
	for _, builders := range []int{1, 3} {
		for _, rate := range []float64{0.005, 0.02, 0.1, 0.3} {
			random := seeded(3)
			s, farm := classifyMany(tests, builders, func() string { return flakyRuns(random, rate, weeks*week) })
			seen := map[trend.Status]float64{}
			for test := range s.testIDs() {
				timeline := farm.RunsOf(test).Timeline()
				for w := 1; w <= weeks; w++ {
					seen[timeline.At(at(w*week)).Status] += 1.0 / (tests * weeks)
				}
			}
			changed := seen[trend.StatusWorse] + seen[trend.StatusBetter]
			t.Logf("%d builders at %g: worse or better %.4f, fixed %.4f, returned %.4f, new %.4f",
				builders, rate, changed, seen[trend.StatusFixed], seen[trend.StatusReturned], seen[trend.StatusNew])
			// A rate that rests on a few flakes is often too high, so "once in 100" comes true somewhat more often.
			if changed >= 0.02 || seen[trend.StatusReturned] >= 0.05 || seen[trend.StatusFixed] >= 0.05 {
				t.Errorf("%d builders at %g: too many false statuses", builders, rate)
			}
		}
	}
}

func TestARiseIsFoundWithin200Runs(t *testing.T) {
	const tests = 400
	for _, earlier := range []int{200, 300, 500, 2000} {
		random := seeded(4)
		s, farm := classifyMany(tests, 1, func() string { return flakyRuns(random, 0.02, earlier) + flakyRuns(random, 0.1, 200) })
		found, atEnd := 0.0, 0.0
		for test := range s.testIDs() {
			timeline := farm.RunsOf(test).Timeline()
			for runs := 10; runs <= 200; runs += 10 {
				if timeline.At(at(earlier+runs-1)).Status == trend.StatusWorse {
					found++
					break
				}
			}
			if timeline.At(s.End).Status == trend.StatusWorse {
				atEnd++
			}
		}
		t.Logf("after %d runs at 2%%: worse within 200 runs at 10%% %.3f, and at the 200th %.3f", earlier, found/tests, atEnd/tests)
		if found/tests < 0.8 {
			t.Errorf("after %d runs at 2%%: found %.3f, want at least 0.8", earlier, found/tests)
		}
	}
}

func TestAFallIsSeldomCalledAFix(t *testing.T) {
	const tests = 300
	random := seeded(6)
	s, farm := classifyMany(tests, 1, func() string { return flakyRuns(random, 0.3, 200) + flakyRuns(random, 0.05, 100) })
	seen := map[trend.Status]float64{}
	for test := range s.testIDs() {
		seen[farm.RunsOf(test).Timeline().At(s.End).Status] += 1.0 / tests
	}
	t.Logf("100 runs after a fall from 30%% to 5%%: better %.2f, fixed %.2f", seen[trend.StatusBetter], seen[trend.StatusFixed])
	if seen[trend.StatusBetter] < 0.7 || seen[trend.StatusFixed] > 0.1 {
		t.Error("want at least 0.7 better, and at most 0.1 fixed")
	}
}

func TestAFlakeOfEveryBuilderIsSeldomGivenAPlace(t *testing.T) {
	const tests = 1000
	random, placed := seeded(5), 0
	s, farm := classifyMany(tests, 6, func() string { return flakyRuns(random, 0.004, 200) })
	for test := range s.testIDs() {
		if farm.RunsOf(test).Where().Scope != history.ScopeAnywhere {
			placed++
		}
	}
	if placed > tests/100 {
		t.Errorf("%d of %d flakes were given a place", placed, tests)
	}
}
