package runfilter

import (
	"regexp"
	"strings"
)

// ctestProgram is the size past which ctest cannot compile a pattern, less that of its anchors and brackets.
const ctestProgram = 1<<16 - 64

func ctest() Runner {
	return Runner{
		Format: "ctest", name: "ctest", seenAs: asRecorded, size: ctestSize, limit: ctestProgram,
		matchers: func(test string, _ bool) ([]matcher, string) {
			return []matcher{exactly(test, regexp.QuoteMeta(test))}, ""
		},
		join: func(patterns []string, _ bool) string {
			if len(patterns) == 0 {
				return matchesNothing
			}
			// ctest allows only nine groups, and has none that does not count.
			return "^(" + strings.Join(patterns, "|") + ")$"
		},
	}
}

// ctestSize bounds a pattern's compiled size: a node for the branch and for its text, and two more for each escape.
func ctestSize(pattern string) int {
	const branch, text = 3, 4
	return branch + text + len(pattern) + 2*text*strings.Count(pattern, `\`)
}
