package analysis_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

func TestVerdicts(t *testing.T) {
	known := every(20, 400, "a")
	flaky := strings.Repeat("F", 20)
	for _, tc := range []struct{ name, story, want string }{
		{"a pass on a retry is flaky, even in the newest build", `
			linux-x64 x .....R`, "F"},
		{"one failure between passes is flaky", `
			linux-x64 x ..a..`, "F"},
		{"a stretch of failures is a regression", `
			linux-x64 x ...aaaa.....
			win-x64   x ............`, "RRRR"},
		{"two failures in a row are not flaky", `
			linux-x64 x ....aa......`, "??"},
		{"a first failure in the newest build is undecided", `
			linux-x64 x ...........a
			win-x64   x ............`, "?"},
		{"a failure in the oldest build may be the end of a break", `
			linux-x64 x a...........`, "?"},
		{"a break that is still going on is a regression", `
			linux-x64 x .........aaa
			win-x64   x .........aaa`, "RRR RRR"},
		{"a test that never passes on one builder is a regression", `
			linux-x64 x ............
			win-x64   x ############`, "RRRRRRRRRRRR"},
		{"fast builders show the edges of a break that a slow one saw once", `
			linux-x64 x ......aaa.......
			mac-arm   x .___.__a____.___`, "RRR R"},
		{"one break may look different on each system", `
			linux-x64 x ......ccc.......
			win-x64   x .___.__t____.___`, "RRR R"},
		{"a revert and a second landing are not a flake", `
			linux-x64 x ........aaa......aa.........
			win-x64   x ._._._._a_a_._._._a_._._._._`, "RRRRR RRR"},
		{"nor are they when a slow builder misses the revert", `
			linux-x64 x ` + passes(50) + `..aa..a.....
			mac-arm   x ` + passes(50) + `._a_._a_._._
			win-x64   x ` + passes(50) + `__a___a___._
			win-x64   y*500 ` + passes(50) + `__.___.___._`, "RRR RR RR"},
		{"tests that break together for one build are a regression", `
			linux-x64 x   ` + passes(60) + "a" + passes(60) + `
			linux-x64 y*4 ` + passes(60) + "a" + passes(60) + `
			linux-x64 z*500 ` + passes(121), "R"},
		{"tests that fail together time and again share a flake", `
			linux-x64 x   ` + known + `.
			linux-x64 y*4 ` + known + `.
			linux-x64 z*50 ` + passes(401), flaky},
		{"a known flake stays flaky in the newest build", `
			linux-x64 x ` + known, flaky},
		{"a known flake is not flaky where it has never passed", `
			linux-x64 x ` + known + `.
			win-x64   x ` + strings.Repeat("_", 205) + "a" + strings.Repeat("_", 195), flaky + " ?"},
		{"a known flake may fail twice in a row", `
			linux-x64 x ` + known + "a...", flaky + "F"},
		{"a known flake is not excused for a stretch that its rate hardly explains", `
			linux-x64 x ` + every(12, 480, "a") + "....aaaa", strings.Repeat("F", 40) + "????"},
		{"a known flake that turns solid is a regression", `
			linux-x64 x ` + known + "....aaaaaaa", flaky + "RRRRRRR"},
		{"a known flake that fails on all builders at once is a regression", `
			linux-x64 x ` + known + `...aa..
			mac-arm   x ` + passes(400) + `...aa..
			win-x64   x ` + passes(400) + "...aa..", flaky + "RR RR RR"},
		{"a known flake that fails in a new way in the newest build is undecided", `
			linux-x64 x ` + known + "...b", flaky + "?"},
		{"a flake just before a break with other output is in doubt", `
			linux-x64 x ` + known + "bbb...", flaky[1:] + "?RRR"},
		{"retries do not excuse a stretch of failures", `
			linux-x64 x RR.RRR.RRRR.RRaaaaaaRR.R`, "FFFFFFFFFFFRRRRRRFFF"},
		{"a failure is flaky if it has passed on a retry before", `
			linux-x64 x ..R.....R....a`, "FFF"},
		{"a test that fails half of its runs is flaky", `
			linux-x64 x .#.##..#.###.#..##.#...####.#.##..#.#.`, strings.Repeat("F", 20)},
		{"a flake may fail differently each time", `
			linux-x64 x ....a......bi....e.......f....g......h...`, "FFFFFFF"},
		{"a crash that flakes in one test is known in another", `
			linux-x64 x ` + passes(400) + `.c
			linux-x64 y ` + every(20, 400, "c") + "..", "F"},
		{"a timeout that flakes in one test excuses no other", `
			linux-x64 x ` + passes(400) + `.t
			linux-x64 y ` + every(20, 400, "t") + "..", "?"},
		{"builds that skip the test do not end a break", `
			linux-x64 x ....a--a-a--a....`, "RRRR"},
		{"a failure in a step that was cut short is judged like any other", `
			linux-x64 x ...aa!a.....`, "RRRR"},
		{"many tests failing on one builder are an outage", `
			linux-x64 x    .....#......
			linux-x64 y*30 .....#......`, "I"},
		{"many tests failing on every builder are a regression", `
			linux-x64 x    .....a......
			linux-x64 y*30 .....a......
			win-x64   x    .....a......
			win-x64   y*30 .....a......`, "R R"},
		{"many tests failing for a stretch on the only builder are a regression", `
			linux-x64 x    ..........aaa...........
			linux-x64 y*30 ..........aaa...........`, "RRR"},
		{"unless the disk is full", `
			linux-x64 x    .....ddd....
			linux-x64 y*30 .....ddd....`, "III"},
		{"most of the suite failing for a stretch on one builder of two is an outage", `
			linux-x64 x    .....###....
			linux-x64 y*30 .....###....
			win-x64   x    ............
			win-x64   y*30 ............`, "III"},
		{"so are many tests that fail for a few builds there", `
			linux-x64 x    .....###..............
			linux-x64 y*30 .....###..............
			linux-x64 z*99 ......................
			win-x64   x    ......................`, "III"},
		{"but not if they fail for long", `
			linux-x64 x    .....######...........
			linux-x64 y*30 .....######...........
			linux-x64 z*99 ......................
			win-x64   x    ......................`, "RRRRRR"},
		{"many tests with one crash are related, and no outage", `
			linux-x64 x    .....c......
			linux-x64 y*30 .....c......`, "R"},
		{"many tests failing in the newest build are undecided", `
			linux-x64 x    ...........a
			linux-x64 y*30 ...........a`, "?"},
		{"a flake may come in runs", `
			linux-x64 x ` + strings.Repeat(passes(17)+"aaa"+passes(9)+"a"+passes(12)+"aaaa"+passes(20)+"aa", 3) + ".", strings.Repeat("F", 30)},
		{"but not in one far longer than its others, whatever each failure prints", `
			linux-x64 x ` + every(10, 100, "a") + every(10, 100, "b") + "....aaaabbbb...", flaky + "RRRRRRRR"},
		{"a test that often fails for one build is not broken by others that fail with it", `
			linux-x64 x    .......a......a.....b.......a......
			linux-x64 y*4  ....................b..............
			linux-x64 z*99 ...................................
			win-x64   x    ...................................`, "FFFF"},
		{"very many tests that fail whenever a build lands on one machine are its outage", `
			linux-x64 x    .a.aa..a.a..aa.a.
			linux-x64 y*30 .a.aa..a.a..aa.a.
			linux-x64 z*99 .................`, "IIIIIIII"},
		{"so are many that miss a program for weeks", `
			linux-x64 x    ..........pppppppppppp..........
			linux-x64 y*12 ..........pppppppppppp..........
			linux-x64 z*99 ................................`, "IIIIIIIIIIII"},
		{"a regression goes on through an outage", `
			linux-x64 x    ....bbbbbbbb....
			linux-x64 y*30 ....d...d.......`, "RRRRRRRR"},
		{"a flake keeps its verdict inside an outage", `
			linux-x64 x    ` + known + `.
			linux-x64 y*30 ` + passes(399) + "d.", flaky},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := tell(tc.story).verdicts("x"); got != tc.want {
				t.Errorf("verdicts are %q, want %q", got, tc.want)
			}
		})
	}
}

