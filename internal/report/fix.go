package report

import (
	"slices"
	"time"

	"flakeboard/internal/analysis/flake"
	"flakeboard/internal/analysis/issuefacts"
	"flakeboard/internal/analysis/platform"
)

// judgeFixes answers "did the fix hold?" for each closed issue.
func (r *Report) judgeFixes() {
	inParallel(len(r.Issues), func(i int) {
		issue := r.Issues[i]
		for t := range issue.Tests {
			test := &issue.Tests[t]
			test.Builders = r.reportedBuilders(issue, test.Test)
			if issue.FixTime.IsZero() || len(test.Builders) == 0 {
				continue
			}
			r.judgeFix(test, issue.FixTime)
			if isWorse(test.Fix, issue.Fix) {
				issue.Fix = test.Fix
			}
		}
	})
}

func (r *Report) judgeFix(test *IssueTest, made time.Time) {
	runs := r.RunsOf(test.ID)
	test.Fix = runs.record.Course(builderIDs(test.Builders)...).Fix(made)
	if goesOn(test.Fix) {
		return
	}
	// A build of the first day may not have had the fix.
	test.unmended = slices.DeleteFunc(test.FlakyBuilders(), func(b *Builder) bool {
		return slices.Contains(test.Builders, b) || runs.Measure(made.Add(day), b).Flaky == 0
	})
}

func goesOn(fix flake.Fix) bool {
	return fix.Outcome == flake.OutcomeStillFailing || fix.Outcome == flake.OutcomeMasked
}

// reportedBuilders narrows a test to the platforms that an issue names: a flake
// elsewhere is another matter, and says nothing of this fix.
func (r *Report) reportedBuilders(issue *Issue, test *Test) []*Builder {
	all := test.FlakyBuilders()
	named := slices.DeleteFunc(slices.Clone(all), func(builder *Builder) bool {
		return !slices.Contains(issuefacts.Names(issue.Facts.Builders), builder.Name) &&
			!slices.ContainsFunc(issue.Facts.Platforms, func(seen issuefacts.Sighting) bool {
				return platform.Covers(seen.Platform, r.History.Builders[builder.ID].Place)
			})
	})
	if len(named) == 0 {
		return all
	}
	return named
}

func isWorse(a, b flake.Fix) bool {
	order := []flake.Outcome{
		flake.OutcomeUnknown, flake.OutcomeHeld, flake.OutcomeTooEarly, flake.OutcomeDisabled, flake.OutcomeMasked, flake.OutcomeStillFailing,
	}
	if a.Outcome == b.Outcome {
		return a.RunsToHeld > b.RunsToHeld
	}
	return slices.Index(order, a.Outcome) > slices.Index(order, b.Outcome)
}
