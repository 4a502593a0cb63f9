package state

const day = 24 * 60 * 60

// How long a change is news. After that the status is steady again.
const (
	// A change is news for newsTime after it began, and for at least a week after the runs showed it.
	newsTime      = 28 * day
	leastNewsTime = 7 * day
	// On a builder that builds seldom, a change is news until newsBuilds builds have followed it, but for no longer
	// than longestNewsTime. A flake is also never new once longestNewsTime has passed since it was first seen.
	newsBuilds      = 250
	longestNewsTime = 91 * day
)

// A set is worse or better only if its own rate moved by at least leastSetShift. The pooled evidence needed more.
const leastSetShift = 1.25

// When a builder has stopped running a test.
const (
	// The builder must leave the test out of missesToBeGone builds in a row.
	missesToBeGone = 3
	// Some builders run a test only now and then. habitChance limits the chance that this habit explains the misses.
	habitChance = 0.0001
)

// When a builder has stopped reporting.
const (
	// A builder is silent after leastSilence without a build, and after twice the longest pause between its last
	// pauseBuilds builds. The second limit allows for weekends, and for weekly builders.
	leastSilence = 2 * day
	pauseBuilds  = 50
)

const (
	// A builder that ran a test for immuneFlakes expected flakes, and saw none, cannot show that the flake is fixed.
	// Luck gives such a result once in 20.
	immuneFlakes = 3
	// A new cause replaces an old cause in a test if it flakes successorFlakes times. It may start up to
	// successorOverlap before the old cause's last flake, because builders do not all get a commit at once.
	successorFlakes  = 2
	successorOverlap = day
	// sideBranchStreak failures in a row are a break for the gate, even on a branch that gets no verdicts.
	sideBranchStreak = 5
)
