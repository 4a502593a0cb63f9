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
)
