package input

import (
	"cmp"
	"path"
	"regexp"
	"slices"

	"flakeboard/internal/format/results"
	"flakeboard/internal/history"
)

var (
	bazelAttempt = regexp.MustCompile(`^(.*)test_attempts/attempt_\d+(\..*)$`)
	rerunName    = regexp.MustCompile(`(?i)re-?run|retr[yi]|fail|again|second|\blf\b`)
)

// MergeRetries finds the reports that retry the same tests, within one attempt at a build. It merges them into one
// step, in which each failure says whether a retry passed.
func MergeRetries(reports []*Document) {
	JoinAllure(reports)
	dropAllureCopies(reports)
	mergeBazelAttempts(reports)
	mergeSecondReports(reports)
}

// mergeBazelAttempts merges Bazel's retries. Bazel moves each failed attempt to test_attempts/, and leaves the last
// attempt as test.xml.
func mergeBazelAttempts(reports []*Document) {
	byPath := map[string]*Document{}
	for _, doc := range reports {
		byPath[doc.Path] = doc
	}
	for _, doc := range reports {
		match := bazelAttempt.FindStringSubmatch(doc.Path)
		if match == nil {
			continue
		}
		last := byPath[match[1]+"test"+match[2]]
		if last == nil || len(last.Report.Steps) != 1 {
			continue
		}
		for _, step := range doc.Report.Steps {
			addEarlierAttempt(&last.Report.Steps[0], step.Failures)
		}
		doc.Report.Steps = nil
	}
}

func addEarlierAttempt(last *history.Step, failures []history.Failure) {
	targetPassed := last.Counts.Failed == 0 && last.Coverage.Finished()
	known := map[string]int{}
	for i, failure := range last.Failures {
		known[failure.Test] = i
	}
	for _, failure := range failures {
		if i, ok := known[failure.Test]; ok {
			last.Failures[i].Later = append(last.Failures[i].Later, failure.Output)
			continue
		}
		// A try that crashed is a failure of the whole target, which has no test of that name.
		number, named := last.Passed.Names.Find([]byte(failure.Test))
		passed := last.Passed.Has(failure.Test)
		switch {
		case named && passed:
			last.Passed.Bits.Clear(uint(number))
		case last.Skipped.Has(failure.Test):
			continue
		default:
			last.Counts.Tests++
		}
		if failure.Retried = passed || targetPassed; failure.Retried {
			last.Counts.Retried++
		} else {
			last.Counts.Failed++
		}
		last.Failures = append(last.Failures, failure)
	}
}

// mergeSecondReports treats a report as a retry if it holds only tests that failed in earlier reports.
func mergeSecondReports(reports []*Document) {
	reports = slices.DeleteFunc(slices.Clone(reports), func(doc *Document) bool { return len(doc.Report.Steps) != 1 })
	if !slices.ContainsFunc(reports, func(doc *Document) bool { return doc.Report.Steps[0].Counts.Failed > 0 }) {
		return
	}
	slices.SortStableFunc(reports, byLikelyOrder)
	failedIn := map[formatTest]*Document{}
	for _, doc := range reports {
		step := &doc.Report.Steps[0]
		firsts := earlierFailures(step, failedIn)
		size := int32(0)
		for _, first := range firsts {
			size += ranIn(&first.Report.Steps[0])
		}
		// A retry runs fewer tests than the first run, or is named as a rerun. Otherwise the reports may be two
		// configurations.
		if len(firsts) == 0 || size <= ranIn(step) && !doc.isNamedRerun() {
			for _, failure := range step.Failures {
				if !failure.Retried {
					failedIn[formatTest{step.Format, failure.Test}] = doc
				}
			}
			continue
		}
		for _, first := range firsts {
			isLater := !first.Report.Start.IsZero() && doc.Report.Start.After(first.Report.Start)
			results.MergeRetry(&first.Report.Steps[0], step, isLater || doc.isNamedRerun())
		}
		doc.Report.Steps = nil
	}
}

type formatTest struct{ format, test string }

func (d *Document) isNamedRerun() bool {
	folder, file := path.Split(d.Path)
	return rerunName.MatchString(file) || rerunName.MatchString(path.Base(folder))
}

func ranIn(step *history.Step) int32 { return step.Counts.Tests - step.Counts.Skipped }

func byLikelyOrder(a, b *Document) int {
	rank := map[bool]int{true: 1}
	return cmp.Or(a.Report.Start.Compare(b.Report.Start), rank[a.isNamedRerun()]-rank[b.isNamedRerun()],
		cmp.Compare(ranIn(&b.Report.Steps[0]), ranIn(&a.Report.Steps[0])))
}

// earlierFailures returns the earlier reports in which a step's tests failed. It returns nil unless every test that the
// step ran failed earlier.
func earlierFailures(step *history.Step, failedIn map[formatTest]*Document) (firsts []*Document) {
	if !step.Coverage.Finished() || int(ranIn(step)) > len(failedIn) {
		return nil
	}
	tests := slices.Collect(step.Passed.All())
	for _, failure := range step.Failures {
		tests = append(tests, failure.Test)
	}
	again := int32(0)
	seen := map[*Document]bool{}
	for _, test := range tests {
		if first := failedIn[formatTest{step.Format, test}]; first != nil {
			if again++; !seen[first] {
				seen[first] = true
				firsts = append(firsts, first)
			}
		}
	}
	if again < ranIn(step) {
		return nil
	}
	return firsts
}