// The verdicts on a small farm must not depend on how fast it builds, or on whether it names revisions.
func TestSmallFarm(t *testing.T) {
	for _, seconds := range []int64{0, 2, hour, 24 * hour} {
		for _, revisions := range []bool{true, false} {
			s := tell(`
				linux-x64 retried ..R...
				linux-x64 once    ......
				linux-x64 stretch .aaa..
				linux-x64 short   ...ee.
				linux-x64 newest  .....f
				win-arm   retried ......
				win-arm   once    ...b..
				win-arm   stretch .aaa..
				win-arm   short   ......
				win-arm   newest  ......`).each(func(column int, build *history.BuildRecord) {
				build.Start = monday + int64(column)*seconds
				if !revisions {
					build.Revision = ""
				}
			})
			got := fmt.Sprint(s.verdicts("retried"), s.verdicts("once"), s.verdicts("newest"))
			broken := s.verdicts("stretch") + s.verdicts("short")
			if got != "FF?" || strings.Contains(broken, "F") {
				t.Errorf("a build each %d s, revisions %t: got %s and %s", seconds, revisions, got, broken)
			}
		}
	}
}

func TestBuildersThatTakeTurns(t *testing.T) {
	s := tell(`
		linux-x64 x ..aaa.______
		win-x64   x ______..aaa.`)
	if got := s.verdicts("x"); got != "RRR RRR" {
		t.Errorf("verdicts are %q, want regressions", got)
	}
}

