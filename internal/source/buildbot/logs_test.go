package buildbot

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"flakeboard/internal/history"
	fake "flakeboard/internal/source/buildbot/buildbottest"
	"flakeboard/internal/source/buildbot/fakemaster"
)

// failures returns a line for each failure.
func (s *masterSite) failures() (lines []string) {
	snapshot := s.load().Snapshot
	for _, f := range snapshot.Failures {
		lines = append(
			lines,
			fmt.Sprintf(
				"%s in build %d, step %s, retried: %t",
				snapshot.Tests[f.Test],
				f.Build,
				snapshot.StepNames[f.Step],
				f.Retried,
			),
		)
	}
	return lines
}

func TestSavesBytesAndLosesNothing(t *testing.T) {
	master, needed := fake.Farm(hoursAgo(0), 30, 4000)
	thrifty, whole := newMasterSite(t, master), newMasterSite(t, master)
	whole.keys = "whole_logs = true"
	spent, all := thrifty.collect().Bytes, whole.collect().Bytes
	if ratio := float64(spent) / float64(needed); ratio > 1.25 || all < 3*spent {
		t.Errorf("fetched %.2f times the bytes needed; every log is %.2f times", ratio, float64(all)/float64(needed))
	}
	if diff := cmp.Diff(whole.failures(), thrifty.failures()); diff != "" || len(whole.failures()) < 20 {
		t.Errorf("%d failures (-whole +thrifty):\n%s", len(whole.failures()), diff)
	}
	got, want := thrifty.load().Snapshot, whole.load().Snapshot
	for test, name := range want.Tests {
		if id, ok := got.FindTest(name); !ok || !got.Runs(id).Equal(want.Runs(history.TestID(test))) {
			t.Fatalf("the runs of %s differ", name)
		}
	}
	if slices.Contains(whole.describeBuilds(byCoverage), "assumed") {
		t.Error("whole_logs assumed passes")
	}
}

func TestReadsWholeTheDaysFirstLogAndEachWithNews(t *testing.T) {
	site := newMasterSite(t, &fakemaster.Master{})
	steps := []struct {
		run  fake.Lit
		want string
	}{
		{fake.Lit{Tests: 500}, "named"},
		{fake.Lit{Tests: 500}, "assumed"},
		{fake.Lit{Tests: 500, Retried: []int{5}}, "named"},
		{fake.Lit{Tests: 500, TimeTests: true}, "assumed"},
		{fake.Lit{Tests: 500, Skipped: []int{5}}, "named"},
		{fake.Lit{Tests: 501, Skipped: []int{5, 501}}, "assumed"}, // A new test that does not run here.
		{fake.Lit{Tests: 501, Skipped: []int{5, 501}, Failed: []int{6}}, "named"},
		{fake.Lit{Tests: 503, Skipped: []int{5, 501, 6}}, "named"}, // The failing one is disabled, amid new ones.
	}
	want := []string{"named", "none"}
	site.master.Add("linux", buildOf(hoursAgo(30), fake.Lit{Tests: 500}.Step("ninja")))
	site.master.Add("linux", buildOf(hoursAgo(20), fake.Shell("compile", history.ResultFailure, fake.Compiling(500))))
	// A collection after each build must choose as one after the last does.
	for i, step := range steps {
		want = append(want, step.want)
		site.master.Add("linux", buildOf(hoursAgo(10-i), step.run.Step("ninja")))
		site.collect()
	}
	site.wantBuilds(byCoverage, want...)
	wantSameHistory(t, site, undisturbed(site))
}

func TestFindsWhatALogsEndHides(t *testing.T) {
	clean := fake.Lit{Tests: 2000}.String()
	retried := fake.Lit{Suite: "Other", Tests: 3, Retried: []int{2}}.String()
	failed := fake.Lit{Suite: "Other", Tests: 3, Failed: []int{2}}.String()
	long := fake.Lit{Suite: "Other", Tests: 3000, Retried: []int{2}}.String()
	for name, step := range map[string]*fakemaster.Step{
		"an earlier run": fake.Shell("ninja", history.ResultSuccess, retried+clean),
		"a run before two clean ones": fake.Shell("ninja", history.ResultSuccess, fake.Compiling(900)+retried+
			clean+fake.Compiling(90)+clean),
		"a failure that the step allows": fake.Shell("ninja", history.ResultSuccess, failed+fake.Compiling(60)+clean),
		"a long run far above":           fake.Shell("ninja", history.ResultSuccess, long+fake.Compiling(5000)+clean),
		"a short run far above":          fake.Shell("ninja", history.ResultFailure, failed+fake.Compiling(5000)+clean),
		"a run before much compiling":    fake.Shell("ninja", history.ResultSuccess, long+fake.Compiling(1000)),
		"a run before a failed compile": fake.Shell("ninja", history.ResultFailure, fake.Compiling(3000)+failed+
			fake.Compiling(100)),
		"a run in a failed test step": fake.Shell("check-all", history.ResultFailure, failed+fake.Compiling(5000)),
		"a run before an upload": fake.Shell("test", history.ResultSuccess, fake.Compiling(3000)+retried+
			fake.Compiling(100)),
	} {
		site := newMasterSite(t, &fakemaster.Master{})
		output := strings.NewReplacer(retried, fake.Lit{Suite: "Other", Tests: 3}.String(),
			failed, fake.Lit{Suite: "Other", Tests: 3}.String(),
			long, fake.Lit{Suite: "Other", Tests: 3000}.String()).
			Replace(step.Logs[0].Output)
		site.master.Add("linux", buildOf(hoursAgo(2), fake.Shell(step.Name, history.ResultSuccess, output)))
		site.master.Add("linux", buildOf(hoursAgo(1), step))
		site.collect()
		if got := site.failures(); len(got) != 1 {
			t.Errorf("%s: the failures are %q", name, got)
		}
	}
}

