package check

import (
	"iter"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"flakeboard/internal/history"
)

// Some runners stop at the first failure and do not say so. Only the history can show that tests are missing.

// recentBuilds of each builder are searched for one in which a flaky test passed.
const recentBuilds = 8

var goPackage = regexp.MustCompile(`^(.*?[./ ])(Test|Example|Fuzz|Benchmark)`)

func isGo(format string) bool { return strings.HasPrefix(format, "go-") }

// peerPrefix starts the names of the tests that a test's failure can keep from running: for Go, those of its package.
func peerPrefix(test, format string) string {
	if !isGo(format) {
		return ""
	}
	if match := goPackage.FindStringSubmatch(test); match != nil {
		return match[1]
	}
	return ""
}

// isPeer leaves out a test's own subtests, which end with it, and its parents.
func isPeer(test, other string) bool {
	return other != test && !strings.HasPrefix(other, test+"/") && !strings.HasPrefix(test, other+"/")
}

// peers counts the other tests of a run, and for Go those of the same package.
type peers struct{ Run, Package int }

// countPeers takes a run's counts, and names among which are all those that start like the test's.
func countPeers(test, format string, tests, skipped int, names iter.Seq[string]) peers {
	prefix := peerPrefix(test, format)
	if prefix == "" {
		return peers{Run: tests - skipped - 1} // Some runners report the tests after a stop as skipped.
	}
	found := peers{Run: tests}
	for name := range names {
		switch {
		case !strings.HasPrefix(name, prefix):
		case !isPeer(test, name):
			found.Run--
		case peerPrefix(name, format) == prefix:
			found.Package++
		}
	}
	return found
}

// recentStep is a step of one of a builder's newest builds.
type recentStep struct {
	history.NamedStep
	build history.BuildID
	// isOnly marks a step that names no pass, and is its build's only step. It counts as the step of every test.
	isOnly bool
}

// readRecentSteps sets recentSteps, and gives each builder its usual numbers of tests.
func (x *indexer) readRecentSteps() error {
	wanted := func(build history.BuildID) bool {
		return x.BuilderOf(build).Newest-build < recentBuilds && x.History.Tested.Test(uint(build))
	}
	x.recentSteps = make([][]recentStep, len(x.Builders))
	flaky := roaring.New()
	for _, test := range x.Tests {
		if test.ID == history.NoTest {
			continue
		}
		if faults, _ := x.repeatedFaults(test.ID); len(test.Records.Flakes)+len(faults) > 0 {
			flaky.Add(uint32(test.ID))
		}
	}
	usual := usualCounter{}
	defer usual.fill(x.History, x.farm.Builders)
	return x.EachStep(wanted, func(build history.BuildID, step history.NamedStep) {
		usual.add(build, step)
		builder := x.Build(build).Builder
		isOnly := step.Ran.IsEmpty() && step.Tests > 0 && step.Tests == x.Build(build).Counts.Tests
		step.SkippedTests = max(step.SkippedTests, int32(step.Skipped.GetCardinality()))
		// A builder's steps name nearly the same tests, and each set is large. Only Go needs the names of the peers.
		if !isGo(step.Format) {
			step.Ran, step.Skipped = roaring.BitmapOf(roaring.And(step.Ran, flaky).ToArray()...), roaring.New()
		}
		x.recentSteps[builder] = append(x.recentSteps[builder], recentStep{step, build, isOnly})
	})
}

// usualPeers counts the tests that ran with a test when it last passed on a builder, and gives that run's format.
func (x *indexer) usualPeers(test history.TestID, builder history.BuilderID) (peers, string) {
	s := x.History
	for _, step := range slices.Backward(x.recentSteps[builder]) {
		if !step.isOnly && !step.Ran.Contains(uint32(test)) {
			continue
		}
		if _, failed := s.FailureIn(test, step.build); failed {
			continue
		}
		neighbours := func(yield func(string) bool) {
			prefix := peerPrefix(s.Tests[test], step.Format)
			for id := sort.SearchStrings(s.Tests, prefix); id < len(s.Tests) && strings.HasPrefix(s.Tests[id], prefix); id++ {
				if (step.Ran.Contains(uint32(id)) || step.Skipped.Contains(uint32(id))) && !yield(s.Tests[id]) {
					return
				}
			}
		}
		return countPeers(s.Tests[test], step.Format, int(step.Tests), int(step.SkippedTests), neighbours), step.Format
	}
	return peers{}, ""
}

// peersIn counts them in a fresh run.
func peersIn(step *history.Step, test string) peers {
	names := func(yield func(string) bool) {
		all := slices.AppendSeq(slices.Collect(step.Passed.All()), step.Skipped.All())
		for _, f := range step.Failures {
			all = append(all, f.Test)
		}
		slices.Values(all)(yield)
	}
	return countPeers(test, step.Format, int(step.Counts.Tests), max(int(step.Counts.Skipped), step.Skipped.Len()), names)
}
