package history

import (
	"cmp"
	"iter"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/bits-and-blooms/bitset"
)

// The ids mean nothing outside their Snapshot.
type (
	// BuilderID indexes Snapshot.Builders.
	BuilderID int32
	// BuildID indexes Snapshot.Builds.
	BuildID int32
	// TestID indexes Snapshot.Tests.
	TestID int32
	// SignatureID indexes Snapshot.Signatures.
	SignatureID int32
	// VariantID indexes Snapshot.Variants.
	VariantID int32
)

// Snapshot is a history in memory. It is compact enough for a million builds
// and five million failures, and its order depends only on what it holds,
// never on the order in which that was collected.
type Snapshot struct {
	Simulated bool
	// End is when the newest build finished, and zero without builds.
	End time.Time
	// Builders are ordered by name, then by stated platform.
	Builders []BuilderRecord
	// Builds are ordered by builder, then by start.
	Builds []BuildRecord
	// Requests are those of the builds that checked out another revision. They are settled by package prepare.
	Requests map[BuildID]Request
	// CommitTimes holds, for each source that lists commits, when they were made: in Unix seconds, and in order.
	CommitTimes map[string][]int64
	// Assumptions name the builds whose time or revision is not taken as it was given.
	Assumptions []Omission
	// Tests are ordered by name.
	Tests []string
	// Renamed gives the present id of each test as it was loaded, or NoTest. It is nil until Rename changes one.
	Renamed []TestID
	// FormerNames are those that Rename has changed or dropped.
	FormerNames []FormerName
	// KeptApart holds the names of the tests that, according to site.toml, were not renamed.
	KeptApart map[string]bool
	// Variants are ordered by key, then by lines. Signatures are learned from them by package prepare.
	Variants []Variant
	// Retired holds the variants that have a FormerKey and no failure, as when their files were read again.
	Retired    []Variant
	Signatures []LearnedSignature
	// NumberKeys holds each key that the numbers in a message have ever given a signature, and a failure that had it.
	NumberKeys map[string]int32
	// Numbers is indexed by FailureRecord.Numbers. The first is empty.
	Numbers []string
	// Details is indexed by FailureRecord.Detail. The first is empty.
	Details []string
	// Failures are ordered by test, then by build; there is one for each pair.
	Failures []FailureRecord
	// Repeats are ordered by test, then by build. They cover only the tests that have failed in some build.
	Repeats []RepeatedTest
	// ParentFailures stand for the failures that package prepare removed, because only a subtest had failed.
	ParentFailures []ParentFailure
	// StepNames is indexed by FailureRecord.Step.
	StepNames []string
	// Tested holds the builds whose tests count as runs.
	Tested *bitset.BitSet
	// Edges lists, for each test and in rising order, the builds at which it
	// starts and stops being run. Builds outside Tested make no edge. Read it through Runs or Spans.
	Edges [][]BuildID
}

// ParentFailure is a way in which a test has failed only because its subtest did. There is one for each variant.
type ParentFailure struct {
	Parent, Subtest string
	Variant         VariantID
}

// Request is the revision that a build was asked for, and its place in commit order or zero.
type Request struct {
	Revision string
	Position int64
}

// BuilderRecord is a builder within a Snapshot.
type BuilderRecord struct {
	Builder
	// First and End bound its builds: First <= id < End.
	First, End BuildID
	// RunsOn is filled in by package prepare.
	RunsOn Platform
}

// BuildRecord is a build within a Snapshot.
type BuildRecord struct {
	*Labels
	Number, Revision, Change string
	// Start is in Unix seconds.
	Start int64
	// Position is the revision's place in commit order, or zero where the source
	// did not tell. Positions compare only within one source.
	Position int64
	Builder  BuilderID
	Seconds  int32
	Counts   Counts
	Result   Result
	// Coverage is Named or Assumed if any step finished, and Assumed if any step's passes are assumed.
	Coverage Coverage
	// ResultFromTests means that the source gave no Result, so the tests decided it.
	ResultFromTests bool
	// Partial marks a build with a step that was cut short or pruned, so that its failures may not all be known.
	Partial bool
	// UnnamedRetries marks a build that counted more passes on retry than it named.
	UnnamedRetries bool
	// Guessed marks a start that no report or server gave, or that stands in for one that cannot be right.
	Guessed bool
	// AsRequested means that the build was asked for the very revision that it checked out.
	AsRequested bool
	// Try marks a build of an unlanded change, or off the main lines. It is filled in by package prepare.
	Try bool
}

// Labels are the texts that many builds have in common. Builds share one value to save memory, so to change a build's
// labels, give it a changed copy.
type Labels struct {
	Source, Branch, Worker string
	// URLPattern is the build's address, where NumberMark may stand for Number. Read it through BuildRecord.URL.
	URLPattern string
}

// NumberMark ends a URLPattern that many builds share.
const NumberMark = "{build}"

