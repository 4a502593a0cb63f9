package report

import (
	"cmp"
	"net/url"
	"slices"

	"flakeboard/internal/analysis/parallel"
	"flakeboard/internal/analysis/state"
	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/config"
	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// Catalog is the tests, causes and signatures that have a page, and what happened to them.
type Catalog struct {
	// Tests have failed outside an outage, or are named by an issue. In a Report, the most harmful comes first.
	Tests []*Test
	// Causes hold every flaky failure. In a Report, the most harmful comes first.
	Causes []*Cause
	// Signatures are the ways in which tests flake, the commonest first. Blank signatures are left out.
	Signatures []*Signature
	// Events and Regressions are oldest first.
	Events      []Event
	Regressions []Regression

	past     *Past
	calendar *Calendar
	places   *Places
	// tests is indexed by TestID, and signatures by SignatureID. Both hold nil where there is no page.
	tests      []*Test
	signatures []*Signature
	// causes is indexed by state.CauseID.
	causes     []*Cause
	causeByKey map[string]*Cause
	// pageless holds the tests that only a machine fault has failed. They appear only in the lists of those causes.
	pageless map[history.TestID]*Test
}

// Test is a test that has a page.
type Test struct {
	// ID is history.NoTest for a test that only issues name.
	ID         history.TestID
	Name, Path string
	// FormerNames are the names whose histories were joined to this test.
	FormerNames []string
	// NewName is the name of a similar test that appeared as this test vanished, or empty.
	NewName string
	// Rule joins what the [[test]] tables say about the test. For each key, the first table counts.
	Rule config.TestRule
	// Owners come from the Rule, or else from CODEOWNERS.
	Owners []string
	Flake
	// IsSummary marks a row that is a job's result, and fails whenever a test does. Rankings put it last.
	IsSummary bool
	// Causes are those of its flakes, the commonest first.
	Causes []Counted[*Cause]
	// MachineFaults are the faults of a machine that have hit it. They are no flakes of the test.
	MachineFaults []Counted[*Cause]
	// Issues are linked to the test. Open reports of a flake come first.
	Issues []*Issue
	// Draft belongs to the commonest of its causes that has a draft.
	Draft *Draft
}

func newCatalog(p *Past, calendar *Calendar, places *Places) (*Catalog, error) {
	c := &Catalog{past: p, calendar: calendar, places: places, tests: make([]*Test, len(p.History.Tests))}
	c.pageless = map[history.TestID]*Test{}
	for i, f := range p.History.Failures {
		if deservesPage(p, i) {
			c.withPage(f.Test)
		}
	}
	linkIssues(c, p.Issues)
	for _, former := range p.History.FormerNames {
		if former.Test != history.NoTest && c.tests[former.Test] != nil && !former.Varying && !former.Hook {
			c.tests[former.Test].FormerNames = append(c.tests[former.Test].FormerNames, former.Name)
		}
	}
	applyTestRules(c)
	parallel.Each(len(c.Tests), func(i int) { c.Tests[i].Stats = places.summarise(p.State.OfTest(c.Tests[i].ID)) })

	c.addSignatures()
	c.addCauses()
	addTrackers(c, p.Issues)
	c.Events, c.Regressions = listEvents(c), listRegressions(c)
	return c, c.addErrors()
}

// deservesPage reports whether a failure gives its test a page. Later builds can change a verdict, and a page that
// was published must stay, so the rule does not ask whether the failure is a flake.
func deservesPage(p *Past, failure int) bool {
	isOnMainLine := !p.Build(p.History.Failures[failure].Build).Try
	return p.Verdicts.Of(failure) == verdict.Flaky || isOnMainLine && p.Verdicts.Of(failure) != verdict.Infra
}

// withPage returns a test of the history, and gives it a page if it has none.
func (c *Catalog) withPage(id history.TestID) *Test {
	if c.tests[id] == nil {
		c.tests[id] = c.newTest(id, c.past.History.Tests[id])
	}
	return c.tests[id]
}

func (c *Catalog) newTest(id history.TestID, name string) *Test {
	test := &Test{ID: id, Name: name, Path: pagePath("tests", name), IsSummary: c.past.summaries[id]}
	if now, renamed := c.past.State.NewNames[id]; renamed {
		test.NewName = c.past.History.Tests[now]
	}
	c.Tests = append(c.Tests, test)
	return test
}

// TestOf returns a test's entry in Tests, or nil if the test has no page.
func (c *Catalog) TestOf(id history.TestID) *Test { return c.tests[id] }

// CauseOf returns the cause of a failure, given its index in History.Failures. It is nil unless the failure is flaky,
// or a fault of the machine.
func (c *Catalog) CauseOf(failure int) *Cause { return c.cause(c.past.State.CauseOf(failure)) }

func (c *Catalog) cause(id state.CauseID) *Cause {
	if id == state.NoCause {
		return nil
	}
	return c.causes[id]
}

// goesBy reports whether a spelling fits the test's name, or one of its former names.
func (t *Test) goesBy(spelling string) bool {
	fits := func(name string) bool { return testname.Same(name, spelling) }
	return fits(t.Name) || slices.ContainsFunc(t.FormerNames, fits)
}

// IsKnown reports whether `check` can excuse a flake of a test on any of some builders.
func (c *Catalog) IsKnown(test *Test, builders []*Builder) bool {
	return slices.ContainsFunc(builders, func(b *Builder) bool { return test.Records.IsKnownOn(b.ID, c.past.Config.Check.MinFlakes) })
}

// testsOf returns the tests of some failures, and their number. A machine fault can hit every test of a farm, so it
// gives a test no page, and only maxPagelessTests such tests are listed. Their paths lead to the search page.
func (c *Catalog) testsOf(failures []int32) (tests []Counted[*Test], all int) {
	counted, pageless := countUp(failures, func(i int32) history.TestID { return c.past.History.Failures[i].Test }), 0
	for _, test := range counted {
		id := test.Item
		if pageless += count(c.tests[id] == nil); c.tests[id] == nil && pageless > maxPagelessTests {
			continue
		}
		if c.tests[id] == nil && c.pageless[id] == nil {
			name := c.past.History.Tests[id]
			c.pageless[id] = &Test{ID: id, Name: name, Path: searchPath(name), Flake: Flake{Stats: c.places.summarise(c.past.State.OfTest(id))}}
		}
		tests = append(tests, Counted[*Test]{cmp.Or(c.tests[id], c.pageless[id]), test.Failures})
	}
	return tests, len(counted)
}

func searchPath(name string) string { return "search.html?q=" + url.QueryEscape(plain.Clip(name, 200)) }
