package report

import (
	"cmp"
	"maps"
	"slices"

	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

// Signature is one way in which tests flake. Its figures count flaky failures, those in try builds too.
type Signature struct {
	history.LearnedSignature
	ID   history.SignatureID
	Path string
	// Failures indexes History.Failures, newest first.
	Failures []int32
	// Tests and Platforms are ordered by their failures, most first.
	Tests     []Counted[*Test]
	Platforms []Counted[*Platform]
}

// Counted is a test or a platform, and how many failures it had.
type Counted[T any] struct {
	Item     T
	Failures int
}

// countUp counts equal items. Ties stay in the order of first appearance.
func countUp[T comparable](failures []int32, item func(failure int32) T) []Counted[T] {
	var counted []Counted[T]
	places := map[T]int{}
	for _, failure := range failures {
		key := item(failure)
		if _, ok := places[key]; !ok {
			places[key] = len(counted)
			counted = append(counted, Counted[T]{Item: key})
		}
		counted[places[key]].Failures++
	}
	slices.SortStableFunc(counted, func(a, b Counted[T]) int { return cmp.Compare(b.Failures, a.Failures) })
	return counted
}

func (r *Report) addSignatures() {
	s := r.History
	r.signatures = make([]*Signature, len(s.Signatures))
	for i, f := range s.Failures {
		if r.tests[f.Test] == nil || s.Signatures[f.Signature].Blank || r.Verdicts.Of(i) != verdict.Flaky {
			continue
		}
		if r.signatures[f.Signature] == nil {
			signature := &Signature{LearnedSignature: s.Signatures[f.Signature], ID: f.Signature}
			signature.Path = signaturePath(signature.Key)
			r.signatures[f.Signature] = signature
			r.Signatures = append(r.Signatures, signature)
		}
		signature := r.signatures[f.Signature]
		signature.Failures = append(signature.Failures, int32(i))
	}
	slices.SortFunc(r.Signatures, func(a, b *Signature) int {
		return cmp.Or(cmp.Compare(len(b.Failures), len(a.Failures)), cmp.Compare(a.Key, b.Key))
	})
	most := map[*Test]int{}
	for _, signature := range r.Signatures {
		r.sortNewestFirst(signature.Failures)
		signature.Tests = countUp(signature.Failures, func(i int32) *Test { return r.tests[s.Failures[i].Test] })
		signature.Platforms = countUp(signature.Failures, r.platformOfFailure)
		for _, test := range signature.Tests {
			if test.Failures > most[test.Item] {
				most[test.Item], test.Item.Signature = test.Failures, signature
			}
		}
	}
}

func (r *Report) platformOfFailure(i int32) *Platform {
	return r.BuilderOf(r.History.Failures[i].Build).Platform
}

func (r *Report) sortNewestFirst(failures []int32) {
	all := r.History.Failures
	slices.SortFunc(failures, func(a, b int32) int {
		return cmp.Or(cmp.Compare(r.StartOf(all[b].Build), r.StartOf(all[a].Build)), cmp.Compare(a, b))
	})
}

// FailureGroup is one test's failures that share a signature, whatever their verdicts.
type FailureGroup struct {
	history.Signature
	// Page is the signature's entry in Report.Signatures, or nil.
	Page   *Signature
	Counts VerdictCounts
	// Failures indexes History.Failures, newest first.
	Failures  []int32
	Platforms []Counted[*Platform]
	// Output is from OutputBuild. It is empty if none was kept, or if site.toml keeps output off the site.
	Output      string
	OutputBuild history.BuildID
}

// FailureGroups groups the failures of a test of the history by signature: the recent
// first, then the flakiest, then the commonest. The first so many get their output.
func (r *Report) FailureGroups(test history.TestID, withOutput int) ([]*FailureGroup, error) {
	s := r.History
	groups := map[history.SignatureID]*FailureGroup{}
	first, end := s.FailuresOf(test)
	for i := first; i < end; i++ {
		id := s.Failures[i].Signature
		if groups[id] == nil {
			groups[id] = &FailureGroup{
				Signature: s.Signatures[id].Signature, Page: r.signatures[id], OutputBuild: history.NoBuild,
			}
		}
		groups[id].Counts[r.Verdicts.Of(i)]++
		groups[id].Failures = append(groups[id].Failures, int32(i))
	}
	for _, group := range groups {
		r.sortNewestFirst(group.Failures)
		group.Platforms = countUp(group.Failures, r.platformOfFailure)
	}
	isRecent := func(group *FailureGroup) int {
		return count(!r.TimeOf(s.Failures[group.Failures[0]].Build).Before(r.RecentTo(len(r.Weeks) - 1)[0].Start))
	}
	sorted := slices.SortedFunc(maps.Values(groups), func(a, b *FailureGroup) int {
		return cmp.Or(cmp.Compare(isRecent(b), isRecent(a)), cmp.Compare(b.Counts[verdict.Flaky], a.Counts[verdict.Flaky]),
			cmp.Compare(len(b.Failures), len(a.Failures)), cmp.Compare(a.Key, b.Key))
	})
	if withOutput == 0 || !r.Config.FailureOutput.Publish {
		return sorted, nil
	}
	maps.DeleteFunc(groups, func(_ history.SignatureID, group *FailureGroup) bool {
		return !slices.Contains(sorted[:min(withOutput, len(sorted))], group)
	})
	return sorted, r.addOutputs(test, groups)
}

// NewestOutput returns some failures, which are newest first, as a group. It has the signature
// and the output of the newest whose output was kept: from a try build only if no other was.
func (r *Report) NewestOutput(failures []int32) (*FailureGroup, error) {
	const mostTried = 5
	s := r.History
	group := &FailureGroup{Failures: failures, Platforms: countUp(failures, r.platformOfFailure), OutputBuild: history.NoBuild}
	wanted := map[int]bool{}
	for _, i := range failures {
		group.Counts[r.Verdicts.Of(int(i))]++
		wanted[int(i)] = true
	}
	isTry := func(i int32) int { return count(r.Build(s.Failures[i].Build).Try) }
	byPreference := slices.SortedStableFunc(slices.Values(failures), func(a, b int32) int { return isTry(a) - isTry(b) })
	shown := int(byPreference[0])
	tests := countUp(byPreference[:min(mostTried, len(failures))], func(i int32) history.TestID { return s.Failures[i].Test })
	for _, test := range tests {
		isBetter := func(failure int) bool {
			build := r.Build(s.Failures[failure].Build)
			return wanted[failure] && r.Config.FailureOutput.Publish && (group.OutputBuild == history.NoBuild ||
				cmp.Or(isTry(int32(shown))-isTry(int32(failure)),
					cmp.Compare(build.Start, r.StartOf(group.OutputBuild))) > 0)
		}
		if err := r.eachOutput(test.Item, isBetter, func(failure int, output string) {
			shown = failure
			group.Output, group.OutputBuild = output, s.Failures[failure].Build
		}); err != nil {
			return nil, err
		}
	}
	group.Signature, group.Page = s.Signatures[s.Failures[shown].Signature].Signature, r.signatures[s.Failures[shown].Signature]
	return group, nil
}

// addOutputs gives each group its newest output, from a try build only if no other was kept.
func (r *Report) addOutputs(test history.TestID, groups map[history.SignatureID]*FailureGroup) error {
	groupOf := func(failure int) *FailureGroup { return groups[r.History.Failures[failure].Signature] }
	return r.eachOutput(test, func(failure int) bool {
		if groupOf(failure) == nil {
			return false
		}
		shown := groupOf(failure).OutputBuild
		return shown == history.NoBuild || r.Build(shown).Try && !r.Build(r.History.Failures[failure].Build).Try
	}, func(failure int, output string) {
		groupOf(failure).Output, groupOf(failure).OutputBuild = output, r.History.Failures[failure].Build
	})
}

// OutputsOf returns a test's newest outputs by their failure, at most so many of each signature.
// It leaves out those that a place in the code signs.
func (r *Report) OutputsOf(test history.TestID, most int) (map[int]string, error) {
	outputs := map[int]string{}
	counts := map[history.SignatureID]int{}
	return outputs, r.eachOutput(test, func(failure int) bool {
		counts[r.History.Failures[failure].Signature]++
		f := &r.History.Failures[failure]
		return counts[f.Signature] <= most && r.History.Variants[f.Variant].Basis != history.BasisCode
	}, func(failure int, output string) { outputs[failure] = output })
}

// eachOutput offers the failures of a test whose output was kept, newest first, and visits those that are wanted.
func (r *Report) eachOutput(test history.TestID, wanted func(failure int) bool, visit func(int, string)) error {
	var failure int
	return r.store.EachOutput(test, func(build history.BuildID, variant history.VariantID) (ok bool) {
		failure, ok = r.History.FailureIn(test, build)
		return ok && r.History.Failures[failure].Variant == variant && wanted(failure)
	}, func(_ history.BuildID, output string) { visit(failure, r.masker.Mask(output)) })
}
