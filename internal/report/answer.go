package report

import (
	"cmp"
	"time"

	"flakeboard/internal/analysis/issuefacts"
	"flakeboard/internal/analysis/state"
	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/history"
)

// Answer says how an issue stands. It is the status of the issue's flake, put in terms of the issue.
// If the issue has several tests, the answer that comes last in this list counts.
type Answer uint8

// The answers.
const (
	AnswerNone Answer = iota
	AnswerNeverSeen
	AnswerHeld
	AnswerQuiet
	AnswerUnmeasured
	AnswerTooEarly
	AnswerDisabled
	AnswerMasked
	AnswerFlaking
	AnswerStillFailing
	AnswerBroken
)

// String is empty for AnswerNone, which is the answer if there is no flake or no fix to judge.
func (a Answer) String() string {
	return [...]string{
		"", "not seen", "held", "gone quiet", "no runs", "too early", "disabled", "masked", "still flaky", "still failing",
		"broken",
	}[a]
}

// answerAt returns the answer for one of an issue's tests at a moment, which is zero for the present.
func (p *Past) answerAt(issue *Issue, there *Stats, moment time.Time) Answer {
	closed := issue.ClosedAt(moment)
	switch status := there.At(unix(moment)); {
	case !issue.Flaky, closed && issue.Kind != ClosedAsFixed:
		return AnswerNone
	case status == state.None && there.Runs == 0 && !closed:
		return AnswerUnmeasured // Nobody should close the issue because its other tests are quiet.
	case status == state.None:
		return AnswerNeverSeen
	case status == state.Broken:
		return AnswerBroken
	case status == state.Disabled:
		return AnswerDisabled
	case status == state.Fixed && closed:
		return AnswerHeld
	case status == state.Fixed:
		return AnswerQuiet
	case !closed:
		return AnswerFlaking
	case status == state.Masked:
		return AnswerMasked
	case p.TimeOf(there.Records.LastFlakeUntil(unix(moment))).After(issue.FixTime.Add(GracePeriod)):
		return AnswerStillFailing
	}
	return AnswerTooEarly
}

// Fix is the figures behind the answer for an issue that was closed as fixed.
type Fix struct {
	// Before is the rate while the flake was last active before the closing.
	Before stats.Rate
	// Since is the rate after the closing or, if the flake Returned later, after its return.
	Since stats.Rate
	// Returned is the build in which the flake came back after the closing, or history.NoBuild.
	Returned history.BuildID
}

func answerIssue(c *Catalog, issue *Issue) {
	issue.Answer = c.past.answerAt(issue, &Stats{}, time.Time{})
	for n := range issue.Tests {
		link := &issue.Tests[n]
		link.There, link.Fix.Returned = c.places.summarise(state.Set{}), history.NoBuild
		if link.ID != history.NoTest {
			measureLink(c, issue, link)
		}
		link.Answer = c.past.answerAt(issue, &link.There, time.Time{})
	}
	if decisive := issue.Decisive(); decisive != nil {
		issue.Answer = decisive.Answer
	}
}

// measureLink selects the records that an issue is about: its test, on the platforms that it names.
// An issue that was drafted for one of the test's causes is only about that cause.
func measureLink(c *Catalog, issue *Issue, link *IssueTest) {
	builders := filter(c.places.Builders, func(b *Builder) bool {
		return link.How == issuefacts.ByConfig || issue.mentions(b)
	})
	runs := c.past.RunsOf(link.ID)
	for _, key := range issue.causeKeys {
		if cause := c.causeByKey[key]; cause != nil && cause.HasPage() && len(link.Records.WithCauses(cause.id).Flakes) > 0 {
			runs = c.past.newRuns(runs.tests, link.Records.WithCauses(cause.id), runs.runs.Runs)
		}
	}
	link.There = c.places.StatsOn(runs, builders...)
	link.Builders, link.Rate = link.There.builders, c.calendar.HeadlineOf(runs, &link.There)
	if issue.Kind != ClosedAsFixed || len(link.Builders) == 0 {
		return
	}
	from, to, since := c.past.Start, issue.FixTime, issue.FixTime
	for _, phase := range link.There.Phases {
		switch isLater := phase.From > issue.FixTime.Unix(); {
		case phase.Change == nil, phase.Status == state.Masked:
		case isLater && phase.Status == state.Returned:
			link.Fix.Returned, since = phase.Change.Start, c.past.TimeOf(phase.Change.Start)
		case !isLater && phase.Status.Over():
			to = c.past.TimeOf(phase.Change.Window.After).Add(time.Second)
		case !isLater:
			from, to = c.past.TimeOf(phase.Change.Start), issue.FixTime
		}
	}
	// An issue is often closed some time after its fix. The quiet runs in between are no part of the flake's rate.
	if last := c.past.TimeOf(link.There.Records.LastFlakeUntil(issue.FixTime.Unix())); link.There.Status == state.Fixed {
		to = latest(from, last.Add(time.Second))
	}
	link.Fix.Before = runs.Between(from, to, link.Builders...).Rate
	link.Fix.Since = runs.Between(since, time.Time{}, link.Builders...).Rate
}

// FixOutcome answers "did the fix hold?" in a word or two. It is empty if there is no fix to judge.
func (i *Issue) FixOutcome() string {
	if i.Kind != ClosedAsFixed || i.Answer == AnswerNeverSeen {
		return ""
	}
	return i.Answer.String()
}

// Decisive returns the test that the issue's answer comes from, or nil if the issue names no test.
func (i *Issue) Decisive() (decisive *IssueTest) {
	for n := range i.Tests {
		link := &i.Tests[n]
		if decisive == nil || cmp.Or(cmp.Compare(link.Answer, decisive.Answer),
			cmp.Compare(link.There.RunsToFixed, decisive.There.RunsToFixed), cmp.Compare(link.There.Flaky, decisive.There.Flaky)) > 0 {
			decisive = link
		}
	}
	return decisive
}
