package report

import (
	"slices"

	"flakeboard/internal/analysis/cause"
	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/config"
	"flakeboard/internal/history"
)

// Test is a test that has a page.
type Test struct {
	ID         history.TestID
	Name, Path string
	// Aliases are the paths that the test had under its FormerNames, or while only issues named it.
	Aliases, FormerNames []string
	// NewName is that of a like test which appeared as this one vanished, or empty.
	NewName string
	// isSuccessor marks the test that another has as its NewName.
	isSuccessor bool
	// Rule joins what the [[test]] tables say of it. For each key the first counts.
	Rule config.TestRule
	// Owners are those of its Rule, or else of CODEOWNERS.
	Owners []string
	Flake
	// Summary marks a row that is a job's result, and fails whenever a test does. No ranking leads with it.
	Summary bool
	// Causes are those of its flakes, the commonest first.
	Causes []Counted[*Cause]
	// Signature is the way in which it flakes most often, or nil.
	Signature *Signature
	// Issues are linked to it, the one that best tracks it first.
	Issues []*Issue
	// Draft is that of its commonest cause that has one.
	Draft *Draft

	quarters []testQuarter
}

// addTests gives a page to each test that has flaked.
func (r *Report) addTests() {
	r.tests = make([]*Test, len(r.History.Tests))
	r.summaries = cause.Summaries(r.History)
	for _, rule := range r.Config.Tests {
		if rule.Ignore != nil {
			for _, test := range r.FindTests(rule.Name) {
				delete(r.summaries, test)
			}
		}
	}
	for i, f := range r.History.Failures {
		if r.Verdicts.Of(i) == verdict.Flaky {
			r.knownTest(f.Test)
		}
	}
}

// knownTest returns a test of the history, and gives it a page if it has none.
func (r *Report) knownTest(id history.TestID) *Test {
	if r.tests[id] == nil {
		r.tests[id] = r.newTest(id, r.History.Tests[id])
	}
	return r.tests[id]
}

func (r *Report) newTest(id history.TestID, name string) *Test {
	test := &Test{ID: id, Name: name, Path: pagePath("tests", name), Flake: r.newFlake(), Summary: r.summaries[id]}
	r.Tests = append(r.Tests, test)
	return test
}

func (r *Report) measureTests() {
	inParallel(len(r.Tests), func(i int) {
		if test := r.Tests[i]; test.ID != history.NoTest {
			runs := r.RunsOf(test.ID)
			r.measureQuarters(test, runs, r.measure(&test.Flake, runs))
		}
	})
}

// goesBy reports whether a spelling fits the test's name, or an earlier one.
func (t *Test) goesBy(spelling string) bool {
	fits := func(name string) bool { return testname.Same(name, spelling) }
	return fits(t.Name) || slices.ContainsFunc(t.FormerNames, fits)
}

// IsSummary reports whether a test of the history is a job's summary row.
func (r *Report) IsSummary(test history.TestID) bool { return r.summaries[test] }
