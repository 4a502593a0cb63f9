package check

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/config"
	"flakeboard/internal/history"
	"flakeboard/internal/store"
)

const (
	usualError = "error: the gateway refused the connection after the handshake"
	otherError = "error: undefined symbol in the module checkout"

	// linux and linuxPeer are on one platform.
	linux     = "linux-x86_64"
	linuxPeer = "linux-x86_64-debug"
	windows   = "windows-arm64"

	buildsADay = 4
)

// row is one test's results on a builder, a letter a build: "." passed, "F" failed with usualError, "r" did so and
// passed on a retry, "X" failed with otherError, and "_" was not built. The default test is "a", and the default
// branch is "main".
type row struct{ builder, branch, test, results string }

func passes(n int) string { return strings.Repeat(".", n) }

// flakes returns n separate failures, in 10 builds for each.
func flakes(n int) string { return strings.Repeat("....F.....", n) }

func startOf(build int) time.Time {
	return time.Date(2026, 4, 1, 24/buildsADay*build, 0, 0, 0, time.UTC)
}

func buildsOf(rows []row) map[history.BuildKey]*history.Build {
	builds, names := map[history.BuildKey]*history.Build{}, history.NewNames()
	for _, r := range rows {
		test, branch := cmp.Or(r.test, "a"), cmp.Or(r.branch, "main")
		for i, letter := range r.results {
			if letter == '_' {
				continue
			}
			key := history.BuildKey{Builder: r.builder, Number: strconv.Itoa(i)}
			if builds[key] == nil {
				builds[key] = &history.Build{
					BuildKey: key, Start: startOf(i), Branch: branch, Revision: fmt.Sprintf("%07x%033d", i, 1),
					Steps: []history.Step{{Name: "test", Coverage: history.Named, Passed: names.NewSet()}},
				}
			}
			step := &builds[key].Steps[0]
			step.Counts.Tests++
			if letter == '.' {
				step.Passed.Add(test)
				continue
			}
			failure := history.Failure{Test: test, Output: usualError, Retried: letter == 'r'}
			if letter == 'X' {
				failure.Output = otherError
			}
			signature.NewFresh(&failure)
			step.Failures = append(step.Failures, failure)
		}
	}
	return builds
}

