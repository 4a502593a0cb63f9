package runfilter

import (
	_ "embed"
	"strconv"
	"strings"
)

//go:embed pytest_plugin.py.txt
var pytestPlugin string

func pytest() Runner {
	return Runner{Format: "pytest", name: "pytest", seenAs: dotted, matchers: pytestMatchers, join: writePlugin}
}

// dotted spells a node id as JUnit does, which is all that a report keeps of it. The plugin does the same.
func dotted(test string) string {
	path, parameters, isParameterised := strings.Cut(test, "[")
	if file, names, ok := strings.Cut(path, "::"); ok {
		path = strings.ReplaceAll(strings.TrimSuffix(file, ".py"), "/", ".") + "." + strings.ReplaceAll(names, "::", ".")
	}
	if isParameterised {
		return path + "[" + parameters
	}
	return path
}

func pytestMatchers(test string, _ bool) ([]matcher, string) {
	path, _, _ := strings.Cut(test, "[")
	isNodeID := strings.Contains(path, "::")
	if strings.Contains(path, " :: ") || !isNodeID && (!strings.Contains(path, ".") || strings.HasSuffix(path, ".py")) {
		return nil, "it is no name of a pytest test"
	}
	// Go's escapes are Python's too.
	ways := []matcher{exactly(dotted(test), strconv.QuoteToASCII(dotted(test)))}
	if isNodeID {
		ways = append(ways, matcher{strconv.QuoteToASCII(test), func(string) bool { return false }, dotted(test)})
	}
	return ways, ""
}

func writePlugin(names []string, only bool) string {
	var settings strings.Builder
	settings.WriteString("TESTS = frozenset([\n")
	for _, name := range names {
		settings.WriteString("    " + name + ",\n")
	}
	settings.WriteString("])\nONLY = ")
	if only {
		settings.WriteString("True")
	} else {
		settings.WriteString("False")
	}
	return strings.TrimSpace(strings.Replace(pytestPlugin, "SETTINGS", settings.String(), 1))
}
