package report

import (
	"cmp"
	"slices"
	"time"

	"flakeboard/internal/analysis/issuefacts"
	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/history"
)

// IssueKind is the state of an issue, as far as it bears on a flake.
type IssueKind uint8

// The kinds. All but the first are reports of a flake.
const (
	NotAFlake IssueKind = iota
	StillOpen
	ClosedAsFixed
	ClosedAsDuplicate
	ClosedAsNotPlanned
	ClosedUndated
	ClosedBeforeHistory
)

// FlakeState is what the history shows of a test, in the places that an issue names.
type FlakeState uint8

// The states.
const (
	NoRuns FlakeState = iota
	NoFlakes
	Flaking
	Stopped
	Disabled
	Broken
)

// Answer is how an issue stands. Among its tests, the last in this order counts.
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

// String is empty for AnswerNone, where the kind of the issue leaves no question.
func (a Answer) String() string {
	return [...]string{
		"", "not seen", "held", "gone quiet", "no runs", "too early", "disabled", "masked", "still flaky", "still failing",
		"broken",
	}[a]
}

// answerFor is the one table of answers. A fix has an outcome only where the test has flaked.
func answerFor(kind IssueKind, state FlakeState, fix trend.Outcome) Answer {
	switch {
	case kind != StillOpen && kind != ClosedAsFixed:
		return AnswerNone
	case kind == StillOpen && state == NoRuns:
		// An issue must not be closed on the word of only some of its tests.
		return AnswerUnmeasured
	case state == NoRuns, state == NoFlakes:
		return AnswerNeverSeen
	case kind == StillOpen, state == Disabled, state == Broken:
		return [...]Answer{Flaking: AnswerFlaking, Stopped: AnswerQuiet, Disabled: AnswerDisabled, Broken: AnswerBroken}[state]
	}
	return [...]Answer{
		trend.OutcomeUnknown: AnswerNeverSeen, trend.OutcomeHeld: AnswerHeld, trend.OutcomeTooEarly: AnswerTooEarly,
		trend.OutcomeStillFailing: AnswerStillFailing, trend.OutcomeDisabled: AnswerDisabled, trend.OutcomeMasked: AnswerMasked,
	}[fix]
}

func flakeStateOf(status trend.Status, runs int) FlakeState {
	switch {
	case status == trend.StatusBroken:
		return Broken
	case status == trend.StatusDisabled:
		return Disabled
	case status == trend.StatusFixed:
		return Stopped
	case status != trend.StatusNone:
		return Flaking
	case runs > 0:
		return NoFlakes
	}
	return NoRuns
}

func (r *Report) kindOf(issue *Issue) IssueKind {
	switch {
	case !issue.Flaky:
		return NotAFlake
	case !issue.IsClosed():
		return StillOpen
	case issue.StateReason == history.Duplicate:
		return ClosedAsDuplicate
	case issue.StateReason == history.NotPlanned:
		return ClosedAsNotPlanned
	case issue.FixTime.IsZero():
		return ClosedUndated
	case issue.FixTime.Before(r.Start):
		return ClosedBeforeHistory
	}
	return ClosedAsFixed
}

// FixOutcome answers "did the fix hold?" in a word or two, and is empty where there is no fix to judge.
func (i *Issue) FixOutcome() string {
	if i.Kind != ClosedAsFixed || i.Answer == AnswerNeverSeen {
		return ""
	}
	return i.Answer.String()
}

// Decisive is the test that the issue's answer comes from, or nil if it names none.
func (i *Issue) Decisive() *IssueTest {
	var decisive *IssueTest
	for n := range i.Tests {
		if link := &i.Tests[n]; decisive == nil || cmp.Or(cmp.Compare(link.Answer, decisive.Answer),
			cmp.Compare(link.State, decisive.State), cmp.Compare(link.Fix.RunsToHeld, decisive.Fix.RunsToHeld)) > 0 {
			decisive = link
		}
	}
	return decisive
}

func (r *Report) answerIssues() {
	inParallel(len(r.Issues), func(i int) {
		issue := r.Issues[i]
		issue.Answer = answerFor(issue.Kind, NoRuns, trend.OutcomeUnknown)
		for n := range issue.Tests {
			r.answerTest(issue, &issue.Tests[n])
		}
		if decisive := issue.Decisive(); decisive != nil {
			issue.Answer = decisive.Answer
		}
	})
}

func (r *Report) answerTest(issue *Issue, link *IssueTest) {
	link.There = noStats()
	if link.ID != history.NoTest {
		places := slices.DeleteFunc(slices.Clone(r.Builders), func(b *Builder) bool {
			return link.How != issuefacts.ByConfig && !r.speaksOf(issue, b)
		})
		link.Builders = slices.DeleteFunc(link.FlakyBuilders(), func(b *Builder) bool { return !slices.Contains(places, b) })
		if len(link.Builders) > 0 {
			places = link.Builders
		}
		runs := r.RunsOf(link.ID)
		link.There = runs.Stats(time.Time{}, places...)
		if timeline := runs.runs.Timeline(builderIDs(places)...); len(link.Builders) > 0 {
			if issue.Kind == ClosedAsFixed {
				link.Fix = timeline.Fix(issue.FixTime)
			}
			link.statuses = r.statusesOf(link, runs, timeline)
		}
	}
	link.State = flakeStateOf(link.There.Status, link.There.Runs)
	link.Answer = answerFor(issue.Kind, link.State, link.Fix.Outcome)
}

// statusesOf gives a linked test's status in each week, where the issue speaks of it.
func (r *Report) statusesOf(link *IssueTest, runs *Runs, timeline *trend.Timeline) []trend.Status {
	statuses := make([]trend.Status, len(r.Weeks))
	for i, w := range r.Weeks {
		if statuses[i] = link.Weeks[i].Status; len(link.Builders) < len(link.builders) || statuses[i] == trend.StatusBroken {
			statuses[i] = runs.stateAt(timeline, link.Builders, r.lastMoment(w)).Status
		}
	}
	return statuses
}

// stateIn is a linked test's state at the end of a week.
func (t *IssueTest) stateIn(week int) FlakeState {
	if t.statuses == nil || week == len(t.statuses)-1 {
		return t.State
	}
	return flakeStateOf(t.statuses[week], t.There.Runs)
}
