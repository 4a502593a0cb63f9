package report

import (
	"slices"
	"time"

	"flakeboard/internal/analysis/issuefacts"
	"flakeboard/internal/analysis/platform"
	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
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
	test.Fix = runs.runs.Timeline(builderIDs(test.Builders)...).Fix(made)
	if test.Fix.Outcome == trend.OutcomeHeld || test.Fix.Outcome == trend.OutcomeTooEarly {
		// The test may now fail every run in the way in which it used to flake.
		if regression := runs.brokenOn(test.Builders, r.End); regression != nil && r.flakesAs(test.ID, regression.Signature) {
			test.Fix.Outcome, test.Fix.RunsToHeld = trend.OutcomeStillFailing, 0
		}
	}
	if goesOn(test.Fix) {
		return
	}
	// A build of the first day may not have had the fix.
	test.stillFlakyOn = slices.DeleteFunc(test.FlakyBuilders(), func(b *Builder) bool {
		return slices.Contains(test.Builders, b) || runs.Stats(made.Add(day), b).Flaky == 0
	})
}

func (r *Report) flakesAs(test history.TestID, signature history.SignatureID) bool {
	for i, end := r.History.FailuresOf(test); i < end; i++ {
		if r.History.Failures[i].Signature == signature && r.Verdicts.Of(i) == verdict.Flaky {
			return true
		}
	}
	return false
}

func goesOn(fix trend.Fix) bool {
	return fix.Outcome == trend.OutcomeStillFailing || fix.Outcome == trend.OutcomeMasked
}

// reportedBuilders narrows a test to the platforms that an issue names: a flake
// elsewhere is another matter, and says nothing of this fix.
func (r *Report) reportedBuilders(issue *Issue, test *Test) []*Builder {
	all := test.FlakyBuilders()
	named := slices.DeleteFunc(slices.Clone(all), func(builder *Builder) bool {
		return !slices.Contains(issuefacts.Names(issue.Facts.Builders), builder.Name) &&
			!slices.ContainsFunc(issue.Facts.Platforms, func(seen issuefacts.PlatformMention) bool {
				return platform.Covers(seen.Platform, r.History.Builders[builder.ID].RunsOn)
			})
	})
	if len(named) == 0 {
		return all
	}
	return named
}

func isWorse(a, b trend.Fix) bool {
	order := []trend.Outcome{
		trend.OutcomeUnknown, trend.OutcomeHeld, trend.OutcomeTooEarly,
		trend.OutcomeDisabled, trend.OutcomeMasked, trend.OutcomeStillFailing,
	}
	if a.Outcome == b.Outcome {
		return a.RunsToHeld > b.RunsToHeld
	}
	return slices.Index(order, a.Outcome) > slices.Index(order, b.Outcome)
}
