package issues

import "flakeboard/internal/history"

// Extract reads the facts in an issue's title, labels and posts.
func Extract(issue history.Issue, options Options) Facts {
	t := cutUp(issue, options.Builders)
	facts := Facts{Tests: t.tests(), Builds: t.buildLinks()}
	facts.FixedBy, facts.FixedAt = t.fixes()
	namesTests := len(facts.Tests) > 0
	title := &t.sentences[0]
	aboutTests := namesTests || title.has(testWord|farm|flake) || title.has(fails) && (len(facts.Builds) > 0 || t.opensWithFailingTests())
	facts.Flaky, facts.FlakyQuote = t.verdict(issue.Labels, options.FlakyLabels, namesTests, aboutTests)
	facts.Builders = t.seenOn(facts.Builds, aboutTests)
	facts.Platforms = t.platforms(facts.Builders, facts.Tests, issue.Labels)
	facts.Failures = t.failures(facts.Tests)
	switch {
	case namesTests:
	case facts.Flaky:
		facts.literals = t.literals()
	default:
		facts.literals = title.failingFiles()
	}
	return facts
}

// opensWithFailingTests reports whether the report's first sentence speaks of test failures.
func (t *text) opensWithFailingTests() bool {
	return len(t.sentences) > 1 && t.sentences[1].place == inReport && t.sentences[1].says([]string{" test failure", " tests fail", " test fail"})
}
