package analysis_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"flakeboard/internal/analysis/state"
	"flakeboard/internal/analysis/stats"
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
func classifyMany(tests, builders int, results func() string) (*story, *state.State) {
	var lines []storyLine
	for test := range tests {
		for builder := range builders {
			lines = append(lines, storyLine{fmt.Sprint("linux-x64-", builder), fmt.Sprint("test", test), results()})
		}
	}
	s := tellLines(lines...)
	return s, s.state()
}

// isNews reports whether a status says that something has changed.
func isNews(status state.Status) bool {
	return status != state.None && status != state.Steady
}

// streakyRuns flake at a rate, and a flake strikes again in six of ten next runs.
func streakyRuns(random *rand.Rand, rate float64, n int) string {
	runs := []byte(flakyRuns(random, rate*0.4, n))
	for i := 1; i < n; i++ {
		if runs[i-1] == 'R' && random.Float64() < 0.6 {
			runs[i] = 'R'
		}
	}
	return string(runs)
}

// loadedRuns flake five times as often in a fifth of the time, in stretches of about ten runs.
func loadedRuns(random *rand.Rand, rate float64, n int) (runs string) {
	for len(runs) < n {
		runs += flakyRuns(random, rate/1.8, int(40*random.ExpFloat64()))
		runs += flakyRuns(random, 5*rate/1.8, int(10*random.ExpFloat64()))
	}
	return runs[:n]
}

func TestFalseNewsIsRareOverAWholeSite(t *testing.T) {
	testenv.Slow(t)
	const tests, seeds = 300, 10
	for name, tc := range map[string]struct {
		draw           func(*rand.Rand, float64, int) string
		rate           float64
		runs, builders int
	}{
		"4%":          {flakyRuns, 0.04, 400, 1},
		"150 runs":    {flakyRuns, 0.04, 150, 1},
		"2,000 runs":  {flakyRuns, 0.04, 2000, 1},
		"8 builders":  {flakyRuns, 0.04, 150, 8},
		"0.5%":        {flakyRuns, 0.005, 1000, 1},
		"20%":         {flakyRuns, 0.2, 400, 1},
		"in streaks":  {streakyRuns, 0.04, 600, 1},
		"under loads": {loadedRuns, 0.04, 600, 1},
	} {
		most, all := 0, 0
		for seed := range uint64(seeds) {
			random, news := seeded(seed), 0
			s, farm := classifyMany(tests, tc.builders, func() string { return tc.draw(random, tc.rate, tc.runs) })
			for test := range s.testIDs() {
				if isNews(farm.OfTest(test).Summary().Status) {
					news++
				}
			}
			most, all = max(most, news), all+news
		}
		t.Logf("%s: %.1f of %d constant flakes are news, and at most %d", name, float64(all)/seeds, tests, most)
		if most > 3 {
			t.Errorf("%s: want at most 3", name)
		}
	}
}

func TestAChangeIsFoundAmongConstantFlakes(t *testing.T) {
	testenv.Slow(t)
	for _, tc := range []struct {
		from, to          float64
		before, after     int
		constant, changed int
		want              state.Status
		least             float64
	}{
		{0.02, 0.25, 400, 60, 300, 10, state.Worse, 0.9},
		{0.02, 0.25, 400, 100, 300, 10, state.Worse, 0.97},
		{0.15, 0, 400, 60, 300, 10, state.Fixed, 0.85},
		{0.15, 0, 400, 100, 300, 10, state.Fixed, 0.97},
		{0, 0.1, 400, 100, 300, 10, state.New, 0.9},
		{0.3, 0.05, 400, 100, 300, 10, state.Better, 0.8},
		{0.02, 0.1, 500, 200, 300, 10, state.Worse, 0.55},
		{0.02, 0.1, 500, 200, 2, 1, state.Worse, 0.8},
	} {
		const trials = 300
		random, found := seeded(4), 0.0
		for range trials / tc.changed {
			drawn := 0
			s, farm := classifyMany(tc.constant+tc.changed, 1, func() string {
				if drawn++; drawn > tc.changed {
					return flakyRuns(random, 0.04, tc.before+tc.after)
				}
				return flakyRuns(random, tc.from, tc.before) + flakyRuns(random, tc.to, tc.after)
			})
			for n := range tc.changed {
				test, _ := s.FindTest(fmt.Sprint("test", n))
				if farm.OfTest(test).Summary().Status == tc.want {
					found++
				}
			}
		}
		t.Logf("%g to %g among %d: %s in %.2f after %d runs",
			tc.from, tc.to, tc.constant, tc.want, found/trials, tc.after)
		if found/trials < tc.least {
			t.Errorf("want at least %g", tc.least)
		}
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
