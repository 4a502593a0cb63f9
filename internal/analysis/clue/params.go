package clue

// The tuned numbers of this package. The simulations in clue_test.go measure their effect.

// Every kind of clue.
const (
	// falseClues is the accepted share of flakes that get a clue by chance. Each kind gets an equal part, kindChance.
	// That part is divided again by the number of workers, time windows or tests that were tried.
	falseClues = 0.01
	kindChance = falseClues / float64(Together+1)
	// The marked runs must flake leastRatio times as often as the other runs. A smaller difference is no use as a lead.
	leastRatio = 2
	// The marked runs must have fewestFlakes flakes. Two flakes in one place are often a coincidence.
	fewestFlakes = 3
)

// The periods within which results are shifted.
const (
	// A period holds about periodFlakes of a builder's flakes, within these bounds on its runs. Short periods
	// allow for a rate that changes over time, and long periods give more evidence on a rare flake.
	periodFlakes                     = 1.5
	fewestPeriodRuns, mostPeriodRuns = 8, 48
	// A period of whole days or weeks is long enough to hold cycleRuns runs, so that there is something to shift.
	cycleRuns = 5
	// mostShifts limits the work on a period with very many runs.
	mostShifts = 256
)

// Hour and Weekday: the longest windows that are tried are half a day and a working week.
const mostHours, mostWeekdays = 12, 5

// Load.
const (
	// A build's pace needs fewestPasses timed passes, so that one missing test does not move the median far.
	fewestPasses = 3
	// The usual pace comes from about usualBuilds neighbouring builds, so that a slow drift does not count as load.
	usualBuilds = 128
)

// slowSteps are the multiples of the usual time at which each level of load begins.
func slowSteps() []float64 { return []float64{0, 1.15, 1.3, 1.6, 2} }

// Duration.
const (
	// The passes are cut into equal stages. The last stage must take leastGrowth times as long as the first.
	stages      = 6
	leastGrowth = 1.25
	// A flake hit a time limit if it took longer than slowPasses of the last stage's passes, and at most nearLimit
	// times that long. A much longer failure is a hang, which the growth does not explain.
	slowPasses = 0.95
	nearLimit  = 1.5
	// If all tests have slowed, the flakes must share one timeout. The quartiles of their durations must then be
	// within a factor of fixedLimit, and the slow passes must come within a factor of reachedLimit of the timeout.
	fixedLimit   = 1.01
	reachedLimit = 1.2
)

// Together.
const (
	// Two tests must flake together in companyShare of the flakes of the test that flakes less often.
	companyShare = 1.0 / 3
	// To limit the work, about sampledFlakes builds are sampled, and the mostTried likeliest companions are tested.
	sampledFlakes, mostTried = 200, 8
	// A clue names at most mostCompanions tests, so that it fits one sentence.
	mostCompanions = 4
)
