package issuefacts

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/config"
	"flakeboard/internal/history"
)

// How is the way in which an issue was linked to a test.
type How uint8

// The ways, strongest first.
const (
	ByConfig How = iota
	ByName
	ByBuild
	BySignature
)

func (h How) String() string { return [...]string{"site.toml", "name", "build link", "signature"}[h] }

// Links are what an issue refers to in a history, after the corrections in site.toml.
type Links struct {
	// Flaky and FlakyQuote are those of the facts, unless site.toml overrules them.
	Flaky      bool
	FlakyQuote string
	// Tests holds each linked test once, in order of id.
	Tests []Link
	// Groups has an entry for each file, class or short name that fits several tests, none of which is in Tests.
	Groups [][]Link
	// Missing are the named tests that the history lacks.
	Missing []Mention
	// Builds are the linked builds that the history holds.
	Builds []history.BuildID

	// unsettled are the names behind Missing and Groups. A linked build may show which test they mean.
	unsettled []Mention
}

// Link joins an issue to one test.
type Link struct {
	Test  history.TestID
	How   How
	Quote string
}

// Linker joins issues to one history. It is safe for concurrent use.
type Linker struct {
	snapshot *history.Snapshot
	// Each index is made when an issue first needs it.
	names, formerNames func() *testname.Index
	members            func() *testname.Members
	phrases            func() *testname.Phrases
	builds             func() *buildIndex
	signatures         func() map[string][]history.TestID
}

// NewLinker returns a Linker for a history, which must not change afterwards.
func NewLinker(snapshot *history.Snapshot) *Linker {
	return &Linker{
		snapshot:    snapshot,
		names:       sync.OnceValue(func() *testname.Index { return testname.NewIndex(snapshot.Tests) }),
		formerNames: sync.OnceValue(func() *testname.Index { return testname.NewIndex(snapshot.Former()) }),
		members:     sync.OnceValue(func() *testname.Members { return testname.NewMembers(snapshot.Tests) }),
		phrases:     sync.OnceValue(func() *testname.Phrases { return testname.NewPhrases(snapshot.Tests) }),
		builds:      sync.OnceValue(func() *buildIndex { return indexBuilds(snapshot) }),
		signatures:  sync.OnceValue(func() map[string][]history.TestID { return indexSignatures(snapshot) }),
	}
}

// RuleFor returns the corrections that site.toml has for an issue, joined into one.
func RuleFor(issue history.Issue, rules []config.IssueRule) config.IssueRule {
	var joined config.IssueRule
	for _, rule := range rules {
		if rule.Number == issue.Number && rule.Number != 0 ||
			rule.Number == 0 && strings.EqualFold(rule.Title, issue.Title) {
			joined.Flaky = cmp.Or(rule.Flaky, joined.Flaky)
			joined.Link = append(joined.Link, rule.Link...)
			joined.Unlink = append(joined.Unlink, rule.Unlink...)
		}
	}
	return joined
}

