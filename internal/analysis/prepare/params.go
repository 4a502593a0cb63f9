package prepare

const (
	// minRepeats is how often a builder must repeat a revision before the revision is suspected of standing still.
	minRepeats = 2
	// fewestRevisions is how many revisions a builder must have built to count as following the code.
	fewestRevisions = 3
	// risesPerFall is how many times more often a builder's count of tests must rise than fall to count as growing.
	risesPerFall = 3
	// minVariants is how many similar test names, each run in different builds, show that a part of the name changes
	// from run to run.
	minVariants = 3
	// maxSamePattern is how many builds in a row may fail the very same repetitions by chance. With two repetitions,
	// the same one fails twice in a row half of the time.
	maxSamePattern = 2
	// minParentLogs is how often a parent test must print the same text beside a failed subtest, and never alone, for
	// that text to count as logging. Go prints t.Log and t.Error alike.
	minParentLogs = 3
)
