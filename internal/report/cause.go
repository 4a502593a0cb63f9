package report

import (
	"cmp"
	"slices"
	"sync"

	causes "flakeboard/internal/analysis/cause"
	"flakeboard/internal/analysis/parallel"
	"flakeboard/internal/analysis/state"
	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// Cause is the flaky failures that share a signature, or occur in the same builds, in one test or many.
// A build counts once in its figures, however many of its tests failed there.
type Cause struct {
	*Flake
	Key string
	// Path is the test's own page if the cause is the only cause of a single test.
	Path string
	// Tests and Signatures are ordered by their failures, most first, but tests whose flake is over come last.
	// Blank signatures are left out.
	Tests      []Counted[*Test]
	Signatures []Counted[*Signature]
	// Signature has the message of at least half of its latest builds, or is nil.
	Signature *Signature
	// Error is that message, as a real line of an output. It is empty if it says nothing, or output is kept off the site.
	Error string
	// Failures indexes History.Failures, newest first.
	Failures []int32
	// TestCount is above len(Tests) only for a machine fault that has hit very many tests.
	TestCount int
	// Together means that some of its tests were joined by failing in the same builds.
	Together bool
	// Parts counts the errors and the single tests that were joined.
	Parts int
	// OfMachine means that the error belongs to a test machine, and hits whichever tests run there.
	OfMachine bool
	// Draft is set if the cause is active, and no issue tracks it.
	Draft *Draft

	// otherKeys are the keys that it has had, or would have in a shorter history.
	otherKeys []string
	id        state.CauseID
	// machineRuns keeps the Runs of a machine fault, which may have a million failures.
	machineRuns func() *Runs
}

// Lead is the first of its tests.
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
func (c *Cause) IsSummary() bool { return c.Lead().IsSummary && !c.OfMachine }

// IsNamedByError reports whether the cause goes by its error and not by a test. It does if it spans tests.
func (c *Cause) IsNamedByError() bool { return len(c.Tests) > 1 && c.Error != "" }

// TestNames names the cause's tests in short, as in "test_login and 2 other tests".
func (c *Cause) TestNames() string {
	if len(c.Tests) == 1 {
		return c.Lead().Name
	}
	return c.Lead().Name + " and " + plain.Count(c.TestCount-1, "other test")
}

// Title names a cause: "database is locked (12 tests)" if it spans tests, or else "test_login: database is locked".
func (c *Cause) Title() string {
	switch {
	case c.IsNamedByError():
		return c.Error + " (" + plain.Count(c.TestCount, "test") + ")"
	case c.Error != "":
		return c.TestNames() + ": " + c.Error
	}
	return c.TestNames()
}

// latestFailures is how many of a cause's newest failures decide its error.
const latestFailures = 30

func causePath(key string) string { return "causes/" + key + ".html" }

func (c *Catalog) signaturesOf(failures []int32) []Counted[*Signature] {
	counted := countUp(failures, func(i int32) *Signature { return c.signatures[c.past.History.Failures[i].Signature] })
	return slices.DeleteFunc(counted, func(s Counted[*Signature]) bool { return s.Item == nil })
}

func (c *Catalog) addCauses() {
	for id, group := range c.past.State.Causes {
		cause := &Cause{id: state.CauseID(id), Key: group.Keys[0], otherKeys: group.Keys[1:]}
		cause.Together, cause.Parts, cause.OfMachine = group.Together, len(group.Keys), group.OfMachine
		cause.Failures = slices.Clone(group.Failures)
		c.past.SortNewestFirst(cause.Failures)
		cause.Tests, cause.TestCount = c.testsOf(cause.Failures)
		slices.SortStableFunc(cause.Tests, func(a, b Counted[*Test]) int { return count(a.Item.Status.Over()) - count(b.Item.Status.Over()) })
		cause.Signatures = c.signaturesOf(cause.Failures)
		for _, test := range cause.Tests {
			list := &test.Item.Causes
			if cause.OfMachine {
				list = &test.Item.MachineFaults
			}
			*list = append(*list, Counted[*Cause]{cause, test.Failures})
		}
		cause.machineRuns = sync.OnceValue(func() *Runs {
			return c.past.newRuns(cause.TestIDs(), cause.Records, c.past.State.MachineBuilds(cause.Failures))
		})
		c.causes = append(c.causes, cause)
	}
	parallel.Each(len(c.causes), func(i int) {
		cause := c.causes[i]
		if cause.Flake, cause.Path = &cause.Lead().Flake, cause.Lead().Path; len(cause.Tests) > 1 || len(cause.Lead().Causes) > 1 || cause.OfMachine {
			cause.Flake, cause.Path = &Flake{Stats: c.places.summarise(c.past.State.OfCause(cause.id))}, causePath(cause.Key)
		}
	})
	for _, test := range c.Tests {
		slices.SortStableFunc(test.Causes, func(a, b Counted[*Cause]) int { return cmp.Compare(b.Failures, a.Failures) })
	}
	for _, s := range c.Signatures {
		s.Path = c.CauseOf(int(s.Failures[0])).Path
	}
	c.Causes = slices.Clone(c.causes)
	c.indexCauseKeys()
}

// StatusOf is the status of this cause in one of its tests. The test may have other causes too.
func (c *Cause) StatusOf(test *Test) state.Status {
	if c.OfMachine {
		return c.Status
	}
	if len(test.Causes) == 1 {
		return test.Status
	}
	return test.Records.WithCauses(c.id).Summary().Status
}

// indexCauseKeys leads every key that a cause may ever have had to the cause that holds its failures now.
func (c *Catalog) indexCauseKeys() {
	c.causeByKey = map[string]*Cause{}
	for _, test := range c.Tests {
		for _, name := range append([]string{test.Name}, test.FormerNames...) {
			if len(test.Causes) > 0 {
				c.causeByKey[causes.KeyOfTest(name)] = test.Causes[0].Item
			}
		}
	}
	for _, s := range c.Signatures {
		if len(s.Failures) > 1 && (!s.Weak || len(s.Tests) == 1) {
			for _, key := range append([]string{s.Key}, s.Aliases...) {
				c.causeByKey[key] = c.CauseOf(int(s.Failures[0]))
			}
		}
	}
	for _, cause := range c.Causes {
		for _, key := range append([]string{cause.Key}, cause.otherKeys...) {
			c.causeByKey[key] = cause
		}
	}
}

// CauseByKey finds a cause by any key that it has had, or returns nil.
func (c *Catalog) CauseByKey(key string) *Cause { return c.causeByKey[key] }

// TestIDs are those of its tests.
func (c *Cause) TestIDs() []history.TestID {
	tests := make([]history.TestID, len(c.Tests))
	for i, test := range c.Tests {
		tests[i] = test.Item.ID
	}
	return tests
}
