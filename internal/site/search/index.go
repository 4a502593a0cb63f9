// Package search builds the index of the search page.
//
// For each word, the index lists the entries that have the word in their name, in their error lines and in their
// output. The page ranks entries by those words. It never decides what a failure is: package check does that.
package search

import (
	"slices"
	"strings"

	"flakeboard/internal/text/plain"
)

// Entry is a search result. Entries are numbered from zero, in the order in which they are added.
type Entry struct {
	Name, Note string
	// Status is the status word of the entry's own page. It is empty if the page has none.
	Status string
	// Page is empty for a test without a page.
	Page string
	// Words are more words that count as part of the name, such as the numbers of a test's issues.
	Words string
	// FormerNames find a test as its name does.
	FormerNames []string
	// Errors are the entry's main errors. A result shows the error that fits the query.
	Errors []string
}

// group is a range of entries of one kind, such as "Test".
type group struct {
	Kind string `json:"kind"`
	// First is the id of the first entry.
	First int `json:"first"`
}

// Index gathers entries.
type Index struct {
	hasOutput bool
	groups    []group
	entries   []Entry
	// sizes has a letter for each entry, which counts the words of its name: "A" is 0, "B" is 1, and so on.
	sizes []byte
	// words is keyed by every spelling seen so far, so that each spelling is put in lower case only once.
	words map[string]*word

	builders []builderRecord
	builds   []buildRecord
}

// ids are the numbers of entries, in rising order.
type ids []int32

func (list *ids) add(id int) {
	if n := len(*list); n == 0 || (*list)[n-1] != int32(id) {
		*list = append(*list, int32(id))
	}
}

type word struct {
	text                      string
	inName, inError, inOutput ids
}

// New returns an empty index. hasOutput tells the page whether the site publishes failure output.
func New(hasOutput bool) *Index {
	return &Index{hasOutput: hasOutput, words: map[string]*word{}}
}

// Begin sets the kind of the entries that follow, such as "Test". The page shows the kind beside each result.
func (x *Index) Begin(kind string) {
	x.groups = append(x.groups, group{kind, len(x.entries)})
}

// Add adds an entry.
func (x *Index) Add(entry Entry) {
	entry.Name, entry.Note = plain.Line(entry.Name), plain.Line(entry.Note)
	entry.FormerNames = entry.FormerNames[:min(len(entry.FormerNames), maxFormerNames)]
	entry.Errors = shownErrors(entry)
	id := len(x.entries)
	x.entries = append(x.entries, entry)
	size := 0
	addToName := func(text string) {
		w := x.word(text)
		before := len(w.inName)
		w.inName.add(id)
		size += len(w.inName) - before
	}
	eachWord(entry.Name, addToName)
	x.sizes = append(x.sizes, byte('A'+min(size, 'z'-'A')))
	eachWord(entry.Name, func(text string) { eachCamelCaseEnding(text, addToName) })
	eachWord(entry.nameWords(), addToName)
}

// nameWords returns the other words that count as part of the name.
func (e *Entry) nameWords() string {
	return strings.TrimSpace(e.Words + " " + strings.Join(e.FormerNames, " "))
}

// shownErrors shortens the first few errors, and leaves out an error that the name already shows.
func shownErrors(entry Entry) []string {
	var shown []string
	for _, text := range entry.Errors[:min(len(entry.Errors), maxErrors)] {
		line := plain.Clip(plain.Line(text), maxErrorLength)
		if !strings.Contains(entry.Name, text) && !slices.Contains(shown, line) {
			shown = append(shown, line)
		}
	}
	return shown
}

// AddErrorLines lets the newest entry be found by the lines that say what went wrong.
func (x *Index) AddErrorLines(lines string) {
	eachWord(lines, func(text string) { x.word(text).inError.add(len(x.entries) - 1) })
}

// AddOutput lets the newest entry be found by a whole output. A match in an output ranks below one in error lines.
func (x *Index) AddOutput(output string) {
	eachWord(output, func(text string) {
		if !isValue(text) {
			x.word(text).inOutput.add(len(x.entries) - 1)
		}
	})
}

func (x *Index) word(spelling string) *word {
	w := x.words[spelling]
	if w != nil {
		return w
	}
	// Without a copy, the map would keep the whole output in memory.
	spelling = strings.Clone(spelling)
	text := normal(spelling)
	if w = x.words[text]; w == nil {
		w = &word{text: text}
		x.words[text] = w
	}
	x.words[spelling] = w
	return w
}
