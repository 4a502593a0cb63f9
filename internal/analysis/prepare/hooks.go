package prepare

import (
	"regexp"
	"strings"

	"flakeboard/internal/history"
)

// hookTitle matches the title that Mocha, Cypress and WebdriverIO give a failed hook, such as
// `"before each" hook for "lists objects"` or `"after all" hook: closeServer for "lists objects"`.
var hookTitle = regexp.MustCompile(`"(?:before|after) (?:each|all)" hook(?:: .*?)? for "`)

// joinHooks gives the failures of a hook to the test that the hook ran for. A hook is reported only when it fails,
// so it has no passes of its own.
func joinHooks(s *history.Snapshot) {
	testOf := map[string]string{}
	var failures []int
	stillFails := map[history.BuildID]bool{}
	for id, name := range s.Tests {
		test, ok := testOfHook(s, name)
		if !ok {
			continue
		}
		testOf[name] = test
		for i, end := s.FailuresOf(history.TestID(id)); i < end; i++ {
			f := &s.Failures[i]
			failures = append(failures, i)
			stillFails[f.Build] = stillFails[f.Build] || !f.Retried && !f.StepRanAgain
		}
	}
	if len(testOf) == 0 {
		return
	}
	for _, i := range failures {
		// A hook that failed in the last attempt may have kept the test from running there.
		f := &s.Failures[i]
		if !f.Retried && !stillFails[f.Build] && hasPassed(s, testOf[s.Tests[f.Test]], f.Build) {
			markRerun(s, f)
		}
	}
	earlier := len(s.FormerNames)
	s.Rename(func(name string) string {
		if test, ok := testOf[name]; ok {
			return test
		}
		return name
	})
	for i := earlier; i < len(s.FormerNames); i++ {
		s.FormerNames[i].Hook = true
	}
}

// markRerun records that a failure passed in a later attempt, as the store does when the names are the same.
func markRerun(s *history.Snapshot, f *history.FailureRecord) {
	s.Uncount(f)
	f.Retried, f.Rerun = true, true
	build := &s.Builds[f.Build]
	build.Counts.Retried++
	if build.ResultFromTests && build.Counts.Failed == 0 && !build.Partial {
		build.Result = history.ResultSuccess
	}
}

func hasPassed(s *history.Snapshot, name string, build history.BuildID) bool {
	test, known := s.FindTest(name)
	if !known {
		return false
	}
	failure, failed := s.FailureIn(test, build)
	return s.Ran(test, build) && (!failed || s.Failures[failure].Retried)
}

// testOfHook returns the name of the test that a hook ran for. It reports false for any other name.
func testOfHook(s *history.Snapshot, name string) (string, bool) {
	if !strings.Contains(name, `" hook`) {
		return "", false
	}
	places := hookTitle.FindAllStringIndex(name, -1)
	if places == nil {
		return "", false
	}
	// A JUnit report may have the hook's title twice, as the class and in the name.
	last := places[len(places)-1]
	closing := strings.LastIndexByte(name, '"')
	if closing < last[1] {
		return "", false
	}
	hook, title := name[last[0]:closing+1], name[last[1]:closing]
	parts := strings.Split(name, hook)
	direct := strings.Join(parts, title)
	if _, known := s.FindTest(direct); known {
		return direct, true
	}
	// The hook of an outer suite runs for tests in inner suites, whose names have more words before the title.
	for i := range parts {
		parts[i] = regexp.QuoteMeta(parts[i])
	}
	nested, err := regexp.Compile("^" + strings.Join(parts, `(?:.*[ .])?`+regexp.QuoteMeta(title)) + "$")
	var found []string
	for _, test := range s.Tests {
		if err == nil && strings.Contains(test, title) && nested.MatchString(test) {
			found = append(found, test)
		}
	}
	if len(found) == 1 {
		return found[0], true
	}
	return direct, len(found) == 0
}
