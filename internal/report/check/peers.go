package check

import (
	"iter"
	"regexp"
	"slices"
	"sort"
	"strings"

	"flakeboard/internal/history"
)

// Some runners stop at the first failure and do not say so. Only the history can show that tests are missing.

// recentBuilds of each builder are searched for one in which a flaky test passed.
const recentBuilds = 8

var goPackage = regexp.MustCompile(`^(.*?[./ ])(Test|Example|Fuzz|Benchmark)`)

func isGo(format string) bool { return strings.HasPrefix(format, "go-") }

// peerPrefix starts the names of the tests that a test's failure can keep from running: for Go, those of its package.
func peerPrefix(test, format string) string {
	if match := goPackage.FindStringSubmatch(test); match != nil && isGo(format) {
		return match[1]
	}
	return ""
}

// isPeer leaves out a test's own subtests, which end with it, and its parents.
func isPeer(test, other string) bool {
	return other != test && !strings.HasPrefix(other, test+"/") && !strings.HasPrefix(test, other+"/")
}

// countPeers fills in how many tests usually run with each flaky one.
func (x *indexer) countPeers(records []testRecord) error {
	s := x.History
	wanted := func(build history.BuildID) bool {
		return x.BuilderOf(build).Newest-build < recentBuilds && s.Tested.Test(uint(build))
	}
	return x.EachStep(wanted, func(build history.BuildID, step history.NamedStep) {
		for _, test := range x.Tests {
			if test.ID == history.NoTest || !step.Ran.Test(uint(test.ID)) {
				continue
			}
			on := records[test.ID].on(x.Build(build).Builder)
			if _, failed := s.FailureIn(test.ID, build); failed || on == nil {
				continue
			}
			on.Format, on.Peers = step.Format, int(step.Tests)-1
			if prefix := peerPrefix(test.Name, step.Format); prefix != "" {
				on.Peers = 0
				for id := sort.SearchStrings(s.Tests, prefix); id < len(s.Tests) && strings.HasPrefix(s.Tests[id], prefix); id++ {
					named := step.Ran.Test(uint(id)) || step.Skipped.Test(uint(id))
					if named && isPeer(test.Name, s.Tests[id]) && peerPrefix(s.Tests[id], step.Format) == prefix {
						on.Peers++
					}
				}
			}
		}
	})
}

// peersIn counts them in a fresh run.
func peersIn(step *history.Step, test string) int {
	prefix := peerPrefix(test, step.Format)
	if prefix == "" {
		return int(step.Counts.Tests) - 1
	}
	var failed []string
	for _, f := range step.Failures {
		// The parents of a subtest that failed may go unnamed.
		for name := f.Test; len(name) > len(prefix); name = name[:max(0, strings.LastIndex(name, "/"))] {
			failed = append(failed, name)
		}
	}
	peers := map[string]bool{}
	for _, names := range []iter.Seq[string]{step.Passed.All(), step.Skipped.All(), slices.Values(failed)} {
		for name := range names {
			if isPeer(test, name) && peerPrefix(name, step.Format) == prefix {
				peers[name] = true
			}
		}
	}
	return len(peers)
}
