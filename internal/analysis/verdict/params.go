package verdict

// The tuned numbers of the classifier, in the order of the steps in doc.go.

// Outages. A failure is isolated if its test did not also fail in the builder's neighbouring builds, or on another
// builder in between. A build is in an outage in these cases (findOutages):
//
//	The build has                                        And
//	outageTests isolated failures                        another build has tested the same or newer code
//	massFailure short failures on this builder alone     the farm has other builders, or these tests often do this
//	outageTests failures on this builder alone, or
//	  massFailure anywhere, that report machine trouble
//	most of its suite failing                            other builders pass
//	massFailure failures with an outage's signature      other builders pass
const (
	// outageTests is more failures than flakes cause in one build, on any farm seen so far.
	// In a small suite, half of the tests are enough, but never fewer than minOutageTests.
	outageTests    = 10
	minOutageTests = 5
	// A builder's usual number of such failures, times outageTimesUsual, is added to each threshold.
	// Otherwise a builder that always has some would be in one long outage.
	outageTimesUsual = 4
	// massFailure tests that fail briefly on one builder are an outage, even if that happens often.
	massFailure = 20
	// A failure is short if it lasts at most maxShortOutage builds. A broken machine is soon restarted,
	// so a longer failure is more often caused by the code.
	maxShortOutage = 4
	// A test that fails in over one in frequentFailureOdds of a builder's builds is no sign of an outage there.
	frequentFailureOdds = 5
)

// Errors that belong to the machine (machine.go).
const (
	// The error must have hit machineTests tests, and machineTurnover times as many as a typical burst does.
	machineTests    = 20
	machineTurnover = 3
	// A burst is minOutageTests tests in one build. At least machineBurstShare of the error's builds have a burst.
	// A flake that can hit any test, such as a generic timeout, mostly hits one test at a time.
	machineBurstShare = 0.25
)

// One error is not a flake in manyTests tests of a build, and a regression in manyTests others.
const manyTests = 3

// Try builds (unlanded.go).
const (
	// Without a flake on a main line, an error is a flake once minConfirmedChanges unrelated changes have passed on
	// the same code, or once minUnconfirmedChanges unrelated changes have had it.
	minConfirmedChanges   = 3
	minUnconfirmedChanges = 4
	// Changes that fail within sightingSeconds of each other may be one stack.
	sightingSeconds = 6 * 3600
	// A change may still be based on a broken commit for staleBaseSeconds after the main line was repaired.
	staleBaseSeconds = 3 * 24 * 3600
	// A break may begin up to nightSeconds before a nightly build sees it.
	nightSeconds = 24 * 3600
	// Changes have inherited an error from a main line if inheritedShare of their failures with it were around that time.
	inheritedShare = 0.8
	// nearbyBuilds on each side of a failure show whether most changes were failing at the time.
	nearbyBuilds = 4
	// unlandedPermille is the probability given to an inferred flake in a try build. It is an estimate, not a result.
	unlandedPermille = 900
)

// Episodes and signature groups.
const (
	// A pass at the same revision does not confirm a flake after minUnconfirmable failures in a row.
	// More probably the machine or a dependency changed.
	minUnconfirmable = 4
	// A rebuild that starts within quickRebuildSeconds of a failure very probably has the same dependencies.
	quickRebuildSeconds = 3 * 3600
	// minRepeats episodes make a pattern. Two episodes may be one regression that was reverted and landed again.
	minRepeats = 3
	// enoughEpisodes show a flake, however many failures each episode has.
	enoughEpisodes = 2 * minRepeats
	// Episodes with rare signatures are one flake with varying output only if minSingleShare of them are
	// single failures. Longer episodes suggest a test that often regresses.
	minSingleShare = 2.0 / 3
)

