package main

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"flakeboard/internal/dev/testenv"
)

// quarantined returns the list, in order of name and on one line.
func (s *testSite) quarantined(args ...string) string {
	s.t.Helper()
	list := s.want(0, append([]string{"quarantine"}, args...)...).stdout
	return strings.Join(slices.Sorted(slices.Values(strings.Fields(list))), " ")
}

func (s *testSite) wantQuarantined(want string, args ...string) {
	s.t.Helper()
	if got := s.quarantined(args...); got != want {
		s.t.Errorf("quarantine %s: got %q, want %q", strings.Join(args, " "), got, want)
	}
}

func TestQuarantineListsExactlyTheHarmfulFlakes(t *testing.T) {
	const all = 100
	once := days(90, ".") + "F..." + days(9, ".")
	site := letters{
		linux: {
			"sound":         days(all, "."),
			"often":         days(all, oneIn(5)),
			"sometimes":     days(all, oneIn(31)),
			"seldom":        days(all, oneIn(170)),
			"once":          once,
			"retried":       days(all, "..r...."),
			"masked":        days(50, oneIn(6)) + days(50, "...r.."),
			"broken":        days(95, ".") + days(5, "F"),
			"mended":        days(40, ".") + days(5, "F") + days(55, "."),
			"flaky-broken":  days(95, oneIn(7)) + days(5, "F"),
			"broken-hidden": days(80, oneIn(9)) + days(5, "F") + days(15, "s"),
			"fixed":         days(50, oneIn(8)) + days(50, "."),
			"fixed-once":    days(30, oneIn(4)) + days(62, ".") + ".F.." + days(7, "."),
			"skipped":       days(30, oneIn(11)) + days(70, "s"),
			"absent":        days(30, oneIn(13)) + days(70, "-"),
			"fixed-absent":  days(20, oneIn(4)) + days(50, ".") + days(30, "-"),
			"never":         days(all, oneIn(10)),
			"always":        days(all, "."),
		},
		"windows-arm64": {"sound": days(all, "."), "often": days(all, "."), "once": once, "windows": days(all, oneIn(12))},
	}.collect(t, "[[test]]\nname = 'never'\nquarantine = false\n[[test]]\nname = 'always'\nquarantine = true\n")
	site.wantQuarantined("absent always often skipped sometimes windows")
	site.wantQuarantined("absent always often skipped windows", "--min-rate", "5%")
	site.wantQuarantined("always often", "--min-rate", "0.15")
	site.wantQuarantined("absent always often skipped sometimes", "--builder", linux)
	site.wantQuarantined("always windows", "--builder", "windows-arm64")
	site.wantQuarantined("absent always broken-hidden fixed fixed-once flaky-broken masked often skipped",
		"--as-of", "2026-04-28", "--min-rate", "5%", "--builder", linux)
	for _, wrong := range [][]string{
		{"--builder", "linux"}, {"--min-rate", "5"}, {"--min-rate", "NaN"}, {"--min-rate", "-1%"}, {"--format", "junit"},
	} {
		if got := site.want(2, append([]string{"quarantine"}, wrong...)...); got.stdout != "" {
			t.Errorf("%s printed %q", wrong, got.stdout)
		}
	}
}

func TestABuilderGetsItsPlatformsFlakesUnlessItsRunsDiffer(t *testing.T) {
	site := letters{
		linux:             {"a": days(40, oneIn(8))},
		linux + "-clean":  {"a": days(40, ".")},
		linux + "-recent": {"a": days(39, "-") + days(1, ".")},
	}.collect(t, "")
	site.wantQuarantined("a", "--builder", linux+"-recent")
	site.wantQuarantined("", "--builder", linux+"-clean")
}

func TestASkippedTestStaysUntilRunsShowItFixed(t *testing.T) {
	testenv.Slow(t)
	const job = linux + "-quarantine"
	flaky, later := days(30, oneIn(8)), days(30, "-")
	skipped, goesOn := flaky+days(60, "-"), later+days(20, oneIn(8))
	for name, c := range map[string]struct {
		// gate is the test on the builder that skips it, and others are on other builders.
		gate     string
		others   map[string]string
		listed   bool
		released bool
	}{
		"nothing runs it":           {skipped, nil, true, false},
		"a job finds it flaky":      {skipped, map[string]string{job: later + days(60, oneIn(8))}, true, false},
		"a job finds it less flaky": {skipped, map[string]string{job: later + days(60, oneIn(30))}, true, false},
		"a job has passed it twice": {skipped, map[string]string{job: days(89, "-") + ".."}, true, false},
		"a job shows it fixed":      {skipped, map[string]string{job: later + days(60, ".")}, false, true},
		"a job saw the fix":         {skipped, map[string]string{job: goesOn + days(40, ".")}, false, true},
		"a job finds it broken":     {skipped, map[string]string{job: goesOn + days(40, "F")}, false, false},
		"another platform passes":   {skipped, map[string]string{"macos-arm64": later + days(60, ".")}, true, false},
		"it never flaked there":     {skipped, map[string]string{job: days(90, ".")}, true, false},
		"it was just released": {
			flaky + days(59, "-") + days(1, "."), map[string]string{job: later + days(59, ".")}, false, false,
		},
		"it was released, and the job dropped it": {
			flaky + days(130, "-") + days(3, "."),
			map[string]string{job: later + days(70, oneIn(8)) + days(60, ".") + days(3, "-")}, false, false,
		},
		"it has been skipped for a year": {flaky + days(365, "s"), nil, true, false},
		"it has been absent for a year":  {flaky + days(365, "-"), nil, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sound := strings.Repeat(".", len(c.gate))
			farm := letters{linux: {"a": c.gate, "sound": sound}}
			for builder, results := range c.others {
				first := strings.IndexAny(results, ".F")
				farm[builder] = map[string]string{"a": results, "sound": results[:first] + sound[first:]}
			}
			site := farm.collect(t, "")
			for _, args := range [][]string{nil, {"--builder", linux}} {
				if got := site.quarantined(args...); (got == "a") != c.listed {
					t.Errorf("with %q the list is %q", args, got)
				}
			}
			site.want(0, "render")
			if got := site.section("quarantine.md", "Safe to release"); strings.Contains(got, "Run it again") != c.released {
				t.Errorf("safe to release: %q", got)
			}
		})
	}
}

