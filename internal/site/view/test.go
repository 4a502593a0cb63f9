package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/text/plain"
)

func (v *View) testData(t *report.Test) (*Test, error) {
	test := &Test{
		Name: t.Name, Path: "/" + t.Path, Status: t.Status.String(), Rate: Rate(t.Rate), Try: Rate(t.Try),
		Issues: len(t.Issues), FormerNames: t.FormerNames, Rename: renameTable(t),
		Verdict: v.verdictSentence(t), Course: v.courseSentences(t), Caveats: doubtSentences(t.Caveats),
	}
	if tracker := t.Tracker(); tracker != nil {
		test.Tracker, test.Fix = new(linkTo(cmp.Or(when(tracker.Number > 0, "#%d", tracker.Number), tracker.Title),
			tracker.Path)), fixSentence(tracker, t)
	}
	test.Owners = transform(t.Owners, v.ownerLink)
	test.Assignees = assigneesOf(t.Tracker())
	test.Suspects = v.suspectsData(t)
	if t.ID == history.NoTest {
		return test, nil
	}
	groups, err := v.FailureGroups(t.ID)
	if err != nil {
		return nil, err
	}
	start, end := v.History.FailuresOf(t.ID)
	test.Failures, test.Outputs = end-start, transform(first(groups, maxOutputs), v.output)
	if t.Draft != nil {
		test.Report, err = v.issueDraft(t.Draft)
	}
	return test, err
}

// fixSentence is about this test alone, where its issue has several.
func fixSentence(tracker *report.Issue, t *report.Test) string {
	for _, linked := range tracker.Tests {
		if answer, evidence := fixAnswer(linked.Fix); linked.Test == t && answer != "" {
			return "That issue is closed. " + answer + ". " + evidence
		}
	}
	return when(tracker.IsClosed(), "%s", sentences("That issue is closed.", fixedBySentence(tracker)))
}

func (v *View) verdictSentence(t *report.Test) string {
	reported := when(isReportedFlaky(t), "Reported as flaky%s.",
		when(len(reportedPlatforms(t)) > 0, " on %s", listed(reportedPlatforms(t), 3)))
	switch {
	case t.Flaky > 0:
		return flakeOpening(t.Status) + ": " + rateAndPlace(t) + "."
	case t.Try.Flaky > 0:
		return fmt.Sprintf("Flaky in try builds only: %s of try runs, and none of %s on the main lines.", Rate(t.Try),
			plain.Count(t.Runs, "run"))
	case t.Status == trend.StatusBroken:
		return sentences(reported, "It is broken, and has not been seen to flake.")
	case t.Runs > 0:
		return sentences(reported, fmt.Sprintf("It has not flaked in %s on record.", plain.Count(t.Runs, "run")))
	case reported != "":
		return reported + " No run of it is on record, so its rate is not known."
	}
	return "An issue names this test, but not as a flake. No run of it is on record."
}

func flakeOpening(status trend.Status) string {
	switch status {
	case trend.StatusFixed:
		return "Fixed, after flaking"
	case trend.StatusDisabled:
		return "Disabled, after flaking"
	case trend.StatusBroken:
		return "Broken now, and flaky before"
	case trend.StatusNew:
		return "Newly flaky"
	case trend.StatusWorse:
		return "Flaky, and getting worse"
	case trend.StatusBetter:
		return "Flaky, but getting better"
	case trend.StatusReturned:
		return "Flaky again"
	case trend.StatusMasked:
		return "Flaky, behind retries"
	}
	return "Flaky"
}

// rateAndPlace names a place only where the runs elsewhere are enough to show it.
func rateAndPlace(t *report.Test) string {
	where := t.Where
	if where.Scope == history.ScopeAnywhere {
		return fmt.Sprintf("%s of all its runs, seen on %s", Rate(t.Rate), listed(t.FlakyPlatforms(), 3))
	}
	extent, place := "only", shortName(where.Name)
	if where.Elsewhere.Flaky > 0 {
		extent = "mostly"
	}
	if where.Scope == history.ScopeBuilder || where.Scope == history.ScopeWorker {
		place = where.Scope.String() + " " + place
	}
	return fmt.Sprintf("%s on %s, in %s of its runs there; %s elsewhere", extent, place, Rate(where.Here),
		Rate(where.Elsewhere).Counts())
}