// revise gives the builds of some columns the revisions of others.
func revise(revisions map[int]int) func(int, *history.BuildRecord) {
	return func(column int, build *history.BuildRecord) {
		if revision, ok := revisions[column]; ok {
			build.Revision = fmt.Sprint("r", revision)
		}
	}
}

func TestRebuilds(t *testing.T) {
	for _, tc := range []struct {
		name, story string
		revisions   map[int]int
		want        string
	}{
		{"a pass at the same revision confirms a flake", "linux-x64 x aa....", map[int]int{1: 0, 2: 0}, "FF"},
		{"an earlier pass confirms a flake once the test passes again", "linux-x64 x .....a.", map[int]int{5: 4}, "F"},
		{"until then a dependency may have broken it", "linux-x64 x .....a", map[int]int{5: 4}, "?"},
		{"the first failure of a break is not confirmed", "linux-x64 x .....abbbbb...", map[int]int{5: 4}, "RRRRRR"},
		{"rebuilding a good revision does not split a break", "linux-x64 x ...aa.aa...", map[int]int{5: 1}, "RRRR"},
		{"rebuilding a bad revision is no new failure", "linux-x64 x ...aaa....a..", map[int]int{10: 4}, "RRRR"},
		{"a rebuild confirms nothing in an outage", "linux-x64 x ..#...\nlinux-x64 y*30 ..#...", map[int]int{3: 2}, "I"},
		{"a revision that stops passing for good is not flaky", "linux-x64 x ....aaaaa", map[int]int{4: 3, 5: 3, 6: 3, 7: 3, 8: 3}, "RRRRR"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := tell(tc.story).each(revise(tc.revisions)).verdicts("x"); got != tc.want {
				t.Errorf("verdicts are %q, want %q", got, tc.want)
			}
		})
	}
}

