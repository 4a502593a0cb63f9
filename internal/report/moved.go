package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"flakeboard/internal/analysis/cause"
	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

// Move is a path that may have been published, and has no page of its own now.
// A site can be rendered into an empty folder, so moves follow from the history, and not from an earlier site.
type Move struct {
	From string
	// To is the page that has the subject now, and Name is its title.
	To, Name string
	// HasMarkdown is false for a path that was probably never published.
	HasMarkdown bool
	// Test or Platform is set if the old page had a badge, which people may have pasted elsewhere.
	Test     *Test
	Platform *Platform

	// unlikelySince is set if the path was published only if a failure was once taken for a flake. It is that failure's time.
	unlikelySince int64
}

func signaturePath(key string) string { return "signatures/" + key + ".html" }

// moves gathers moves. The first move from a path wins, and a path that has a page is never moved.
type moves map[string]Move

func (m moves) add(from string, to Move) {
	if _, taken := m[from]; !taken {
		to.From = from
		m[from] = to
	}
}

// Moves lists the paths of renamed tests and platforms, and of regrouped causes and signatures.
func (c *Catalog) Moves() []Move {
	m := moves{}
	for _, test := range c.Tests {
		m[test.Path] = Move{}
	}
	for _, cause := range c.Causes {
		m[cause.Path] = Move{}
	}
	for _, platform := range c.places.Platforms {
		m[platform.Path] = Move{}
	}
	m.addNames(c)
	m.addKeys(c)
	m.addParents(c)
	maps.DeleteFunc(m, func(_ string, move Move) bool { return move.To == "" })
	m.dropOldestUnlikely()
	return slices.SortedFunc(maps.Values(m), func(a, b Move) int { return cmp.Compare(a.From, b.From) })
}

// addNames covers the paths that come from a name: a former name, or an issue's spelling of a name.
func (m moves) addNames(c *Catalog) {
	toTest := func(test *Test) Move { return Move{To: test.Path, Name: test.Name, Test: test, HasMarkdown: true} }
	for _, former := range c.past.History.FormerNames {
		to := Move{To: "tests/index.html", Name: "the list of tests", HasMarkdown: true}
		if former.Test != history.NoTest && c.tests[former.Test] != nil {
			to = toTest(c.tests[former.Test])
		} else if !former.Failed {
			continue
		}
		m.add(pagePath("tests", former.Name), to)
		if former.Failed {
			m.add(causePath(cause.KeyOfTest(former.Name)), Move{To: to.To, Name: to.Name})
		}
	}
	// Until the history had the new name, a renamed test went by the spelling in site.toml.
	for _, rule := range c.past.Config.Tests {
		if len(rule.Was) == 0 {
			continue
		}
		for _, id := range c.past.FindTests(rule.Name) {
			if test := c.tests[id]; test != nil {
				m.add(pagePath("tests", rule.Name), toTest(test))
				m.add(causePath(cause.KeyOfTest(rule.Name)), Move{To: test.Path, Name: test.Name})
			}
		}
	}
	for _, issue := range c.past.Issues {
		for _, mention := range issue.Facts.Tests {
			if i := slices.IndexFunc(issue.Tests, func(test IssueTest) bool { return test.goesBy(mention.Name) }); i >= 0 {
				m.add(pagePath("tests", mention.Name), toTest(issue.Tests[i].Test))
			}
		}
	}
	for _, builder := range c.places.Builders {
		for _, former := range builder.RunsOn.FormerNames() {
			to := Move{To: "platforms/index.html", Name: "the list of platforms", HasMarkdown: true}
			if now := c.places.PlatformNamed(former); now != nil {
				to = Move{To: now.Path, Name: now.Name, Platform: now, HasMarkdown: true}
			}
			m.add(pagePath("platforms", former), to)
		}
	}
}

// addParents leads from a test that failed only because its subtest did to that subtest.
func (m moves) addParents(c *Catalog) {
	s := c.past.History
	for _, failure := range s.ParentFailures {
		to := Move{To: "tests/index.html", Name: "the list of tests", HasMarkdown: true}
		if id, ok := s.FindTest(failure.Subtest); ok && c.tests[id] != nil {
			to = Move{To: c.tests[id].Path, Name: failure.Subtest, Test: c.tests[id], HasMarkdown: true}
		}
		m.add(pagePath("tests", failure.Parent), to)
		to = Move{To: to.To, Name: to.Name}
		key := s.Variants[failure.Variant].Key
		for _, path := range []string{causePath(cause.KeyOfTest(failure.Parent)), causePath(key), signaturePath(key)} {
			m.add(path, to)
		}
	}
}