// Link finds the tests of the history that an issue is about.
func (l *Linker) Link(facts Facts, rule config.IssueRule) Links {
	links := Links{Flaky: facts.Flaky, FlakyQuote: facts.FlakyQuote}
	if rule.Flaky != nil {
		links.Flaky, links.FlakyQuote = *rule.Flaky, "set in site.toml"
	}
	for _, spelling := range rule.Link {
		l.linkName(&links, Mention{Name: spelling, Quote: spelling}, ByConfig, nil)
	}
	for _, test := range facts.Tests {
		l.linkName(&links, test, ByName, facts.qualifiers)
	}
	l.linkPassages(&links, facts.passages)
	if facts.flakyIfTest != "" && rule.Flaky == nil && len(links.Tests)+len(links.Groups) > 0 {
		links.Flaky, links.FlakyQuote = true, facts.flakyIfTest
	}
	l.linkLiterals(&links, facts.literals)
	l.linkBuilds(&links, facts)
	l.linkSignatures(&links, facts.Failures)
	links.Missing = slices.DeleteFunc(links.Missing, func(test Mention) bool {
		return slices.ContainsFunc(links.Tests, func(link Link) bool {
			return link.How >= ByBuild && testname.Same(test.Name, l.snapshot.Tests[link.Test])
		})
	})
	unlinked := func(test string) bool {
		return slices.ContainsFunc(rule.Unlink, func(spelling string) bool { return testname.Same(spelling, test) })
	}
	isUnlinked := func(link Link) bool { return unlinked(l.snapshot.Tests[link.Test]) }
	links.Tests = slices.DeleteFunc(links.Tests, isUnlinked)
	for i, group := range links.Groups {
		// An issue that names a file and one of its tests is about that test.
		if slices.ContainsFunc(links.Tests, func(link Link) bool {
			return slices.ContainsFunc(group, func(member Link) bool { return member.Test == link.Test })
		}) {
			group = nil
		}
		links.Groups[i] = slices.DeleteFunc(group, isUnlinked)
	}
	links.Missing = slices.DeleteFunc(links.Missing, func(test Mention) bool { return unlinked(test.Name) })
	slices.SortStableFunc(links.Tests, func(a, b Link) int {
		return cmp.Or(cmp.Compare(a.Test, b.Test), cmp.Compare(a.How, b.How))
	})
	links.Tests = slices.CompactFunc(links.Tests, func(a, b Link) bool { return a.Test == b.Test })
	return links
}

// findName tries a name as it is, and then within each package or file that the issue gives.
func (l *Linker) findName(name string, qualifiers []string) []int {
	if test, ok := l.snapshot.FindTest(name); ok {
		return []int{int(test)}
	}
	if strings.HasPrefix(name, "[") {
		return l.phrasesIn(passage{text: name, isSubject: true})
	}
	found := l.names().Find(name)
	for i := 0; len(found) == 0 && i < len(qualifiers); i++ {
		found = slices.DeleteFunc(l.names().Find(qualifiers[i]+name), func(test int) bool {
			return testname.Stem(l.snapshot.Tests[test]) != testname.Stem(name)
		})
	}
	// The history may lack a parameter that has changed since, or was cut short.
	if body, _, isCut := strings.Cut(name, "["); len(found) == 0 && isCut && strings.HasSuffix(name, "]") {
		return l.findName(body, qualifiers)
	}
	return found
}

func (l *Linker) linkName(links *Links, test Mention, how How, qualifiers []string) {
	found := l.findName(test.Name, qualifiers)
	for _, other := range test.Others {
		found = append(found, l.names().Find(other)...)
	}
	for _, id := range found {
		links.Tests = append(links.Tests, Link{Test: history.TestID(id), How: how, Quote: test.Quote})
	}
	former := l.formerNames().Find(test.Name)
	for _, i := range former {
		if id := l.snapshot.FormerNames[i].Test; id != history.NoTest {
			links.Tests = append(links.Tests, Link{Test: id, How: how, Quote: test.Quote})
		}
	}
	if len(found)+len(former) > 0 {
		return
	}
	links.unsettled = append(links.unsettled, test)
	if group := l.groupOf(test, how); len(group) > 0 {
		links.Groups = append(links.Groups, group)
	} else if !hasName(links.Missing, test.Name, testname.Same) {
		links.Missing = append(links.Missing, test)
	}
}

// groupOf returns the tests in a file or a class, or the tests that share a short name.
func (l *Linker) groupOf(mention Mention, how How) (group []Link) {
	for _, id := range l.members().Of(mention.Name) {
		group = append(group, Link{Test: history.TestID(id), How: how, Quote: mention.Quote})
	}
	return group
}

// linkLiterals wants a test that has failed and, but for a file, its exact name, since a literal can be a common word.
func (l *Linker) linkLiterals(links *Links, literals []Mention) {
	for _, literal := range literals {
		var found []int
		if test, ok := l.snapshot.FindTest(literal.Name); ok {
			found = []int{int(test)}
		} else if testname.IsFile(literal.Name) {
			found = l.names().Find(literal.Name)
		}
		for _, test := range found {
			if first, end := l.snapshot.FailuresOf(history.TestID(test)); first < end {
				links.Tests = append(links.Tests, Link{Test: history.TestID(test), How: ByName, Quote: literal.Quote})
			}
		}
	}
}