func TestPositionsOutrankStartTimes(t *testing.T) {
	positions := []int64{1, 2, 5, 3, 6, 4, 7, 8, 9}
	s := tell("linux-x64 x ..a.a.a..").each(func(column int, build *history.BuildRecord) { build.Position = positions[column] })
	if got := s.verdicts("x"); got != "RRR" {
		t.Errorf("verdicts are %q, want one regression", got)
	}
}

func TestEachBranchHasItsOwnRegressions(t *testing.T) {
	s := tell("linux-x64 x .....a.a.a.a....").each(func(column int, build *history.BuildRecord) {
		build.Branch = []string{"main", "release"}[column%2]
	})
	if j := verdict.Classify(s.Snapshot); s.verdicts("x") != "RRRR" || j.Regressions[0].Branch != "release" {
		t.Errorf("got %s and %+v, want one regression on the release branch", s.verdicts("x"), j.Regressions)
	}
}

// eventful has a break of two tests, an outage, a flake and a retry.
const eventful = `
	linux-x64 broken*2 ...bbb..............
	linux-x64 flaky    ........a.......R...
	linux-x64 other*20 ............dd......
	win-x64   broken*2 ._._b_._._._._._._._
	win-x64   flaky    ._a_a_._._._._._R_._`

func TestListsAndReasons(t *testing.T) {
	s := tell(eventful).each(func(_ int, build *history.BuildRecord) { build.Worker = "w1" })
	j := verdict.Classify(s.Snapshot)
	wantRegressions := []verdict.RegressionRecord{{
		Tests: []history.TestID{0, 1}, Builders: []history.BuilderID{0, 1}, Branch: "main",
		LastGood: 2, FirstBad: 3, LastBad: 5, FirstGood: 23, Failures: 8,
	}}
	if diff := cmp.Diff(wantRegressions, j.Regressions); diff != "" {
		t.Errorf("regressions (-want +got):\n%s", diff)
	}
	wantOutages := []verdict.OutageRecord{{Worker: "w1", Builds: []history.BuildID{12, 13}, Tests: 20, Failures: 40}}
	if diff := cmp.Diff(wantOutages, j.Outages); diff != "" {
		t.Errorf("outages (-want +got):\n%s", diff)
	}
	for test, want := range map[string]string{
		"broken0": "failed in every run on all 2 builders from r3 to r5, together with 1 other test",
		"flaky":   "comes and goes: failed 3 times on 2 builders with the same error, in 2 separate periods",
		"other0":  "20 tests failed together in 2 builds of linux-x64 (worker w1)",
	} {
		id, _ := s.FindTest(test)
		if first, _ := s.FailuresOf(id); j.Reason(first) != want {
			t.Errorf("%s: reason is %q, want %q", test, j.Reason(first), want)
		}
	}
}

func TestRegressionsAndOutagesLeaveTheDenominator(t *testing.T) {
	s := tell(eventful)
	if got := s.record().Rate(0, history.BuildID(len(s.Builds))); got != (stats.Rate{Runs: 30 - 4 - 2}) {
		t.Errorf("rate of a broken test is %+v", got)
	}
}

func TestHarm(t *testing.T) {
	s := tell(`
		linux-x64 flaky  .a..R..a...a..a...a..a...
		linux-x64 broken ......bbb................`)
	s.Builds[11].Counts.Failed++
	s.Builds[14].Partial = true
	s.Builds[18].Result = history.ResultWarnings
	j := verdict.Classify(s.Snapshot)
	if hit, red := j.Hit.String(), j.Red.String(); hit != "{1,4,7,11,14,18,21}" || red != "{1,21}" {
		t.Errorf("flakes hit %s and turned %s red", hit, red)
	}
}

func TestEmptyHistory(t *testing.T) {
	if j := verdict.Classify(tellLines().Snapshot); j.Counted.Any() || len(j.Regressions)+len(j.Outages) > 0 {
		t.Errorf("got %+v", j)
	}
}
