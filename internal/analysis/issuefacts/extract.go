package issuefacts

import (
	"regexp"
	"slices"

	"flakeboard/internal/history"
)

var testLabel = regexp.MustCompile(`(?i)^(?:\w+[:/] ?|[A-Z]-|>)?` +
	`(?:tests?|testing|test[- ]?suite|test[- ]failure|fail(?:ed|ing)[- ]test)$`)

// Extract reads the facts in an issue's title, labels and posts.
func Extract(issue history.Issue, options Options) Facts {
	t := parseIssue(issue, options.Builders)
	title := &t.sentences[0]
	facts := Facts{Builds: t.buildLinks()}
	hasTestLabel := slices.ContainsFunc(issue.Labels, testLabel.MatchString)
	testsFail := title.has(fails|chance) && (len(facts.Builds) > 0 || hasTestLabel || t.opensWithFailingTests())
	facts.Tests = t.tests(testsFail, hasTestLabel)
	facts.FixedBy, facts.FixedAt = t.fixes()
	namesTests := len(facts.Tests) > 0
	aboutTests := namesTests || testsFail || title.has(testWord|ciWord|flake)
	facts.Flaky, facts.FlakyQuote = t.isFlaky(issue.Labels, options.FlakyLabels, namesTests, aboutTests)
	facts.Builders = t.failingBuilders(facts.Builds, aboutTests)
	facts.Platforms = t.platforms(facts.Builders, facts.Tests, issue.Labels)
	facts.Failures = t.failures(facts.Tests)
	shareOutputs(facts.Failures, issue.Posts)
	if facts.Flaky || testsFail || title.has(fails) && (namesTests || title.has(testWord)) {
		facts.passages = t.passages(namesTests)
	} else if !aboutTests && title.has(fails|chance) {
		if flaky, evidence := t.isFlaky(nil, nil, true, true); flaky {
			facts.flakyIfTest, facts.passages = evidence, t.passages(false)[:1]
		}
	}
	switch {
	case namesTests:
		facts.qualifiers = t.qualifiers()
	case facts.Flaky:
		facts.literals = t.literals()
	default:
		facts.literals = title.failingFiles()
	}
	return facts
}

// opensWithFailingTests reports whether the report's first sentence speaks of test failures.
func (t *text) opensWithFailingTests() bool {
	return len(t.sentences) > 1 && t.sentences[1].section == inReport && t.sentences[1].says(
		" test fail", " tests fail", " test is fail", " tests are fail", " test has been fail", " test started fail")
}
