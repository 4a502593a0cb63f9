package results

import (
	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

// Totals counts the distinct tests of all steps. A test that several steps name
// counts once: as failed if any left it failed, and as skipped if none ran it.
func Totals(steps []history.Step) history.Counts {
	var total history.Counts
	var ran, skipped bitset.BitSet
	var largest int32
	retried := map[string]bool{}
	for _, step := range steps {
		// What a step counts beyond what it names cannot be matched with other steps.
		unnamed := step.Counts
		unnamed.Tests -= count32(step.Passed.Len() + step.Skipped.Len() + len(step.Failures))
		for _, failure := range step.Failures {
			if failure.Retried {
				unnamed.Retried--
			} else {
				unnamed.Failed--
			}
			before, seen := retried[failure.Test]
			retried[failure.Test] = failure.Retried && (before || !seen)
			if step.Passed.Names != nil {
				ran.Set(uint(step.Passed.Names.Number([]byte(failure.Test))))
			}
		}
		if step.Passed.Bits != nil {
			ran.InPlaceUnion(step.Passed.Bits)
		}
		if step.Skipped.Bits != nil {
			unnamed.Skipped = max(0, unnamed.Skipped-count32(int(skipped.IntersectionCardinality(step.Skipped.Bits))))
			skipped.InPlaceUnion(step.Skipped.Bits)
		}
		largest = max(largest, step.Counts.Tests)
		total.Tests += unnamed.Tests
		total.Failed += unnamed.Failed
		total.Skipped += unnamed.Skipped
		total.Retried += unnamed.Retried
	}
	total.Tests = max(largest, total.Tests+count32(int(ran.UnionCardinality(&skipped))))
	total.Skipped = max(0, total.Skipped-count32(int(ran.IntersectionCardinality(&skipped))))
	for _, passed := range retried {
		if passed {
			total.Retried++
		} else {
			total.Failed++
		}
	}
	return total
}
