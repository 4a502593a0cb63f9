package cause

// The tuned numbers of this package.

// Grouping by signature.
const (
	// A test's second signature is a separate cause if it has ownFailures failures, and so does the rest of the test.
	// It also needs one in ownShare of the test's flaky failures. A rarer signature is often the same flake,
	// showing in another way.
	ownFailures = 5
	ownShare    = 5
	// A test with catchAllProblems different messages, each in ownFailures failures, checks many things at once.
	// Each of those messages is a cause. With only two, the test more often has one flake that shows in two ways.
	catchAllProblems = 3
	// A detail must occur in detailBuilds builds to be a cause. A rarer detail may be a generated name.
	detailBuilds = 3
	// A signature that began genericRegressions separate regressions is generic, such as a harness's
	// "exit status 1". It does not group tests, unless it flakes in more tests than it began regressions.
	genericRegressions = 3
	// An issue that names more than maxReportedTests tests is a list of unrelated flakes, and does not group them.
	maxReportedTests = 10
)

// Grouping tests that fail in the same builds.
const (
	// Two parts must both fail in one in togetherOdds of the builds in which either failed and both ran.
	togetherOdds = 2
	// A part is compared with a leader only if they share one in candidateOdds of the part's builds. This saves work.
	candidateOdds = 3
	// falsePairs is the accepted chance of joining any two unrelated parts on the whole farm.
	// maxChance is the accepted chance for one given pair, which is the stricter limit on a small farm.
	falsePairs = 0.05
	maxChance  = 0.001
	// siblingChance replaces both for two tests of one file, class or suite, since they share code.
	siblingChance = 0.05
)

// Recognising a job's summary row.
const (
	// A summary row fails in summaryShare of the builds in which another test fails, and in at least summaryBuilds.
	// The share is under 1 because a job may tolerate some failures.
	summaryShare  = 0.8
	summaryBuilds = 5
	// A summary row turns green with its job, and fails again later. It must have done so summaryReturns times.
	// A test that was broken for a long time, while other tests happened to fail, has not.
	summaryReturns = 3
	// tallyShare replaces summaryShare for a row that prints "2 failed, 125 passed". It may sum up only one step of its job.
	tallyShare = 0.4
	// summaryChance is the accepted chance that an ordinary test fails so much more often with others than alone.
	summaryChance = 0.001
	// A summary row follows several different tests. A test is a minor companion if it is in under minorShare of the
	// row's failed builds, and minor companions together must be in minorCover of those builds.
	minorShare = 0.75
	minorCover = 0.4
)
