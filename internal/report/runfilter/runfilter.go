// Package runfilter writes a list of tests as what a runner needs to leave out just those, or to run only them.
package runfilter

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"flakeboard/internal/text/plain"
	"flakeboard/internal/text/secret"
)

// maxArgument is the longest argument that Linux passes to a program, less room for a flag's name.
const maxArgument = 128<<10 - 64

// Request is the tests to filter, by the names that the history has for them.
type Request struct {
	// Listed has the most harmful first.
	Listed []string
	// All is every name on record, and IsRun reports whether the one at an index is run where the filter is used.
	All   []string
	IsRun func(index int) bool
	// Only asks for a filter that runs the listed tests.
	Only bool
}

// Runner is one runner's way to name and match tests.
type Runner struct {
	// Format is its word on the command line.
	Format string
	name   string
	// seenAs returns the name by which the runner would match a test on record.
	seenAs func(test string) string
	// matchers returns the ways to match a test, the likeliest to find it first, and a remark if none is sure to.
	matchers func(test string, only bool) (ways []matcher, remark string)
	// join writes the filter. It is given no patterns for an empty list.
	join func(patterns []string, only bool) string
	// size is what a pattern takes of limit. Without a limit, it is nil.
	size  func(pattern string) int
	limit int
	// remedy follows the warning that a pattern would take a neighbour too.
	remedy string
}

// matcher is a piece of a filter.
type matcher struct {
	pattern string
	// takes reports whether it takes a name. All such names end in suffix, which spares most of them the test.
	takes  func(name string) bool
	suffix string
}

// exactly is a matcher that takes one name.
func exactly(name, pattern string) matcher {
	return matcher{pattern, func(other string) bool { return other == name }, name}
}

// Runners lists those that have a filter.
func Runners() []Runner { return []Runner{lit(), ctest(), goTest(), googleTest(), pytest()} }

// Filter returns the filter, and a warning for each test that it does not hold exactly. It would
// sooner let a flake run than skip a test that is not listed.
func (r Runner) Filter(request Request) (filter string, warnings []string) {
	neighbourOf := r.neighbours(request)
	var patterns []string
	used := 0
	for i, test := range request.Listed {
		ways, remark := r.matchers(test, request.Only)
		chosen := slices.IndexFunc(ways, func(way matcher) bool { return request.Only || neighbourOf(way) == "" })
		if chosen < 0 {
			if len(ways) > 0 {
				remark = fmt.Sprintf("%s would also skip %q%s", r.name, neighbourOf(ways[len(ways)-1]), r.remedy)
			}
			warnings = append(warnings, fmt.Sprintf("%q is not in the filter: %s.", test, remark))
			continue
		}
		if r.size != nil {
			if used += r.size(ways[chosen].pattern); used > r.limit {
				warnings = append(warnings, fmt.Sprintf("The filter is as long as %s can take, and lacks %s, from %q on; "+
					"narrow the list with --builder or --min-rate.", r.name, plain.Count(len(request.Listed)-i, "test"), test))
				break
			}
		}
		if strings.Contains(test, secret.Mark) || strings.HasSuffix(test, "…") {
			remark = "the stored name is shortened or has a masked secret"
		}
		if remark != "" {
			warnings = append(warnings, fmt.Sprintf("%q may be missed by the filter: %s.", test, remark))
		}
		patterns = append(patterns, ways[chosen].pattern)
	}
	// go test stops at the first pattern that fits, so a parent must come before its subtests.
	slices.Sort(patterns)
	return r.join(slices.Compact(patterns), request.Only), warnings
}

// neighbours returns a search for a test that a matcher takes, and that is run but not listed. It finds "" for none.
func (r Runner) neighbours(request Request) func(matcher) string {
	listed := map[string]bool{}
	for _, test := range request.Listed {
		listed[test] = true
	}
	type other struct {
		// backwards is its name from the end, so that those with one suffix lie together.
		backwards, name string
		index           int
	}
	var others []other
	for i, test := range request.All {
		if !listed[test] && len(listed) > 0 {
			name := r.seenAs(test)
			others = append(others, other{backwards(name), name, i})
		}
	}
	slices.SortStableFunc(others, func(a, b other) int { return strings.Compare(a.backwards, b.backwards) })
	return func(way matcher) string {
		end := backwards(way.suffix)
		i := sort.Search(len(others), func(i int) bool { return others[i].backwards >= end })
		for ; i < len(others) && strings.HasPrefix(others[i].backwards, end); i++ {
			if way.takes(others[i].name) && request.IsRun(others[i].index) {
				return request.All[others[i].index]
			}
		}
		return ""
	}
}

func backwards(name string) string {
	bytes := []byte(name)
	slices.Reverse(bytes)
	return string(bytes)
}

// matchesNothing is the pattern for an empty list. An empty one would take every test in lit, and under -run or -R.
const matchesNothing = "^$"

func asRecorded(test string) string { return test }

// inArgument is the size of a pattern and what parts it from the next.
func inArgument(pattern string) int { return len(pattern) + 1 }
