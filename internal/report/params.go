package report

import "time"

const (
	day  = 24 * time.Hour
	week = 7 * day
)

// Which period a figure covers.
const (
	// The recent weeks are the last 4, 8, 13 or 26: the fewest that hold buildsPerBuilder builds for each active builder.
	buildsPerBuilder = 12
	// The latest figures, as in a comment on an issue, cover the fewest weeks that hold headlineBuilds builds.
	headlineBuilds = 20
	// A flake's rate covers the recent weeks if they hold minRecentFlakes of its failures, and otherwise a longer time.
	minRecentFlakes = 3
	// Empty weeks are filled in for at most longestGap, so that one wrong date does not make thousands of pages.
	longestGap = 53 * week
	// Charts of a history that is shorter than shortHistory have a point for each day, and not for each week.
	shortHistory = 21 * day
)

// MostRecentWeeks is half a year. Older builds say little about today's flakes.
const MostRecentWeeks = 26

// Red builds lead the pages only if flakes turned at least leastRedShare of the builds that they hit red.
const leastRedShare = 0.1

// When two periods can be compared.
const (
	// BuildsToChange builds are needed in each period to show a change, and BuildsToLevel to say "no clear change".
	BuildsToChange = 5
	BuildsToLevel  = 10
	// A quarter must cover daysToCompare days to answer whether things are getting better.
	daysToCompare = 14
)

// Issues.
const (
	// Builds that start within GracePeriod after an issue is closed may not have the fix yet.
	GracePeriod = day
	// If a fix did not hold, the closed issue still tracks the flake for trackedFor. After that a new issue is drafted.
	trackedFor = 13 * week
	// An issue tracks a whole cause if the tests that it names have at least trackedShare of the cause's failures.
	trackedShare = 0.25
)

// Quarantine.
const (
	// DefaultMinRate is the lowest rate at which a flake costs more than the loss of its test.
	DefaultMinRate = 0.01
	// A test is listed if it has failed twice within sightingsWithin, or within the recent weeks if those are longer.
	sightingsWithin = 13 * week
	// Most runners do not name the tests that a filter leaves out. A test that no build names stays on the list for
	// absentFor, and then counts as deleted. A deleted test on the list does no harm.
	absentFor = 180 * day
)

// maxMovedTests limits the pages that lead on for tests that have failed only in outages.
const maxMovedTests = 10_000

// Which builds have a page, and how much a page shows. docs/themes.md and the 404 page state these limits.
const (
	// People ask about a build within days, but an issue links to a build for months.
	BuildPageDays = 90
	// MaxBuildPages and buildPagesBytes keep the site of a large farm small, and quick to render. The newest builds win.
	MaxBuildPages   = 4000
	buildPagesBytes = 36 << 20
	// A page lists maxListedFailures failures, of which maxListedAlike may have one error. More would not be read.
	maxListedFailures = 60
	maxListedAlike    = 20
	// A page shows the output of maxShownOutputs failures. BuildOutputBytes of each is about one screen.
	maxShownOutputs  = 12
	BuildOutputBytes = 4000
	// These are the measured sizes of a page without failures, and of the text about one failure.
	buildPageBytes     = 3500
	listedFailureBytes = 1000
)

// The grid. It is on thousands of pages, and each cell takes about 40 bytes, so rows and columns are bounded.
const (
	// The grid of a test or a cause has gridPeriods columns and gridBuilders rows. At most gridPassingBuilders rows
	// are builders on which it never failed: enough to show that it passes elsewhere.
	gridPeriods         = 32
	gridBuilders        = 8
	gridPassingBuilders = 2
	// That grid reaches back to the newest gridFailures failures, and to gridRuns runs of each builder that had one.
	// Fewer would show no pattern. More would squeeze the last few days into one column.
	gridFailures = 6
	gridRuns     = 8
	// Its columns are made longer while less than gridFill of the cells hold a run, or while a cell holds at most
	// gridRunsPerCell runs on average. Builds of the same commit or the same night then share a column.
	gridFill        = 0.4
	gridRunsPerCell = 1.25
	// The grid of a builder has gridBuilds columns and gridTests rows, which fit on a laptop's screen.
	gridBuilds = 36
	gridTests  = 20
)

// gridSteps are the periods that a column of the grid can cover, shortest first.
func gridSteps() []time.Duration {
	return []time.Duration{
		time.Minute, 10 * time.Minute, time.Hour, 3 * time.Hour, 6 * time.Hour, 12 * time.Hour,
		day, 2 * day, 4 * day, week, 2 * week, 4 * week, 13 * week, 52 * week,
	}
}

// maxUnlikelyMoves limits the pages that lead on for errors that are not flakes. A year of 200 builders has 100,000.
const maxUnlikelyMoves = 20_000

// seededOutputs is how many of a test's newest outputs are searched for a shuffle seed. An older seed is of little
// use, because the order changes whenever a test is added.
const seededOutputs = 3

// maxPagelessTests limits the tests without a page that a machine fault lists.
const maxPagelessTests = 1000

// When a flaky test's newest failures may be the start of a break.
const (
	// leastStreak failures in a row are suspect, unless the runsBefore runs before them give such a streak a chance of
	// usualStreakChance. With alwaysSuspect failures, the rate does not matter.
	leastStreak, alwaysSuspect = 3, 5
	runsBefore                 = 20
	usualStreakChance          = 0.015
)