// siteOf stores a history, for a site with the default [check] table.
func siteOf(t *testing.T, rows []row, issues ...history.Issue) *config.Config {
	t.Helper()
	must := func(_ any, err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	site := &config.Config{Store: filepath.Join(t.TempDir(), "history.db"), Check: config.Check{MinFlakes: 2, MaxFailures: 10}}
	writer, err := store.OpenWriter(t.Context(), site.Store, false, func() {})
	must(nil, err)
	for _, build := range slices.SortedFunc(maps.Values(buildsOf(rows)), func(a, b *history.Build) int { return a.Start.Compare(b.Start) }) {
		must(writer.Put(store.Entry{Source: "ci", Build: build}))
	}
	must(writer.PutIssues(issues))
	must(nil, writer.Close())
	return site
}

// failing is a fresh run in which some tests fail with one output.
func failing(output string, tests ...string) Run {
	step := history.Step{Coverage: history.Named, Counts: history.Counts{Tests: int32(len(tests)), Failed: int32(len(tests))}}
	for _, test := range tests {
		step.Failures = append(step.Failures, history.Failure{Test: test, Output: output})
	}
	return Run{File: "fresh.log", Step: step}
}

func passing(test string) Run {
	step := history.Step{Coverage: history.Named, Counts: history.Counts{Tests: 1}, Passed: history.NewNames().NewSet()}
	step.Passed.Add(test)
	return Run{File: "fresh.log", Step: step}
}

func ask(t *testing.T, site *config.Config, origin Origin, runs ...Run) Result {
	t.Helper()
	gate, err := Open(site)
	if err != nil {
		t.Fatal(err)
	}
	defer gate.Close()
	result, err := gate.Check(runs, origin, startOf(0))
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// wantAnswer wants one finding, with a part of its reason. Only a known flake may pass the gate.
func wantAnswer(t *testing.T, result Result, answer Answer, reason string) {
	t.Helper()
	if len(result.Failures) != 1 {
		t.Fatalf("got %d findings, want 1: %+v", len(result.Failures), result)
	}
	if got := result.Failures[0]; got.Answer != answer || !strings.Contains(got.Reason, reason) || result.OK != (answer == KnownFlake) {
		t.Errorf("got %s (%s) and OK %v, want %s (%s)", got.Answer, got.Reason, result.OK, answer, reason)
	}
}

func TestAFlakeIsKnownFromMinFlakesOn(t *testing.T) {
	t.Parallel()
	for _, seen := range []int{2, 5} {
		site := siteOf(t, []row{{builder: linux, results: flakes(seen)}})
		site.Check.MinFlakes = seen
		wantAnswer(t, ask(t, site, Origin{Builder: linux}, failing(usualError, "a")), KnownFlake, "this same way")
		site.Check.MinFlakes = seen + 1
		wantAnswer(t, ask(t, site, Origin{Builder: linux}, failing(usualError, "a")), NewWay, fmt.Sprintf("only %d times", seen))
	}
}

func TestTheUsualErrorIsJudgedByTheHistory(t *testing.T) {
	t.Parallel()
	broken := flakes(8) + "XXXXXXXXXXXX"
	for name, c := range map[string]struct {
		rows   []row
		answer Answer
		reason string
	}{
		"never failed":   {[]row{{builder: linux, results: passes(30)}}, NotOnRecord, "never failed in 30 runs"},
		"seen once":      {[]row{{builder: linux, results: passes(20) + flakes(1)}}, NewWay, "only once"},
		"confirmed once": {[]row{{builder: linux, results: passes(24) + "r....."}}, KnownFlake, "1 time"},
		"a short pause":  {[]row{{builder: linux, results: flakes(10) + passes(10)}}, KnownFlake, "10 times"},
		"fixed":          {[]row{{builder: linux, results: flakes(10) + passes(200)}}, NewWay, "that was fixed"},
		"fixed, and flaky again": {
			[]row{{builder: linux, results: flakes(10) + passes(200) + flakes(2)}}, KnownFlake, "12 times",
		},
		"fixed, while other tests still flake this way": {
			[]row{
				{builder: linux, results: flakes(10) + passes(200)},
				{builder: linux, test: "b", results: passes(3) + flakes(29) + passes(7)},
				{builder: linux, test: "c", results: passes(6) + flakes(29) + passes(4)},
			},
			NewWay, "that was fixed",
		},
		"flaky on another platform": {
			[]row{{builder: windows, results: flakes(8)}, {builder: linux, results: passes(80)}}, NewPlatform, "never on " + linux,
		},
		"flaky on a peer, with few runs here": {
			[]row{{builder: linuxPeer, results: flakes(8)}, {builder: linux, results: strings.Repeat("_", 77) + passes(3)}},
			KnownFlake, "8 times",
		},
		"flaky on a peer, and never in many runs here": {
			[]row{{builder: linuxPeer, results: flakes(20)}, {builder: linux, results: passes(200)}}, NewPlatform, "has not flaked in 200 runs",
		},
		"broken here": {[]row{{builder: linux, results: broken}}, AlreadyBroken, "with different output"},
		"repaired":    {[]row{{builder: linux, results: broken + "."}}, KnownFlake, "8 times"},
		"broken on a peer, with no run here since": {
			[]row{{builder: linuxPeer, results: broken}, {builder: linux, results: flakes(8)}}, AlreadyBroken, "every build of " + linuxPeer,
		},
		"broken on a peer, with a later pass here": {
			[]row{{builder: linuxPeer, results: broken}, {builder: linux, results: flakes(8) + passes(12)}}, KnownFlake, "this same way",
		},
		"broken on another platform": {
			[]row{{builder: windows, results: broken}, {builder: linux, results: flakes(8)}}, KnownFlake, "this same way",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantAnswer(t, ask(t, siteOf(t, c.rows), Origin{Builder: linux}, failing(usualError, "a")), c.answer, c.reason)
		})
	}
}

func TestSilenceNeverEndsABreak(t *testing.T) {
	t.Parallel()
	broken := flakes(8) + strings.Repeat("F", 12)
	for _, days := range []int{1, 3, 6, 8, 60} {
		for _, other := range []string{windows, linuxPeer} {
			t.Run(fmt.Sprint(days, " days beside ", other), func(t *testing.T) {
				t.Parallel()
				site := siteOf(t, []row{{builder: linux, results: broken}, {builder: other, results: passes(len(broken) + days*buildsADay)}})
				wantAnswer(t, ask(t, site, Origin{Builder: linux}, failing(usualError, "a")), AlreadyBroken, "in every build")
			})
		}
	}
}

func TestFiveFailuresInARowBreakASideBranch(t *testing.T) {
	t.Parallel()
	for failures, answer := range map[int]Answer{4: KnownFlake, 5: AlreadyBroken} {
		site := siteOf(t, []row{
			{builder: linux, results: flakes(8)},
			{builder: linux, branch: "topic", results: strings.Repeat("_", 80) + strings.Repeat("F", failures)},
		})
		wantAnswer(t, ask(t, site, Origin{Builder: linux, Branch: "topic"}, failing(usualError, "a")), answer, "")
		wantAnswer(t, ask(t, site, Origin{Builder: linux, Branch: "main"}, failing(usualError, "a")), KnownFlake, "")
	}
}

func TestMoreFlakesThanMaxFailuresStopTheRun(t *testing.T) {
	t.Parallel()
	site := siteOf(t, []row{
		{builder: linux, test: "a", results: flakes(6) + passes(6)},
		{builder: linux, test: "b", results: passes(3) + flakes(6) + passes(3)},
		{builder: linux, test: "c", results: passes(6) + flakes(6)},
	})
	site.Check.MaxFailures = 2
	if result := ask(t, site, Origin{}, failing(usualError, "a", "b")); !result.OK {
		t.Errorf("two flakes stop the run: %+v", result)
	}
	result := ask(t, site, Origin{}, failing(usualError, "a", "b", "c"))
	if result.OK || !strings.Contains(fmt.Sprint(result.Stopped), "3 failures are more than flakes explain") {
		t.Errorf("three flakes give %+v", result)
	}
}

func TestAnIssueThatQuotesAFailureNeverExcusesIt(t *testing.T) {
	t.Parallel()
	const test = "test_checkout_pays"
	issue := history.Issue{
		Key: "7", Number: 7, Title: test + " is flaky", State: "open", Opened: startOf(1),
		Posts: []history.Post{{Text: "```\nFAILED tests/test_shop.py::" + test + "\n" + otherError + "\n```"}},
	}
	for name, results := range map[string]string{
		"never failed": passes(40), "failed so once": passes(30) + "X" + passes(9), "flakes in another way": flakes(4),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := siteOf(t, []row{{builder: linux, test: test, results: results}}, issue)
			result := ask(t, site, Origin{Builder: linux}, failing(otherError, test))
			wantAnswer(t, result, NewWay, "")
			if result.Failures[0].Issue == nil {
				t.Error("the finding does not name the issue")
			}
		})
	}
}

func TestRepeatsMustBePlausibleAtTheFlakesRate(t *testing.T) {
	t.Parallel()
	// The rate is 10%, and may be as high as 15%. So one more failure in a row is plausible, and three more are not.
	site := siteOf(t, []row{{builder: linux, results: flakes(20)}})
	for _, c := range []struct {
		failed, passed int
		answer         Answer
		reason         string
	}{
		{2, 0, KnownFlake, "this same way"},
		{4, 0, NewWay, "does not explain 4 failures in these 4 runs"},
		{4, 16, KnownFlake, "this same way"},
		{10, 10, NewWay, "does not explain 10 failures in these 20 runs"},
	} {
		runs := slices.Concat(slices.Repeat([]Run{failing(usualError, "a")}, c.failed), slices.Repeat([]Run{passing("a")}, c.passed))
		wantAnswer(t, ask(t, site, Origin{Builder: linux}, runs...), c.answer, c.reason)
	}
}
