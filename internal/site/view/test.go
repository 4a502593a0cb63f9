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
	"flakeboard/internal/site/chart"
	"flakeboard/internal/text/plain"
)

func testKind() kind {
	return kind{
		key: "test", find: (*View).findTest, pages: (*View).testPages, search: (*indexer).addTests,
		tables: tableSources{
			"flakes":         {"week platform builder", false, (*query).flakes},
			"try_flakes":     {"", false, (*query).tryFlakes},
			"test_summary":   tableOf("test cause", (*query).testSummary),
			"test_platforms": tableOf("test cause", (*query).testPlatforms),
		},
		charts: chartSources{"clue": {"test cause", true, drawing.clue}},
	}
}

type testSubject struct{ *report.Test }

// test returns the block's subject if it is a test, or else nil.
func (q *query) test() *report.Test {
	t, _ := q.subject.(testSubject)
	return t.Test
}

func (t testSubject) identify() (key, name, page string) { return "test", t.Name, t.Path }

func (t testSubject) flake() (*report.Flake, *report.Draft) { return &t.Flake, t.Draft }

func (t testSubject) testIDs() []history.TestID { return []history.TestID{t.ID} }

func (t testSubject) runs(v *View) *report.Runs {
	if t.ID == history.NoTest {
		return nil
	}
	return v.RunsOf(t.ID)
}

func (t testSubject) fill(v *View, _ Page, data *Data, execute Execute) (err error) {
	data.Notes = v.notes[t.Path]
	if data.Test, err = v.testData(t.Test); err == nil && t.Draft != nil {
		data.Test.Report, _, err = v.draft(t.Draft, execute)
	}
	return err
}

func (t testSubject) badge(*View) (label, message string, tone chart.Tone) {
	label = cmp.Or(when(len(t.Causes) > 0 && t.Status != state.Broken, "flaky test"), "test")
	tone = badgeTone(statusLabel(t.Status))
	switch {
	case t.Status == state.Fixed || t.Status == state.Disabled || t.Status == state.Broken:
		return label, t.Status.String(), tone
	case t.Flaky > 0:
		return label, fmt.Sprintf("%s, %s, %s", t.Status, Rate(t.Headline.Rate), days(t.Headline.From, t.Headline.To)), tone
	case t.Runs > 0:
		return label, "no flake in " + plain.Count(t.Runs, "run"), chart.Undecided
	}
	return label, "no runs on record", chart.Undecided
}

func (t testSubject) rateChart(d drawing) *chart.Chart {
	builders, units := d.Builders, "Flaky runs, as a share of all runs"
	if t.Flaky > 0 {
		builders = t.FlakyBuilders()
		units = "Flaky runs, as a share of runs on " + namedOrCounted(builders)
	}
	return d.rateChart("How often it flakes", units, "runs",
		d.pooledRate(report.IssueTest{Test: t.Test, Builders: builders}), t.Tracker())
}

func (v *View) testPages() []Page {
	return transform(v.Tests, func(t *report.Test) Page {
		return Page{Path: t.Path, Kind: "test", Section: testsPath, Snippet: "test", Subject: testSubject{t}}
	})
}

func (v *View) findTest(spelling string) (Subject, error) {
	if i := slices.IndexFunc(v.Tests, func(test *report.Test) bool { return test.Name == spelling }); i >= 0 {
		return testSubject{v.Tests[i]}, nil
	}
	if found := v.testNames.Find(spelling); len(found) > 0 {
		return testSubject{v.Tests[found[0]]}, nil
	}
	if found := v.FindTests(spelling); len(found) == 1 && v.TestOf(found[0]) != nil {
		return testSubject{v.TestOf(found[0])}, nil
	}
	return nil, fmt.Errorf("no one test with a page is named %q; a test has a page once it has failed, or an issue names it", plain.Clip(spelling, 200))
}

// failuresOfTest returns indexes into History.Failures.
func (v *View) failuresOfTest(id history.TestID) (failures []int32) {
	for i, end := v.History.FailuresOf(id); i < end; i++ {
		failures = append(failures, int32(i))
	}
	return failures
}

func (v *View) testData(t *report.Test) (*Test, error) {
	test := &Test{
		Name: t.Name, Path: "/" + t.Path, Status: t.Status.String(), Rate: Rate(t.Rate), Try: Rate(t.Try),
		MainLine: Rate(t.MainLine()), DiffersBeforeMerge: t.DiffersBeforeMerge(),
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
	for _, cause := range slices.Concat(t.Causes, t.MachineFaults) {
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
	uncounted := counts[verdict.Flaky] - t.InBuilds().Flaky
	return when(counts.Total() > 0, "%s", sentences(
		fmt.Sprintf("%s it had %s.", capitalised(v.periodOf(v.Weeks)), verdictCounts(counts)),
		when(uncounted > 0, "Its rates count %s of the flaky ones, and leave out %s that only one unlanded change had.",
			plain.Number(t.InBuilds().Flaky), plain.Number(uncounted))))
}

// fixSentence says whether the fix of a closed issue held for this test. It ignores the issue's other tests.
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
	case t.Flaky > 0:
		return v.flakeSentence(&t.Flake, "runs")
	case t.Status == state.Broken:
		return sentences(reported, "Broken: it fails in every run, and has not been seen to flake.")
	case len(t.Causes) > 0:
		return sentences(reported, "It has flaked in only one change that has not landed. That change may have caused the flake.")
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
		return "It has flaked in only one change that has not landed."
	}
	place := "on " + listed(v.PlatformsOf(transform(f.CurrentBuilders(), func(b *report.Builder) history.BuilderID { return b.ID })), 3)
	if f.Where.Scope != history.ScopeAnywhere {
		place = placeOf(f.Where)
	}
	builders := ", on the builder where it flakes"
	if flaky := f.CurrentBuilders(); len(flaky) > 1 {
		builders = ", on the " + plain.Count(len(flaky), "builder") + " where it flakes"
	} else if len(flaky[0].Platform.Builders) == 1 && f.Where.Scope >= history.ScopePlatform &&
		f.Where.Scope != history.ScopeWorker {
		builders = ""
	}
	return fmt.Sprintf(flakeOpening(f.Status)+": %s of %s %s%s.", place, Rate(f.Headline.Rate), noun,
		during(f.Headline.From, f.Headline.To), builders)
}

// flakeOpening returns a format whose %s is the place, such as "on linux-arm64".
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

// whereSentence compares the rate where a flake occurs with the rate elsewhere. It is empty if no place stands out.
func whereSentence(f *report.Flake) string {
	return when(f.Flaky > 0 && f.Where.Scope != history.ScopeAnywhere,
		"Over the whole history it flaked in %s runs there, and %s elsewhere.",
		Rate(f.Where.Here).Counts(), Rate(f.Where.Elsewhere).Counts())
}

// reportedPlatforms returns the platforms on which issues say that a test is flaky.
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

// quietSentence says how many more passes would make a flake fixed. It is empty until a fifth of the passes
// have happened, because a gap of that length between two flakes is usual.
func quietSentence(t *report.Flake) string {
	return when(t.RunsToFixed > 0 && 4*t.QuietRuns >= t.RunsToFixed,
		"It has been quiet for %s; %s more would make it fixed.",
		plain.Count(t.QuietRuns, "run"), plain.Number(t.RunsToFixed))
}

// window says when something happened, such as "between 3 Sep and 5 Sep 2026 (commits a1b2..c3d4)".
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

// commitRange is like "a1b2..c3d4". It is empty unless the two builds have different, known revisions.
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
