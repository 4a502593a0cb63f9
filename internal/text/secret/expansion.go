package secret

import (
	"regexp"
	"strings"
	"sync"
)

// expansion matches a value, and then the expression that gave it: 'abc' = settings.SECRET_KEY, or 'abc' = getenv('TOKEN').
var expansion = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(?:where|and) +b?(?:'(.+?)'|"(.+?)") = (?:.*[^\w-])??([\w-]+)['"]?(?:\(\)|[)\]])?\s*$`)
})

// findExpansions finds the secrets in pytest's explanation of an assertion, where the name comes after the value.
func findExpansions(s string) []span {
	if !strings.Contains(s, "' = ") && !strings.Contains(s, `" = `) {
		return nil
	}
	var spans []span
	start := 0
	for line := range strings.Lines(s) {
		if strings.Contains(line, " = ") {
			if match := expansion().FindStringSubmatchIndex(line); match != nil {
				from, to, name := max(match[2], match[4]), max(match[3], match[5]), line[match[6]:match[7]]
				v := value{span: span{start: start + from, end: start + to}, text: line[from:to], quoted: true}
				if kind := kindOf(name); kind != harmless && v.isSecret(name, kind) {
					spans = append(spans, v.span)
				}
			}
		}
		start += len(line)
	}
	return spans
}
