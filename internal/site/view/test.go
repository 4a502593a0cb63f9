package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/text/plain"
)

func (v *View) testData(t *report.Test) (*Test, error) {
	test := &Test{
		Name: t.Name, Path: "/" + t.Path, Status: t.Status.String(), Rate: Rate(t.Rate), Try: Rate(t.Try),
		Issues: len(t.Issues), FormerNames: t.FormerNames, Rename: renameTable(t), Summary: t.Summary,
		Verdict: v.verdictSentence(t), Where: whereSentence(&t.Flake), Course: v.courseSentences(&t.Flake),
		Caveats: doubtSentences(t.Caveats),
	}
	if tracker := t.Tracker(); tracker != nil {
		test.Tracker, test.Fix = new(trackerLink(tracker)), v.fixSentence(tracker, t)
	}
	test.Owners = transform(t.Owners, v.ownerLink)
	test.Assignees = assigneesOf(t.Tracker())
	test.Suspects, test.Clues = v.suspectsData(&t.Flake), v.cluesData(&t.Flake)
	if t.ID == history.NoTest {
		return test, nil
	}
	for _, cause := range t.Causes {
		if cause.Item.HasPage() {
			test.Causes = append(test.Causes, causeLink(cause.Item))
		}
	}
	groups, err := v.FailureGroups(t.ID, maxOutputs)
	summary := v.TestSummary(t.ID)
	test.Failures, test.Tally = summary.Failures.Total(), v.tallySentence(t, summary.Failures)
	test.Outputs, test.Signatures = transform(first(groups, maxOutputs), v.output), len(groups)
	return test, err
}

func trackerLink(issue *report.Issue) Link {
	return linkTo(cmp.Or(when(issue.Number > 0, "#%d", issue.Number), issue.Title), issue.Path)
}

// tallySentence accounts for every failure, so that the page's counts add up.
func (v *View) tallySentence(t *report.Test, counts report.VerdictCounts) string {
	uncounted := counts[verdict.Flaky] - t.Flaky
	return when(counts.Total() > 0, "%s", sentences(
		fmt.Sprintf("%s it had %s.", capitalised(v.periodOf(v.Weeks)), verdictCounts(counts)),
		when(uncounted > 0, "Its rates count %s of the flaky ones, and leave out %s in try builds, outages or unfinished builds.",
			plain.Number(t.Flaky), plain.Number(uncounted))))
}

// fixSentence is about this test alone, where its issue has several.
func (v *View) fixSentence(tracker *report.Issue, t *report.Test) string {
	if !tracker.IsClosed() {
		return ""
	}
	for i := range tracker.Tests {
		if link := &tracker.Tests[i]; link.Test == t && link.Answer > report.AnswerNeverSeen {
			return "That issue is closed. " + answerWords(tracker, link.Answer) + ". " + v.evidence(tracker, link)
		}
	}
	return sentences("That issue is closed.", fixedBySentence(tracker))
}

func (v *View) verdictSentence(t *report.Test) string {
	reported := when(isReportedFlaky(t), "Reported as flaky%s.",
		when(len(reportedPlatforms(t)) > 0, " on %s", listed(reportedPlatforms(t), 3)))
	switch {
	case t.Flaky > 0 || t.Try.Flaky > 0:
		return v.flakeSentence(&t.Flake, "runs")
	case t.Status == trend.StatusBroken:
		return sentences(reported, "It is broken, and has not been seen to flake.")
	case len(t.Causes) > 0:
		return sentences(reported, "It has flaked only in builds that count in no rate, such as unfinished ones.")
	case t.Runs > 0:
		return sentences(reported, fmt.Sprintf("It has not flaked in %s %s.", plain.Count(t.Runs, "run"), v.periodOf(v.Weeks)))
	case reported != "":
		return reported + " No run of it is on record, so its rate is not known."
	case len(t.Issues) == 0:
		return "No run of it counts towards a rate."
	}
	return "An issue names this test, but not as a flake. No run of it is on record."
}

