package report

import (
	"cmp"
	"slices"

	"flakeboard/internal/analysis/cause"
	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// Cause is the flaky failures that share a signature, or strike in the same builds, in one test or many.
// A build counts once in its figures, however many of its tests failed there.
type Cause struct {
	*Flake
	Key string
	// Path is that of its test's page, if it is all that one test flakes with.
	Path string
	// Tests and Signatures are ordered by their failures, most first, but tests whose flake is over come last.
	// Blank signatures are left out.
	Tests      []Counted[*Test]
	Signatures []Counted[*Signature]
	// Signature is the one that at least half of its latest failures have, or nil.
	Signature *Signature
	// Failures indexes History.Failures, newest first. It holds those in try builds too.
	Failures []int32
	// Together means that some of its tests were joined by failing in the same builds.
	Together bool
	// Draft is set if it goes on, and no issue tracks it.
	Draft *Draft

	// otherKeys are those that it has had, or would have in another history.
	otherKeys []string
}

// Lead is the test by which it is named.
func (c *Cause) Lead() *Test { return c.Tests[0].Item }

// HasPage reports whether it has a page other than its test's.
func (c *Cause) HasPage() bool { return c.Path != c.Lead().Path }

// Owners are those of its tests, that of most failures first.
func (c *Cause) Owners() (owners []string) {
	for _, test := range c.Tests {
		for _, owner := range test.Item.Owners {
			if !slices.Contains(owners, owner) {
				owners = append(owners, owner)
			}
		}
	}
	return owners
}

// IsSummary reports whether its test is a job's summary row.
func (c *Cause) IsSummary() bool { return c.Lead().Summary }

// FailsWith is the line that a cause's failures print. It is empty if that says nothing, or output is kept off the site.
func (r *Report) FailsWith(c *Cause) string {
	if c.Signature == nil || !r.Config.FailureOutput.Publish || !signature.IsTelling(c.Signature.Title) {
		return ""
	}
	return c.Signature.Title
}

// TitleOf names a cause by its tests, and by what they print.
func (r *Report) TitleOf(c *Cause) string {
	title := c.Lead().Name
	if len(c.Tests) > 1 {
		title += " and " + plain.Count(len(c.Tests)-1, "other test")
	}
	if line := r.FailsWith(c); line != "" {
		title += ": " + line
	}
	return title
}

func causePath(key string) string { return "causes/" + key + ".html" }

// CauseOf returns the cause of a failure, by its index in History.Failures. It is nil unless that is flaky.
func (r *Report) CauseOf(failure int) *Cause { return r.causeOf[failure] }

// RunsOfCause gathers the builds in which any of a cause's tests ran.
func (r *Report) RunsOfCause(c *Cause) *Runs {
	if !c.HasPage() {
		return r.RunsOf(c.Lead().ID)
	}
	tests := c.TestIDs()
	runs := &Runs{report: r, test: tests[0], others: tests[1:], runs: r.farm.RunsOfGroup(tests, c.Failures)}
	var failed []history.BuildID
	for _, i := range c.Failures {
		if f := &r.History.Failures[i]; !f.Retried {
			failed = append(failed, f.Build)
		}
	}
	slices.Sort(failed)
	runs.countHarm(slices.Compact(failed))
	// One broken test does not make the flake of the others a regression.
	if !slices.ContainsFunc(c.Tests, func(test Counted[*Test]) bool { return test.Item.Status != trend.StatusBroken }) {
		runs.regressions = r.RunsOf(tests[0]).regressions
	}
	return runs
}

func (r *Report) signaturesOf(failures []int32) []Counted[*Signature] {
	counted := countUp(failures, func(i int32) *Signature { return r.signatures[r.History.Failures[i].Signature] })
	return slices.DeleteFunc(counted, func(s Counted[*Signature]) bool { return s.Item == nil })
}

func (r *Report) addCauses() {
	const latestFailures = 30
	var reported [][]history.TestID
	for _, issue := range r.Issues {
		var tests []history.TestID
		for _, link := range issue.Tests {
			tests = append(tests, link.ID)
		}
		// A draft of ours names the tests of a cause, and so is no evidence for it.
		if issue.Flaky && len(issue.causeKeys) == 0 {
			reported = append(reported, tests)
		}
	}
	for _, group := range cause.Find(r.Verdicts, r.summaries, reported) {
		c := &Cause{Key: group.Keys[0], Failures: group.Failures, Together: group.Together, otherKeys: group.Keys[1:]}
		r.sortNewestFirst(c.Failures)
		c.Tests = countUp(c.Failures, func(i int32) *Test { return r.tests[r.History.Failures[i].Test] })
		slices.SortStableFunc(c.Tests, func(a, b Counted[*Test]) int {
			return cmp.Compare(count(a.Item.Status.Over()), count(b.Item.Status.Over()))
		})
		c.Signatures = r.signaturesOf(c.Failures)
		latest := c.Failures[:min(latestFailures, len(c.Failures))]
		if common := r.signaturesOf(latest); len(common) > 0 && 2*common[0].Failures >= len(latest) {
			c.Signature = common[0].Item
		}
		for _, test := range c.Tests {
			test.Item.Causes = append(test.Item.Causes, Counted[*Cause]{c, test.Failures})
		}
		r.Causes = append(r.Causes, c)
	}
	inParallel(len(r.Causes), func(i int) {
		c := r.Causes[i]
		if c.Flake, c.Path = &c.Lead().Flake, c.Lead().Path; len(c.Tests) > 1 || len(c.Lead().Causes) > 1 {
			c.Flake, c.Path = new(r.newFlake()), causePath(c.Key)
			r.measure(c.Flake, r.RunsOfCause(c))
		}
	})
	slices.SortFunc(r.Causes, func(a, b *Cause) int {
		return cmp.Or(cmp.Compare(count(a.IsSummary()), count(b.IsSummary())), CompareHarm(a.Counts, b.Counts),
			cmp.Compare(a.Lead().Name, b.Lead().Name), cmp.Compare(a.Key, b.Key))
	})
	r.causeOf = make([]*Cause, len(r.History.Failures))
	for _, c := range r.Causes {
		for _, i := range c.Failures {
			r.causeOf[i] = c
		}
	}
	for _, test := range r.Tests {
		slices.SortStableFunc(test.Causes, func(a, b Counted[*Cause]) int { return cmp.Compare(b.Failures, a.Failures) })
	}
	r.indexCauseKeys()
}

// indexCauseKeys leads every key that a cause may ever have had to the cause that holds its failures now.
func (r *Report) indexCauseKeys() {
	r.causeByKey = map[string]*Cause{}
	for _, test := range r.Tests {
		for _, name := range append([]string{test.Name}, test.FormerNames...) {
			if len(test.Causes) > 0 {
				r.causeByKey[cause.KeyOfTest(name)] = test.Causes[0].Item
			}
		}
	}
	for _, s := range r.Signatures {
		if !s.Weak && len(s.Failures) > 1 {
			for _, key := range append([]string{s.Key}, s.Aliases...) {
				r.causeByKey[key] = r.CauseOf(int(s.Failures[0]))
			}
		}
	}
	for _, c := range r.Causes {
		for _, key := range append([]string{c.Key}, c.otherKeys...) {
			r.causeByKey[key] = c
		}
	}
}

// MovedCauses gives, by a path that a cause may have had, the cause that has its failures now.
func (r *Report) MovedCauses() map[string]*Cause {
	moved := map[string]*Cause{}
	for key, c := range r.causeByKey {
		if c.Path != causePath(key) {
			moved[causePath(key)] = c
		}
	}
	return moved
}

// CauseByKey finds a cause by any key that it has had, or returns nil.
func (r *Report) CauseByKey(key string) *Cause { return r.causeByKey[key] }

// TestIDs are those of its tests.
func (c *Cause) TestIDs() []history.TestID {
	tests := make([]history.TestID, len(c.Tests))
	for i, test := range c.Tests {
		tests[i] = test.Item.ID
	}
	return tests
}
