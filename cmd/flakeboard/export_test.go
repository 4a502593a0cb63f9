package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"flakeboard/internal/dev/testenv"
)

// ratedFarm has four weeks of builds. On Windows, often.c flakes in every 8th
// build, and both it and rare.c in build 43. Everywhere, often.c breaks in builds 60 to 65.
func ratedFarm(builds int) plantedFarm {
	return plantedFarm{
		builders: []string{windowsBuilder, linuxBuilder}, tests: []string{"S :: often.c", "S :: rare.c", "S :: clean.c"}, builds: builds,
		failure: func(builder, test string, build int) string {
			switch {
			case test == "S :: often.c" && build >= 60 && build <= 65:
				return assertion("isBroken()")
			case test == "S :: often.c" && builder == windowsBuilder && build%8 == 3:
				return assertion("often()")
			case test == "S :: rare.c" && builder == windowsBuilder && (build == 43 || build == 88):
				return assertion("rarely()")
			}
			return ""
		},
	}
}

func collected(t *testing.T, farm plantedFarm) *testSite {
	site := newTestSite(t, filesSite)
	farm.write(site)
	site.want(0, "collect")
	return site
}

// wantRows compares some columns of a table, a row a line.
func wantRows(t *testing.T, rows []map[string]string, columns string, want ...string) {
	t.Helper()
	var got []string
	for _, row := range rows {
		var cells []string
		for column := range strings.FieldsSeq(columns) {
			cells = append(cells, row[column])
		}
		got = append(got, strings.Join(cells, "|"))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s differ (-want +got):\n%s", columns, diff)
	}
}

func TestRatesAndHarm(t *testing.T) {
	site := collected(t, ratedFarm(112))
	// The break's six runs leave often.c's denominator, and stay in rare.c's. The flake just before the break is undecided.
	wantRows(t, site.table("tests"), "test platform runs flaky red_builds hours_lost first_seen",
		"S :: often.c|windows-arm64|106|13|13|6.5|2026-09-07T18:00:00Z",
		"S :: often.c|linux-x86_64|106|0|0|0|",
		"S :: rare.c|windows-arm64|112|2|2|1|2026-09-17T18:00:00Z",
		"S :: rare.c|linux-x86_64|112|0|0|0|")
	// Two flakes in one build hit it once.
	wantRows(t, site.table("platforms", "--builder", "*-windows"), "week builds hit red rate",
		"2026-W37|28|4|4|0.142857143", "2026-W38|28|3|3|0.107142857", "2026-W39|28|3|3|0.107142857", "2026-W40|28|4|4|0.142857143")
	wantRows(t, site.table("test_weeks", "--test", "often.c", "--builder", windowsBuilder, "--since", "2026-09-23"), "week runs flaky",
		"2026-W39|22|3", "2026-W40|28|3")
	wantRows(t, site.table("tests", "--test", `C:\src\test\rare.c`, "--builder", windowsBuilder, "--since", "2026-09-28"), "runs flaky first_seen",
		"28|1|2026-09-29T00:00:00Z")
	wantRows(t, site.table("failures", "--builder", linuxBuilder, "--since", "2026-09-23"), "build verdict", "64|regression", "65|regression")
	wantRows(t, site.table("results", "--builder", windowsBuilder, "--since", "2026-10-04", "--test", "*often*"), "build status",
		"108|pass", "109|pass", "110|pass", "111|pass")
	wantAll(t, site.want(0, "export", "tests", "--test", "nothing.c").stderr, `"nothing.c"`)
}

func TestAsOfIsTheStoreThatEndedOnThatDay(t *testing.T) {
	testenv.Slow(t)
	// Build 59 is the last of 2026-09-21, and build 63 of the day after, inside the break.
	whole := collected(t, ratedFarm(112))
	for day, builds := range map[string]int{"2026-09-21": 60, "2026-09-22": 64} {
		ended := collected(t, ratedFarm(builds))
		for _, table := range tableNames() {
			want, got := ended.want(0, "export", table).stdout, whole.want(0, "export", table, "--as-of", day).stdout
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s as of %s differs (-ended +replayed):\n%s", table, day, diff)
			}
		}
	}
}

