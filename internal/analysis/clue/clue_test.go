package clue_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"flakeboard/internal/analysis/clue"
	"flakeboard/internal/dev/testenv"
)

// rated gives every test the rate of a function, which also gets a draw in [0, 1) that is the test's own.
func rated(rate func(b build, draw float64) float64) func(*rand.Rand, int) story {
	return func(r *rand.Rand, _ int) story {
		draw := r.Float64()
		return func(b build) result { return result{failed: r.Float64() < rate(b, draw)} }
	}
}

// usual is from 0.5% to 20%.
func usual(draw float64) float64 { return 0.005 * math.Pow(40, draw) }

func steady(_ build, draw float64) float64 { return usual(draw) }

func inStreaks(r *rand.Rand, _ int) story {
	rate, failed := usual(r.Float64())/3, false
	return func(build) result {
		failed = r.Float64() < either(failed, 0.75, rate)
		return result{failed, either(failed, 900, 0)}
	}
}

// inSpells strikes all builders at once, in 2 to 12 spells of up to so many days.
func inSpells(longest float64) func(*rand.Rand, int) story {
	return func(r *rand.Rand, _ int) story {
		starts, length := make([]float64, 2+r.IntN(11)), longest*(0.3+0.7*r.Float64())
		for i := range starts {
			starts[i] = days * r.Float64()
		}
		return func(b build) result {
			bad := slices.ContainsFunc(starts, func(at float64) bool { return at <= b.day && b.day < at+length })
			return result{failed: r.Float64() < either(bad, 0.6, 0.002)}
		}
	}
}

// timed gives a failure a time of its own, from that of a pass. Half of the tests begin to flake late.
func timed(failure func(pass float64) float64) func(*rand.Rand, int) story {
	return func(r *rand.Rand, n int) story {
		rate, from := usual(r.Float64()), float64(n%2)*days*r.Float64()
		return func(b build) result {
			pass := 20 * b.load * noise(r, 0.1)
			failed := b.day > from && r.Float64() < rate
			return result{failed, either(failed, failure(pass), pass)}
		}
	}
}

func growSlower(_ *rand.Rand, b *build) bool {
	b.load *= 1 + 2*b.day/days
	return true
}

// ownHours has one builder work at night, one on weekdays, and one always.
func ownHours(_ *rand.Rand, b *build) bool {
	return [...]bool{b.hour() < 6, b.weekday()%6 != 0, true}[b.builder]
}

// The figures in docs/method.md are those that these two tests log.
func TestChanceSeldomGivesAClue(t *testing.T) {
	testenv.Slow(t)
	const seeds, tests = 10, 100
	byBuilder := rated(func(b build, draw float64) float64 { return usual(draw) * [...]float64{3, 1, 0.1}[b.builder] })
	for name, f := range map[string]farm{
		"steady":                    {test: rated(steady)},
		"in streaks":                {test: inStreaks, untimed: true},
		"in spells of hours":        {test: inSpells(0.3)},
		"in spells of days":         {test: inSpells(3)},
		"in spells, own hours":      {test: inSpells(1), change: ownHours},
		"by builder, own hours":     {test: byBuilder, change: ownHours},
		"slow failures, all slower": {test: timed(func(s float64) float64 { return 1.5 * s }), change: growSlower},
		"quick failures":            {test: timed(func(s float64) float64 { return s / 10 }), change: growSlower},
		"hangs, all slower":         {test: timed(func(float64) float64 { return 160 }), change: growSlower},
		"hangs, no test timed":      {test: timed(func(float64) float64 { return 600 }), untimed: true},
		"by builder, own workers": {test: byBuilder, change: func(_ *rand.Rand, b *build) bool {
			b.worker += 2 * b.builder
			return true
		}},
		"begins or ends as workers change": {
			test: rated(func(b build, draw float64) float64 {
				return either(b.day > 40 == (draw < 0.5), 0.3*draw+0.05, 0)
			}),
			change: func(_ *rand.Rand, b *build) bool {
				b.worker += int(either(b.day > 40, 3, 0))
				return true
			},
		},
		"in spells, workers take turns": {test: inSpells(2), change: func(_ *rand.Rand, b *build) bool {
			b.worker = int(b.day/1.5) % 4
			return true
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			given, kinds := 0, map[clue.Kind]int{}
			for seed := range uint64(seeds) {
				for _, clues := range f.clues(t, seed, tests) {
					given += min(1, len(clues))
					for _, c := range clues {
						kinds[c.Kind]++
					}
				}
			}
			t.Logf("%d of %d flakes got a clue: %v", given, seeds*tests, kinds)
			if given > seeds*tests/100 {
				t.Error("want at most 1%")
			}
		})
	}
}

