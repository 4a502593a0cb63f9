package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"flakeboard/internal/analysis/state"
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
	return label, "no runs", chart.Undecided
}

func (t testSubject) rateChart(d drawing) *chart.Chart {
	builders, units := d.Builders, "Share of all runs"
	if t.Flaky > 0 {
		builders = t.FlakyBuilders()
		units = "Share of runs on " + namedOrCounted(builders)
	}
	return d.rateChart("Flake rate", units, "runs",
		d.pooledRate(report.IssueTest{Test: t.Test, Builders: builders}), t.Tracker())
}

func (v *View) testPages() []Page {
	return transform(v.Tests, func(t *report.Test) Page {
		return Page{Path: t.Path, Kind: "test", Section: testsPath, Snippet: when(!v.isOfNoConcern(t), "test"), Subject: testSubject{t}}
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
	test.Rates = v.otherRates(&t.Flake)
	if t.ID == history.NoTest {
		test.Facts = testFacts(v, t, test)
		return test, nil
	}
	for _, cause := range slices.Concat(t.Causes, t.MachineFaults) {
		if cause.Item.HasPage() {
			test.Causes = append(test.Causes, causeLink(cause.Item))
		}
	}
	test.Facts, test.Caveats = testFacts(v, t, test), append(v.streakSentences(t), test.Caveats...)
	shown := v.outputsShown(t)
	test.Brief = v.isOfNoConcern(t)
	groups, err := v.FailureGroups(t.ID, shown)
	summary := v.TestSummary(t.ID)
	test.Failures, test.Tally = summary.Failures.Total(), tallySentence(t, summary.Failures)
	test.Outputs, test.Signatures = transform(first(groups, shown), v.output), len(groups)
	if err == nil {
		test.Repeat, err = v.repeatCommand(t)
	}
	return test, err
}

func trackerLink(issue *report.Issue) Link {
	return linkTo(cmp.Or(when(issue.Number > 0, "#%d", issue.Number), issue.Title), issue.Path)
}

func testFacts(v *View, t *report.Test, data *Test) []Fact {
	const mostCauses = 3
	return slices.Concat(whereFacts(&t.Flake), v.courseFacts(&t.Flake), facts(
		newFact(cmp.Or(when(len(data.Causes) > 1, "Causes"), "Cause"), "", transform(first(data.Causes, mostCauses), func(l Link) Link { return Link{withoutTest(l.Name, t.Name), l.Path} })...),
		newFact("Did the fix work?", data.Fix),
		sourceFact(v.SourceFileOf(t.Name)),
		newFact("Owner", "", data.Owners...),
		newFact("Assigned to", listed(data.Assignees, 3)),
		newFact("Former names", listed(t.FormerNames, 3)),
		nextStep(&t.Flake, t.Draft)))
}

func sourceFact(file report.SourceFile) Fact {
	if file.URL == "" {
		return newFact("Source", file.Path)
	}
	return newFact("Source", "", Link{file.Path, file.URL})
}

// tallySentence accounts for every failure, so that the page's counts add up.
func tallySentence(t *report.Test, counts report.VerdictCounts) string {
	uncounted := counts[verdict.Flaky] - t.InBuilds().Flaky
	return when(counts.Total() > 0, "%s", sentences("All time: "+verdictCounts(counts)+".",
		when(uncounted > 0, "Rates leave out %s that too few pull requests had.", plain.Count(uncounted, "flake"))))
}

// fixSentence says whether the fix of a closed issue held for this test. It ignores the issue's other tests.
func (v *View) fixSentence(tracker *report.Issue, t *report.Test) string {
	if !tracker.IsClosed() {
		return ""
	}
	for i := range tracker.Tests {
		if link := &tracker.Tests[i]; link.Test == t && link.Answer > report.AnswerNeverSeen {
			return v.answerWords(tracker, link) + ". " + v.evidence(tracker, link)
		}
	}
	return sentences("The issue is closed.", fixedBySentence(tracker))
}

// verdictSentence is the first line of a test's page.
func (v *View) verdictSentence(t *report.Test) string {
	reported := when(isReportedFlaky(t), "An issue reports it as flaky%s.",
		when(len(reportedPlatforms(t)) > 0, " on %s", listed(reportedPlatforms(t), 3)))
	switch {
	case t.Flaky > 0:
		return v.flakeSentence(&t.Flake, "run")
	case v.brokenBranches(&t.Flake) != "":
		return sentences("Broken on "+v.brokenBranches(&t.Flake)+", and not flaky.", reported)
	case isStaleBreak(&t.Flake):
		return sentences(staleBreak, "It was not flaky.", reported)
	case t.Status == state.Broken:
		return sentences("Broken, not flaky. It fails in every run on "+listed(v.PlatformsOf(brokenOn(&t.Stats, false)), 3)+".", reported)
	case len(t.Causes) > 0:
		return sentences(v.flakeSentence(&t.Flake, "run"), reported)
	case len(t.Records.Broken(state.Suspected)) > 0:
		return sentences("Not known yet. It failed in its newest run, and later runs will show whether that is a flake or a break.", reported)
	case t.Runs > 0:
		return sentences(fmt.Sprintf("Not flaky: no flake in %s.", plain.Count(t.Runs, "run")),
			when(len(t.MachineFaults) > 0, "It has failed because of a machine fault."), reported)
	case reported != "":
		return reported + " No build has run it, so its rate is not known."
	case len(t.Issues) == 0:
		return "Not known: it has never passed, or it ran only during outages."
	}
	return "Not known: an issue names this test, but no build has run it."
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

// doubtSentences say how the runs since the last flake could be hiding it.
func (v *View) doubtSentences(m *report.Stats) []string {
	afterLast := report.Span{Start: v.TimeOf(m.LastSeen).Add(time.Second), End: v.End.Add(time.Second)}
	return present(
		when(m.Unproven > 0, "The last %s do not count towards a fix, because the test may have been skipped. "+
			"Make the test runner list the tests that pass.", plain.Count(m.Unproven, "run")),
		when(v.TotalsIn(afterLast, m.FlakyBuilders()).UnnamedRetries > 0,
			"Some builds retried tests without naming them, so a retry could be hiding this flake."))
}

// streakSentences warn that a flaky test may have just broken. `check` does not excuse it then.
func (v *View) streakSentences(t *report.Test) []string {
	if t.Flaky == 0 || t.Status == state.Broken {
		return nil
	}
	runs := v.RunsOf(t.ID)
	suspect := keep(t.FlakyBuilders(), func(b *report.Builder) bool { return runs.SuspectStreak(b) > 0 })
	return present(when(len(suspect) > 0, "It may be broken now. Its newest runs on %s have all failed, which its flake does not explain.",
		listed(transform(suspect, func(b *report.Builder) string { return b.Name }), 3)))
}

// withoutTest shortens a cause's name for the page of one of its tests.
func withoutTest(cause, test string) string {
	const most = 70
	return plain.Clip(strings.TrimSuffix(cause, inTest(test)), most)
}

// isOfNoConcern reports whether a test has never flaked, has no issue, and has not failed recently except in outages.
// Most pages of a large farm are of this kind, so they are kept short.
func (v *View) isOfNoConcern(t *report.Test) bool {
	if t.ID == history.NoTest || t.Status != state.None || len(t.Causes)+len(t.Issues) > 0 {
		return false
	}
	return !slices.ContainsFunc(v.failuresOfTest(t.ID), func(i int32) bool {
		return v.Verdicts.Of(int(i)) != verdict.Infra && !v.TimeOf(v.History.Failures[i].Build).Before(v.Recent()[0].Start)
	})
}

func (v *View) outputsShown(t *report.Test) int {
	if v.isOfNoConcern(t) {
		return 1
	}
	return maxOutputs
}
