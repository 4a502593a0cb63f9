package testname

import (
	"slices"
	"strings"
	"sync"
)

// Index finds reported tests by any spelling. It is safe for concurrent use.
type Index struct {
	tests []string
	// last and previous chain the tests that end in the same word. Both hold a position plus one.
	last     map[string]int32
	previous []int32
	families map[string]bool
	// crowds holds an *endings for each last word that many tests share, once it is asked for.
	// ambiguous holds the spellings that were found to fit several tests.
	crowds, ambiguous sync.Map
}

// NewIndex indexes the names of tests as their runners report them. It keeps the slice.
func NewIndex(tests []string) *Index {
	x := &Index{tests: tests, last: make(map[string]int32, len(tests)), families: map[string]bool{}}
	lastSuite := ""
	for i, test := range tests {
		if suite, _, _ := CutSuite(test); suite != lastSuite {
			x.families[family(strings.ToLower(suite))] = true
			lastSuite = suite
		}
		word := Stem(test)
		x.previous = append(x.previous, x.last[word])
		x.last[word] = int32(i + 1)
	}
	return x
}

// Find returns the positions of the test that a spelling names, in ascending order. It returns several positions if the
// test has several configurations or parameters. It returns none if the spelling fits different tests equally well. If
// a case is not reported, Find returns its module or parent test.
func (x *Index) Find(spelling string) []int {
	if _, known := x.ambiguous.Load(spelling); known {
		return nil
	}
	wanted := parse(spelling)
	for len(wanted.parts) > 0 {
		found, fits := x.best(spelling, wanted)
		if fits && found == nil {
			x.ambiguous.Store(spelling, true)
		}
		if fits {
			return found
		}
		parent := wanted.parts[:len(wanted.parts)-1]
		if wanted.suffix != "" || len(parent) == 0 || !slices.ContainsFunc(parent, isTestWord) {
			break
		}
		wanted = name{suite: wanted.suite, parts: parent}
	}
	return nil
}

func isTestWord(part string) bool {
	return strings.HasPrefix(part, "test") && part != "test" && part != "tests"
}

// best returns the closest matches if they are all the same test. It also reports whether any test matches.
func (x *Index) best(spelling string, wanted name) (found []int, fits bool) {
	var first name
	var top int
	var several bool
	for _, i := range x.candidates(wanted) {
		if x.tests[i] == spelling {
			return []int{i}, true
		}
		reported := parse(x.tests[i])
		switch score := x.closeness(wanted, reported); {
		case score > top:
			top, first = score, reported
			found = append(found[:0], i)
			several = false
		case score == top && score > 0:
			found = append(found, i)
			several = several || !oneTest(first, reported)
		}
	}
	if several {
		return nil, true
	}
	slices.Sort(found)
	return found, top > 0
}

// endings indexes the tests that share a last word: by their whole names, and by each shorter ending.
type endings struct{ whole, partial map[string][]int }

// endingKey treats dots and underscores alike, as lit's XML does.
func endingKey(parts []string) string { return strings.Join(parts, "_") }

// candidates returns every test whose name ends with the wanted name, or is the end of the wanted name. It may return
// other tests too.
func (x *Index) candidates(wanted name) (tests []int) {
	const crowd = 32
	word := wanted.parts[len(wanted.parts)-1]
	known, isCrowd := x.crowds.Load(word)
	if !isCrowd {
		for at := x.last[word]; at > 0; at = x.previous[at-1] {
			tests = append(tests, int(at-1))
		}
		if len(tests) < crowd {
			return tests
		}
		known, _ = x.crowds.LoadOrStore(word, x.newEndings(tests))
	}
	index := known.(*endings)
	tests = slices.Clone(index.partial[endingKey(wanted.parts)])
	for i := range wanted.parts {
		tests = append(tests, index.whole[endingKey(wanted.parts[i:])]...)
	}
	return tests
}

func (x *Index) newEndings(tests []int) *endings {
	index := &endings{whole: map[string][]int{}, partial: map[string][]int{}}
	for _, test := range tests {
		parts := parse(x.tests[test]).parts
		into := index.whole
		for i := range parts {
			key := endingKey(parts[i:])
			into[key] = append(into[key], test)
			into = index.partial
		}
	}
	return index
}

// closeness scores how well a spelling fits a reported test. Zero means no match.
func (x *Index) closeness(wanted, reported name) int {
	shared := overlap(wanted, reported)
	if shared == 0 {
		return 0
	}
	score := 2 * shared
	folders := wanted.parts[:len(wanted.parts)-shared]
	if wanted.suite != "" && wanted.suite == reported.suite {
		score++
	}
	if project, _ := projectOf(folders); project != "" && reported.suite != "" && x.families[project] {
		if project != family(reported.suite) {
			return 0
		}
		score++
	}
	return score
}

func oneTest(a, b name) bool {
	return a.suffix == b.suffix && family(a.suite) == family(b.suite) && slices.Equal(a.parts, b.parts)
}
