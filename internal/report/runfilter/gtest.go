package runfilter

import (
	"cmp"
	"regexp"
	"strings"
)

func googleTest() Runner {
	return Runner{
		Format: "gtest", name: "GoogleTest", seenAs: gtestName, matchers: gtestMatchers, size: inArgument, limit: maxArgument,
		join: func(patterns []string, only bool) string {
			list := strings.Join(patterns, ":")
			switch {
			case only:
				return cmp.Or(list, "-*")
			case list == "":
				return "*"
			}
			return "-" + list
		},
	}
}

func gtestName(test string) string {
	name, ok := litCase(test)
	if !ok {
		return test
	}
	return name
}

// gtestMatchers puts "?", which matches any one byte, for what a filter cannot spell: it has no escapes.
func gtestMatchers(test string, only bool) ([]matcher, string) {
	name, unspellable := test, ":*?"
	if only {
		// The first dash would start the tests to leave out.
		unspellable += "-"
	}
	if inLit, ok := litCase(test); ok {
		// lit has a slash for the dot, among those of the parameters.
		name = inLit
		unspellable += "/"
	} else if !strings.Contains(test, ".") || strings.Contains(test, " :: ") || strings.Contains(test, ".py::") {
		return nil, "it is no name of a GoogleTest case"
	}
	pattern := strings.Map(func(r rune) rune {
		if strings.ContainsRune(unspellable, r) {
			return '?'
		}
		return r
	}, name)
	takes := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\?`, ".") + "$").MatchString
	return []matcher{{pattern, takes, pattern[strings.LastIndexByte(pattern, '?')+1:]}}, ""
}