func TestReadsLittleOfCleanRunsAmongCompiling(t *testing.T) {
	site := newMasterSite(t, &fakemaster.Master{})
	output := fake.Compiling(
		20_000,
	) + fake.Lit{
		Tests: 9000,
	}.String() + fake.Compiling(
		40,
	) + fake.Lit{
		Suite: "Other",
		Tests: 5000,
	}.String()
	site.master.Add("linux", buildOf(hoursAgo(2), fake.Shell("ninja", history.ResultSuccess, output)))
	site.collect()
	site.master.Add("linux", buildOf(hoursAgo(1), fake.Shell("ninja", history.ResultSuccess, output)))
	if got := site.collect().LogBytes; got > len(output)/25 {
		t.Errorf("fetched %d bytes of a log of %d", got, len(output))
	}
	site.wantBuilds(byCounts, "14000 tests, 0 failed, 0 retried", "14000 tests, 0 failed, 0 retried")
}

func TestTakesAPassInTheSecondStageForNoRetry(t *testing.T) {
	site := newMasterSite(t, &fakemaster.Master{})
	site.master.Add(
		"linux",
		buildOf(hoursAgo(1), fake.Lit{Tests: 5, Failed: []int{2}}.Step("stage 1"), fake.Lit{Tests: 5}.Step("stage 2")),
	)
	site.collect()
	site.wantBuilds(byCounts, "5 tests, 1 failed, 0 retried")
}

func TestReadsEachKindOfStep(t *testing.T) {
	run := fake.Lit{Tests: 4, Failed: []int{2}}
	junit := `<testsuite name="s">` + strings.Repeat(
		`<testcase classname="c" name="again"/>`,
		400,
	) + `<testcase classname="c" name="bad"><failure/></testcase></testsuite>` + "\n"
	cutShort, _, _ := strings.Cut(run.String(), "PASS: "+run.Test(3))
	rows := [][2]string{{"a", "1"}, {"b", "0"}, {"c", "0"}, {"c", "1"}, {"d", "skipped"}}
	with := func(step *fakemaster.Step, logs []*fakemaster.Log, sets ...*fakemaster.ResultSet) *fakemaster.Step {
		step.Logs, step.Sets = append(logs, step.Logs...), sets
		return step
	}
	quiet := func() *fakemaster.Step { return fake.Shell("run", history.ResultFailure, "done\n") }
	for want, steps := range map[string][]*fakemaster.Step{
		"named: 4 tests, 1 failed, 0 retried": {
			run.Step("anything"),
			with(run.Step("check"), []*fakemaster.Log{
				{Name: "FAIL: Demo::short.ll", Type: "t", Output: "FAIL: Demo :: short.ll (2 of 4)\n"},
			}),
			with(run.Step("check"), []*fakemaster.Log{{Name: "junit", Output: junit}},
				&fakemaster.ResultSet{Category: "pass_fail", Rows: rows}),
		},
		"named: 2 tests, 1 failed, 0 retried": {
			fake.Shell("one long line", history.ResultFailure, junit),
			with(quiet(), []*fakemaster.Log{{Name: "junit", Type: "t", Output: junit}}),
		},
		"named: 4 tests, 1 failed, 1 retried": {with(quiet(), nil, &fakemaster.ResultSet{Category: "pass_fail",
			Unit: "boolean", Rows: rows})},
		"incomplete: 4 tests, 1 failed, 1 retried": {with(quiet(), nil, &fakemaster.ResultSet{Category: "pass_fail",
			Rows: rows, Unfinished: true})},
		"assumed: 1 tests, 1 failed, 0 retried": {with(quiet(), nil, &fakemaster.ResultSet{Category: "fail_only",
			Rows: [][2]string{{"a", "boom"}}})},
		"incomplete: 2 tests, 1 failed, 0 retried": {fake.Shell("check", history.ResultCancelled, cutShort)},
		"pruned: 0 tests, 0 failed, 0 retried": {
			{Name: "check", Logs: []*fakemaster.Log{{Name: "stdio", Type: "d"}}},
		},
		"none: 0 tests, 0 failed, 0 retried": {
			with(quiet(), nil, &fakemaster.ResultSet{Category: "code_issue", Rows: [][2]string{{"a.py", "error"}}}),
			with(quiet(), []*fakemaster.Log{{Name: "report", Type: "h", Output: run.String()}}),
		},
	} {
		for _, step := range steps {
			site := newMasterSite(t, &fakemaster.Master{})
			site.master.Add("linux", buildOf(hoursAgo(1), step))
			site.collect()
			site.wantBuilds(func(b history.BuildRecord) string { return byCoverage(b) + ": " + byCounts(b) }, want)
			if listed := site.load().Omissions; (len(listed) == 1) != strings.HasPrefix(want, "pruned") {
				t.Errorf("%s: listed %v", want, listed)
			}
		}
	}
}
