package history

import "time"

// Step is one run of a test runner within a build. Two steps may run the same
// test, as the stages of a two-stage build do; that is no retry.
type Step struct {
	// Origin names the log or file that the step was read from. Storing a build
	// again replaces the steps of the same origins, and keeps the others.
	Origin string
	// Name should be the same from build to build: a step's name, or a file's
	// path within the build's folder.
	Name string
	// Attempt is above zero when the whole job was run again. A pass in a later
	// attempt makes an earlier failure a retry.
	Attempt  int
	Format   string
	Coverage Coverage
	// Problems word each sign of failure that no named test accounts for, such as an interrupt. They are not stored.
	Problems []string
	// MayHaveStopped means that the runner can stop at a failure without saying so, and nothing shows that it went on.
	MayHaveStopped bool
	// Counts are the step's closing counts, which include tests that it does not name.
	Counts Counts
	// Passed holds the tests that ran and never failed.
	Passed TestSet
	// Skipped holds the tests that give no evidence: skips, expected failures
	// and cached results.
	Skipped TestSet
	// Failures holds each test that failed on any attempt, once.
	Failures []Failure
	// Repetitions holds the tests that ran more than once without being retried, by name.
	Repetitions map[string]Repetitions
	// Durations are those of the failures and of the MaxDurations slowest passes, where the format has them.
	Durations []TestDuration
}

// MaxDurations bounds the passes of a step whose durations are kept. A test that nears its timeout is among them.
const MaxDurations = 50

// TestDuration is how long a test took.
type TestDuration struct {
	Test     string
	Duration time.Duration
}

// Coverage says how much a step tells about passes. The values are stored.
type Coverage uint8

// In rising order of what is known.
const (
	// NoTests is the coverage of a build without a test step.
	NoTests Coverage = iota
	// Pruned means that the log was deleted before it was read.
	Pruned
	// Incomplete means that the run was cut short. Its failures are kept, but none of its tests count as runs.
	Incomplete
	// Assumed means that the run finished, and some or all of its passes are not named.
	Assumed
	// Named means that the run finished, and every result is named.
	Named
)

func (c Coverage) String() string {
	return [...]string{"none", "pruned", "incomplete", "assumed", "named"}[c]
}

// Finished reports whether the tests count as runs.
func (c Coverage) Finished() bool { return c >= Assumed }

// Counts are numbers of distinct tests.
type Counts struct {
	// Tests includes the skipped ones.
	Tests int32
	// Failed are those whose last attempt failed, errored or timed out.
	Failed  int32
	Skipped int32
	// Retried are those that failed and then passed.
	Retried int32
}

// MaxOutput is the most that a reader keeps of one failure's output, in bytes.
const MaxOutput = 16 << 10

// Failure is a test that failed at least once in a step.
type Failure struct {
	Test string
	Kind Kind
	// Retried means that it passed in the end.
	Retried bool
	// Repeated means that the runner did not call that pass a retry, so the failure may still have failed the run.
	Repeated bool
	// Later holds the output of each failed attempt after the first, where it is known. Neither field is stored.
	Later []string
	// Output is valid UTF-8 without control codes. Past MaxOutput it keeps its two ends.
	Output string
	// Shuffle holds the runner's options that repeat the order of the tests, such as "-shuffle=42". It is kept with Output.
	Shuffle string
	// These are filled in on collection, not by readers. Numbers are the small ones in the extract, with spaces between.
	Signature Signature
	Extract   Extract
	Numbers   string
	// Detail tells apart failures with one general message. For a timeout, it is what the test waited for.
	Detail string
}

// FailsTheRun is false for a failure that the runner forgave after a retry.
func (f *Failure) FailsTheRun() bool { return !f.Retried || f.Repeated }

// StoredCounts are the step's Counts in the history, where a test that failed any of its Repetitions has failed.
func (s *Step) StoredCounts() Counts {
	counts := s.Counts
	for _, f := range s.Failures {
		if f.Retried && s.Repetitions[f.Test].Failed > 0 {
			counts.Failed++
			counts.Retried--
		}
	}
	return counts
}

// Kind is the way in which a test failed. The values are stored.
type Kind uint8

// The kinds of failure.
const (
	KindFail Kind = iota
	KindCrash
	KindTimeout
)

func (k Kind) String() string { return [...]string{"fail", "crash", "timeout"}[k] }
