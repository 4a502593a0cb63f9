package secret

import (
	"cmp"
	"encoding/json"
	"html"
	"slices"
	"strings"
)

// shortestVariable keeps a test database's password, such as "postgres", from being hidden in the names of tests.
const shortestVariable = 10

// HideVariables returns a replacer that hides the values of the secret variables in an environment, also where JSON or
// XML has escaped them. It changes nothing else, so a report stays readable. A variable is secret if MaskKnown
// would hide some of NAME=value, as it does for API_TOKEN or for a URL with a password.
func HideVariables(environment []string) *strings.Replacer {
	masker := NewMasker(nil)
	var values []string
	for _, variable := range environment {
		if masker.MaskKnown(variable) == variable {
			continue
		}
		_, value, _ := strings.Cut(variable, "=")
		for line := range strings.Lines(value) {
			if line = strings.TrimSpace(line); len(line) >= shortestVariable {
				quoted, _ := json.Marshal(line)
				values = append(values, line, html.EscapeString(line), string(quoted[1:len(quoted)-1]))
			}
		}
	}
	// One secret may be the start of another, so the longest goes first.
	slices.SortFunc(values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, value := range values {
		pairs = append(pairs, value, Mark)
	}
	return strings.NewReplacer(pairs...)
}
