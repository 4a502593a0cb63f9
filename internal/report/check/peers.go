package check

import (
	"iter"
	"regexp"
	"slices"
	"sort"
	"strings"

	"flakeboard/internal/history"
	"flakeboard/internal/report"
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

// countPeers fills in how many tests usually run with each flaky one.
func (x *indexer) countPeers(records []testRecord) error {
	s := x.History
	wanted := func(build history.BuildID) bool {
		return x.BuilderOf(build).Newest-build < recentBuilds && s.Tested.Test(uint(build))
	}
	type flakyTest struct {
		*report.Test
		on *testOnBuilder
	}
	byBuilder := make([][]flakyTest, len(x.Builders))
	for _, test := range x.Tests {
		position, hasRecord := x.positions[test.ID]
		for i := 0; hasRecord && i < len(records[position].Builders); i++ {
			on := &records[position].Builders[i]
			byBuilder[on.Builder] = append(byBuilder[on.Builder], flakyTest{test, on})
		}
	}
	type failure struct {
		test  history.TestID
		build history.BuildID
	}
	failed := map[failure]bool{}
	for _, f := range s.Failures {
		if wanted(f.Build) && len(records[x.positions[f.Test]].Builders) > 0 {
			failed[failure{f.Test, f.Build}] = true
		}
	}
	usual := usualCounter{}
	defer usual.fill(s, x.index.Builders)
	return x.EachStep(wanted, func(build history.BuildID, step history.NamedStep) {
		usual.add(build, step)
		// A step that names no pass is still the test's, if it is the build's only one.
		isOnly := step.Ran.IsEmpty() && step.Tests > 0 && step.Tests == x.Build(build).Counts.Tests
		skipped := max(int(step.SkippedTests), int(step.Skipped.GetCardinality()))
		for _, test := range byBuilder[x.Build(build).Builder] {
			if !isOnly && !step.Ran.Contains(uint32(test.ID)) || failed[failure{test.ID, build}] {
				continue
			}
			on := test.on
			on.Format = step.Format
			on.Peers = countPeers(test.Name, step.Format, int(step.Tests), skipped, func(yield func(string) bool) {
				prefix := peerPrefix(test.Name, step.Format)
				for id := sort.SearchStrings(s.Tests, prefix); id < len(s.Tests) && strings.HasPrefix(s.Tests[id], prefix); id++ {
					if (step.Ran.Contains(uint32(id)) || step.Skipped.Contains(uint32(id))) && !yield(s.Tests[id]) {
						return
					}
				}
			})
		}
	})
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
