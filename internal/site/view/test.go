package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"flakeboard/internal/analysis/state"
	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/text/plain"
)

func (v *View) testData(t *report.Test) (*Test, error) {
	test := &Test{
		Name: t.Name, Path: "/" + t.Path, Status: t.Status.String(), Rate: Rate(t.Rate), Try: Rate(t.Try),
		Issues: len(t.Issues), FormerNames: t.FormerNames, Rename: renameTable(t), Summary: t.IsSummary,
		Verdict: v.verdictSentence(t), Where: whereSentence(&t.Flake), Course: v.courseSentences(&t.Flake),
		Caveats: v.doubtSentences(&t.Stats),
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
		when(uncounted > 0, "Its rates count %s of the flaky ones, and leave out %s in try builds.",
			plain.Number(t.Flaky), plain.Number(uncounted))))
}

// fixSentence is about this test alone, where its issue has several.
func (v *View) fixSentence(tracker *report.Issue, t *report.Test) string {
	if !tracker.IsClosed() {
		return ""
	}
	for i := range tracker.Tests {
		if link := &tracker.Tests[i]; link.Test == t && link.Answer > report.AnswerNeverSeen {
			return "That issue is closed. " + v.answerWords(tracker, link) + ". " + v.evidence(tracker, link)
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
	case t.Status == state.Broken:
		return sentences(reported, "Broken: it fails in every run, and has not been seen to flake.")
	case len(t.Causes) > 0:
		return sentences(reported, "It has flaked only in try builds that did not finish.")
	case len(t.Records.Broken(state.Suspected)) > 0:
		return sentences(reported, "It failed in its newest run. Later runs will show whether that is a flake or a break.")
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
func flakeOpening(status state.Status) string {
	switch status {
	case state.Fixed:
		return "Fixed, after flaking %s"
	case state.Disabled:
		return "Disabled, after flaking %s"
	case state.Broken:
		return "Broken, and also flaky %s"
	case state.New:
		return "Newly flaky %s"
	case state.Worse:
		return "Flaky %s, and getting worse"
	case state.Better:
		return "Flaky %s, but getting better"
	case state.Returned:
		return "Flaky again %s"
	case state.Masked:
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
	if t.Status == state.None {
		return ""
	}
	before, since, change := Rate(t.Before), Rate(t.Since), v.window(t.Window())
	onset := v.onsetSentence(t)
	switch t.Status {
	case state.New:
		return sentences(onset, fmt.Sprintf("Since then, %s of its runs have flaked on the builders where it occurs.",
			since), quietSentence(t))
	case state.Worse:
		return fmt.Sprintf("Its rate rose from %s to %s %s.", before, since, change)
	case state.Better:
		return sentences(fmt.Sprintf("Its rate fell from %s to %s %s.", before, since, change), quietSentence(t))
	case state.Returned:
		return fmt.Sprintf("It came back %s, and has flaked in %s of runs since.", change, since)
	case state.Fixed:
		return sentences(onset, fmt.Sprintf("It stopped %s, and has been quiet for %s.", change,
			plain.Count(t.QuietRuns, "run")))
	case state.Disabled:
		return fmt.Sprintf("It stopped being run %s, so the flake is hidden, not fixed.", change)
	case state.Masked:
		return fmt.Sprintf("Retries began to cover it %s, so the flake is hidden, not fixed.", change)
	case state.Broken:
		names := func(ids []history.BuilderID) string {
			return listed(transform(ids, func(id history.BuilderID) string { return v.Builders[id].Name }), 3)
		}
		stale := brokenOn(&t.Stats, true)
		return sentences(fmt.Sprintf("It broke %s, and has not passed since on %s.", change, names(brokenOn(&t.Stats, false))),
			when(len(stale) > 0, "The break is stale on %s, where the test no longer runs.", names(stale)))
	}
	return sentences(onset, quietSentence(t))
}

func (v *View) onsetSentence(t *report.Flake) string {
	switch onset := t.Onset(); {
	case onset.By == history.NoBuild:
		return ""
	case onset.After == history.NoBuild:
		return "It was first seen on " + v.dateOf(onset.By) + "."
	default:
		return "It began " + v.window(onset) + "."
	}
}

// brokenOn returns the builders on which a test is broken, in rising order.
func brokenOn(m *report.Stats, onlyStale bool) []history.BuilderID {
	streaks := keep(m.Records.Broken(state.Proven), func(k *state.Streak) bool { return k.Stale || !onlyStale })
	return slices.Compact(slices.Sorted(slices.Values(transform(streaks, func(k *state.Streak) history.BuilderID { return k.Builder }))))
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

// doubtSentences say how the runs since the last flake could be hiding it.
func (v *View) doubtSentences(m *report.Stats) []string {
	afterLast := report.Span{Start: v.TimeOf(m.LastSeen).Add(time.Second), End: v.End.Add(time.Second)}
	return present(
		when(m.Unproven > 0, "The logs of the last %s name only failures, and their counts suggest that a test was skipped. "+
			"Those runs do not count towards a fix. To count them, make the runner name its passes.", plain.Count(m.Unproven, "run")),
		when(v.TotalsIn(afterLast, m.FlakyBuilders()).UnnamedRetries > 0,
			"Some builds retried tests without naming them, so a retry could be hiding this flake."))
}