// flakeSentence gives the headline rate, as a share of runs or of builds.
func (v *View) flakeSentence(f *report.Flake, noun string) string {
	if f.Flaky == 0 {
		return fmt.Sprintf("Flaky in try builds only: %s of try %s %s, and none of %s on the main lines.", Rate(f.Try), noun,
			v.periodOf(v.Weeks), plain.Number(f.Runs))
	}
	place := "on " + listed(f.FlakyPlatforms(), 3)
	if f.Where.Scope != history.ScopeAnywhere {
		place = placeOf(f.Where)
	}
	builders := ", on the builder where it flakes"
	if flaky := f.FlakyBuilders(); len(flaky) > 1 {
		builders = ", on the " + plain.Count(len(flaky), "builder") + " where it flakes"
	} else if len(flaky[0].Platform.Builders) == 1 && f.Where.Scope >= history.ScopePlatform &&
		f.Where.Scope != history.ScopeWorker {
		builders = ""
	}
	return fmt.Sprintf(flakeOpening(f.Status)+": %s of %s %s%s.", place, Rate(f.Headline.Rate), noun,
		during(f.Headline.From, f.Headline.To), builders)
}

// flakeOpening is a format, for the place.
func flakeOpening(status trend.Status) string {
	switch status {
	case trend.StatusFixed:
		return "Fixed, after flaking %s"
	case trend.StatusDisabled:
		return "Disabled, after flaking %s"
	case trend.StatusBroken:
		return "Broken, and also flaky %s"
	case trend.StatusNew:
		return "Newly flaky %s"
	case trend.StatusWorse:
		return "Flaky %s, and getting worse"
	case trend.StatusBetter:
		return "Flaky %s, but getting better"
	case trend.StatusReturned:
		return "Flaky again %s"
	case trend.StatusMasked:
		return "Flaky %s, behind retries"
	default:
		return "Flaky %s"
	}
}

// placeOf is like "only on worker lin2".
func placeOf(where trend.Where) string {
	isMachine := where.Scope == history.ScopeBuilder || where.Scope == history.ScopeWorker
	return cmp.Or(when(where.Elsewhere.Flaky > 0, "mostly"), "only") + " on " + when(isMachine, "%s ", where.Scope) +
		shortName(where.Name)
}

// whereSentence is the evidence for a flake's place. It has one only where the runs elsewhere are enough to show it.
func whereSentence(f *report.Flake) string {
	return when(f.Flaky > 0 && f.Where.Scope != history.ScopeAnywhere,
		"Over the whole history it flaked in %s runs there, and %s elsewhere.",
		Rate(f.Where.Here).Counts(), Rate(f.Where.Elsewhere).Counts())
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

func (v *View) courseSentences(t *report.Flake) string {
	if t.Status == trend.StatusNone {
		return ""
	}
	before, since, change := Rate(t.Before), Rate(t.Since), v.window(t.Change)
	onset := v.onsetSentence(t)
	earlier := when(t.Earlier.Runs > 0, "Earlier still, it was %s.", Rate(t.Earlier))
	switch t.Status {
	case trend.StatusNew:
		return sentences(onset, fmt.Sprintf("Since then, %s of its runs have flaked on the builders where it occurs.",
			since), quietSentence(t))
	case trend.StatusWorse:
		return sentences(fmt.Sprintf("Its rate rose from %s to %s %s.", before, since, change), earlier)
	case trend.StatusBetter:
		return sentences(fmt.Sprintf("Its rate fell from %s to %s %s.", before, since, change), earlier, quietSentence(t))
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
		builders := transform(t.BrokenOn, func(id history.BuilderID) string { return v.Builders[id].Name })
		return fmt.Sprintf("It broke %s, and has not passed since on %s.", change, listed(builders, 3))
	}
	return sentences(onset, quietSentence(t))
}

func (v *View) onsetSentence(t *report.Flake) string {
	switch {
	case t.Onset.By == history.NoBuild:
		return ""
	case t.Onset.After == history.NoBuild && t.RunsBeforeFirst > 0:
		return "It was first seen on " + v.dateOf(t.Onset.By) + ", after " + plain.Count(t.RunsBeforeFirst, "run") +
			" without it."
	case t.Onset.After == history.NoBuild:
		return "It was first seen on " + v.dateOf(t.Onset.By) + ", and may be older than the history."
	}
	return "It began " + v.window(t.Onset) + "."
}

// quietSentence is empty within a fifth of the way to fixed, which is about the usual gap between two flakes.
func quietSentence(t *report.Flake) string {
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