// reportedPlatforms are those that the reports of a test's flakiness name.
func reportedPlatforms(t *report.Test) []string {
	var names []string
	for _, issue := range t.Issues {
		for _, name := range sightedPlatforms(issue) {
			if issue.Flaky && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func (v *View) courseSentences(t *report.Test) string {
	if t.Status == trend.StatusNone {
		return ""
	}
	before, since, change := Rate(t.Before), Rate(t.Since), v.window(t.Change)
	onset := v.onsetSentence(t)
	switch t.Status {
	case trend.StatusNew:
		return sentences(onset, fmt.Sprintf("Since then, %s of its runs have flaked on the builders where it occurs.",
			since), quietSentence(t))
	case trend.StatusWorse:
		return fmt.Sprintf("Its rate rose from %s to %s %s.", before, since, change)
	case trend.StatusBetter:
		return sentences(fmt.Sprintf("Its rate fell from %s to %s %s.", before, since, change), quietSentence(t))
	case trend.StatusReturned:
		return fmt.Sprintf("It came back %s, and has flaked in %s of runs since.", change, since)
	case trend.StatusFixed:
		return sentences(onset, fmt.Sprintf("It stopped %s, and has been quiet for %s.", v.window(t.End),
			plain.Count(t.QuietRuns, "run")))
	case trend.StatusDisabled:
		return fmt.Sprintf("It stopped being run %s, so the flake is hidden, not fixed.", change)
	case trend.StatusMasked:
		return fmt.Sprintf("Retries began to cover it %s, so the flake is hidden, not fixed.", change)
	case trend.StatusBroken:
		return fmt.Sprintf("It broke %s, and has not passed since.", change)
	}
	return sentences(onset, quietSentence(t))
}

func (v *View) onsetSentence(t *report.Test) string {
	switch {
	case t.Onset.By == history.NoBuild:
		return ""
	case t.Onset.After == history.NoBuild:
		return "It was first seen on " + v.dateOf(t.Onset.By) + ", and may be older than the history."
	}
	return "It began " + v.window(t.Onset) + "."
}

// quietSentence is empty within a fifth of the way to fixed, which is about the usual gap between two flakes.
func quietSentence(t *report.Test) string {
	return when(t.RunsToFixed > 0 && 4*t.QuietRuns >= t.RunsToFixed,
		"It has been quiet for %s; %s more would make it fixed.",
		plain.Count(t.QuietRuns, "run"), plain.Number(t.RunsToFixed))
}

// window words when something happened, by dates and by commits.
func (v *View) window(w trend.Window) string {
	after, by := v.dateOf(w.After), v.dateOf(w.By)
	switch {
	case after == "" && by == "":
		return "at some time"
	case after == "":
		return "by " + by
	case by == "":
		return "after " + after
	}
	commits := when(v.commitRange(w) != "", " (commits %s)", v.commitRange(w))
	if after == by {
		return "on " + by + commits
	}
	if year := by[len(by)-5:]; strings.HasSuffix(after, year) {
		after = strings.TrimSuffix(after, year)
	}
	return "between " + after + " and " + by + commits
}

// commitRange is in git's notation, or empty where the builds do not tell.
func (v *View) commitRange(w trend.Window) string {
	if w.After == history.NoBuild || w.By == history.NoBuild {
		return ""
	}
	from, to := v.Build(w.After).Revision, v.Build(w.By).Revision
	return when(from != "" && to != "" && from != to, "%s..%s", shortRevision(from), shortRevision(to))
}

func doubtSentences(doubts trend.Caveats) []string {
	var caveats []string
	if doubts.AssumedPasses {
		caveats = append(caveats, "Some passes are assumed, since a log did not name them or only its end was read. A disabled test would look like a quiet one.")
	}
	if doubts.UnnamedRetries {
		caveats = append(caveats, "Some builds retried tests without naming them, so a retry could be hiding this flake.")
	}
	return caveats
}
