package input

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"flakeboard/internal/history"
)

// Steps returns the steps of all reports and histories among the documents, with each run once.
func Steps(documents []Document) []history.Step {
	var reports []*Document
	var steps []history.Step
	for i := range documents {
		reports = append(reports, &documents[i])
	}
	Dedupe(reports)
	for _, doc := range documents {
		steps = append(steps, doc.Report.Steps...)
		for _, build := range doc.History {
			steps = append(steps, build.Steps...)
		}
	}
	return steps
}

// Dedupe removes duplicate steps from the reports of one attempt. A duplicate is a copied file, or the same run in a
// second format, such as a lit log beside its xunit XML.
func Dedupe(reports []*Document) {
	MergeRetries(reports)
	seen := map[string]bool{}
	for _, doc := range reports {
		if seen[doc.Digest] {
			doc.Report.Steps = nil
		}
		seen[doc.Digest] = seen[doc.Digest] || len(doc.Report.Steps) > 0
	}
	type counts struct{ tests, failed int32 }
	alike := map[counts][]*history.Step{}
	for _, doc := range reports {
		for i := range doc.Report.Steps {
			if step := &doc.Report.Steps[i]; step.Coverage.Finished() {
				key := counts{step.Counts.Tests, step.Counts.Failed}
				alike[key] = append(alike[key], step)
			}
		}
	}
	duplicates := map[*history.Step]bool{}
	for _, steps := range alike {
		markDuplicates(steps, duplicates)
	}
	for _, doc := range reports {
		var kept []history.Step
		for i := range doc.Report.Steps {
			if step := &doc.Report.Steps[i]; !duplicates[step] {
				kept = append(kept, *step)
			}
		}
		doc.Report.Steps = kept
	}
}

// markDuplicates marks the steps that repeat a more detailed step. A step has at most one duplicate in each other
// format.
func markDuplicates(steps []*history.Step, duplicates map[*history.Step]bool) {
	if !slices.ContainsFunc(steps, func(step *history.Step) bool { return step.Format != steps[0].Format }) {
		return
	}
	slices.SortStableFunc(steps, byDetail)
	for i, best := range steps {
		formats := []string{best.Format}
		for _, other := range steps[i+1:] {
			available := !duplicates[best] && !duplicates[other] && !slices.Contains(formats, other.Format)
			if available && sameRun(best, other) {
				duplicates[other] = true
				formats = append(formats, other.Format)
				best.Problems = append(best.Problems, other.Problems...)
			}
		}
	}
}

// byDetail ranks by format and never by outcome, so that a test keeps one spelling from build to build.
// JUnit comes last because it often hides retries.
func byDetail(a, b *history.Step) int {
	junit := func(step *history.Step) int { return strings.Count(step.Format, "junit") }
	return cmp.Or(cmp.Compare(b.Coverage, a.Coverage), junit(a)-junit(b), cmp.Compare(a.Format, b.Format))
}

// sameRun reports whether two steps with equal counts are the same run. One step may have extra names that it does not
// count, such as Go's packages.
func sameRun(a, b *history.Step) bool {
	bothNamed := a.Coverage == history.Named && b.Coverage == history.Named
	ofA, ofB := nameEnds(a, bothNamed), nameEnds(b, bothNamed)
	if len(ofA) > len(ofB) {
		ofA, ofB = ofB, ofA
	}
	for end := range ofA {
		if !ofB[end] {
			return false
		}
	}
	return true
}

// nameEnds returns the nameEnd of each failed test or, if all is set, of every test.
func nameEnds(step *history.Step, all bool) map[string]bool {
	ends := map[string]bool{}
	for _, failure := range step.Failures {
		if all || !failure.Retried {
			ends[nameEnd(failure.Test)] = true
		}
	}
	if all {
		for _, tests := range []history.TestSet{step.Passed, step.Skipped} {
			for test := range tests.All() {
				ends[nameEnd(test)] = true
			}
		}
	}
	return ends
}

// nameEnd is a name's last word, with any extension, since formats differ in how they spell suites and folders.
func nameEnd(test string) string {
	const longestExtension = 4
	isSeparator := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	words := strings.FieldsFunc(test, isSeparator)
	first := max(len(words)-1, 0)
	if first > 0 && len(words[first]) <= longestExtension {
		first--
	}
	return strings.Join(words[first:], " ")
}