func TestAFlakeOfOneChangeHitsNoBuild(t *testing.T) {
	site := newTestSite(t, "[[source]]\ntype = \"files\"\npaths = [\"history.csv\"]\ntry_builders = [\"*-pr\"]\n")
	rows := "builder,build,time,branch,change,test,status\n"
	for build := range 20 {
		status := map[int]string{4: "fail", 9: "flaky", 14: "fail"}[build]
		for _, place := range []string{"linux-pr,%d,%s,main,,t,", "linux,10%02d,%s,main,77,t,", "linux,%d,%s,main,,steady,"} {
			rows += fmt.Sprintf(place, build, plantedTime(build).Format("2006-01-02T15:04:05Z"))
			if status == "" || strings.Contains(place, "steady") {
				rows += "pass\n"
			} else {
				rows += status + "\n"
			}
		}
	}
	site.write("history.csv", rows)
	site.want(0, "collect")
	wantRows(t, site.table("failures"), "build verdict try",
		"1004|undecided|true", "1009|flaky|true", "1014|undecided|true", "4|undecided|true", "9|flaky|true", "14|undecided|true")
	wantRows(t, site.table("platforms"), "builds hit", "60|0")
}

func TestAnErrorThatTestsShareInOnlyOneChangeExcusesNothing(t *testing.T) {
	const output = "ConnectionError: the gateway refused the handshake in gateway.py"
	site := newTestSite(t, "[[source]]\ntype = \"files\"\npaths = [\"history.csv\"]\n")
	rows := "builder,build,time,branch,change,test,status,output\n"
	for build := range 20 {
		for _, test := range []string{"a", "b"} {
			result := "main,," + test + ",pass,"
			if build == 9 {
				result = "main,77," + test + ",flaky," + output
			}
			rows += fmt.Sprintf("linux,%d,%s,%s\n", build, plantedTime(build).Format("2006-01-02T15:04:05Z"), result)
		}
	}
	site.write("history.csv", rows)
	site.want(0, "build")
	site.write("fresh.xml", "<testsuite><testcase name='a'><failure>"+output+"</failure></testcase><testcase name='b'/></testsuite>")
	site.want(exitNotAFlake, "check", "fresh.xml", "--builder", "linux")
}

func TestExportedTextStaysText(t *testing.T) {
	names := []string{"+1", "-x", "=HYPERLINK(\"https://example.org\",\"a\")", "@SUM(A1)", "a;=b", "plain"}
	site := newTestSite(t, filesSite)
	var cases string
	for _, name := range names {
		cases += fmt.Sprintf("<testcase name='%s'><failure/></testcase>", name)
	}
	site.write("results/linux/1/report.xml", "<testsuite>"+cases+"</testsuite>")
	site.want(0, "collect")
	wantRows(t, site.table("failures"), "test", "'+1", "'-x", "'"+names[2], "'@SUM(A1)", "a;=b", "plain")

	site.want(0, "export", "failures", "--format", "json", "--output", "failures.json")
	var rows []struct {
		Test    string
		Build   int
		Issue   *int
		Retried bool
	}
	if err := json.Unmarshal([]byte(site.read("failures.json")), &rows); err != nil || len(rows) != len(names) {
		t.Fatalf("%d rows: %v", len(rows), err)
	}
	for i, row := range rows {
		if row.Test != names[i] || row.Build != 1 || row.Issue != nil {
			t.Errorf("row %d is %+v", i, row)
		}
	}
	site.want(2, "export", "failures", "--output", "history.db")
	site.want(2, "export", "flakes")
}

func TestAJobThatIsRunAgainConfirmsAFlakeButNotAnOutage(t *testing.T) {
	site := newTestSite(t, filesSite)
	var tests []string
	for i := range 60 {
		tests = append(tests, fmt.Sprintf("S :: t%02d.c", i))
	}
	for build, failing := range []int{0, 1, 0, 30} {
		failures := map[string]string{}
		for _, test := range tests[:failing] {
			failures[test] = "error: the licence server did not answer"
		}
		for attempt, log := range []string{litLog(tests[failing:], failures), litLog(tests, nil)} {
			folder := fmt.Sprintf("results/%d-%d/", build, attempt)
			site.write(folder+"test.log", log)
			site.write(folder+"run.json", fmt.Sprintf(`{"builder": "linux", "build": %d, "attempt": %d, "time": %d}`,
				build, attempt+1, plantedTime(build).Unix()))
		}
	}
	site.want(0, "collect")
	wantRows(t, site.table("failures"), "build verdict", append([]string{"1|flaky"}, slices.Repeat([]string{"3|infra"}, 30)...)...)
}
