package check

import (
	"slices"
	"strings"

	"flakeboard/internal/analysis/prepare"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
)

// parentOutput identifies what a test printed when only its subtest had failed.
func parentOutput(signature history.Signature, extract history.Extract) string {
	return checksum([]byte(signature.Key + "\n" + extract.Lines))
}

// parentOutputsByTest returns, for each parent test, the outputs that the history does not count as its own failures.
func parentOutputsByTest(r *report.Core) map[history.TestID][]string {
	outputs := map[history.TestID][]string{}
	for _, failure := range r.History.ParentFailures {
		if id, ok := r.History.FindTest(failure.Parent); ok {
			variant := &r.History.Variants[failure.Variant]
			outputs[id] = append(outputs[id], parentOutput(variant.Signature, variant.Extract))
		}
	}
	return outputs
}

// failedOnlyAsParent reports whether the failed subtests of a test account for its failure.
// byName holds all the fresh failures, ordered by name.
func (q *question) failedOnlyAsParent(byName []*freshFailure) bool {
	f, prefix := q.fresh, prepare.SubtestPrefix(q.fresh.name)
	addsNothing := slices.Contains(q.record.ParentOutputs, parentOutput(f.Signature, f.Extract))
	first, _ := slices.BinarySearchFunc(byName, prefix, func(f *freshFailure, name string) int {
		return strings.Compare(f.name, name)
	})
	failed, previous := 0, ""
	for _, subtest := range byName[first:] {
		if !strings.HasPrefix(subtest.name, prefix) {
			break
		}
		addsNothing = addsNothing || prepare.AddsNothing(f.Signature, subtest.Signature)
		if subtest.name != previous {
			failed, previous = failed+subtest.failed, subtest.name
		}
	}
	return addsNothing && failed >= f.failed
}

// parentFindings gives each parent the answer of its worst subtest. The findings must be ordered, worst first.
func parentFindings(parents []*freshFailure, findings []Finding) (added []Finding) {
	for _, parent := range parents {
		prefix := prepare.SubtestPrefix(parent.name)
		if i := slices.IndexFunc(findings, func(f Finding) bool { return strings.HasPrefix(f.Test, prefix) }); i >= 0 {
			finding := findings[i]
			finding.Test, finding.Reason = parent.name, "It failed only because its subtest "+finding.Test+" failed"
			added = append(added, finding)
		}
	}
	return added
}
