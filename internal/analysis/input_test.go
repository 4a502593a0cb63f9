package analysis_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"flakeboard/internal/analysis/state"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

func TestADependencyBreaksATestAtOneRevision(t *testing.T) {
	results := passes(10) + strings.Repeat("a", 11) + passes(10)
	s := tell(fmt.Sprintf("linux-x64 x %s\nwin-x64 x %[1]s", results)).each(func(_ int, build *history.BuildRecord) { build.Revision = "r0" })
	v := verdict.Classify(s.Snapshot)
	if got := s.verdicts("x"); strings.Count(got, "R") != 22 || len(v.Regressions) != 1 || !v.Regressions[0].SameCode {
		t.Errorf("got %s and %+v, want one regression with no change of code", got, v.Regressions)
	}
}

func TestAFaultOfTheRigIsOneCauseAndMakesNoTestFlaky(t *testing.T) {
	var lines []storyLine
	for test := range 120 {
		// Each burst hits twelve other tests.
		results := []byte(passes(200))
		results[10+test/12*18] = 't'
		lines = append(lines, storyLine{"linux-x64", fmt.Sprint("test", test), string(results)}, storyLine{"win-x64", fmt.Sprint("test", test), passes(200)})
	}
	lines[0].results = lines[0].results[:19] + "t" + lines[0].results[20:]
	s := tellLines(lines...)
	st := s.state()
	if len(st.Causes) != 1 || !st.Causes[0].OfMachine || len(st.Causes[0].Failures) != len(s.Failures) {
		t.Fatalf("got %+v, want all failures in one cause of the machine", st.Causes)
	}
	for test := range s.testIDs() {
		if status := st.OfTest(test).Summary().Status; status != state.None {
			t.Errorf("%s is %s", s.Tests[test], status)
		}
	}
}

func TestFlakesInPullRequests(t *testing.T) {
	eachItsOwn := func(column int) string { return fmt.Sprint(column) }
	for _, tc := range []struct {
		name, results string
		change        func(column int) string
		want          string
		known         bool
	}{
		{"it comes and goes in unrelated changes", every(12, 72, "a") + passes(3), eachItsOwn, "FFFFFF", true},
		{"two changes are too few", passes(20) + every(12, 24, "a") + passes(20), eachItsOwn, "??", false},
		{"one change fails again and again", every(12, 72, "a") + passes(3), func(int) string { return "1" }, "??????", false},
		{"one change passes on retries", every(12, 72, "R") + passes(3), func(int) string { return "1" }, "FFFFFF", false},
		{"a stack of changes is pushed at once", passes(30) + "R.R.R" + passes(30), eachItsOwn, "FFF", false},
		{"every change inherits a break", passes(20) + strings.Repeat("a", 30) + passes(20), eachItsOwn, strings.Repeat("?", 30), false},
		{"it matches a flake of the main line", every(10, 50, "a") + passes(8) + "a" + passes(8), func(column int) string {
			if column < 55 {
				return ""
			}
			return fmt.Sprint(column)
		}, "FFFFFF", true},
	} {
		t.Run(tc.name, func(t *testing.T) {
			s := tell("linux-x64 x " + tc.results).each(func(column int, build *history.BuildRecord) {
				build.Change = tc.change(column)
				build.Try = build.Change != ""
			})
			if got, known := s.verdicts("x"), s.state().OfTest(0).IsKnownOn(0, 2); got != tc.want || known != tc.known {
				t.Errorf("verdicts are %s and known is %t, want %s and %t", got, known, tc.want, tc.known)
			}
		})
	}
}

func TestAFailureThatIsCertainSomewhereIsNoFlake(t *testing.T) {
	landedAgain := tell("linux-x64 x " + passes(130) + "aaa...aaa...aaa..aa..")
	reruns := tell("linux-x64 x " + every(30, 150, "a") + passes(5))
	for i := range reruns.Failures {
		reruns.Failures[i].FailedAgain = 2
	}
	onWorker := tell("linux-x64 x " + passes(100) + strings.Repeat("a..", 30)).each(func(column int, build *history.BuildRecord) {
		build.Worker = fmt.Sprint("w", column%3)
	})
	for name, s := range map[string]*story{"reverted and landed again": landedAgain, "in every rerun": reruns, "on one worker": onWorker} {
		if got := s.verdicts("x"); got == "" || strings.Contains(got, "F") {
			t.Errorf("%s: the verdicts are %q", name, got)
		}
	}
}

