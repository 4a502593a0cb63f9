package main

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
)

// timesOf collects daily builds from September 2025, of which some have other times, and returns all that it says.
func timesOf(t *testing.T, numbers string, other map[int]string) (site *testSite, order, said string) {
	t.Helper()
	site = newTestSite(t, resultsSite+"[failure_output]\nkeep_days = 60\n")
	rows := "test,build,time,status,output\n"
	for i, number := range strings.Fields(numbers) {
		moment, ok := other[i]
		if !ok {
			moment = fmt.Sprintf("2025-09-%02d", i+1)
		}
		rows += fmt.Sprintf("a,%s,%s,flaky,the lock is held\n", number, moment)
	}
	site.write("results/history.csv", rows)
	said = site.want(0, "build").stderr
	var builds []string
	for _, row := range site.table("builds") {
		builds = append(builds, row["build"]+"@"+strings.TrimPrefix(row["time"][:10], "2025-09-"))
	}
	return site, strings.Join(builds, " "), said
}

func TestAnOutlyingTimeNeitherBecomesThePresentNorReordersAHistory(t *testing.T) {
	t.Parallel()
	const counted, inOrder = "1 2 3 4 5 6 7 8", "1@01 2@02 3@03 4@04 5@05 6@06 7@07 8@08"
	nextMonth := time.Now().AddDate(0, 1, 0).Format(time.DateOnly)
	for name, c := range map[string]struct {
		numbers   string
		other     map[int]string
		want, why string
	}{
		"a year late":      {counted, map[int]string{3: "2026-09-04"}, inOrder, "does not fit between"},
		"a month early":    {counted, map[int]string{3: "2025-08-04"}, inOrder, "does not fit between"},
		"clock not set":    {counted, map[int]string{3: "1980-01-01", 4: "2000-01-01"}, inOrder, "was not set"},
		"future":           {"1 2 3", map[int]string{1: nextMonth}, "1@01 2@02 3@03", "in the future"},
		"the first":        {counted, map[int]string{0: "2026-09-01"}, "1@02 2@02 3@03 4@04 5@05 6@06 7@07 8@08", "far ahead"},
		"the last, late":   {counted, map[int]string{7: "2026-09-08"}, inOrder[:len(inOrder)-1] + "7", "far ahead"},
		"the last, early":  {counted, map[int]string{7: "2025-09-02"}, inOrder[:len(inOrder)-1] + "7", "does not fit"},
		"without an order": {"a b c d e f", map[int]string{5: "2026-09-06"}, "a@01 f@01 b@02 c@03 d@04 e@05", "far ahead"},
	} {
		site, got, said := timesOf(t, c.numbers, c.other)
		if got != c.want || strings.Contains(said, "Dropped") && name != "clock not set" {
			t.Errorf("%s: got %s, want %s\n%s", name, got, c.want, said)
		}
		wantAll(t, said, "Assumed: build ", c.why)
		wantAll(t, site.read("public/sources.md"), "assumed", c.why, "Sep 2025.")
	}
}

func TestTimesThatOnlyLookOddAreKept(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		numbers string
		other   map[int]string
	}{
		"numbers start again":   {"101 102 103 104 105 106 107 108 1", nil},
		"and overtake":          {"90 1 2 3 4 5 6 7 8", nil},
		"numbers tell no order": {"7 3 9 1 8 2 6 4 5", nil},
		"run again next day":    {"1 2 3 4 5 6 7 8", map[int]string{2: "2025-09-05"}},
		"work is taken up again": {
			"1 2 3 4 5 6 7 8", map[int]string{6: "2026-03-01", 7: "2026-03-05"},
		},
	} {
		if _, got, said := timesOf(t, c.numbers, c.other); strings.Contains(said, "Assumed") {
			t.Errorf("%s: %s\n%s", name, got, said)
		}
	}
}

func TestAFileTimeAmongDatedReportsIsNotThePresent(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, resultsSite)
	for _, n := range []int{1, 2, 4, 5} {
		dated := fmt.Sprintf(`<testsuite timestamp="2025-09-0%dT00:00:00"><testcase name="a"/></testsuite>`, n)
		site.write(fmt.Sprintf("results/linux/%d/r.xml", n), dated)
	}
	site.writeAt(20, "results/linux/3/r.xml", junitOf("a"))
	site.writeAt(20, "results/retired/748e7b6d75/r.xml", junitOf("a"))
	// These were written as their builds ran.
	for day := 1; day <= 3; day++ {
		site.writeAt(day, fmt.Sprintf("results/tap/%d/r.xml", day), junitOf("a"))
	}
	wantAll(t, site.want(0, "collect").stderr, "build 3 of linux, and 1 more like it", "may be that of a copy")
	var got []string
	for _, row := range site.table("builds") {
		got = append(got, row["time"][:10])
	}
	wantAll(t, strings.Join(got, " "), "2025-09-02 2025-09-03 2025-09-04", "2026-09-01 2026-09-02 2026-09-03")
	if strings.Contains(strings.Join(got, " "), "2026-09-20") {
		t.Errorf("the times are %q", got)
	}
}

func TestAReleasedStoreKnowsWhichTimesWereGuessed(t *testing.T) {
	t.Parallel()
	site := release{"a00e058", 1}.newSite(t)
	db, err := sql.Open("sqlite", site.path("history.db"))
	if err != nil {
		t.Fatal(err)
	}
	// The release wrote no "dating" for the time of a file.
	_, err = db.ExecContext(t.Context(), `UPDATE marks SET value = replace(value, '"dating":3,', '')
		WHERE key GLOB 'build "Web Tests" * "2" 0'`)
	if err := errors.Join(err, db.Close()); err != nil {
		t.Fatal(err)
	}
	site.want(0, "render")
	wantAll(t, site.read("public/sources.md"), "`build 2 of Web Tests` | no report gives a time")
}
