package view

import (
	"cmp"
	"fmt"
	"maps"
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
		return "Closed before the history begins"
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

// issueEvidence is the sentences behind an issue's answer. Of several tests, it says which one the figures are of.
func (v *View) issueEvidence(i *report.Issue) string {
	link := i.Decisive()
	if link == nil || !isMeasured(i) {
		return sentences(reportedSentence(i), fixedBySentence(i), when(link != nil, "No run is on record, so no rate is known."))
	}
	var which string
	if len(i.Tests) > 1 {
		counts := map[report.Answer]int{}
		for _, test := range i.Tests {
			counts[test.Answer]++
		}
		answers := slices.Sorted(maps.Keys(counts))
		slices.Reverse(answers)
		parts := transform(answers, func(a report.Answer) string { return plain.Number(counts[a]) + " " + a.String() })
		which = fmt.Sprintf("It names %s%s. What follows is of %s alone.", plain.Count(len(i.Tests), "test"),
			when(i.Answer != report.AnswerNone, ": %s", listed(parts, len(parts))), shortName(link.Name))
	}
	return sentences(noAnswerSentence(i), which, v.evidence(i, link), when(i.FixOutcome() == "", "%s", fixedBySentence(i)))
}

// noAnswerSentence says why the runs cannot judge a fix.
func noAnswerSentence(i *report.Issue) string {
	switch {
	case i.Kind == report.ClosedAsDuplicate, i.Kind == report.ClosedAsNotPlanned:
		return "There is no fix to judge."
	case i.Kind == report.ClosedUndated:
		return "To judge its fix, export the issues with their closing dates."
	case i.Kind == report.ClosedBeforeHistory:
		return "No run before its fix is on record to compare with."
	case i.Kind == report.ClosedAsFixed && i.Answer == report.AnswerNeverSeen:
		return "No flake is on record to judge its fix by."
	}
	return ""
}

// evidence is what the runs of one test show, on the platforms that the issue mentions.
func (v *View) evidence(i *report.Issue, link *report.IssueTest) string {
	elsewhere := keep(link.FlakyBuilders(), func(b *report.Builder) bool { return !slices.Contains(link.Builders, b) })
	others := when(len(elsewhere) > 0, "Also flaky on %s, which this issue does not mention.",
		listed(v.PlatformsOf(transform(elsewhere, func(b *report.Builder) history.BuilderID { return b.ID })), 3))
	broken := when(link.There.Status != state.Broken && link.Status == state.Broken, "On %s it is broken.",
		listed(v.PlatformsOf(brokenOn(&link.Stats, false)), 3))
	return sentences(cmp.Or(v.fixEvidence(i, link), v.stateEvidence(i, link)), others, broken)
}

func (v *View) flakedAfterClosing(i *report.Issue, link *report.IssueTest) bool {
	return v.TimeOf(link.There.LastSeen).After(i.FixTime.Add(report.GracePeriod))
}

func (v *View) fixEvidence(i *report.Issue, link *report.IssueTest) string {
	fix, there := link.Fix, &link.There
	before := when(fix.Before.Flaky > 0, "Before the issue was closed, %s of runs flaked.", Rate(fix.Before))
	switch link.Answer {
	case report.AnswerHeld, report.AnswerTooEarly:
		isForgiven := v.TimeOf(there.LastSeen).After(i.FixTime) && !v.flakedAfterClosing(i, link)
		return sentences(
			fmt.Sprintf("No flake in %s since the last flake, on %s.", plain.Count(there.QuietRuns, "run"), v.dateOf(there.LastSeen)),
			when(isForgiven, "That was within a day of the closing, so its build may not have had the fix."), before,
			when(there.RunsToFixed > 0, "The fix will count as held after %s.", plain.Count(there.RunsToFixed, "more passing run")))
	case report.AnswerStillFailing:
		if fix.Returned != history.NoBuild {
			return sentences(fmt.Sprintf("It came back on %s, and %s of runs have flaked since.", v.dateOf(fix.Returned), Rate(fix.Since)), before)
		}
		return sentences(fmt.Sprintf("Since the issue was closed, %s of runs have flaked.", Rate(fix.Since)), before)
	case report.AnswerMasked:
		return fmt.Sprintf("Since the issue was closed, %s of runs have flaked, and retries now hide the flake.", Rate(fix.Since))
	default:
		return ""
	}
}

func (v *View) stateEvidence(i *report.Issue, link *report.IssueTest) string {
	there := link.There
	where := when(len(i.Facts.Platforms) > 0, " on %s", listed(sightedPlatforms(i), 3))
	switch status := there.Status; {
	case status == state.None && there.Runs == 0:
		return "No run of the test is on record" + where + "."
	case status == state.None:
		return fmt.Sprintf("The test has not flaked in %s%s %s.", plain.Count(there.Runs, "run"), where, v.periodOf(v.Weeks))
	case status == state.Fixed:
		return fmt.Sprintf("The test last flaked on %s, and has not in %s since.", v.dateOf(there.LastSeen),
			plain.Count(there.QuietRuns, "run"))
	case status == state.Disabled:
		return fmt.Sprintf("The test stopped being run %s, so its silence shows nothing.", v.window(there.Window()))
	case status == state.Broken:
		return fmt.Sprintf("The test broke %s, and has failed in every run since. That is a regression, not a flake.",
			v.window(there.Window()))
	}
	rate := link.Rate
	return fmt.Sprintf("The test flaked in %s of runs %s, on the builders where it does, and last on %s.", Rate(rate.Rate),
		during(rate.From, rate.To), v.dateOf(there.LastSeen))
}