// URL is the build's page on its server, or empty.
func (b *BuildRecord) URL() string {
	if prefix, ok := strings.CutSuffix(b.URLPattern, NumberMark); ok {
		return prefix + b.Number
	}
	return b.URLPattern
}

// Time is the build's start.
func (b *BuildRecord) Time() time.Time { return time.Unix(b.Start, 0).UTC() }

// FailureRecord is a test that failed in a build, in any step and on any attempt.
type FailureRecord struct {
	Test    TestID
	Build   BuildID
	Variant VariantID
	// Signature is filled in by package prepare.
	Signature             SignatureID
	Step, Numbers, Detail int32
	Kind                  Kind
	// Retried means that it passed on a retry or in a later attempt, in every step where it failed.
	Retried bool
	// Rerun means that the pass came only when the whole job was run again.
	Rerun bool
	// Repeated means that the pass was another repetition, as with `go test -count=20`, so the job still failed.
	// Package prepare sets it, together with Retried. Snapshot.RepetitionsOf has the counts.
	Repeated bool
	// StepRanAgain means that a later attempt of the job finished the same step, and did not report this failure.
	StepRanAgain bool
	// FailedAgain counts the later attempts of the job in which the test also failed, up to 255.
	FailedAgain uint8
	// FormerName is 1 + an index into Snapshot.FormerNames if the test failed under a name that it was later seen to lose.
	FormerName int32
}

// FailedTheJob is false only if the runner itself retried the test, and so kept the job green.
func (f *FailureRecord) FailedTheJob() bool { return !f.Retried || f.Rerun || f.Repeated }

// StayedFailed reports whether the failure is among its build's Counts.Failed, and not among Counts.Retried.
func (f *FailureRecord) StayedFailed() bool { return !f.Retried || f.Repeated }

// FindTest returns the id of the test with exactly this name.
func (s *Snapshot) FindTest(name string) (TestID, bool) {
	i, ok := slices.BinarySearch(s.Tests, name)
	return TestID(i), ok
}

// FailuresOf returns the bounds of a test's failures within s.Failures.
func (s *Snapshot) FailuresOf(test TestID) (first, end int) {
	first = sort.Search(len(s.Failures), func(i int) bool { return s.Failures[i].Test >= test })
	end = sort.Search(len(s.Failures), func(i int) bool { return s.Failures[i].Test > test })
	return first, end
}

// Runs returns a new set, indexed by BuildID, of the builds in which the test
// ran to a pass or a failure, assumed passes included. A failure in a step
// that was cut short, or in an interrupted build, is not among them.
func (s *Snapshot) Runs(test TestID) *bitset.BitSet {
	runs := bitset.New(uint(len(s.Builds)))
	s.AddRuns(runs, test, s.Tested)
	return runs
}

// AddRuns adds a test's Runs among some of the Tested builds to a set that has room for every build.
func (s *Snapshot) AddRuns(runs *bitset.BitSet, test TestID, among *bitset.BitSet) {
	s.AddRunsBetween(runs, test, among, 0, BuildID(len(s.Builds)))
}

// AddRunsBetween is AddRuns for the builds with from <= id < to.
func (s *Snapshot) AddRunsBetween(runs *bitset.BitSet, test TestID, among *bitset.BitSet, from, to BuildID) {
	const all = ^uint64(0)
	into, tested := runs.Words(), among.Words()
	for first, end := range s.Spans(test) {
		if first, end = max(first, from), min(end, to); first >= end {
			continue
		}
		mask := all << (first % 64)
		last := min(int(end/64), len(tested))
		for i := int(first / 64); i < last; i++ {
			into[i] |= tested[i] & mask
			mask = all
		}
		if last < len(tested) {
			into[last] |= tested[last] & mask &^ (all << (end % 64))
		}
	}
}

// Spans yields the bounds of each stretch of builds in which a test was run. Only those in Tested count.
func (s *Snapshot) Spans(test TestID) iter.Seq2[BuildID, BuildID] {
	return func(yield func(first, end BuildID) bool) {
		for span := range slices.Chunk(s.Edges[test], 2) {
			end := BuildID(len(s.Builds))
			if len(span) == 2 {
				end = span[1]
			}
			if !yield(span[0], end) {
				return
			}
		}
	}
}

// NamedTests are the tests that a build's steps name, by TestID. Failures may be among Ran.
type NamedTests struct{ Ran, Skipped *roaring.Bitmap }

// FailureIn returns the index in Failures of a test's failure in a build.
func (s *Snapshot) FailureIn(test TestID, build BuildID) (int, bool) {
	return slices.BinarySearchFunc(s.Failures, build, func(f FailureRecord, build BuildID) int {
		return cmp.Or(cmp.Compare(f.Test, test), cmp.Compare(f.Build, build))
	})
}

// NamedStep is the tests that one step names, and how many it counts.
type NamedStep struct {
	NamedTests
	Format string
	// Tests includes the SkippedTests.
	Tests, SkippedTests int32
}
