package check

import (
	"slices"

	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/config"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
)

// isMeant reports whether some spellings or globs in site.toml mean a test that a fresh log names.
func isMeant(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		glob := testname.NewGlob(pattern)
		return pattern == name || glob != nil && glob.Match(name)
	})
}

// isIgnored follows the first rule that says whether a row is a test.
func (q *question) isIgnored(rules []config.TestRule) bool {
	for _, rule := range rules {
		if rule.Ignore != nil && !q.record.Ignored && isMeant([]string{rule.Name}, q.fresh.name) {
			return *rule.Ignore
		}
	}
	return q.record.Ignored
}

// overruled follows the first [[verdict]] that fits the failure, as of a build that starts now.
func (q *question) overruled() bool {
	for i := range q.rules {
		rule := &q.rules[i]
		// Where the builder is not known, a rule for some builders may stop a run, and may not excuse one.
		onBuilder := rule.FitsBuilder(q.builderName) && (q.builderName != "" || len(rule.Builders) == 0) ||
			q.builderName == "" && rule.Is != verdict.Flaky.String()
		named := len(rule.Tests) == 0 || slices.Contains(q.record.Rules, i) || isMeant(rule.Tests, q.fresh.name)
		if !named || !onBuilder || !rule.FitsBuild("", q.now) ||
			rule.Output != nil && !rule.Output.MatchString(q.fresh.Output) {
			continue
		}
		switch verdict.Named(rule.Is) {
		case verdict.Flaky:
			q.say(KnownFlake, "site.toml calls this failure a flake: %s", rule.Why)
		case verdict.Infra:
			q.say(NewWay, "site.toml blames this failure on the machine, so the test proved nothing: %s", rule.Why)
		default:
			answer := NewWay
			if q.alreadyFailing() {
				answer, q.finding.Answer = AlreadyBroken, ""
			}
			q.say(answer, "site.toml calls this failure a regression: %s", rule.Why)
		}
		return true
	}
	return false
}

// rulesByTest returns the indexes of the [[verdict]] tables that name each test.
func rulesByTest(r *report.Core) map[history.TestID][]int {
	rules := map[history.TestID][]int{}
	for i, rule := range r.Config.Verdicts {
		for _, test := range r.FindTests(rule.Tests...) {
			rules[test] = append(rules[test], i)
		}
	}
	return rules
}

// formerNames returns a record for each name that was renamed or is ignored.
func (x *indexer) formerNames() (former []testRecord) {
	for _, name := range x.History.FormerNames {
		record := testRecord{Name: name.Name, Ignored: name.Test == history.NoTest}
		if !record.Ignored {
			record.NewName = x.History.Tests[name.Test]
		}
		former = append(former, record)
	}
	return former
}
