package report

import (
	"cmp"
	"fmt"
	"slices"

	"flakeboard/internal/analysis/correction"
	"flakeboard/internal/analysis/issuefacts"
	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

// overrules finds the failures that the [[verdict]] tables fit.
func (r *Report) overrules() ([]verdict.Overrule, error) {
	if len(r.Config.Verdicts) == 0 {
		return nil, nil
	}
	overrules, err := correction.Overrules(r.finder(), r.Config.Verdicts, func(test history.TestID) (map[int]string, error) {
		outputs := map[int]string{}
		all := func(int) bool { return true }
		return outputs, r.eachOutput(test, all, func(failure int, output string) { outputs[failure] = output })
	})
	for i, overrule := range overrules {
		if len(overrule.Failures) == 0 {
			r.noteUnmatched("verdict", i, "this [[verdict]] (%q) matches no failure", overrule.Why)
		}
	}
	return overrules, err
}

func (r *Report) noteUnmatched(table string, index int, format string, args ...any) {
	// A replay lacks the later failures that a rule was written for.
	if r.asOf.IsZero() {
		r.Unmatched = append(r.Unmatched, r.Config.Remark(table, index, fmt.Sprintf(format, args...)+"; mend or remove it"))
	}
}

// FindTests returns the tests of the history that any of some spellings or globs mean.
func (r *Report) FindTests(patterns ...string) []history.TestID { return r.finder().Find(patterns...) }

// applyTestRules gives each test what the [[test]] tables say of it. One that is put in quarantine gets a page.
func (r *Report) applyTestRules() {
	found := make([][]history.TestID, len(r.Config.Tests))
	for i, rule := range r.Config.Tests {
		found[i] = r.FindTests(rule.Name)
		for _, id := range found[i] {
			if rule.Quarantine != nil && *rule.Quarantine {
				r.knownTest(id)
			}
		}
	}
	reported := slices.DeleteFunc(slices.Clone(r.Tests), func(test *Test) bool { return test.ID != history.NoTest })
	for i, rule := range r.Config.Tests {
		glob := testname.NewGlob(rule.Name)
		tests := slices.DeleteFunc(slices.Clone(reported), func(test *Test) bool {
			return !test.goesBy(rule.Name) && (glob == nil || !glob.Match(test.Name))
		})
		if len(found[i])+len(tests) == 0 && !r.finder().WasReported(rule.Name) {
			r.noteUnmatched("test", i, "the name %q in this [[test]] matches no one test", rule.Name)
		}
		for _, id := range found[i] {
			if r.tests[id] != nil {
				tests = append(tests, r.tests[id])
			}
		}
		for _, test := range tests {
			test.Rule.Owner = cmp.Or(test.Rule.Owner, rule.Owner)
			test.Rule.Quarantine = cmp.Or(test.Rule.Quarantine, rule.Quarantine)
		}
		for _, was := range rule.Was {
			if !r.finder().WasReported(was) && !r.someIssueNames(was) {
				r.noteUnmatched("test", i, "the earlier name %q in this [[test]] matches no one test", was)
			}
		}
	}
}

func (r *Report) someIssueNames(test string) bool {
	return slices.ContainsFunc(r.Issues, func(issue *Issue) bool {
		return slices.ContainsFunc(issue.Facts.Tests, func(named issuefacts.Mention) bool {
			return testname.Same(named.Name, test)
		})
	})
}

// IgnoredPaths are those of the pages that ignored rows may have had.
func (r *Report) IgnoredPaths() (paths []string) {
	for _, former := range r.History.FormerNames {
		if former.Failed && former.Test == history.NoTest {
			paths = append(paths, pagePath("tests", former.Name))
		}
	}
	return paths
}
