package issues

import "flakeboard/internal/history"

// Extract reads the facts in an issue's title, labels and posts.
func Extract(issue history.Issue, options Options) Facts {
	t := cutUp(issue, options.Builders)
	facts := Facts{Tests: t.tests(), Builds: t.buildLinks(), FixedBy: t.fixes()}
	namesTests := len(facts.Tests) > 0
	aboutTests := namesTests || t.sentences[0].has(testWord|farm|flake) || len(facts.Builds) > 0 && t.sentences[0].has(fails)
	facts.Flaky, facts.FlakyQuote = t.verdict(issue.Labels, options.FlakyLabels, namesTests, aboutTests)
	facts.Builders = t.seenOn(facts.Builds, aboutTests)
	facts.Platforms = t.platforms(facts.Builders, issue.Labels)
	facts.Failures = t.failures(facts.Tests)
	if !namesTests && facts.Flaky {
		facts.literals = t.literals()
	}
	return facts
}
