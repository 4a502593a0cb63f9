package testname

import (
	"regexp"
	"slices"
	"strings"
)

// Glob matches tests in any spelling. Only * and ? are special, since names hold brackets; * also matches a slash.
type Glob struct {
	whole, rest *regexp.Regexp
	// folder is what comes before the part with the first wildcard, and rest matches from there on.
	folder string
}

// NewGlob returns nil for a spelling without a wildcard.
func NewGlob(pattern string) *Glob {
	wildcard := strings.IndexAny(pattern, "*?")
	if wildcard < 0 {
		return nil
	}
	compile := func(glob string) *regexp.Regexp {
		quoted := regexp.QuoteMeta(strings.ToValidUTF8(glob, "?"))
		return regexp.MustCompile("(?s)^" + strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(quoted) + "$")
	}
	folder := pattern[:strings.LastIndexFunc(pattern[:wildcard], isSeparator)+1]
	return &Glob{whole: compile(pattern), rest: compile(pattern[len(folder):]), folder: folder}
}

// Match reports whether the glob fits a test's whole name, or another spelling of it.
func (g *Glob) Match(test string) bool {
	if g.whole.MatchString(test) {
		return true
	}
	if g.folder == "" {
		return g.whole.MatchString(Short(test))
	}
	suite, path, _ := CutSuite(test)
	if strings.Contains(g.folder, " :: ") {
		return false
	}
	// A lit name omits its suite's folder, such as "clang/test/".
	if suite != "" && strings.EqualFold(g.folder, suite+"/test/") {
		return g.rest.MatchString(path)
	}
	if !strings.Contains(strings.ToLower(path), Stem(strings.TrimRightFunc(g.folder, isSeparator))) {
		return false
	}
	for i, r := range path {
		if tail := path[i+1:]; isSeparator(r) && g.rest.MatchString(tail) &&
			overlap(parse(g.folder+tail), parse(test)) > len(parse(tail).parts) {
			return true
		}
	}
	return false
}

// Select returns the positions of the tests that a person means by a spelling or a glob.
// Unlike Find, it never takes a module or a parent for one of its cases.
func (x *Index) Select(pattern string) (found []int) {
	found = x.Find(pattern)
	glob := NewGlob(pattern)
	if len(found) == 1 && x.tests[found[0]] == pattern {
		return found
	} else if glob == nil {
		return slices.DeleteFunc(found, func(i int) bool { return !Same(pattern, x.tests[i]) })
	}
	found = nil
	for i, test := range x.tests {
		if glob.Match(test) {
			found = append(found, i)
		}
	}
	return found
}

// Counterpart returns the name that has the same suite and parameter as test, or else the first name.
func Counterpart(test string, names []string) string {
	old := parse(test)
	return names[max(0, slices.IndexFunc(names, func(name string) bool {
		now := parse(name)
		return now.suite == old.suite && now.variant == old.variant
	}))]
}
