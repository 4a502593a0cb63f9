package report

import (
	"cmp"
	"maps"
	"slices"

	"flakeboard/internal/analysis/cause"
	"flakeboard/internal/history"
)

// Move is a path that may have been published, and has no page of its own now.
// A site can be rendered into an empty folder, so moves follow from the history, and not from an earlier site.
type Move struct {
	From string
	// To is the page that has the subject now, and Name is its title.
	To, Name string
	// Test or Platform is set if the old page had a badge, which people may have pasted elsewhere.
	Test     *Test
	Platform *Platform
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
	for _, signature := range c.Signatures {
		m[signature.Path] = Move{}
	}
	for _, platform := range c.places.Platforms {
		m[platform.Path] = Move{}
	}
	m.addNames(c)
	m.addKeys(c)
	maps.DeleteFunc(m, func(_ string, move Move) bool { return move.To == "" })
	return slices.SortedFunc(maps.Values(m), func(a, b Move) int { return cmp.Compare(a.From, b.From) })
}

// addNames covers the paths that come from a name: a former name, or an issue's spelling of a name.
func (m moves) addNames(c *Catalog) {
	toTest := func(test *Test) Move { return Move{To: test.Path, Name: test.Name, Test: test} }
	for _, former := range c.past.History.FormerNames {
		to := Move{To: "tests/index.html", Name: "the list of tests"}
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
	for _, issue := range c.past.Issues {
		for _, mention := range issue.Facts.Tests {
			if i := slices.IndexFunc(issue.Tests, func(test IssueTest) bool { return test.goesBy(mention.Name) }); i >= 0 {
				m.add(pagePath("tests", mention.Name), toTest(issue.Tests[i].Test))
			}
		}
	}
	for _, builder := range c.places.Builders {
		if former := builder.RunsOn.Former; former != "" {
			to := Move{To: "platforms/index.html", Name: "the list of platforms"}
			if now := c.places.PlatformNamed(former); now != nil {
				to = Move{To: now.Path, Name: now.Name, Platform: now}
			}
			m.add(pagePath("platforms", former), to)
		}
	}
}

// addKeys covers the paths that come from the key of a cause or a signature. Any failure of a test with a page
// may have been judged flaky in a shorter history, so each of its keys is kept.
func (m moves) addKeys(c *Catalog) {
	s := c.past.History
	for key, cause := range c.causeByKey {
		m.add(causePath(key), Move{To: cause.Path, Name: cause.Lead().Name})
	}
	leads, inSeveralBuilds := make([]Move, len(s.Signatures)), make([]int, len(s.Signatures))
	// A store of format 1 had other keys. retired holds those of outputs that have since been read again.
	formerKeys, retired := map[string]history.SignatureID{}, map[string][]string{}
	for _, variant := range s.Retired {
		retired[variant.Key] = append(retired[variant.Key], variant.FormerKey)
	}
	for i, f := range s.Failures {
		if variant := &s.Variants[f.Variant]; variant.FormerKey != "" || len(retired) > 0 {
			for _, key := range append(retired[variant.Key], variant.FormerKey) {
				formerKeys[key] = f.Signature
			}
		}
		if test := c.tests[f.Test]; test != nil && deservesPage(c.past, i) {
			leads[f.Signature] = cmp.Or(leads[f.Signature], Move{To: test.Path, Name: test.Name})
			inSeveralBuilds[f.Signature]++
		}
	}
	for _, signature := range c.Signatures {
		leads[signature.ID] = Move{To: signature.Path, Name: "signature " + signature.Key}
	}
	for id, signature := range s.Signatures {
		if leads[id].To == "" || signature.Blank {
			continue
		}
		for _, key := range append([]string{signature.Key}, signature.Aliases...) {
			if m.add(signaturePath(key), leads[id]); inSeveralBuilds[id] > 1 {
				m.add(causePath(key), leads[id])
			}
		}
	}
	for _, test := range c.Tests {
		if test.ID != history.NoTest {
			m.add(causePath(cause.KeyOfTest(test.Name)), Move{To: test.Path, Name: test.Name})
		}
	}
	search := Move{To: "search.html", Name: "the search page"}
	delete(formerKeys, "")
	for key, id := range formerKeys {
		m.add(signaturePath(key), cmp.Or(leads[id], search))
	}
	for _, variant := range s.Retired {
		m.add(signaturePath(variant.FormerKey), search)
	}
}
