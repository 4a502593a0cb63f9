package report

import (
	"slices"

	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/config"
)

// Work is what is to be done, as of a week's end. The newest week's lists take the issues as they are now.
type Work struct {
	// Untracked are recent causes that go on, and that no issue tracks, by their recent harm.
	Untracked []RankedCause
	// StillFailing are issues that were closed as fixed, and whose tests have flaked recently, after the closing.
	StillFailing []*Issue
	// Quiet are open reports of a flake that is fixed.
	Quiet []*Issue
}

// HasIssues reports whether anything can be said of what is tracked.
func (r *Report) HasIssues() bool {
	return len(r.Issues) > 0 ||
		slices.ContainsFunc(r.Config.Sources, func(source config.Source) bool { return source.Type == config.IssuesSource })
}

func (r *Report) workOf(w *Week) (work Work) {
	moment := r.MomentOf(w)
	work.Untracked = slices.DeleteFunc(r.CausesIn(r.RecentTo(w.Index)), func(row RankedCause) bool {
		return row.StatusThere.Over() || row.TrackerAt(moment) != nil
	})
	for _, issue := range r.Issues {
		switch {
		case !issue.Flaky || !issue.existedAt(moment):
		case !issue.ClosedAt(moment):
			if isQuiet(issue, w) {
				work.Quiet = append(work.Quiet, issue)
			}
		case slices.ContainsFunc(issue.Tests, func(test IssueTest) bool { return r.stillFails(issue, &test, w) }):
			work.StillFailing = append(work.StillFailing, issue)
		}
	}
	return work
}

func isQuiet(issue *Issue, w *Week) bool {
	answer := AnswerNone
	for i := range issue.Tests {
		answer = max(answer, answerFor(StillOpen, issue.Tests[i].stateIn(w.Index), trend.OutcomeUnknown))
	}
	return answer == AnswerQuiet
}

// stillFails is false once another issue, which is open, has taken the flake over.
func (r *Report) stillFails(issue *Issue, test *IssueTest, w *Week) bool {
	moment, state := r.MomentOf(w), test.stateIn(w.Index)
	if tracker := test.TrackerAt(moment); issue.Kind != ClosedAsFixed || tracker != nil && !tracker.ClosedAt(moment) {
		return false
	}
	if state != Flaking || test.Fix.Outcome == trend.OutcomeHeld || test.Fix.Outcome == trend.OutcomeTooEarly {
		return state == Broken
	}
	since := max(issue.FixTime.Add(day).Unix(), r.RecentTo(w.Index)[0].Start.Unix())
	for i, end := r.History.FailuresOf(test.ID); i < end; i++ {
		build := r.Build(r.History.Failures[i].Build)
		if build.Start > since && build.Start < w.End.Unix() && !build.Try &&
			r.Verdicts.Of(i) == verdict.Flaky && slices.Contains(test.Builders, r.Builders[build.Builder]) {
			return true
		}
	}
	return false
}
