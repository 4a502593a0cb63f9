package report

import (
	"cmp"
	"slices"

	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

// ErrorGroup is the failures of one build that have the same error and the same verdict.
// Failures without a recognised error count as one error. A failure is an index into History.Failures.
type ErrorGroup struct {
	// Failures starts with the failures whose output was kept. The page lists the first Listed failures.
	Failures []int32
	Listed   int
}

// groupByError puts first what the reader must look at first: breaks, and then failures without a verdict.
func groupByError(p *Past, failures []int32, kept map[int32]bool) (groups []ErrorGroup) {
	type key struct {
		signature history.SignatureID
		urgency   int
	}
	keyOf := func(i int32) key {
		f := &p.History.Failures[i]
		k := key{f.Signature, slices.Index(
			[]verdict.Verdict{verdict.Flaky, verdict.Infra, verdict.Undecided, verdict.Regression}, p.Verdicts.Of(int(i)))}
		if p.History.Signatures[f.Signature].Blank {
			k.signature = -1
		}
		if !f.StayedFailed() {
			k.urgency = -1
		} else if p.IsSummary(f.Test) {
			k.urgency = -2
		}
		return k
	}
	places := map[key]int{}
	for _, i := range failures {
		k := keyOf(i)
		if _, seen := places[k]; !seen {
			places[k], groups = len(groups), append(groups, ErrorGroup{})
		}
		groups[places[k]].Failures = append(groups[places[k]].Failures, i)
	}
	for _, group := range groups {
		slices.SortStableFunc(group.Failures, func(a, b int32) int { return count(kept[b]) - count(kept[a]) })
	}
	slices.SortStableFunc(groups, func(a, b ErrorGroup) int {
		return cmp.Compare(keyOf(b.Failures[0]).urgency, keyOf(a.Failures[0]).urgency)
	})
	return groups
}

// chooseListed sets Listed, and returns the listed failures. The groups take turns, so that one error in a thousand
// tests does not hide another error.
func chooseListed(groups []ErrorGroup) (listed []int32) {
	for round := range maxListedAlike {
		for i := range groups {
			if round < len(groups[i].Failures) && len(listed) < maxListedFailures {
				groups[i].Listed++
				listed = append(listed, groups[i].Failures[round])
			}
		}
	}
	return listed
}

// keptAmong returns the failures whose output the store has. It is empty if site.toml keeps output off the site.
func (p *Past) keptAmong(tests []history.TestID) (map[int32]bool, error) {
	kept := map[int32]bool{}
	if !p.Config.FailureOutput.Publish {
		return kept, nil
	}
	for _, test := range tests {
		if err := p.eachOutput(test, func(failure int) bool { kept[int32(failure)] = true; return false }, nil); err != nil {
			return nil, err
		}
	}
	return kept, nil
}

// OutputOf returns the output of one failure, with secrets masked. It is empty if the output was not kept.
func (p *Past) OutputOf(failure int) (text string, err error) {
	f := &p.History.Failures[failure]
	isWanted := func(build history.BuildID, variant history.VariantID) bool {
		return build == f.Build && variant == f.Variant && p.Config.FailureOutput.Publish
	}
	err = p.store.EachOutput(f.Test, isWanted, func(_ history.BuildID, output string) { text = p.masker.Mask(output) })
	return text, err
}