func TestABreakOnEveryBuilderIsNoFlakeWhereAFlakeCameJustBefore(t *testing.T) {
	var lines []storyLine
	for builder := range 12 {
		results := []byte(flakyRuns(seeded(uint64(builder)), 0.1, 58) + ".a")
		if builder == 0 {
			results[57], results[58] = '.', 'a'
		}
		lines = append(lines, storyLine{fmt.Sprint("linux-x64-", builder), "x", strings.ReplaceAll(string(results), "R", "a")})
	}
	s := tellLines(lines...)
	v := verdict.Classify(s.Snapshot)
	for i, f := range s.Failures {
		if s.column(f.Build) == 59 && v.Of(i) == verdict.Flaky {
			t.Errorf("the newest failure on builder %d is flaky", s.Builds[f.Build].Builder)
		}
	}
}

func TestOneBranchSaysNothingAboutAnother(t *testing.T) {
	// Even builds are of main, and odd builds are of a release branch.
	onBranches := func(results string) state.Set {
		return tell("linux-x64 x " + results + "\nlinux-x64 y " + passes(len(results))).each(func(column int, build *history.BuildRecord) {
			build.Branch = []string{"main", "release"}[column%2]
		}).state().OfTest(0)
	}
	if got := onBranches(strings.Repeat(".R......", 40) + strings.Repeat(".-", 150)).Summary().Status; got == state.Fixed {
		t.Error("passes on main fixed a flake that only the release branch had, and then skipped")
	}
	if set := onBranches(strings.Repeat("R.......", 40) + strings.Repeat("Rb.b.b.b", 4)); set.Summary().Status != state.Broken || !set.IsKnownOn(0, 2) {
		t.Errorf("with a break on the release branch, the test is %s and known is %t", set.Summary().Status, set.IsKnownOn(0, 2))
	}
}

func TestAMassFailureOfAChangeThatAlsoPassedIsAnOutage(t *testing.T) {
	for sameCode, want := range map[int]string{1: "I", 2: "?", 3: "I"} {
		s := tell("linux-x64 x ..#...\nlinux-x64 y*30 ..#...\nlinux-x64 broken*6 bbbbbb").each(revise(map[int]int{sameCode: 2}))
		s.each(func(_ int, build *history.BuildRecord) { build.Change, build.Try = build.Revision, true })
		if got := s.verdicts("x"); got != want {
			t.Errorf("build %d has the revision of build 2: the verdict is %s, want %s", sameCode, got, want)
		}
	}
}

func TestAWindowHoldsTheTrueChange(t *testing.T) {
	for _, rates := range [][2]float64{{0, 0.02}, {0, 0.1}, {0, 0.3}, {0.02, 0.12}, {0.05, 0.3}, {0.25, 0.04}, {0.1, 0}} {
		const change = 500
		random := seeded(11)
		s, st := classifyMany(200, 1, func() string { return flakyRuns(random, rates[0], change) + flakyRuns(random, rates[1], change) })
		windows, right := 0, 0
		for test := range s.testIDs() {
			for _, flake := range st.OfTest(test).Flakes {
				if n := slices.IndexFunc(flake.Phases, func(p state.Phase) bool { return p.Change != nil }); n >= 0 {
					w := flake.Phases[n].Change.Window
					if windows++; s.column(w.After) < change && change <= s.column(w.By) {
						right++
					}
				}
			}
		}
		t.Logf("from %v to %v: %d of %d", rates[0], rates[1], right, windows)
		if windows < 50 || 100*right < 95*windows {
			t.Errorf("from %v to %v: %d of %d windows hold the change", rates[0], rates[1], right, windows)
		}
	}
}
