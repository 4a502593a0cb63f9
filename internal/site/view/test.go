package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"flakeboard/internal/analysis/flake"
	"flakeboard/internal/report"
	"flakeboard/internal/text/plain"
)

func (v *View) testData(t *report.Test) (*Test, error) {
	test := &Test{
		Name: t.Name, Path: "/" + t.Path, Status: statusName(t.Status), Rate: Rate(t.Rate), Try: Rate(t.Try), Issues: len(t.Issues),
		Verdict: v.verdictSentence(t), Course: v.courseSentences(t), Caveats: doubtSentences(t.Doubts),
	}
	if tracker := t.Tracker(); tracker != nil {
		test.Tracker, test.Fix = new(linkTo(cmp.Or(when(tracker.Number > 0, "#%d", tracker.Number), tracker.Title), tracker.Path)), fixSentence(tracker, t)
	}
	if t.ID == report.NoTest {
		return test, nil
	}
	ways, err := v.WaysOf(t.ID)
	if err != nil {
		return nil, err
	}
	start, end := v.History.FailuresOf(t.ID)
	test.Failures, test.Outputs = end-start, transform(first(ways, maxOutputs), v.output)
	if t.Group != nil {
		test.Report, err = v.readyReport(t.Group)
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

// statusName is empty for a test that has not flaked.
func statusName(status flake.Status) string { return when(status != flake.StatusNone, "%s", status) }

func (v *View) verdictSentence(t *report.Test) string {
	reported := when(isReportedFlaky(t), "Reported as flaky%s.", when(len(reportedPlatforms(t)) > 0, " on %s", listed(reportedPlatforms(t), 3)))
	switch {
	case t.Flaky > 0:
		return flakeOpening(t.Status) + ": " + rateAndPlace(t) + "."
	case t.Try.Flaky > 0:
		return fmt.Sprintf("Flaky in try builds only: %s of try runs, and none of %s on the main lines.", Rate(t.Try), plain.Count(t.Runs, "run"))
	case t.Status == flake.StatusBroken:
		return sentences(reported, "It is broken, and has not been seen to flake.")
	case t.Runs > 0:
		return sentences(reported, fmt.Sprintf("It has not flaked in %s on record.", plain.Count(t.Runs, "run")))
	case reported != "":
		return reported + " No run of it is on record, so its rate is not known."
	}
	return "An issue names this test, but not as a flake. No run of it is on record."
}

func flakeOpening(status flake.Status) string {
	switch status {
	case flake.StatusFixed:
		return "Fixed, after flaking"
	case flake.StatusDisabled:
		return "Disabled, after flaking"
	case flake.StatusBroken:
		return "Broken now, and flaky before"
	case flake.StatusNew:
		return "Newly flaky"
	case flake.StatusWorse:
		return "Flaky, and getting worse"
	case flake.StatusBetter:
		return "Flaky, but getting better"
	case flake.StatusReturned:
		return "Flaky again"
	case flake.StatusMasked:
		return "Flaky, behind retries"
	}
	return "Flaky"
}

// rateAndPlace names a place only where the runs elsewhere are enough to show it.
func rateAndPlace(t *report.Test) string {
	where := t.Where
	if where.Scope == flake.ScopeAnywhere {
		return fmt.Sprintf("%s of all its runs, seen on %s", Rate(t.Rate), listed(t.FlakyPlatforms(), 3))
	}
	extent, place := "only", shortName(where.Name)
	if where.Elsewhere.Flaky > 0 {
		extent = "mostly"
	}
	if where.Scope == flake.ScopeBuilder || where.Scope == flake.ScopeWorker {
		place = where.Scope.String() + " " + place
	}
	return fmt.Sprintf("%s on %s, in %s of its runs there; %s elsewhere", extent, place, Rate(where.Here), Rate(where.Elsewhere).Counts())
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
	if t.Status == flake.StatusNone {
		return ""
	}
	before, since, change := Rate(t.Before), Rate(t.Since), v.window(t.Change)
	onset := v.onsetSentence(t)
	switch t.Status {
	case flake.StatusNew:
		return sentences(onset, fmt.Sprintf("Since then, %s of its runs have flaked on the builders where it occurs.", since), quietSentence(t))
	case flake.StatusWorse:
		return fmt.Sprintf("Its rate rose from %s to %s %s.", before, since, change)
	case flake.StatusBetter:
		return sentences(fmt.Sprintf("Its rate fell from %s to %s %s.", before, since, change), quietSentence(t))
	case flake.StatusReturned:
		return fmt.Sprintf("It came back %s, and has flaked in %s of runs since.", change, since)
	case flake.StatusFixed:
		return sentences(onset, fmt.Sprintf("It stopped %s, and has been quiet for %s.", v.window(t.End), plain.Count(t.QuietRuns, "run")))
	case flake.StatusDisabled:
		return fmt.Sprintf("It stopped being run %s, so the flake is hidden, not fixed.", change)
	case flake.StatusMasked:
		return fmt.Sprintf("Retries began to cover it %s, so the flake is hidden, not fixed.", change)
	case flake.StatusBroken:
		return fmt.Sprintf("It broke %s, and has not passed since.", change)
	}
	return sentences(onset, quietSentence(t))
}

func (v *View) onsetSentence(t *report.Test) string {
	switch {
	case t.Onset.By == flake.NoBuild:
		return ""
	case t.Onset.After == flake.NoBuild:
		return "It was first seen on " + v.dateOf(t.Onset.By) + ", and may be older than the history."
	}
	return "It began " + v.window(t.Onset) + "."
}

// quietSentence is empty within a fifth of the way to fixed, which is about the usual gap between two flakes.
func quietSentence(t *report.Test) string {
	return when(t.RunsToFixed > 0 && 4*t.QuietRuns >= t.RunsToFixed, "It has been quiet for %s; %s more would make it fixed.",
		plain.Count(t.QuietRuns, "run"), plain.Number(t.RunsToFixed))
}

// window words when something happened, by dates and by commits.
func (v *View) window(w flake.Window) string {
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
func (v *View) commitRange(w flake.Window) string {
	if w.After == flake.NoBuild || w.By == flake.NoBuild {
		return ""
	}
	from, to := v.Build(w.After).Revision, v.Build(w.By).Revision
	return when(from != "" && to != "" && from != to, "%s..%s", shortRevision(from), shortRevision(to))
}

func doubtSentences(doubts flake.Doubts) []string {
	var caveats []string
	if doubts.AssumedPasses {
		caveats = append(caveats, "Some passes are assumed, since a log did not name them or only its end was read. A disabled test would look like a quiet one.")
	}
	if doubts.UnnamedRetries {
		caveats = append(caveats, "Some builds retried tests without naming them, so a retry could be hiding this flake.")
	}
	return caveats
}