// addKeys covers the paths that depend on verdicts, or on how failures are grouped. Later builds can change both,
// so it adds every path that a failure could have had in a shorter history.
func (m moves) addKeys(c *Catalog) {
	s := c.past.History
	toTestOf := func(failure int32) Move {
		id := s.Failures[failure].Test
		if test := c.tests[id]; test != nil {
			return Move{To: test.Path, Name: test.Name, unlikelySince: c.unlikelySince(failure)}
		}
		return Move{To: searchPath(s.Tests[id]), Name: s.Tests[id], unlikelySince: c.unlikelySince(failure)}
	}
	toCauseOf := func(failure int32) Move {
		if cause := c.CauseOf(int(failure)); cause != nil {
			return Move{To: cause.Path, Name: cause.Title(), unlikelySince: c.unlikelySince(failure)}
		}
		return toTestOf(failure)
	}
	toSignatureOf := func(failure int32) Move {
		if page := c.signatures[s.Failures[failure].Signature]; page != nil {
			return Move{
				To: page.Path, Name: c.CauseOf(int(page.Failures[0])).Title(), HasMarkdown: true, unlikelySince: c.unlikelySince(failure),
			}
		}
		return toTestOf(failure)
	}

	for _, failure := range lastFailures(c) {
		name, to := s.Tests[s.Failures[failure].Test], toTestOf(failure)
		m.add(pagePath("tests", name), to)
		if cause := c.causeByKey[cause.KeyOfTest(name)]; cause != nil {
			to.To = cause.Path
		}
		m.add(causePath(cause.KeyOfTest(name)), to)
	}
	for _, page := range c.Signatures {
		m.add(signaturePath(page.Key), toSignatureOf(page.Failures[0]))
	}
	for key, failure := range signature.PossibleKeys(s) {
		if variant := &s.Variants[s.Failures[failure].Variant]; !variant.Blank || variant.Lines != "" {
			to := toCauseOf(failure)
			if cause := c.causeByKey[key]; cause != nil {
				to = Move{To: cause.Path, Name: cause.Title()}
			}
			m.add(causePath(key), to)
			m.add(signaturePath(key), toSignatureOf(failure))
		}
	}
	for key, failure := range cause.DetailKeys(s) {
		m.add(causePath(key), toCauseOf(failure))
	}
	for _, page := range c.Signatures {
		for _, key := range page.Aliases {
			m.add(signaturePath(key), toSignatureOf(page.Failures[0]))
		}
	}
	m.addLearnedKeys(s, toSignatureOf, toCauseOf)
	m.addFormat1Keys(s, toSignatureOf)
}

// addFormat1Keys covers the keys that signatures had in a store of format 1.
func (m moves) addFormat1Keys(s *history.Snapshot, toSignatureOf func(failure int32) Move) {
	// retired holds the keys of outputs that have since been read again.
	retired := map[string][]string{}
	for _, variant := range s.Retired {
		retired[variant.Key] = append(retired[variant.Key], variant.FormerKey)
	}
	for i, f := range s.Failures {
		variant := &s.Variants[f.Variant]
		for _, key := range append(retired[variant.Key], variant.FormerKey) {
			if key != "" && m[signaturePath(key)].From == "" {
				m.add(signaturePath(key), toSignatureOf(int32(i)))
			}
		}
	}
	for _, variant := range s.Retired {
		m.add(signaturePath(variant.FormerKey), Move{To: "search.html", Name: "the search page"})
	}
}

// lastFailures returns one failure of each test that has failed. An outage can fail every test of a farm, so of the
// tests without a page it keeps only the maxMovedTests that failed most recently.
func lastFailures(c *Catalog) (failures []int32) {
	var withoutPage []int32
	s := c.past.History
	for first := 0; first < len(s.Failures); {
		test, newest := s.Failures[first].Test, first
		for ; first < len(s.Failures) && s.Failures[first].Test == test; first++ {
			if c.past.StartOf(s.Failures[first].Build) > c.past.StartOf(s.Failures[newest].Build) {
				newest = first
			}
		}
		if c.tests[test] != nil {
			failures = append(failures, int32(newest))
		} else {
			withoutPage = append(withoutPage, int32(newest))
		}
	}
	c.past.SortNewestFirst(withoutPage)
	return append(failures, withoutPage[:min(len(withoutPage), maxMovedTests)]...)
}

// addLearnedKeys covers the signatures that have no flaky failure now, but may have had some under earlier verdicts.
func (m moves) addLearnedKeys(s *history.Snapshot, toSignatureOf, toCauseOf func(failure int32) Move) {
	failures := make([]int, len(s.Signatures))
	for i, f := range s.Failures {
		learned := &s.Signatures[f.Signature]
		switch failures[f.Signature]++; {
		case signature.IsUnrecorded(learned.Signature):
		case failures[f.Signature] == 1:
			for _, key := range append([]string{learned.Key}, learned.Aliases...) {
				m.add(signaturePath(key), toSignatureOf(int32(i)))
			}
		case failures[f.Signature] == 2 && !learned.Weak:
			// One failure never had a cause's page. signature.PossibleKeys has the aliases that a cause may have had.
			m.add(causePath(learned.Key), toCauseOf(int32(i)))
		}
	}
}

func (c *Catalog) unlikelySince(failure int32) int64 {
	if c.past.Verdicts.Of(int(failure)) == verdict.Flaky {
		return 0
	}
	return c.past.StartOf(c.past.History.Failures[failure].Build)
}

// dropOldestUnlikely keeps maxUnlikelyMoves of the unlikely paths of causes and signatures. 404.html answers for the others.
func (m moves) dropOldestUnlikely() {
	unlikely := filter(slices.Collect(maps.Values(m)), func(move Move) bool {
		return move.unlikelySince != 0 && !strings.HasPrefix(move.From, "tests/")
	})
	slices.SortFunc(unlikely, func(a, b Move) int {
		return cmp.Or(cmp.Compare(b.unlikelySince, a.unlikelySince), cmp.Compare(a.From, b.From))
	})
	for _, move := range unlikely[min(len(unlikely), maxUnlikelyMoves):] {
		delete(m, move.From)
	}
}
