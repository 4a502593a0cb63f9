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
func (p *Past) overrules() ([]verdict.Overrule, error) {
	if len(p.Config.Verdicts) == 0 {
		return nil, nil
	}
	overrules, err := correction.Overrules(p.finder(), p.Config.Verdicts, func(test history.TestID) (map[int]string, error) {
		outputs := map[int]string{}
		all := func(int) bool { return true }
		return outputs, p.eachOutput(test, all, func(failure int, output string) { outputs[failure] = output })
	})
	for i, overrule := range overrules {
		if len(overrule.Failures) == 0 {
			p.noteUnmatched("verdict", i, "this [[verdict]] (%q) matches no failure", overrule.Why)
		}
	}
	return overrules, err
}

func (p *Past) noteUnmatched(table string, index int, format string, args ...any) {
	// A replay lacks the later failures that a rule was written for.
	if p.asOf.IsZero() {
		p.Unmatched = append(p.Unmatched, p.Config.Remark(table, index, fmt.Sprintf(format, args...)+"; correct or remove it"))
	}
}

// FindTests returns the tests of the history that any of some spellings or globs mean.
func (p *Past) FindTests(patterns ...string) []history.TestID { return p.finder().Find(patterns...) }

func (p *Past) someIssueNames(test string) bool {
	return slices.ContainsFunc(p.Issues, func(issue *Issue) bool {
		return slices.ContainsFunc(issue.Facts.Tests, func(named issuefacts.Mention) bool {
			return testname.Same(named.Name, test)
		})
	})
}

// applyTestRules gives each test what the [[test]] tables say about it. A test that they put in quarantine gets a page.
func applyTestRules(c *Catalog) {
	found := make([][]history.TestID, len(c.past.Config.Tests))
	for i, rule := range c.past.Config.Tests {
		found[i] = c.past.FindTests(rule.Name)
		for _, id := range found[i] {
			if rule.Quarantine != nil && *rule.Quarantine {
				c.withPage(id)
			}
		}
	}
	reported := slices.DeleteFunc(slices.Clone(c.Tests), func(test *Test) bool { return test.ID != history.NoTest })
	for i, rule := range c.past.Config.Tests {
		glob := testname.NewGlob(rule.Name)
		tests := slices.DeleteFunc(slices.Clone(reported), func(test *Test) bool {
			return !test.goesBy(rule.Name) && (glob == nil || !glob.Match(test.Name))
		})
		if len(found[i])+len(tests) == 0 && !c.past.finder().WasReported(rule.Name) {
			c.past.noteUnmatched("test", i, "the name %q in this [[test]] does not match exactly one test", rule.Name)
		}
		for _, id := range found[i] {
			if c.tests[id] != nil {
				tests = append(tests, c.tests[id])
			}
		}
		for _, test := range tests {
			test.Rule.Owner = cmp.Or(test.Rule.Owner, rule.Owner)
			test.Rule.Quarantine = cmp.Or(test.Rule.Quarantine, rule.Quarantine)
		}
		for _, was := range rule.Was {
			if !c.past.finder().WasReported(was) && !c.past.someIssueNames(was) {
				c.past.noteUnmatched("test", i, "the earlier name %q in this [[test]] does not match exactly one test", was)
			}
		}
	}
}
