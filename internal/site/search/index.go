// Package search builds the index of the search page.
//
// The index says, for each word, which entries have it in their name, and which have printed it before which other
// word. So a pasted error is known by its pairs of words, whatever values lie between them.
package search

import "strings"

// Kind says how the page treats the entries of a group.
type Kind string

// The kinds.
const (
	// Tests are found by any spelling of their names.
	Tests Kind = "tests"
	// Failures are found by what they printed.
	Failures Kind = "failures"
	// Pages are found by the words of their names, and by what they quote.
	Pages Kind = "pages"
)

// Group is a heading of the results.
type Group struct {
	Title string `json:"title"`
	Kind  Kind   `json:"kind"`
	// Standing is the index in Facts.Standings of what its failures are.
	Standing int `json:"standing"`
	// First is the id of its first entry.
	First int `json:"first"`
}

// Entry is a result. Entries have ids from zero on, in the order in which they are added, which also settles ties.
type Entry struct {
	Name, Note string
	// Page may be empty.
	Page string
	// Words are others than those of Name to find it by.
	Words string
	// Related holds, for a test, the id and the standing of each of its failures in turn, and for a failure the ids
	// of its first few tests.
	Related []int
}

// Facts are what the page must know to word an answer.
type Facts struct {
	// Standings each complete "This error is …". They are indexed by report.Standing.
	Standings []string `json:"standings"`
	// Suites are the first words of lit's suites, in lower case.
	Suites []string `json:"suites"`
	// Withheld means that the index has no output, and Sampled that it lacks some older ones.
	Withheld bool `json:"withheld"`
	Sampled  bool `json:"sampled"`
}

// Index gathers entries.
type Index struct {
	Facts   Facts
	groups  []Group
	entries []Entry
	// sizes has a letter for each entry, which counts the words of its name from "A" on.
	sizes []byte
	// words is keyed by every spelling that has been met, so that each is put in lower case once.
	words map[string]*word
}

// ids are in rising order.
type ids []int32

func (list ids) with(id int32) ids {
	if len(list) > 0 && list[len(list)-1] == id {
		return list
	}
	return append(list, id)
}

type word struct {
	text  string
	named ids
	// loose printed it in a value or a file's name. before is keyed by the next firm word, or by nil at the end.
	loose  ids
	before map[*word]*ids
}

// New returns an empty index, with room for so many entries.
func New(entries int) *Index {
	return &Index{entries: make([]Entry, 0, entries), words: map[string]*word{}}
}

// Begin starts a group, to which the entries that follow belong.
func (x *Index) Begin(group Group) {
	group.First = len(x.entries)
	x.groups = append(x.groups, group)
}

// Add adds an entry.
func (x *Index) Add(entry Entry) {
	id := int32(len(x.entries))
	x.entries = append(x.entries, entry)
	size := 0
	name := func(text string) {
		w := x.word(text)
		before := len(w.named)
		w.named = w.named.with(id)
		size += len(w.named) - before
	}
	nameWords(entry.Name, name)
	x.sizes = append(x.sizes, byte('A'+min(size, 'z'-'A')))
	nameWords(entry.Name, func(text string) { humps(text, name) })
	nameWords(entry.Words, name)
}

// AddOutput adds a text that the newest entry has printed.
func (x *Index) AddOutput(output string) {
	id := int32(len(x.entries) - 1)
	var last *word
	outputWords(output, func(text string, firm bool) {
		w := x.word(text)
		if !firm {
			w.loose = w.loose.with(id)
			return
		}
		last.precedes(w, id)
		last = w
	})
	last.precedes(nil, id)
}

func (w *word) precedes(next *word, id int32) {
	if w == nil {
		return
	}
	list := w.before[next]
	if list == nil {
		if w.before == nil {
			w.before = map[*word]*ids{}
		}
		list = &ids{}
		w.before[next] = list
	}
	*list = list.with(id)
}

func (x *Index) word(spelling string) *word {
	w := x.words[spelling]
	if w != nil {
		return w
	}
	// A copy lets go of the output that the word is a part of.
	spelling = strings.Clone(spelling)
	text := normal(spelling)
	if w = x.words[text]; w == nil {
		w = &word{text: text}
		x.words[text] = w
	}
	x.words[spelling] = w
	return w
}
