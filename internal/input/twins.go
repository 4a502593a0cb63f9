package input

import (
	"cmp"
	"hash/crc32"
	"iter"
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
	DropTwins(reports)
	for _, doc := range documents {
		steps = append(steps, doc.Report.Steps...)
		for _, build := range doc.History {
			steps = append(steps, build.Steps...)
		}
	}
	return steps
}

// DropTwins removes from one attempt's reports each step that another one tells too:
// a copy of a file, or a run in a second format, as a lit log beside its xunit XML.
func DropTwins(reports []*Document) {
	dropCopies(reports)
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
	twins := map[*history.Step]bool{}
	for _, steps := range alike {
		markTwins(steps, twins)
	}
	for _, doc := range reports {
		var kept []history.Step
		for i := range doc.Report.Steps {
			if step := &doc.Report.Steps[i]; !twins[step] {
				kept = append(kept, *step)
			}
		}
		doc.Report.Steps = kept
	}
}

func dropCopies(reports []*Document) {
	seen := map[string]bool{}
	for _, doc := range reports {
		if seen[doc.Digest] {
			doc.Report.Steps = nil
		}
		seen[doc.Digest] = true
	}
}

// markTwins lets each step stand for at most one of every other format.
func markTwins(steps []*history.Step, twins map[*history.Step]bool) {
	if !slices.ContainsFunc(steps, func(step *history.Step) bool { return step.Format != steps[0].Format }) {
		return
	}
	slices.SortStableFunc(steps, tellsMore)
	for i, best := range steps {
		formats := []string{best.Format}
		for _, other := range steps[i+1:] {
			if !twins[best] && !twins[other] && !slices.Contains(formats, other.Format) && sameRun(best, other) {
				twins[other], formats = true, append(formats, other.Format)
			}
		}
	}
}

// tellsMore ranks by format and never by outcome, so that a test keeps one spelling from build to build.
// JUnit comes last because it often hides retries.
func tellsMore(a, b *history.Step) int {
	junit := func(step *history.Step) int { return strings.Count(step.Format, "junit") }
	return cmp.Or(cmp.Compare(b.Coverage, a.Coverage), cmp.Compare(junit(a), junit(b)), cmp.Compare(a.Format, b.Format))
}

// sameRun compares two steps whose counts agree.
func sameRun(a, b *history.Step) bool {
	if fingerprint(failed(a, false)) != fingerprint(failed(b, false)) {
		return false
	}
	others := func(s *history.Step) uint32 {
		return fingerprint(s.Passed.All()) + fingerprint(s.Skipped.All()) + fingerprint(failed(s, true))
	}
	return a.Coverage != history.Named || b.Coverage != history.Named || others(a) == others(b)
}

func failed(step *history.Step, retried bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, failure := range step.Failures {
			if failure.Retried == retried && !yield(failure.Test) {
				return
			}
		}
	}
}

// fingerprint sums the ends of names, since formats differ in how they spell the suite and the folders.
func fingerprint(tests iter.Seq[string]) (sum uint32) {
	const longestExtension = 4
	for test := range tests {
		words := strings.FieldsFunc(test, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		end := max(len(words)-1, 0)
		if end > 0 && len(words[end]) <= longestExtension {
			end--
		}
		sum += crc32.ChecksumIEEE([]byte(strings.Join(words[end:], " ")))
	}
	return sum
}
