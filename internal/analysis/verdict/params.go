package verdict

// The tuned numbers of the classifier, in the order of the steps in doc.go.

// Outages.
const (
	// outageTests isolated failures make an outage: more than flakes gather in one build, on any farm seen.
	// In a small suite half of the tests do, but never fewer than minOutageTests.
	outageTests    = 10
	minOutageTests = 5
	// outageTimesUsual keeps a builder that always has some isolated failures from being one long outage.
	outageTimesUsual = 4
	// massFailure tests that fail briefly on one builder are an outage even if they often do.
	massFailure = 20
	// maxShortOutage is the most builds for which the same tests may fail and be an outage by that alone.
	// A machine is soon restarted; what lasts longer is more often the code.
	maxShortOutage = 4
	// A test that fails in over one in frequentFailureOdds of a builder's builds is no sign of an outage there.
	frequentFailureOdds = 5
)

// Episodes and signature groups.
const (
	// minUnconfirmable failures in a row at one revision are more like a change in the
	// surroundings than like luck, so a pass at that revision does not confirm a flake.
	minUnconfirmable = 4
	// minRepeats episodes make a pattern: two may be one regression, reverted and landed again.
	minRepeats = 3
	// enoughEpisodes is twice that, and shows a flake whatever the size of each episode.
	enoughEpisodes = 2 * minRepeats
	// minSingleShare of the episodes whose signatures do not recur must be single failures, for
	// them to be one flake with varying output. Longer ones show a test that often regresses.
	minSingleShare = 2.0 / 3
)

// The likelihood of a regression.
const (
	// A regression's length is log-logistic about one of several medians. In units of the usual time
	// between builds they run from half a build to 128, and the farm's own mix of them is learned.
	lengthClasses  = 5
	shortestMedian = 0.5
	medianStep     = 4
	// soloShare of regressions hit one test only. An even split, for want of knowledge.
	soloShare = 0.5
	// relandShare of regressions come back, after relandSeconds on average: a
	// reverted commit is mostly landed again within days, and mostly mended by then.
	relandShare   = 0.15
	relandSeconds = 2 * 24 * 3600
	// sameSignatureOdds is how much likelier two failures are to share a strong signature if they share a cause.
	sameSignatureOdds = 20
)

// The likelihood of a flake.
const (
	// A flake's rate is one of a series that halves from highestRate, since only its order of magnitude
	// can be told. Each is as likely as the next, but for those above commonRate, which people soon fix.
	highestRate = 0.64
	commonRate  = 0.2
	// steadyShare of flakes are as old as the history, and as many outlast it.
	steadyShare = 0.7
	// strayFailures is how many failures a flake is expected to have outside its place: hardly any.
	strayFailures = 0.02
	// luckyStreaks lone failures of a test on a builder may be chance. More show a habit.
	luckyStreaks = 2
	// unseenOutputs is the number of new outputs that a flake is credited with before it has shown any.
	unseenOutputs = 0.5
)

// stickiness lists the chances that a flake which has just struck does so again in the next build, over and
// above its rate, as when a machine stays loaded. The farm's own mix of them is learned.
func stickiness() [stickinessClasses]float64 { return [...]float64{0, 0.4, 0.65} }

const stickinessClasses = 3

// Learning.
const (
	// rounds of expectation maximisation. The priors hardly move after that.
	rounds = 8
	// A test's tenth regression says less about it than its first, so its count levels off at countCeiling.
	countCeiling = 3
)

// defaultPriors count as a few cases seen, so they decide a short history and
// matter little in a long one. They say that most causes reach every builder,
// that regressions last some builds, and that most causes strike a test with no record.
func defaultPriors() priors {
	return priors{
		flakes:            [...]float64{2, 1, 0.5, 1, 1.5},
		regressions:       [...]float64{1.5, 0.3, 0.2, 0.3, 0.3, 0.3},
		wideLengths:       [...]float64{0.2, 0.8, 1.5, 1, 0.5},
		narrowLengths:     [...]float64{0.1, 0.6, 1.5, 1, 0.8},
		stickiness:        [...]float64{4, 0.5, 0.25},
		flakeTargets:      targetWeights{8, 1, 0.5},
		regressionTargets: targetWeights{8, 1, 1},
	}
}

// Verdicts.
const (
	// minProbability is what a verdict needs. Anything less is undecided.
	minProbability = 0.8
	// minRegressionStreak failures in a row are a regression, unless the test has a record of flaking.
	minRegressionStreak = 3
	// A streak of longStreak failures, or one that is still going on, is flaky only if the
	// test's other streaks lead one to expect at least minStreakChance of a streak that long.
	longStreak      = 6
	minStreakChance = 0.1
)

// Bounds on work and memory, which change no verdict on a farm of ordinary size.
const (
	// The priors are learned from evidence that stays in memory. These keep out the
	// busiest tests, whose own runs speak plainly, and bound the whole.
	maxLearnedPerTest  = 100
	maxLearnedEpisodes = 150_000
	// maxCoFailures bounds the work on a regression of thousands of tests; a few say as much.
	maxCoFailures = 8
)