func TestAJobOfNoKnownPlatformCanReleaseATest(t *testing.T) {
	gate := map[string]string{"a": days(30, oneIn(8)) + days(60, "-"), "sound": days(90, ".")}
	site := letters{"main": gate, "extra": {"a": days(30, "-") + days(60, ".")}}.collect(t, "")
	site.wantQuarantined("", "--builder", "main")
	site.wantQuarantined("a", "--builder", "main", "--as-of", "2026-05-03")
}

func TestAParentIsNotListedForItsSubtest(t *testing.T) {
	flaky := days(30, oneIn(8))
	site := letters{linux: {
		"x/p.TestA": flaky, "x/p.TestA/one": flaky, "x/p.TestA/two": days(30, "."),
		"x/p.TestB": days(30, oneIn(7)), "x/p.TestB/one": days(30, "."),
	}}.collect(t, "")
	site.wantQuarantined("x/p.TestA/one x/p.TestB")
}

func TestTheQuarantinePageAndJSONGiveAgeIssueAndOwner(t *testing.T) {
	site := letters{linux: {
		"Kiln :: Net/bind.test":   days(30, oneIn(8)) + days(10, "s"),
		"Kiln :: Net/pinned.test": days(10, oneIn(5)) + days(30, "."),
		"Kiln :: Net/sound.test":  days(40, "."),
	}}.collect(t, "")
	site.write("issues.json", `[{"number": 7, "title": "Net/bind.test is flaky", "state": "OPEN",
		"createdAt": "2026-04-05T00:00:00Z", "body": "It fails intermittently."}]`)
	site.write("site.toml", filesSite+"[[source]]\ntype = 'issues'\npaths = ['issues.json']\n"+
		"[[test]]\nname = 'Net/bind.test'\nowner = '@net'\n[[test]]\nname = 'Net/pinned.test'\nquarantine = true\n")
	site.want(0, "build")

	type row struct {
		Test, Date, Owner, Reason string
		Issue                     int
		Fixed                     bool
	}
	var got []row
	if err := json.Unmarshal([]byte(site.want(0, "quarantine", "--format", "json").stdout), &got); err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{"It has been skipped since 2026-05-01.", "site.toml keeps it on the list."} {
		if !strings.Contains(got[i].Reason, want) {
			t.Errorf("the reason %q lacks %q", got[i].Reason, want)
		}
		got[i].Reason = ""
	}
	want := []row{
		{Test: "Kiln :: Net/bind.test", Date: "2026-04-04", Owner: "@net", Issue: 7},
		{Test: "Kiln :: Net/pinned.test", Date: "2026-04-02", Fixed: true},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	site.says("quarantine.md", "The list has 2 flaky tests", "36 days (since 4 Apr 2026)", "issues/7.html", "owners/net",
		"Remove it from site.toml")
	site.says("tests/index.html", `href="../quarantine.html"`) // With owners, the menu has no room for it.

	site.write("content/quarantine.md", "# Our own rules")
	site.want(0, "render")
	site.says("quarantine.html", "Our own rules", "! Safe to release")
	site.says("index.html", "! >Quarantine<")
}

func TestAnEmptyQuarantineStaysOutOfTheMenu(t *testing.T) {
	site := letters{linux: {"a": days(20, ".")}}.collect(t, "")
	site.want(0, "render")
	site.says("index.html", "! quarantine.html")
	site.says("quarantine.md", "No test needs to be in")
	if got := site.want(0, "quarantine", "--format", "json").stdout; got != "[]\n" {
		t.Errorf("the JSON is %q", got)
	}
}

func TestAFewPassesDoNotReleaseARareFlake(t *testing.T) {
	rare := days(1, ".F..") + days(10, ".") + "F..s" + days(1, ".")
	letters{linux: {"rare": rare, "sound": days(13, ".")}}.collect(t, "").wantQuarantined("rare")
}
