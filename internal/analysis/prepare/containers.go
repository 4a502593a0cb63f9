package prepare

import (
	"strings"

	"flakeboard/internal/history"
)

// addRunsOfContainers gives passes to the rows that a runner reports only when they fail.
//
// For example, pytest reports the module "tests.test_cart" when it cannot be imported, and otherwise only the
// module's tests, such as "tests/test_cart.py::test_total". Without passes, an import error would never end. Such a row
// has passed in every build that ran one of the tests within it.
func addRunsOfContainers(s *history.Snapshot) {
	for first := 0; first < len(s.Failures); {
		test := s.Failures[first].Test
		_, end := s.FailuresOf(test)
		if members := testsWithin(s, s.Tests[test]); len(members) > 0 && !hasNamedPass(s, test) {
			s.ShareRuns(test, members)
		}
		first = end
	}
}

func testsWithin(s *history.Snapshot, name string) (tests []history.TestID) {
	// pytest's JUnit report spells the module "tests/test_cart.py" as "tests.test_cart".
	module := strings.ReplaceAll(name, ".", "/") + ".py::"
	for _, prefix := range []string{name + ".", name + "::", name + " > ", module} {
		first, _ := s.FindTest(prefix)
		end, _ := s.FindTest(prefix + "\xff")
		for test := first; test < end; test++ {
			tests = append(tests, test)
		}
	}
	return tests
}

func hasNamedPass(s *history.Snapshot, test history.TestID) bool {
	for first, end := range s.Spans(test) {
		for build := first; build < end; build++ {
			if !s.Tested.Test(uint(build)) || s.Builds[build].Coverage != history.Named {
				continue
			}
			if failure, failed := s.FailureIn(test, build); !failed || s.Failures[failure].Retried {
				return true
			}
		}
	}
	return false
}
