package report

import (
	"slices"

	"flakeboard/internal/config"
)

// The lists in this file say what was to be done at the end of a week. The newest week, or nil, takes the issues
// as they are now.

// HasIssues reports whether the site has a source of issues. Without one, nothing is known about what is tracked.
func (p *Past) HasIssues() bool {
	isIssues := func(source config.Source) bool { return source.Type == config.IssuesSource }
	return len(p.Issues) > 0 || slices.ContainsFunc(p.Config.Sources, isIssues)
}

// Untracked lists the recent causes that were active and had no issue, the most harmful first.
func (c *Catalog) Untracked(w *Week) []RankedCause {
	moment := c.calendar.MomentOf(w)
	return slices.DeleteFunc(c.CausesIn(c.calendar.recentAt(w)), func(row RankedCause) bool {
		return !row.isActiveAt(moment) || row.TrackerAt(moment) != nil
	})
}

// Quiet lists the open issues whose flakes were all fixed.
func (c *Catalog) Quiet(w *Week) []*Issue {
	moment := c.calendar.MomentOf(w)
	return filter(c.past.Issues, func(issue *Issue) bool {
		answer := AnswerNone
		for i := 0; i < len(issue.Tests) && issue.existedAt(moment); i++ {
			answer = max(answer, c.past.answerAt(issue, &issue.Tests[i].There, moment))
		}
		return answer == AnswerQuiet
	})
}

// StillFailing lists the issues that were closed as fixed, although a test was broken or had flaked recently.
// It leaves an issue out once another, open issue tracks the flake.
func (c *Catalog) StillFailing(w *Week) []*Issue {
	moment, recent := c.calendar.MomentOf(w), SpanOf(c.calendar.recentAt(w)).Start
	return filter(c.past.Issues, func(issue *Issue) bool {
		return issue.ClosedAt(moment) && slices.ContainsFunc(issue.Tests, func(link IssueTest) bool {
			if tracker := link.TrackerAt(moment); tracker != nil && !tracker.ClosedAt(moment) {
				return false
			}
			answer := c.past.answerAt(issue, &link.There, moment)
			if answer != AnswerStillFailing && answer != AnswerMasked {
				return answer == AnswerBroken
			}
			return c.past.TimeOf(link.There.Records.LastFlakeUntil(unix(moment))).After(latest(recent, issue.FixTime))
		})
	})
}