// raised has a rate in the marked builds, and 1% in the others.
func raised(rate float64, marked func(build) bool) func(*rand.Rand, int) story {
	return rated(func(b build, _ float64) float64 { return either(marked(b), rate, 0.01) })
}

// inPairs has two tests share an event in 2% of builds, which fails each four times in five.
func inPairs(r *rand.Rand, n int) story {
	events := rand.New(rand.NewPCG(uint64(n/2), 1))
	return func(build) result { return result{failed: r.Float64() < either(events.Float64() < 0.02, 0.8, 0.01)} }
}

// creeping grows from 20 to 50 seconds, and is stopped at 60.
func creeping(r *rand.Rand, _ int) story {
	return func(b build) result {
		seconds := (20 + 30*b.day/days) * noise(r, 0.15)
		return result{seconds > 60, min(seconds, 60)}
	}
}

func TestAPlantedCauseIsFound(t *testing.T) {
	testenv.Slow(t)
	const seeds = 25
	onWorker := func(b build) bool { return b.worker == 2 }
	isSlow := func(b build) bool { return b.load > 1.4 }
	names := func(want ...string) func(clue.Clue) bool {
		return func(c clue.Clue) bool {
			return slices.EqualFunc(c.Marked(), want, func(p clue.Part, name string) bool { return p.Name == name })
		}
	}
	covers := func(level int) func(clue.Clue) bool { return func(c clue.Clue) bool { return c.Parts[level].Marked } }
	for name, tc := range map[string]struct {
		farm
		kind    clue.Kind
		isRight func(clue.Clue) bool
		least   float64
	}{
		"a worker at 10%": {farm{test: raised(0.1, onWorker)}, clue.Worker, names("worker2"), 0.95},
		"a worker at 5%":  {farm{test: raised(0.05, onWorker)}, clue.Worker, names("worker2"), 0.6},
		"a worker at 30% for three weeks": {
			farm{test: raised(0.3, func(b build) bool { return onWorker(b) && b.day > 30 && b.day < 51 })},
			clue.Worker, names("worker2"), 0.8,
		},
		"a slow worker of the night at 20%": {
			farm{test: raised(0.2, onWorker), change: func(r *rand.Rand, b *build) bool {
				if b.worker = int(either(b.hour() < 8 && r.IntN(2) == 0, 2, 0)); onWorker(*b) {
					b.load *= 1.5
				}
				return true
			}},
			clue.Worker, names("worker2"), 0.95,
		},
		"three hours at 15%": {
			farm{test: raised(0.15, func(b build) bool { return (b.hour()+1)%24 < 3 })}, clue.Hour, covers(0), 0.95,
		},
		"a weekday at 15%": {
			farm{test: raised(0.15, func(b build) bool { return b.weekday() == 2 })}, clue.Weekday, covers(2), 0.95,
		},
		"weekends at 10%": {
			farm{test: raised(0.1, func(b build) bool { return b.weekday()%6 == 0 })}, clue.Weekday, covers(0), 0.9,
		},
		"slow builds at 10%":                {farm{test: raised(0.1, isSlow)}, clue.Load, nil, 0.9},
		"slow builds at 20%, no test timed": {farm{test: raised(0.2, isSlow), untimed: true}, clue.Load, nil, 0.7},
		"pairs":                             {farm{test: inPairs}, clue.Together, nil, 0.95},
		"creeping":                          {farm{test: creeping}, clue.Duration, nil, 0.9},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var flakes, found, others float64
			for seed := range uint64(seeds) {
				for _, clues := range tc.clues(t, seed, 4) {
					flakes++
					for _, c := range clues {
						if c.Kind != tc.kind {
							others++
						} else if tc.isRight == nil || tc.isRight(c) {
							found++
						}
					}
				}
			}
			t.Logf("found for %.0f of %.0f flakes, with %.0f clues of other kinds", found, flakes, others)
			if found < tc.least*flakes || others > 0.03*flakes {
				t.Errorf("want at least %g of them, and few others", tc.least)
			}
		})
	}
}