// The likelihood of a regression.
const (
	// A regression's length is log-logistic around one of lengthClasses medians. The medians run from half
	// a build to 128 builds, and the farm's own mix of them is learned.
	lengthClasses  = 5
	shortestMedian = 0.5
	medianStep     = 4
	// soloShare of regressions break only one test. Nothing better is known, so the split is even.
	soloShare = 0.5
	// relandShare of regressions come back, after relandSeconds on average. A reverted commit usually lands
	// again within days, and is usually fixed by then. Without this term, a second landing can pass for a flake.
	relandShare   = 0.15
	relandSeconds = 2 * 24 * 3600
	// sameSignatureOdds is how much likelier two failures are to share a strong signature if they share a cause.
	sameSignatureOdds = 20
)

// The likelihood of a flake.
const (
	// The rates that are tried start at highestRate and halve, since the runs show only a rate's order of magnitude.
	// All are equally likely, except that rates above commonRate are rarer, because people soon fix such flakes.
	highestRate = 0.64
	commonRate  = 0.2
	// The lowest rate tried gives leastExpectedFailures in the whole history. A lower rate would hardly ever show.
	leastExpectedFailures = 0.1
	// steadyShare of flakes began before the history did, and the same share continue past its end.
	steadyShare = 0.7
	// strayFailures is how many failures a flake is expected to have outside its place: hardly any.
	strayFailures = 0.02
	// A test with habitualLoneFailures other lone failures on a builder may fail there once more with new output.
	// A single other failure could be a short regression.
	habitualLoneFailures = 2
)

// stickiness lists the extra chances that a flake fails again in the next build, as when a machine stays overloaded.
// The farm's own mix of them is learned.
func stickiness() [stickinessClasses]float64 { return [...]float64{0, 0.4, 0.65} }

const stickinessClasses = 3

// Learning.
const (
	// rounds of expectation maximisation. The priors hardly move after that.
	rounds = 8
	// A test's count of flakes or regressions levels off at countCeiling, since its tenth says less than its first.
	countCeiling = 3
)

// defaultPriors count as a few observed cases, so they decide a short history and matter little in a long history.
// They say that most causes reach every builder, that regressions last several builds, and that most causes
// affect a test that has not failed before.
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

// Verdicts, and the guards that overrule the model.
const (
	// minProbability is the probability that a verdict needs. Anything less is undecided.
	minProbability = 0.8
	// minRegressionStreak failures in a row are a regression, unless the test has flaked in this way before.
	minRegressionStreak = 3
	// A streak is too long for a flake if the test's other streaks predict fewer than minStreakChance streaks of its
	// length. It is then a regression from longStreak failures on. From minRegressionStreak failures on,
	// it is not called flaky while it lasts.
	longStreak      = 6
	minStreakChance = 0.1
	// Episodes are close together if they fill one in landedAgainOdds of the builds from the first to the last.
	landedAgainOdds = 5
	// A streak on one worker needs a lower chance, because every worker of a builder gives luck another try.
	minWorkerStreakChance = 0.01
	// A failure is not called flaky at a revision at which manyBuilders are broken with its error.
	manyBuilders = 3
	// A signature is known to flake in other tests if they raise the odds of a flake by knownElsewhereOdds.
	// One other test that surely flakes with the signature gives about sameSignatureOdds.
	knownElsewhereOdds = sameSignatureOdds / 2
)

// Limits on work and memory, which change no verdict on a farm of ordinary size.
const (
	// The priors are learned from evidence that stays in memory. A test with more than maxLearnedPerTest episodes
	// is left out, since its own runs decide its verdicts. maxLearnedEpisodes limits the total.
	maxLearnedPerTest  = 100
	maxLearnedEpisodes = 150_000
	// maxCoFailures limits the work on a regression of thousands of tests. A few tests are evidence enough.
	maxCoFailures = 8
	// A rate is not tried if it predicts more than hopelessFactor times the episodes seen, plus hopelessMargin.
	hopelessFactor = 4
	hopelessMargin = 20
)
