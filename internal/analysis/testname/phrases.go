package testname

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"unicode"
)

// Phrases finds, within a line of text, the tests whose names are several words: Ginkgo's, Jest's and their like.
// Punctuation and letter case do not matter, and nor do tags in brackets, except to tell tests apart.
// It is safe for concurrent use.
type Phrases struct {
	// names are ordered by their words, from the last one back.
	names   []phrase
	numbers map[string]int32
}

type phrase struct {
	test int
	// backwards numbers the words from the last. The first own of them come after the name of the suite.
	backwards []int32
	own       int
	tags      []string
}

// Match is a stretch of a line, and the positions of the tests that it names.
type Match struct {
	Start, End int
	Tests      []int
	// Words counts those that matched, and Whole means that they are all of the name.
	Words int
	Whole bool
}

// IsPhrase reports whether a name consists of several words. A lit name is a path, not a phrase.
func IsPhrase(name string) bool {
	return strings.Contains(name, " ") && !strings.Contains(name, " :: ")
}

// NewPhrases indexes those of the names that are phrases.
func NewPhrases(tests []string) *Phrases {
	x := &Phrases{numbers: map[string]int32{}}
	for i, test := range tests {
		if !IsPhrase(test) {
			continue
		}
		words, tags := splitWords(test)
		name := phrase{test: i, tags: tags, backwards: make([]int32, 0, len(words))}
		// As in "openshift-tests.[sig-node] …" and "Kubernetes e2e suite: [It] …".
		suiteEnd := max(strings.Index(test, ".["), strings.Index(test, ": ["))
		for _, w := range slices.Backward(words) {
			if x.numbers[w.text] == 0 {
				x.numbers[w.text] = int32(len(x.numbers) + 1)
			}
			name.backwards = append(name.backwards, x.numbers[w.text])
			if w.start > suiteEnd {
				name.own++
			}
		}
		x.names = append(x.names, name)
	}
	slices.SortFunc(x.names, func(a, b phrase) int { return slices.Compare(a.backwards, b.backwards) })
	return x
}

// IsEmpty reports whether no name is a phrase.
func (x *Phrases) IsEmpty() bool { return len(x.names) == 0 }

// Find returns the names, or ends of names, in a line, last match first. isAbout recognises words that describe a test,
// such as "flaky". Next to any other word, a match may be part of another test's name.
func (x *Phrases) Find(line string, isAbout func(word string) bool) (found []Match) {
	words, tags := splitWords(line)
	for end := len(words); end > 0; end-- {
		if end < len(words) && !isEdge(line[words[end-1].end:words[end].start], isAbout(words[end].text)) {
			continue
		}
		var best Match
		names := x.names
		for start := end - 1; start >= 0 && len(names) > 0; start-- {
			count := end - start
			names = withWord(names, count-1, x.numbers[words[start].text])
			if count == 1 || len(names) > maxAlike {
				continue
			}
			mayBeWhole, mayBePart := true, true
			if start > 0 {
				gap := line[words[start-1].end:words[start].start]
				isAfterAbout := isAbout(words[start-1].text)
				mayBeWhole = gap != " " || isAfterAbout
				// Tags may stand in the middle of a name.
				mayBePart = isEdge(gap, isAfterAbout) && (isAfterAbout || !strings.HasPrefix(gap, " ["))
			}
			if !mayBeWhole {
				continue
			}
			if tests, whole := choose(names, count, tags, mayBePart); tests != nil {
				best = Match{words[start].start, words[end-1].end, tests, count, whole}
			}
		}
		if best.Tests != nil {
			found = append(found, best)
			end -= best.Words - 1
		}
	}
	return found
}

// isEdge reports whether a name may start or end at the gap between two words: one with punctuation and a space.
func isEdge(gap string, isBesideAbout bool) bool {
	if strings.TrimSpace(gap) == "" {
		return isBesideAbout
	}
	return strings.Contains(gap, " ")
}

// maxAlike is the most names that may end alike and still be told apart by their tags.
const maxAlike = 500

// withWord filters names that have the same ending. It keeps the names that have word at this place, counted from the
// end.
func withWord(names []phrase, place int, word int32) []phrase {
	from := func(word int32) int {
		return sort.Search(len(names), func(i int) bool {
			return place < len(names[i].backwards) && names[i].backwards[place] >= word
		})
	}
	return names[from(word):from(word+1)]
}

// choose picks the names whose tags fit the line best. All names end in the same count words of the line. It returns
// the best names only if they are the same test, or differ only in tags and suite.
func choose(names []phrase, count int, tags []string, mayBePart bool) (tests []int, whole bool) {
	var first *phrase
	var top fit
	several := false
	for i := range names {
		name := &names[i]
		shared, fits := name.sharedTags(tags)
		own := fit{whole: count >= name.own, shared: shared, exact: shared == len(name.tags)}
		switch order := own.compare(top); {
		case !fits || !own.whole && !mayBePart || first != nil && order < 0:
		case first == nil || order > 0:
			top, first, several = own, name, false
			tests = append(tests[:0], name.test)
		default:
			several = several || !slices.Equal(first.backwards[:first.own], name.backwards[:name.own])
			tests = append(tests, name.test)
		}
	}
	if several {
		return nil, false
	}
	slices.Sort(tests)
	return tests, top.whole
}

// fit is how well a name fits a line. exact means that the line has all of its tags, which tells "a" from "a [Slow]".
type fit struct {
	whole, exact bool
	shared       int
}

func (a fit) compare(b fit) int {
	rank := func(holds bool) int {
		if holds {
			return 1
		}
		return 0
	}
	return cmp.Or(rank(a.whole)-rank(b.whole), a.shared-b.shared, rank(a.exact)-rank(b.exact))
}

// sharedTags counts the tags that the name shares with a line. fits is false if a tag conflicts, as "[Driver: nfs]"
// does with "[Driver: local]".
func (p *phrase) sharedTags(tags []string) (shared int, fits bool) {
	for _, own := range p.tags {
		if slices.Contains(tags, own) {
			shared++
			continue
		}
		isRival := func(tag string) bool { return tagKey(tag) == tagKey(own) && !slices.Contains(p.tags, tag) }
		if key := tagKey(own); key != "" && key != "suite" && slices.ContainsFunc(tags, isRival) {
			return 0, false
		}
	}
	return shared, true
}

// tagKey returns the "driver" of the tag "driver: nfs", and the "sig" of "sig-node".
func tagKey(tag string) string {
	if strings.HasPrefix(tag, "sig-") {
		return "sig"
	}
	return tag[:max(0, strings.IndexByte(tag, ':'))]
}

// placedWord is a word in lower case, and its place.
type placedWord struct {
	text       string
	start, end int
}

// splitWords returns the words that are outside square brackets, and what is within each pair.
func splitWords(line string) (words []placedWord, tags []string) {
	start, tagEnd := -1, 0
	lastClose := strings.LastIndexByte(line, ']')
	for at, r := range line + " " {
		isInWord := at >= tagEnd && (r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r))
		switch {
		case isInWord && start < 0:
			start = at
		case !isInWord && start >= 0:
			words = append(words, placedWord{strings.ToLower(line[start:at]), start, at})
			start = -1
		}
		if r == '[' && at >= tagEnd && at < lastClose {
			tagEnd = at + strings.IndexByte(line[at:], ']')
			tags = append(tags, strings.ToLower(strings.TrimSpace(line[at+1:tagEnd])))
		}
	}
	return words, tags
}
