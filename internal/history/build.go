// Package history is the vocabulary that every other package speaks.
//
// Build, Step, Failure and Issue are what a source observes and the store
// keeps. Snapshot is a whole store in memory, in the compact form that the
// analysis reads. The package does no I/O.
package history

import "time"

// Builder is a named job that builds and tests.
type Builder struct {
	Name string
	// Platform is set only where the input states it, and is then taken as given.
	Platform string
	// Tags and Host (a worker's description of itself) are hints at the platform.
	Tags []string
	Host string
}

// BuildKey identifies a build within its source.
type BuildKey struct {
	Builder string
	// Number is the builder's own number or id for the build.
	Number string
	// Epoch tells apart builds that share a number after a master was reset. It
	// is the Unix start time for Buildbot, and zero where the number is enough.
	Epoch int64
}

// Build is one finished run of a builder.
type Build struct {
	BuildKey
	// Platform is set only where the input states it. One builder name on two
	// stated platforms is two builders.
	Platform string
	Start    time.Time
	// Guessed marks a start that no report or server gave, such as a file's time.
	Guessed  bool
	Duration time.Duration
	Result   Result
	Branch   string
	Revision string
	// Requested is the revision that the build was asked for, where the source tells that apart from the one that it
	// checked out last. Which of the two was tested shows only in the builder's history.
	Requested string
	// Change names the unlanded change, such as a pull request, of a try build.
	Change string
	Worker string
	URL    string
	Steps  []Step
}

// Result is how a build ended. The values are stored: add, never renumber.
type Result uint8

// The results are Buildbot's. Where a source gives none, the tests decide it.
const (
	ResultUnknown Result = iota
	ResultSuccess
	ResultWarnings
	ResultFailure
	ResultSkipped
	ResultException
	ResultRetry
	ResultCancelled
)

func (r Result) String() string {
	return [...]string{"unknown", "success", "warnings", "failure", "skipped", "exception", "retry", "cancelled"}[r]
}

// Interrupted reports whether the build was stopped from outside, so that none of its tests count as runs.
func (r Result) Interrupted() bool { return r == ResultRetry || r == ResultCancelled }

// Commit is a revision's place in the order of its branch.
type Commit struct {
	Revision string
	// Position grows with each commit. Only its order means anything.
	Position int64
	Time     time.Time
	// Subject and Files, one a line, are empty where the source does not tell.
	Subject string
	Files   string
}

// Omission is an input that was left out, whole or in part.
type Omission struct {
	Source string
	// Subject names the file, build, log or builder; it is empty for a whole source.
	Subject string
	// Reason gives the place, the fault and the remedy.
	Reason string
	// Harmless marks what is only listed, such as a stray file or a pruned log.
	Harmless bool
	// Assumed marks a harmless one that is in the history, with a fact that had to be assumed.
	Assumed bool
}

func (o Omission) String() string {
	if o.Subject == "" {
		return "source " + o.Source + ": " + o.Reason
	}
	return o.Subject + ": " + o.Reason
}
