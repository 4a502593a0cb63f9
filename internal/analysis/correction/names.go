// Package correction applies to a history what the [[test]] and [[verdict]] tables of site.toml say.
package correction

import (
	"slices"
	"sync"

	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/config"
	"flakeboard/internal/history"
)

// Rename joins the histories of renamed tests, and drops the rows that are no tests.
func Rename(s *history.Snapshot, rules []config.TestRule) {
	join(s, slices.DeleteFunc(slices.Clone(rules), func(rule config.TestRule) bool { return len(rule.Was) == 0 }))
	if !slices.ContainsFunc(rules, func(rule config.TestRule) bool { return rule.Ignores() }) {
		return
	}
	ignored := map[string]bool{}
	finder := NewFinder(s)
	for _, rule := range slices.Backward(rules) {
		if rule.Ignore != nil {
			for _, test := range finder.Find(rule.Name) {
				ignored[s.Tests[test]] = *rule.Ignore
			}
		}
	}
	s.Rename(func(name string) string {
		if ignored[name] {
			return ""
		}
		return name
	})
}

// join gives each rule's name to the tests that had its earlier ones.
func join(s *history.Snapshot, rules []config.TestRule) {
	if len(rules) == 0 {
		return
	}
	byStem := map[string][]string{}
	for _, name := range s.Tests {
		byStem[testname.Stem(name)] = append(byStem[testname.Stem(name)], name)
	}
	find := func(spelling string, except []string) (found []string) {
		alike := slices.DeleteFunc(slices.Clone(byStem[testname.Stem(spelling)]), func(name string) bool {
			return slices.Contains(except, name)
		})
		for _, i := range testname.NewIndex(alike).Select(spelling) {
			found = append(found, alike[i])
		}
		return found
	}
	present := make([][]string, len(rules))
	for i, rule := range rules {
		if present[i] = find(rule.Name, nil); len(present[i]) == 0 {
			present[i] = []string{rule.Name}
			byStem[testname.Stem(rule.Name)] = append(byStem[testname.Stem(rule.Name)], rule.Name)
		}
	}
	next := map[string]string{}
	for i, rule := range rules {
		for _, was := range rule.Was {
			// A test that has moved into a folder still fits its old name.
			old := find(was, present[i])
			for _, name := range old {
				next[name] = testname.Counterpart(name, present[i])
			}
			if test, ok := s.FindTest(present[i][0]); ok && len(old) == 0 {
				s.FormerNames = append(s.FormerNames, history.FormerName{Name: was, Test: test, Unseen: true})
			}
		}
	}
	s.Rename(func(name string) string {
		for hops := 0; hops < len(rules) && next[name] != ""; hops++ {
			name = next[name]
		}
		return name
	})
}

// Overruled returns the names of the tests that have `was = []`, and of the tests whose `was` lists earlier names.
func Overruled(s *history.Snapshot, rules []config.TestRule) (keptApart, listed map[string]bool) {
	keptApart, listed = map[string]bool{}, map[string]bool{}
	finder := sync.OnceValue(func() *Finder { return NewFinder(s) })
	for _, rule := range rules {
		if rule.Was == nil {
			continue
		}
		into := listed
		if len(rule.Was) == 0 {
			into = keptApart
		}
		for _, test := range finder().Find(rule.Name) {
			into[s.Tests[test]] = true
		}
	}
	return keptApart, listed
}

// Finder finds the tests that site.toml names, by their present or their former names.
type Finder struct {
	snapshot        *history.Snapshot
	present, former *testname.Index
}

// NewFinder indexes the names of a snapshot.
func NewFinder(s *history.Snapshot) *Finder {
	return &Finder{s, testname.NewIndex(s.Tests), testname.NewIndex(s.Former())}
}

// Find returns, in rising order, the tests that any of some spellings or globs mean.
func (f *Finder) Find(patterns ...string) (tests []history.TestID) {
	for _, pattern := range patterns {
		for _, i := range f.present.Select(pattern) {
			tests = append(tests, history.TestID(i))
		}
		for _, i := range f.former.Select(pattern) {
			if test := f.snapshot.FormerNames[i].Test; test != history.NoTest {
				tests = append(tests, test)
			}
		}
	}
	slices.Sort(tests)
	return slices.Compact(tests)
}

// WasReported reports whether a spelling or a glob fits a name that builds reported, and that is no longer in use.
func (f *Finder) WasReported(pattern string) bool {
	return slices.ContainsFunc(f.former.Select(pattern), func(i int) bool { return !f.snapshot.FormerNames[i].Unseen })
}

// JoinBlankSignatures gives a renamed test one signature for its failures without output, where each name had its own.
func JoinBlankSignatures(s *history.Snapshot) {
	for _, former := range s.FormerNames {
		if !former.Failed || former.Test == history.NoTest {
			continue
		}
		byTitle := map[string]history.SignatureID{}
		for i, end := s.FailuresOf(former.Test); i < end; i++ {
			f := &s.Failures[i]
			if signature := &s.Signatures[f.Signature]; signature.Blank {
				if _, known := byTitle[signature.Title]; !known {
					byTitle[signature.Title] = f.Signature
				}
				f.Signature = byTitle[signature.Title]
			}
		}
	}
}
