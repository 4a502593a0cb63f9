package check

import (
	"slices"

	"flakeboard/internal/text/secret"
)

// A site does not publish its mask patterns. A gate that lacks them cannot tell which part of a fresh output is secret,
// so its answers quote none of the output. The secret also counts as new text, which can only make an answer stricter.

const (
	lacksMasksNote = "The site does not publish its masks, so these answers quote no output, and a flake that prints " +
		"masked text may count as new. To apply the masks, add --config with a file that has them."
	unquotedProblem    = "the run had an error outside its tests, or did not finish; see its log"
	unquotedDifference = "its output is different"
)

func (g *Gate) lacksMasks() bool {
	return g.index.stored != nil && g.index.stored.Settings.HasMasks && len(g.site.FailureOutput.Mask) == 0
}

// withoutQuotes returns a copy of the runs in which no problem quotes the log.
func withoutQuotes(runs []Run) []Run {
	runs = slices.Clone(runs)
	for i := range runs {
		if len(runs[i].Problems) > 0 {
			runs[i].Problems = []string{unquotedProblem}
		}
	}
	return runs
}

// hideUnknownNames masks the test names that the site does not have, if the site's masks are known to match test names.
func (x *index) hideUnknownNames(result *Result) error {
	if !x.stored.Settings.HasMaskedNames {
		return nil
	}
	var names []*string
	for i := range result.Failures {
		names = append(names, &result.Failures[i].Test)
	}
	for i := range result.Retried {
		names = append(names, &result.Retried[i])
	}
	for _, name := range names {
		record, err := x.findPresent(*name)
		if err != nil {
			return err
		}
		if record == nil {
			*name = secret.Mark
		}
	}
	return nil
}
