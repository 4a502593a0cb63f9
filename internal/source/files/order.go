package files

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"
)

// dated is a build as its path and its files' times describe it.
type dated struct {
	builder, number string
	modified        time.Time
}

var digitsPattern = regexp.MustCompile(`\d+`)

// shape is the same for names that count up, such as run-9 and run-10.
func shape(number string) string { return digitsPattern.ReplaceAllString(number, "0") }

// byNumber puts "9" before "10".
func byNumber(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b)) }

// followNumbers moves times back so that no build is later than a build with a higher number. File times can be out of
// order, because a checkout or a copy writes build 10 before build 9.
func followNumbers(builds []*dated) {
	slices.SortStableFunc(builds, func(a, b *dated) int { return byNumber(a.number, b.number) })
	next := map[[2]string]time.Time{}
	for _, build := range slices.Backward(builds) {
		series := [2]string{build.builder, shape(build.number)}
		if limit, ok := next[series]; ok && limit.Before(build.modified) {
			build.modified = limit
		}
		next[series] = build.modified
	}
}

// sortNewestFirst takes the builders in turn, since file times do not compare between them after a copy.
func sortNewestFirst(groups []*group) {
	builds := make([]*dated, len(groups))
	for i, g := range groups {
		builds[i] = &g.dated
	}
	followNumbers(builds)
	slices.SortStableFunc(groups, func(a, b *group) int {
		return cmp.Or(b.modified.Compare(a.modified), byNumber(b.number, a.number))
	})
	turn := map[*group]int{}
	turns := map[string]int{}
	for _, g := range groups {
		turns[g.builder]++
		turn[g] = turns[g.builder]
	}
	slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Compare(turn[a], turn[b]) })
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
