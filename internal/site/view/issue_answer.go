package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/text/plain"
)

// answerWords are a few words on how an issue, or one of its tests, stands.
func answerWords(i *report.Issue, answer report.Answer) string {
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
	switch answer {
	case report.AnswerHeld:
		return "The fix held"
	case report.AnswerTooEarly:
		return "Too early to tell"
	case report.AnswerStillFailing:
		return "Still failing"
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

// evidence is what the runs of one test show, where the issue speaks of it.
func (v *View) evidence(i *report.Issue, link *report.IssueTest) string {
	elsewhere := keep(link.FlakyBuilders(), func(b *report.Builder) bool { return !slices.Contains(link.Builders, b) })
	others := when(len(elsewhere) > 0, "It has flaked on %s, of which this issue does not speak.",
		listed(v.platformsOf(transform(elsewhere, func(b *report.Builder) history.BuilderID { return b.ID })), 3))
	broken := when(link.State != report.Broken && len(link.BrokenOn) > 0, "On %s it is broken.",
		listed(v.platformsOf(link.BrokenOn), 3))
	return sentences(cmp.Or(v.fixEvidence(link), v.stateEvidence(i, link)), others, broken)
}

func (v *View) fixEvidence(link *report.IssueTest) string {
	fix := link.Fix
	was := when(fix.Before.Flaky > 0, ", against %s while the flake was active", Rate(fix.Before))
	quiet := sentences(fmt.Sprintf("No flake in %s since its last, on %s%s.", plain.Count(link.There.QuietRuns, "run"),
		v.dateOf(link.There.LastSeen), was), when(fix.Forgiven > 0,
		"That one came within a day of the closing, when a build may not yet have had the fix."))
	switch link.Answer {
	case report.AnswerHeld:
		return quiet
	case report.AnswerTooEarly:
		return sentences(quiet, when(fix.RunsToHeld > 0, "It takes %s more to say that the fix held.", plain.Number(fix.RunsToHeld)))
	case report.AnswerStillFailing:
		return sentences(fmt.Sprintf("Since it was closed, %s of runs have flaked%s.", Rate(fix.Since),
			when(fix.Before.Flaky > 0, ", against %s before", Rate(fix.Before))),
			when(link.State == report.Stopped, "It stopped later, on %s.", v.dateOf(link.There.LastSeen)))
	case report.AnswerMasked:
		return fmt.Sprintf("Since it was closed, %s of runs have flaked and passed on retry.", Rate(fix.Since))
	default:
		return ""
	}
}

func (v *View) stateEvidence(i *report.Issue, link *report.IssueTest) string {
	there := link.There
	where := when(len(i.Facts.Platforms) > 0, " on %s", listed(sightedPlatforms(i), 3))
	switch link.State {
	case report.NoRuns:
		return "No run of the test is on record" + where + "."
	case report.NoFlakes:
		return fmt.Sprintf("The test has not flaked in %s%s %s.", plain.Count(there.Runs, "run"), where, v.periodOf(v.Weeks))
	case report.Stopped:
		return fmt.Sprintf("The test last flaked on %s, and has not in %s since.", v.dateOf(there.LastSeen),
			plain.Count(there.QuietRuns, "run"))
	case report.Disabled:
		return fmt.Sprintf("The test stopped being run %s, so its silence shows nothing.", v.window(there.Change))
	case report.Broken:
		return fmt.Sprintf("The test broke %s, and has failed in every run since. That is a regression, not a flake.",
			v.window(there.Change))
	case report.Flaking:
	}
	rate := link.Headline
	if len(link.Builders) < len(link.FlakyBuilders()) {
		rate = report.Headline{Counts: there.Counts, From: v.Start, To: v.End}
	}
	return fmt.Sprintf("The test flaked in %s of runs %s, on the builders where it does, and last on %s.", Rate(rate.Rate),
		during(rate.From, rate.To), v.dateOf(there.LastSeen))
}
