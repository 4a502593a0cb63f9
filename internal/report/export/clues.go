package export

import (
	"slices"

	"flakeboard/internal/report"
)

type clueRow struct {
	Test    text `json:"test"`
	Kind    text `json:"kind"`
	Finding text `json:"finding"`
}

// clues rest on the whole history. A filter keeps a test's if it keeps one of its causes.
func (e *exporter) clues(yield func(clueRow) bool) {
	for _, test := range e.Tests {
		isKept := func(c report.Counted[*report.Cause]) bool { return e.hasCause(c.Item) }
		if !e.hasTest(test) || !slices.ContainsFunc(test.Causes, isKept) {
			continue
		}
		for _, c := range test.Clues {
			if !yield(clueRow{text(test.Name), text(c.Kind.String()), text(e.Finding(c))}) {
				return
			}
		}
	}
}
