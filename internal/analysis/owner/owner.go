package owner

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"flakeboard/internal/analysis/testname"
)

// Finder knows the owners of tests. It is safe for concurrent use.
type Finder struct {
	rules []rule
	// byTrigram lists each rule under the rarest trigram of its pattern, or under "" if it has none. So each path is
	// compared with only a few rules.
	byTrigram map[string][]int
	locator   *testname.Locator
}

// NewFinder reads a CODEOWNERS file, for a history with these tests.
func NewFinder(text string, tests []string) (*Finder, []Skipped) {
	rules, skipped := parse(text)
	var paths []string
	uses := map[string]int{}
	for _, r := range rules {
		paths = append(paths, r.fixedPath())
		for trigram := range trigrams(r.literals...) {
			uses[trigram]++
		}
	}
	f := &Finder{rules: rules, byTrigram: map[string][]int{}, locator: testname.NewLocator(tests, paths)}
	for i, r := range rules {
		rarest := ""
		for trigram := range trigrams(r.literals...) {
			if rarest == "" || uses[trigram] < uses[rarest] {
				rarest = trigram
			}
		}
		f.byTrigram[rarest] = append(f.byTrigram[rarest], i)
	}
	return f, skipped
}

func trigrams(texts ...string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, text := range texts {
			for i := range len(text) - 2 {
				if !yield(text[i : i+3]) {
					return
				}
			}
		}
	}
}

// Owners returns a test's owners. If the test could be in several files, the file with the most specific pattern wins.
func (f *Finder) Owners(test string) []string {
	// Every test is in some file, and so a rule for all files holds for it.
	const anyFile = "?/?"
	best, decisive := -1, -1
	for _, file := range append(f.locator.Paths(test), anyFile) {
		if last, specificity := f.match(file); specificity > best {
			best, decisive = specificity, last
		}
	}
	if decisive < 0 {
		return nil
	}
	return f.rules[decisive].owners
}

// OwnersOfFile takes a path from the repository's root.
func (f *Finder) OwnersOfFile(file string) []string {
	if last, _ := f.match(file); last >= 0 {
		return f.rules[last].owners
	}
	return nil
}

// match returns the last rule that matches a file, or -1, and the greatest specificity among those that do.
func (f *Finder) match(file string) (last, specificity int) {
	last = -1
	encoded := encode(file)
	for _, key := range append(slices.Collect(trigrams(file)), "") {
		for _, i := range f.byTrigram[key] {
			r := &f.rules[i]
			if i < last && r.specificity <= specificity || !r.matches(file, encoded) {
				continue
			}
			last = max(last, i)
			specificity = max(specificity, r.specificity)
		}
	}
	return last, specificity
}

// Split splits an owner in site.toml into names: at commas, and at the spaces between names that have an @.
func Split(written string) (names []string) {
	for name := range strings.SplitSeq(written, ",") {
		words := strings.Fields(name)
		if slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(word, "@") }) {
			words = []string{strings.Join(words, " ")}
		}
		names = append(names, words...)
	}
	return names
}

// Key returns the same key for all spellings of an owner. It ignores case and a leading @.
func Key(name string) string { return strings.ToLower(cmp.Or(strings.TrimPrefix(name, "@"), name)) }
