package trend

// How much evidence a change needs. Costs are in the logarithm of a likelihood ratio.
const (
	// falseFixes is how many flakes on a whole site may be called fixed by luck at any moment. A larger site therefore
	// needs more evidence for each flake. Other false changes are about as frequent again.
	falseFixes = 0.2
	// loosestChance limits the chance of a false change on a site with few flakes.
	loosestChance = 0.01
	// shiftCost is added for a rise or a fall, so that an onset or a stop is preferred where it fits about as well.
	shiftCost = 1.5
	// lastShiftCost replaces shiftCost for the newest change, where the question is only whether there was one.
	lastShiftCost = 0.5
	// returnCost is added for a return. It exceeds shiftCost, so that a long gap before a rise is no fix.
	returnCost = 3.8
	// All three grow by the logarithm of the flakes in units of manyFlakes, since each gives luck another date to try.
	manyFlakes = 20
	// shiftRatio is the least change of rate that is reported.
	shiftRatio = 1.5
	// FewestQuietRuns are needed for a fix, since a few flakes close together look like a very high rate.
	FewestQuietRuns = 20
	// A fix also needs quietSeconds without a flake. A busy project has so many runs that luck often gives it a quiet hour.
	quietSeconds = 24 * 60 * 60
	// A rise is over after so many passes that the old rate would have given fadeFlakes flakes. Luck does that 1 time in 20.
	fadeFlakes = 3
)

// How flakes that come together are allowed for.
const (
	// streakRuns is how many flaky runs in a row on a builder count as one. With no limit, a test
	// that needs a retry in every run would have flaked once.
	streakRuns = 16
	// Streaks are counted so if a test's flakes follow each other repeatDeviations standard deviations more often
	// than the rate in the next nearbyBuilds explains, or if over repeatShare of all the farm's flakes are such extras.
	nearbyBuilds     = 16
	repeatDeviations = 2
	repeatShare      = 0.05
	// usualChanges are as many as one flake's life has: onset, fix, return and second fix. A flake with more changes is clumpy.
	usualChanges = 4
	// priorBatches is how many of its own batches of gaps a test needs to outweigh the farm's clumping.
	priorBatches = 20
	// farmTests are enough to measure the farm's clumping. None counts for over farmBatches, or for a clumping over
	// farmClumping, so that a few unusual flakes do not hide the changes of the rest.
	farmTests    = 300
	farmBatches  = 10
	farmClumping = 6
)

// The rates that are tried for a period.
const (
	// rateStep is the ratio from one to the next, well within shiftRatio.
	rateStep = 1.15
	// They reach from lowestRate times the test's mean rate up to highestRate.
	lowestRate  = 0.01
	highestRate = 0.95
)

// How changes are dated.
const (
	// missChance is the chance that a change happened outside the window that is given for it. The pages promise 5%.
	// The margin is needed because a change is more likely to be noticed when luck makes it look sharp.
	missChance = 0.025
	// The search for a window's edge takes steps of 1/windowSteps of the distance so far, down to negligibleWeight.
	windowSteps      = 12
	negligibleWeight = 1e-5
	// longestWait limits the runs needed to show a stop, as a multiple of all runs so far. A longer wait is not useful.
	longestWait = 5
	// datingSteps sets the precision of the date on which a rise or a fall showed: 1 part in 32 of the runs since it began.
	datingSteps = 32
	// roundingSlack keeps rounding errors in sums of weights from moving the date of a stop.
	roundingSlack = 1e-6
	// A test is new for newTestSeconds, on a builder that had finished buildsBeforeNewTest builds without it.
	newTestSeconds      = 91 * 24 * 60 * 60
	buildsBeforeNewTest = 3
)

// When a flake is said to belong to a place, such as one platform.
const (
	// placeChance is the highest allowed chance that luck gathers the flakes in any one place of that size.
	placeChance = 0.01
	// The place must have placeShare of the flakes, at placeRatio times the rate elsewhere.
	placeShare = 0.9
	placeRatio = 5
)
