package runfilter

import (
	"path"
	"regexp"
	"strings"

	"flakeboard/internal/analysis/testname"
)

func lit() Runner {
	return Runner{
		Format: "lit", name: "lit", seenAs: asRecorded, matchers: litMatchers, size: inArgument, limit: maxArgument,
		join: func(patterns []string, _ bool) string {
			if len(patterns) == 0 {
				return matchesNothing
			}
			// lit ignores case, unless told not to.
			return "^(?-i:" + strings.Join(patterns, "|") + ")$"
		},
	}
}

func litMatchers(test string, _ bool) ([]matcher, string) {
	suite, file, ok := testname.CutSuite(test)
	if _, isCase := litCase(test); isCase {
		return []matcher{exactly(test, regexp.QuoteMeta(test))},
			"lit runs GoogleTest's cases in shards, and cannot filter one; give its program the gtest format"
	}
	if !ok {
		return suitelessMatchers(test)
	}
	return []matcher{
		litMatcher(looseLitName(suite, file), path.Base(file)),
		exactly(test, regexp.QuoteMeta(test)),
	}, ""
}

// looseLitName also matches the name that lit's XML has respelled, with no dot in the suite or the folders.
func looseLitName(suite, file string) string {
	folder, base := path.Split(file)
	return strings.ReplaceAll(regexp.QuoteMeta(suite), "-", "[-.]") + " :: " +
		strings.ReplaceAll(regexp.QuoteMeta(folder), "_", "[_.]") + regexp.QuoteMeta(base)
}

// xmlName is a class and a name from lit's XML, joined as "Suite.folder/folder.file" or with a slash before the file.
var xmlName = regexp.MustCompile(`^([^./]+)\.([^.]+)[./]([^/]+)$`)

func suitelessMatchers(test string) ([]matcher, string) {
	if strings.Contains(test, "::") {
		return nil, "it is no name of a lit test"
	}
	pattern := ".* :: " + regexp.QuoteMeta(test)
	suffix := path.Base(test)
	if parts := xmlName.FindStringSubmatch(test); parts != nil {
		suite, folder, base := parts[1], parts[2], parts[3]
		// A dot may part the folder from the file, or only the file from its extension.
		if slash := strings.LastIndexByte(folder, '/'); slash >= 0 {
			pattern += "|" + looseLitName(suite, folder+"."+base)
		}
		pattern += "|" + looseLitName(suite, strings.TrimPrefix(folder+"/", suite+"/")+base)
		suffix = base
	}
	return []matcher{litMatcher(pattern, suffix)}, `it has no "Suite :: ", so it is matched as a path in any suite`
}

// litMatcher takes a pattern that means the same to Go and to Python.
func litMatcher(pattern, suffix string) matcher {
	return matcher{pattern, regexp.MustCompile("^(?:" + pattern + ")$").MatchString, suffix}
}

// litCase returns the "Fixture/Case" of a GoogleTest case that lit names as "Suite :: folder/./Program/Fixture/Case".
func litCase(test string) (string, bool) {
	_, file, ok := testname.CutSuite(test)
	_, program, _ := strings.Cut("/"+file, "/./")
	_, name, _ := strings.Cut(program, "/")
	return name, ok && strings.ContainsAny(name, "/.")
}
