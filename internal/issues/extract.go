package issues

import (
	"slices"
	"strings"

	"flakeboard/internal/history"
)

// Extract reads the facts in an issue's title, labels and posts.
func Extract(issue history.Issue, options Options) Facts {
	flaky := strings.Contains(strings.ToLower(issue.Title), "flak") ||
		slices.ContainsFunc(issue.Labels, func(label string) bool { return slices.Contains(options.FlakyLabels, label) })
	return Facts{Flaky: flaky, FlakyQuote: issue.Title}
}
