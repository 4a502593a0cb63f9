package results

import (
	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

// Totals counts the distinct tests of steps that share a table of names. A test that
// several name counts once: as failed if any left it failed, and as skipped if none ran it.
// What a step counts without naming it cannot be matched, and is added.
func Totals(steps []history.Step) history.Counts {
	var total history.Counts
	var ran, skipped bitset.BitSet
	var largest int32
	alwaysRetried := map[string]bool{}
	for _, step := range steps {
		largest = max(largest, step.Counts.Tests)
		total.Tests += step.Counts.Tests - count32(step.Passed.Len()+step.Skipped.Len()+len(step.Failures))
		total.Retried += step.Counts.Retried
		for _, failure := range step.Failures {
			if failure.Retried {
				total.Retried--
			}
			before, seen := alwaysRetried[failure.Test]
			alwaysRetried[failure.Test] = failure.Retried && (before || !seen)
			if names := step.Passed.Names; names != nil {
				ran.Set(uint(names.Number([]byte(failure.Test))))
			}
		}
		if step.Passed.Bits != nil {
			ran.InPlaceUnion(step.Passed.Bits)
		}
		skippedBefore := uint(0)
		if step.Skipped.Bits != nil {
			skippedBefore = skipped.IntersectionCardinality(step.Skipped.Bits)
			skipped.InPlaceUnion(step.Skipped.Bits)
		}
		total.Skipped += max(0, step.Counts.Skipped-int32(skippedBefore))
	}
	total.Tests = max(largest, total.Tests+int32(ran.UnionCardinality(&skipped)))
	total.Skipped = max(0, total.Skipped-int32(ran.IntersectionCardinality(&skipped)))
	for _, retried := range alwaysRetried {
		if retried {
			total.Retried++
		} else {
			total.Failed++
		}
	}
	return total
}
