package rename

const (
	// maxGap is how many builds may lie between the last run of a test and the first run of its new name.
	maxGap = 2
	// minRuns is how often a test must have run before it can be renamed. Generated names, which are new in every
	// build, never reach it.
	minRuns = 3
	// minGroup is how many different tests must change the same part of their names in one build. With fewer, one
	// class may have been deleted and another added with the same methods, such as test_get and test_put.
	minGroup = 5
	// minChanges is how many pull requests must run a new name, in a project that has no main-line builds.
	// One pull request, which may never be merged, must not rename a test for everybody.
	minChanges = 3

	day = 24 * 60 * 60
	// mainLineLag is how long a slow builder may still run the old name, in seconds.
	mainLineLag = day
	// preMergeLag is how long pull requests that were not rebased may still run the old name, in seconds.
	preMergeLag = 14 * day
)
