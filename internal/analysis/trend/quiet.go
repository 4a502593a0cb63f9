package trend

import (
	"math"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/history"
)

const (
	// quietChance is how seldom the old rate may give so many quiet runs, for a flake to be fixed.
	quietChance = 0.01
	// luckChance is how seldom luck may put all of a test's flakes so late, or so early, or on retries, for that to count.
	luckChance = 0.05
)

// runsToMiss is the least number of runs that a rate leaves without a flake with less than some chance.
func runsToMiss(rate, chance float64) int {
	return int(min(math.Log(chance)/math.Log1p(-rate), math.MaxInt32)) + 1
}

// runsToFixed is how many quiet runs, from a moment on, end a flake that had some rate.
func (p prefix) runsToFixed(old stats.Rate, from int64) int {
	quiet, luck := quietChance, luckChance
	// Few fixes mend only some builders, so a flake that has struck on others since takes more.
	if p.test.flakedBetween(from, p.moment+1) {
		quiet, luck = quiet*quiet, luck*luck
	}
	return max(runsToMiss(old.Value()*p.mixFactor(from), quiet), runsByLuck(old, luck))
}

// runsByLuck is how many quiet runs it takes to rule out that luck put all of a rate's flakes
// early. It matters for a rate that rests on a few flakes, and so is itself in doubt.
func runsByLuck(old stats.Rate, chance float64) int {
	return int(math.Ceil(float64(old.Runs) * (math.Pow(chance, -1/float64(old.Flaky)) - 1)))
}

// mixFactor discounts the runs since a moment if they were mostly on builders where the flake was rarer.
func (p prefix) mixFactor(from int64) float64 {
	var before stats.Rate
	expected, runs := 0.0, 0.0
	for _, builder := range p.Builders {
		old, since := p.test.rateBetween(builder, history.Beginning, from), p.test.rateBetween(builder, from, p.moment+1)
		before = before.Plus(old)
		expected, runs = expected+old.Value()*float64(since.Runs), runs+float64(since.Runs)
	}
	const tolerated, least = 0.75, 0.01
	if factor := expected / runs / before.Value(); factor < tolerated {
		return max(least, factor)
	}
	return 1
}
