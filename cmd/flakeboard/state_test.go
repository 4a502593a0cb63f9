package main

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestAnImportErrorEndsWhenTheModulesTestsRunAgain(t *testing.T) {
	t.Parallel()
	for after, want := range map[string][]string{"....": {"broke", "repaired"}, "----": {"broke"}} {
		site := letters{"linux": {
			"tests.test_cart":            days(5, "-") + days(3, "F"),
			"tests.test_cart.test_total": days(5, ".") + days(3, "-") + after,
			"tests.test_other.test_one":  days(9, "."),
		}}.collect(t, "")
		site.wantRows("events", "kind", want...)
		if isBroken := site.table("tests")[0]["status"] == "broken"; isBroken != (len(want) == 1) {
			t.Errorf("after %q: %v", after, site.table("tests"))
		}
	}
}

func TestEventsAreExportedOldestFirstAndCanBeFiltered(t *testing.T) {
	t.Parallel()
	site := letters{
		"linux-x86_64":  {"test_stops": days(20, oneIn(5)) + days(30, "."), "test_breaks": days(50, ".")},
		"windows-arm64": {"test_stops": days(50, "."), "test_breaks": days(40, ".") + days(3, "F") + days(7, ".")},
	}.collect(t, "")
	site.wantRows("events", "kind test platform page status",
		"fixed test_stops linux-x86_64 tests/test_stops.html fixed",
		"broke test_breaks windows-arm64 tests/test_breaks.html broken",
		"repaired test_breaks windows-arm64 tests/test_breaks.html")
	for flags, want := range map[string]string{
		"--test test_breaks":                        "broke repaired",
		"--builder linux-*":                         "fixed",
		"--since 2026-05-11":                        "broke repaired",
		"--since 2026-05-12":                        "repaired",
		"--as-of 2026-05-13":                        "fixed broke",
		"--test test_stops --builder windows-arm64": "",
	} {
		var kinds []string
		for _, row := range site.table(append([]string{"events"}, strings.Fields(flags)...)...) {
			kinds = append(kinds, row["kind"])
		}
		if got := strings.Join(kinds, " "); got != want {
			t.Errorf("%s gives %q, want %q", flags, got, want)
		}
	}
}

func TestABrokenTestThatNeverFlakedHasAPage(t *testing.T) {
	t.Parallel()
	site := letters{"linux": {"test_breaks": days(5, ".") + days(3, "F"), "test_passes": days(8, ".")}}.collect(t, "")
	site.want(0, "render")
	site.wantRows("tests", "test status page known", "test_breaks broken tests/test_breaks.html false")
	site.says("tests/test_breaks.md", "Broken, not flaky.", "| Still broken on | linux")
}

func TestOtherTestsCannotFixATestWhoseBuilderWentSilent(t *testing.T) {
	t.Parallel()
	site := letters{
		"linux-x86_64":  {"test_silent": days(20, "E...."), "test_runs": days(20, ".")},
		"windows-arm64": {"test_runs": days(20, "..E..") + days(40, ".")},
	}.collect(t, "")
	site.wantRows("causes", "tests", "test_silent; test_runs")
	site.wantRows("events", "kind test", "fixed test_runs")
}

func TestAnIssueAboutOneOfManyTestsDoesNotTrackTheOthers(t *testing.T) {
	t.Parallel()
	const tests = 20
	rig := map[string]string{}
	for i := range tests {
		rig[fmt.Sprintf("test_board_%c", 'a'+i)] = days(40, strings.Repeat(".", 2*i)+"E"+strings.Repeat(".", 2*(tests-i)-1))
	}
	site := letters{"linux": rig}.collect(t, "")
	site.write("site.toml", filesSite+issuesSource)
	site.write("issues/export.json", `[{"number": 7, "title": "test_board_c is flaky", "state": "open"}]`)
	site.want(0, "collect")
	if causes := site.table("causes"); len(causes) != 1 || causes[0]["issue"] != "" {
		t.Errorf("want one cause with no issue, got %v", causes)
	}
	rows := site.table("tests")
	if tracked := valuesOf(where(rows, "issue", "7"), "test"); len(rows) != tests || fmt.Sprint(tracked) != "[test_board_c]" {
		t.Errorf("the issue tracks %v of %d tests", tracked, len(rows))
	}
}

func TestAnOwnerSeesItsOwnTests(t *testing.T) {
	t.Parallel()
	site := letters{"linux": {
		"test_fortran": days(20, "E...."), "test_inliner": days(20, "..E......."), "test_linker": days(17, ".") + days(3, "F"),
	}}.collect(t, `
		[[test]]
		name = "test_fortran"
		owner = "@fortran"
		[[test]]
		name = "test_inliner"
		owner = "@optimizer"
		[[test]]
		name = "test_linker"
		owner = "@linker"`)
	site.want(0, "render")
	site.wantRows("causes", "tests", "test_fortran; test_inliner")
	brokenTests := map[string]string{}
	for _, row := range linkedRows(readPages(site).pages["owners/index.html"]) {
		owner, cells := regexp.MustCompile(`@\w+|no owner`).FindString(row), strings.Fields(row)
		brokenTests[owner] = cells[len(cells)-2]
		if owner == "@optimizer" {
			site.says(strings.TrimSuffix(firstTarget(row), "html")+"digest.md", "test_inliner", "! test_fortran")
		}
	}
	if got := fmt.Sprint(brokenTests); got != "map[@fortran:0 @linker:1 @optimizer:0]" {
		t.Errorf("the owners' open regressions are %s", got)
	}
}

func TestTheSourcesPageAccountsForEveryBuild(t *testing.T) {
	t.Parallel()
	site := newVariedHistory(historyShape{builds: 30, every: 6 * time.Hour, troubled: true}, 0).site(t, "")
	site.write("results/more.csv", "builder,build,time,change,test,status\n"+
		"linux-x86_64,900,2024-03-07T11:00:00Z,41,test_steady_ak,pass\nlinux-x86_64,901,2024-03-07T12:00:00Z,42,test_steady_ak,fail\n")
	site.write("results/"+quietBuilder+"/5/test.log", "===== test session starts =====\ncollected 3 items\n\ntests/test_quiet.py .\n")
	site.run("build")
	page := site.read("public/sources.md")
	found := regexp.MustCompile(`(\d+) of the (\d+) builds count towards .rates.*\n\n((?:- .*\n)+)`).FindStringSubmatch(page)
	if found == nil {
		t.Fatal(page)
	}
	explained, reasons := number(found[1]), linkedRows(found[3])
	for _, reason := range reasons {
		explained += number(strings.TrimSpace(reason[strings.LastIndex(reason, ":")+1:]))
	}
	// The reasons are an outage and a run that was cut short.
	if builds := len(site.table("builds")); explained != builds || number(found[2]) != builds || len(reasons) != 2 {
		t.Errorf("%d of %d builds are accounted for:\n%s", explained, builds, found[0])
	}
}
