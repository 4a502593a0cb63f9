package check

import (
	"fmt"
	"strings"
	"testing"
)

func TestWithoutABuilderTheGateStopsOnlyIfTheBuilderMatters(t *testing.T) {
	t.Parallel()
	site := siteOf(t, []row{{builder: windows, results: flakes(12)}, {builder: linux, results: passes(120)}})
	result := ask(t, site, Origin{}, failing(usualError, "a"))
	wantAnswer(t, result, NewPlatform, "--builder")
	if !strings.Contains(result.Stopped[0].Remedy, "--builder") {
		t.Errorf("the remedy is %q", result.Stopped[0].Remedy)
	}
	site = siteOf(t, []row{{builder: windows, results: flakes(12)}, {builder: linux, results: "..." + flakes(11) + passes(7)}})
	wantAnswer(t, ask(t, site, Origin{}, failing(usualError, "a")), KnownFlake, "")
}

func TestAFlakeOfAnotherBranchIsNotKnownOnceThisBranchHasRunEnough(t *testing.T) {
	t.Parallel()
	for runs, answer := range map[int]Answer{120: NewPlatform, 12: KnownFlake} {
		var main, release string
		for i, letter := range flakes(12) {
			main, release = main+string(letter)+"_", release+map[bool]string{true: "_.", false: "__"}[i >= 120-runs]
		}
		site := siteOf(t, []row{{builder: linux, results: main}, {builder: linux, branch: "release/1.x", results: release}})
		wantAnswer(t, ask(t, site, Origin{Builder: linux, Branch: "release/1.x"}, failing(usualError, "a")), answer, "")
		wantAnswer(t, ask(t, site, Origin{Builder: linux, Branch: "main"}, failing(usualError, "a")), KnownFlake, "")
	}
}

func TestAFlakeThatHasJustFailedSeveralTimesInARowIsNotExcused(t *testing.T) {
	t.Parallel()
	inStreaks := strings.Repeat(passes(12)+"FFF"+passes(9)+"F", 6) + passes(10)
	wantAnswer(t, ask(t, siteOf(t, []row{{builder: linux, results: inStreaks + "FFF"}}), Origin{Builder: linux}, failing(usualError, "a")), AlreadyBroken, "")
	wantAnswer(t, ask(t, siteOf(t, []row{{builder: linux, results: inStreaks + "FFF."}}), Origin{Builder: linux}, failing(usualError, "a")), KnownFlake, "")
}

func TestAnErrorOfOtherTestsDoesNotExcuseATestThatNeverHadIt(t *testing.T) {
	t.Parallel()
	site := siteOf(t, []row{
		{builder: linux, results: passes(300)},
		{builder: linux, test: "b", results: passes(3) + flakes(29) + passes(7)},
		{builder: linux, test: "c", results: passes(6) + flakes(29) + passes(4)},
	})
	wantAnswer(t, ask(t, site, Origin{Builder: linux}, failing(usualError, "a")), NotOnRecord, "never failed")
}

func TestAMissingShardStopsTheGateUnlessTheRunIsPartial(t *testing.T) {
	t.Parallel()
	var rows []row
	var runs []Run
	for i := range 40 {
		rows, runs = append(rows, row{builder: linux, test: fmt.Sprint("t", i), results: passes(6)}), append(runs, passing(fmt.Sprint("t", i)))
	}
	site := siteOf(t, rows)
	for _, c := range []struct {
		tests       int
		partial, ok bool
	}{{40, false, true}, {38, false, true}, {30, false, false}, {30, true, true}} {
		if result := ask(t, site, Origin{Builder: linux, Partial: c.partial}, runs[:c.tests]...); result.OK != c.ok {
			t.Errorf("with %d of 40 tests and partial %t, got %+v", c.tests, c.partial, result)
		}
	}
}
