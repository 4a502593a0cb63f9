package trend

const day = 24 * 60 * 60

// How much evidence a change needs. Costs are in the logarithm of a likelihood ratio.
const (
	// falseFixes is how many of a site's statuses luck may make fixed at any moment. Each test has a status on each
	// platform, so the evidence grows with the site. All other false news together is about as frequent again.
	falseFixes = 0.2
	// loosestChance is what one status is held to on a site with few flakes.
	loosestChance = 0.01
	// shiftCost is added for a rise or a fall, so that an onset or a fix is the story wherever it fits about as well.
	shiftCost = 1.5
	// lastShiftCost takes its place for the newest change, where the question is only whether there was one.
	lastShiftCost = 0.5
	// returnCost is added for a return. It exceeds shiftCost, so that a long gap before a rise is no fix.
	returnCost = 3.8
	// All three grow by the logarithm of the flakes in units of manyFlakes, since each gives luck another date to try.
	manyFlakes = 20
	// shiftRatio is the least change of rate worth telling.
	shiftRatio = 1.5
	// fewestQuietRuns are needed for a fix, since a few flakes close together feign a very high rate.
	fewestQuietRuns = 20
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
	// usualChanges are as many as one flake's life has: onset, fix, return and second fix. More are a habit.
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

// What is told.
const (
	// A change is news for newsDays. Where builders have made under newsRuns each since, it is
	// news until slowNewsDays after the runs first showed it.
	newsDays     = 28
	newsRuns     = 250
	slowNewsDays = 91
	// unseenChance is how seldom a flake may have been at work, unseen, outside the window given for its change.
	unseenChance = 0.05
	// longestWait bounds the runs to a fix, as a multiple of the runs on record. A longer wait is no useful figure.
	longestWait = 5
	// graceSeconds is how long after a fix builds may still start without it.
	graceSeconds = day
)
