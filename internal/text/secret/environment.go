package secret

import (
	"slices"
	"strings"

	"flakeboard/internal/text/plain"
)

// shortestDump is the number of NAME=value lines in a row that make an environment dump.
const shortestDump = 4

// commonVariables occur in nearly every environment. A list without any of them is only a list of settings.
var commonVariables = []string{"PATH", "Path", "HOME", "PWD", "USER", "SHELL", "LANG", "USERPROFILE", "TEMP",
	"HOSTNAME"}

// findEnvironments finds every value in a printed environment, since any variable may hold a secret.
func findEnvironments(s string) []span {
	var spans, values []span
	isEnvironment := false
	for start := 0; start <= len(s); {
		line, _, _ := strings.Cut(s[start:], "\n")
		name, valueAt := variable(line)
		if end := len(strings.TrimSuffix(line, "\r")); name != "" && valueAt < end {
			values = append(values, span{start: start + valueAt, end: start + end})
		}
		isEnvironment = isEnvironment || name != "" && slices.Contains(commonVariables, name)
		start += len(line) + 1
		if name == "" || start > len(s) {
			if isEnvironment && len(values) >= shortestDump {
				spans = append(spans, values...)
			}
			values = values[:0]
			isEnvironment = false
		}
	}
	return spans
}

// variable returns the name that a line sets, as env, set or export print it, and where its value starts.
func variable(line string) (name string, valueAt int) {
	rest := line
	for _, prefix := range []string{"# |", "E ", "declare -x ", "export "} {
		rest = strings.TrimPrefix(strings.TrimLeft(rest, " \t"), prefix)
	}
	for i := range len(rest) {
		switch c := rest[i]; {
		case c == '=' && i > 0:
			return rest[:i], len(line) - len(rest) + i + 1
		case !plain.IsAlphanumeric(c) && c != '_' && c != '(' && c != ')':
			return "", 0
		}
	}
	return "", 0
}
