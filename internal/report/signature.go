package report

import (
	"cmp"
	"maps"
	"slices"

	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/analysis/state"
	"flakeboard/internal/history"
)

// Signature is one way in which tests flake. Its figures count flaky failures, and faults of the machine.
type Signature struct {
	history.LearnedSignature
	ID history.SignatureID
	// Path is the page of the cause of its newest failure.
	Path string
	// Failures indexes History.Failures, newest first.
	Failures []int32
	// Tests and Platforms are ordered by their failures, most first.
	Tests     []Counted[*Test]
	Platforms []Counted[*Platform]
}

func (c *Catalog) addSignatures() {
	s := c.past.History
	c.signatures = make([]*Signature, len(s.Signatures))
	for i, f := range s.Failures {
		if s.Signatures[f.Signature].Blank || c.past.State.CauseOf(i) == state.NoCause {
			continue
		}
		if c.signatures[f.Signature] == nil {
			signature := &Signature{LearnedSignature: s.Signatures[f.Signature], ID: f.Signature}
			c.signatures[f.Signature] = signature
			c.Signatures = append(c.Signatures, signature)
		}
		signature := c.signatures[f.Signature]
		signature.Failures = append(signature.Failures, int32(i))
	}
	slices.SortFunc(c.Signatures, func(a, b *Signature) int {
		return cmp.Or(cmp.Compare(len(b.Failures), len(a.Failures)), cmp.Compare(a.Key, b.Key))
	})
	for _, signature := range c.Signatures {
		c.past.SortNewestFirst(signature.Failures)
		signature.Tests, _ = c.testsOf(signature.Failures)
		signature.Platforms = countUp(signature.Failures, c.places.platformOfFailure)
	}
}

// FailureGroup is one test's failures that share a signature, whatever their verdicts.
type FailureGroup struct {
	history.Signature
	// Page is the signature's entry in Catalog.Signatures, or nil.
	Page   *Signature
	Counts VerdictCounts
	// Failures indexes History.Failures, newest first.
	Failures  []int32
	Platforms []Counted[*Platform]
	// Output is from OutputBuild. It is empty if none was kept, or if site.toml keeps output off the site.
	Output      string
	OutputBuild history.BuildID
}

// FailureGroups groups the failures of a test of the history by signature, the newest first.
// The first so many get their output.
func (c *Catalog) FailureGroups(test history.TestID, withOutput int) ([]*FailureGroup, error) {
	s := c.past.History
	groups := map[history.SignatureID]*FailureGroup{}
	first, end := s.FailuresOf(test)
	for i := first; i < end; i++ {
		id := s.Failures[i].Signature
		if groups[id] == nil {
			groups[id] = &FailureGroup{
				Signature: s.Signatures[id].Signature, Page: c.signatures[id], OutputBuild: history.NoBuild,
			}
		}
		groups[id].Counts[c.past.Verdicts.Of(i)]++
		groups[id].Failures = append(groups[id].Failures, int32(i))
	}
	for _, group := range groups {
		c.past.SortNewestFirst(group.Failures)
		group.Platforms = countUp(group.Failures, c.places.platformOfFailure)
	}
	newest := func(group *FailureGroup) int64 { return c.past.StartOf(s.Failures[group.Failures[0]].Build) }
	sorted := slices.SortedFunc(maps.Values(groups), func(a, b *FailureGroup) int {
		return cmp.Or(cmp.Compare(newest(b), newest(a)), cmp.Compare(a.Key, b.Key))
	})
	if withOutput == 0 || !c.past.Config.FailureOutput.Publish {
		return sorted, nil
	}
	maps.DeleteFunc(groups, func(_ history.SignatureID, group *FailureGroup) bool {
		return !slices.Contains(sorted[:min(withOutput, len(sorted))], group)
	})
	err := c.addOutputs(test, groups)
	for _, group := range groups {
		group.quoteTitle()
	}
	return sorted, err
}

// NewestOutput returns some failures, which are newest first, as a group. It has the signature
// and the output of the newest whose output was kept: from a try build only if no other was.
func (c *Catalog) NewestOutput(failures []int32) (*FailureGroup, error) {
	const mostTried = 5
	s := c.past.History
	group := &FailureGroup{Failures: failures, Platforms: countUp(failures, c.places.platformOfFailure), OutputBuild: history.NoBuild}
	wanted := map[int]bool{}
	for _, i := range failures {
		group.Counts[c.past.Verdicts.Of(int(i))]++
		wanted[int(i)] = true
	}
	isTry := func(i int32) int { return count(c.past.Build(s.Failures[i].Build).Try) }
	byPreference := slices.SortedStableFunc(slices.Values(failures), func(a, b int32) int { return isTry(a) - isTry(b) })
	shown := int(byPreference[0])
	tests := countUp(byPreference[:min(mostTried, len(failures))], func(i int32) history.TestID { return s.Failures[i].Test })
	for _, test := range tests {
		isBetter := func(failure int) bool {
			build := c.past.Build(s.Failures[failure].Build)
			return wanted[failure] && c.past.Config.FailureOutput.Publish && (group.OutputBuild == history.NoBuild ||
				cmp.Or(isTry(int32(shown))-isTry(int32(failure)),
					cmp.Compare(build.Start, c.past.StartOf(group.OutputBuild))) > 0)
		}
		if err := c.past.eachOutput(test.Item, isBetter, func(failure int, output string) {
			shown = failure
			group.Output, group.OutputBuild = output, s.Failures[failure].Build
		}); err != nil {
			return nil, err
		}
	}
	group.Signature, group.Page = s.Signatures[s.Failures[shown].Signature].Signature, c.signatures[s.Failures[shown].Signature]
	group.quoteTitle()
	return group, nil
}

// quoteTitle replaces a title that is hard to read with the real line from the group's output.
func (g *FailureGroup) quoteTitle() {
	if !signature.IsReadable(g.Title) {
		g.Title = signature.Quote(g.Output, g.Title)
	}
}

// addOutputs gives each group its newest output, from a try build only if no other was kept.
func (c *Catalog) addOutputs(test history.TestID, groups map[history.SignatureID]*FailureGroup) error {
	groupOf := func(failure int) *FailureGroup { return groups[c.past.History.Failures[failure].Signature] }
	return c.past.eachOutput(test, func(failure int) bool {
		if groupOf(failure) == nil {
			return false
		}
		shown := groupOf(failure).OutputBuild
		return shown == history.NoBuild || c.past.Build(shown).Try && !c.past.Build(c.past.History.Failures[failure].Build).Try
	}, func(failure int, output string) {
		groupOf(failure).Output, groupOf(failure).OutputBuild = output, c.past.History.Failures[failure].Build
	})
}
