package view

import (
	"cmp"
	"fmt"
	"slices"

	"flakeboard/internal/analysis/state"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/text/plain"
)

// answerWords are a few words on how an issue, or one of its tests, stands.
func (v *View) answerWords(i *report.Issue, link *report.IssueTest) string {
	link = cmp.Or(link, &report.IssueTest{})
	switch i.Kind {
	case report.NotAFlake:
		return "Not a report of a flake"
	case report.ClosedAsDuplicate:
		return "Closed as a duplicate"
	case report.ClosedAsNotPlanned:
		return "Closed as not planned"
	case report.ClosedUndated:
		return "Closed, on an unknown date"
	case report.ClosedBeforeHistory:
		return "Closed before the first collected build"
	case report.StillOpen, report.ClosedAsFixed:
	}
	switch link.Answer {
	case report.AnswerHeld:
		return cmp.Or(when(v.flakedAfterClosing(i, link), "Fixed, but only after the issue was closed"), "The fix held")
	case report.AnswerTooEarly:
		return "Too early to tell"
	case report.AnswerStillFailing:
		return cmp.Or(when(link.Fix.Returned != history.NoBuild, "The flake returned"), "Still failing")
	case report.AnswerDisabled, report.AnswerMasked:
		return "Hidden, not fixed"
	case report.AnswerBroken:
		return "The test is broken"
	case report.AnswerQuiet:
		return "Open, but gone quiet"
	case report.AnswerFlaking:
		return cmp.Or(when(i.State == "open", "Open, and still flaky"), "Still flaky")
	default:
		return cmp.Or(when(i.IsClosed(), "A flake, reported and closed"),
			when(i.State == "open", "An open report of a flake"), "A report of a flake")
	}
}

func (v *View) flakedAfterClosing(i *report.Issue, link *report.IssueTest) bool {
	return v.TimeOf(link.There.LastSeen).After(i.FixTime.Add(report.GracePeriod))
}

// issueEvidence is the explanation and the figures in one paragraph, for places that have no tiles, such as a comment.
func (v *View) issueEvidence(i *report.Issue) string {
	return sentences(v.issueExplanation(i), v.figureSentences(i.Decisive()))
}

// evidence is like issueEvidence, for one of the issue's tests.
func (v *View) evidence(i *report.Issue, link *report.IssueTest) string {
	return sentences(v.linkSentences(i, link), v.figureSentences(link))
}

// linkSentences say what the runs show of one of the issue's tests.
func (v *View) linkSentences(i *report.Issue, link *report.IssueTest) string {
	return sentences(cmp.Or(v.closedSentence(i, link), v.stateSentence(i, link)), v.elsewhereSentences(link))
}

// issueExplanation follows an issue's answer. If the issue has several tests, it names the test that decides the answer.
func (v *View) issueExplanation(i *report.Issue) string {
	link := i.Decisive()
	if link == nil || !isMeasured(i) {
		return sentences(reportedSentence(i), fixedBySentence(i), when(link != nil, "The builds have no matching runs, so the rate is unknown."))
	}
	return sentences(
		noAnswerSentence(i),
		when(len(i.Tests) > 1, "The issue names %s, and this answer is for %s.", plain.Count(len(i.Tests), "test"), shortName(link.Name)),
		v.linkSentences(i, link),
		when(i.FixOutcome() == "", "%s", fixedBySentence(i)))
}

// noAnswerSentence says why the runs cannot judge a fix.
func noAnswerSentence(i *report.Issue) string {
	switch {
	case i.Kind == report.ClosedAsDuplicate, i.Kind == report.ClosedAsNotPlanned:
		return "There is no fix to check."
	case i.Kind == report.ClosedUndated:
		return "To check the fix, export the issues with their closing dates."
	case i.Kind == report.ClosedBeforeHistory:
		return "The fix cannot be checked, because there are no runs from before it."
	case i.Kind == report.ClosedAsFixed && i.Answer == report.AnswerNeverSeen:
		return "The fix cannot be checked, because the builds never showed the flake."
	}
	return ""
}

// elsewhereSentences say how a test does on the platforms that the issue does not mention.
func (v *View) elsewhereSentences(link *report.IssueTest) string {
	elsewhere := keep(link.FlakyBuilders(), func(b *report.Builder) bool { return !slices.Contains(link.Builders, b) })
	return sentences(
		when(len(elsewhere) > 0, "Also flaky on %s, which this issue does not mention.",
			listed(v.PlatformsOf(transform(elsewhere, func(b *report.Builder) history.BuilderID { return b.ID })), 3)),
		when(link.There.Status != state.Broken && link.Status == state.Broken, "The test is broken on %s.",
			listed(v.PlatformsOf(brokenOn(&link.Stats, false)), 3)))
}

// closedSentence is empty unless the issue was closed as fixed, and the test still runs.
func (v *View) closedSentence(i *report.Issue, link *report.IssueTest) string {
	switch link.Answer {
	case report.AnswerHeld, report.AnswerTooEarly:
		isForgiven := v.TimeOf(link.There.LastSeen).After(i.FixTime) && !v.flakedAfterClosing(i, link)
		return sentences(passesSentence(&link.There),
			when(isForgiven, "The last flake came within a day after the issue was closed, so that build may not have had the fix."))
	case report.AnswerStillFailing:
		if link.Fix.Returned != history.NoBuild {
			return fmt.Sprintf("The flake stopped, but came back on %s.", v.dateOf(link.Fix.Returned))
		}
		return "The test has flaked since the issue was closed."
	case report.AnswerMasked:
		return "The test still flakes, but now passes on a retry."
	default:
		return ""
	}
}

func passesSentence(there *report.Stats) string {
	if there.QuietRuns == 0 {
		return "The test has not run since its last flake."
	}
	return fmt.Sprintf("The test has passed %s since its last flake.", plain.Count(there.QuietRuns, "run"))
}

// stateSentence describes a test on the platforms that the issue mentions.
func (v *View) stateSentence(i *report.Issue, link *report.IssueTest) string {
	there := &link.There
	where := cmp.Or(listed(sightedPlatforms(i), 3), "any builder")
	switch status := there.Status; {
	case status == state.None && there.Runs == 0:
		return fmt.Sprintf("The test has not run on %s.", where)
	case status == state.None && there.LastSeen != history.NoBuild:
		return "The test has flaked in pull requests, but in too few to count."
	case status == state.None:
		return fmt.Sprintf("The test has not flaked on %s, in %s.", where, plain.Count(there.Runs, "run"))
	case status == state.Fixed:
		return passesSentence(there)
	case status == state.Disabled:
		return fmt.Sprintf("The test stopped running %s, so the builds cannot show a fix.", v.window(there.Window()))
	case status == state.Broken:
		return fmt.Sprintf("The test broke %s, and has failed in every run since.", v.window(there.Window()))
	}
	return fmt.Sprintf("The test last flaked on %s.", v.dateOf(there.LastSeen))
}
