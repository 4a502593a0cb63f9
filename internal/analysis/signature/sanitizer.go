package signature

import (
	"regexp"
	"slices"
	"strings"
)

var (
	sanitizerPattern = regexp.MustCompile(
		`(?:ERROR|WARNING|SUMMARY): (\w+Sanitizer): (.+?)(?: on | at | in |: | \(| 0x| \S*[/\\.]|$)`)
	undefinedPattern = regexp.MustCompile(`([^\s/\\:]+):\d+(?::\d+)?: runtime error: (.*)`)
)

// sanitizerReport knows a report by its kind of fault and its innermost functions.
func sanitizerReport(t *transcript) (finding, bool) {
	if match, _ := t.find(": runtime error: ", undefinedPattern); match != nil {
		return t.located("Undefined behaviour: "+t.scrub(match[2]), match[1]), true
	}
	match, i := t.find("Sanitizer: ", sanitizerPattern)
	if match == nil {
		return finding{}, false
	}
	fault := t.scrub(match[2])
	s, length := readStack(t.lines[i:])
	culprits := s.culprits()
	if fault == "data race" {
		other, _ := readStack(t.lines[i+length:])
		culprits = racers(culprits, other.culprits())
	}
	title := match[1] + ": " + fault
	switch {
	case culprits == nil:
		return finding{title: title, details: []string{t.crashedTool(s)}, weak: true}, true
	case fault == "SEGV" || fault == "access-violation":
		// The same crash as on a builder without the sanitizer.
		return crashIn(culprits), true
	}
	return finding{title: title + " in " + shortName(culprits[0], "::"), details: culprits}, true
}

// racers names the two sides of a data race in an order that does not depend on which came first.
func racers(one, other []string) []string {
	sides := slices.Concat(one[:min(1, len(one))], other[:min(1, len(other))])
	slices.SortFunc(sides, strings.Compare)
	return sides
}
