package timeline

// Times are in seconds.
const (
	daySeconds = 24 * 60 * 60

	// maxSeconds is longer than any real build takes.
	maxSeconds = 14 * daySeconds
	// unsetClock is the start of 2001. A machine that has lost its time starts in 1970, 1980 or 2000.
	unsetClock = 978307200

	// A builder's file times are trusted if they fall on at least minFileDays days.
	minFileDays = 3
	// All file times are trusted if the doubtful ones outnumber the reported times by more than fileTimesPerReported.
	fileTimesPerReported = 3

	// maxDisorder is how far a start may be out of order with the builds that are numbered next to it.
	maxDisorder = 2 * daySeconds
	// Build numbers say nothing about time if more than one build in buildsPerDisorder is out of order.
	buildsPerDisorder = 5
	// A build at the end of a series is compared with the last ordered build only if its number is at most
	// maxNumberGap higher.
	maxNumberGap = 3

	// A leap is a pause of over minLeap that is also over leapFactor times as long as every earlier pause.
	minLeap    = 90 * daySeconds
	leapFactor = 4
	// The builds after a leap are doubted if at least minBuildsBeforeLeap builds come before it, and at most one build
	// in buildsPerLeap comes after it.
	minBuildsBeforeLeap = 5
	buildsPerLeap       = 50
)
