package runfilter

import (
	"cmp"
	"regexp"
	"strings"

	"flakeboard/internal/analysis/testname"
)

func goTest() Runner {
	return Runner{
		Format: "go", name: "go test", size: inArgument, limit: maxArgument,
		remedy: "; ask for each package's filter with --package",
		seenAs: func(test string) string {
			_, name, _ := testname.CutGoPackage(test)
			return name
		},
		matchers: goMatchers,
		join:     func(patterns []string, _ bool) string { return cmp.Or(strings.Join(patterns, "|"), matchesNothing) },
	}
}

// goMatchers anchors each level, since go test matches them one by one.
func goMatchers(test string, _ bool) ([]matcher, string) {
	_, name, ok := testname.CutGoPackage(test)
	if !ok {
		return nil, "it is no name of a Go test"
	}
	return []matcher{exactly(name, "^"+strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^")+"$")}, ""
}
