package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"flakeboard/internal/dev/testenv"
)

func TestAnIssuesPageAnswersFromItsFlake(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	const all = 120
	closed := func(day int, more string) string {
		at := time.Date(2026, 4, 1+day, 0, 0, 0, 0, time.UTC).Format(time.RFC3339)
		return fmt.Sprintf(`"state": "CLOSED", "closedAt": %q%s`, at, more)
	}
	const open = `"state": "OPEN"`
	cases := []struct {
		// The test flakes once in ten runs for so many days, and then has the rest of its results.
		flakyDays    int
		rest         string
		title, state string
		says         []string
		needsIssue   bool
	}{
		{30, ".", "is flaky", open, []string{"**Open, but gone quiet.**"}, false},
		{112, ".", "is flaky", open, []string{"**Open, and still flaky.**"}, false},
		{100, "F", "is flaky", open, []string{"**The test is broken.**"}, false},
		{60, "s", "is flaky", open, []string{"**Hidden, not fixed.**"}, false},
		{30, ".", "is flaky", closed(37, ""), []string{"**The fix held.**", "(12 of 1", "Rate before closing"}, false},
		{30, ".", "is flaky", closed(90, ""), []string{"**The fix held.**", "(12 of 1"}, false},
		{all, ".", "is flaky", closed(125, ""), []string{"**Too early to tell.**", "! in 0 runs"}, false},
		{80, "F", "is flaky", closed(80, ""), []string{"**The test is broken.**", "! 0% (0 of"}, false},
		{all, ".", "is flaky", closed(100, ""), []string{"**Still failing.**"}, false},
		{all, ".", "is flaky", closed(10, ""), []string{"**Still failing.**"}, true},
		{all, ".", "is flaky", closed(50, `, "stateReason": "DUPLICATE"`), []string{"There is no fix to check."}, true},
		{all, ".", "is flaky", closed(-700, ""), []string{"**Closed before the first collected build.**"}, true},
		{all, ".", "is flaky", `"state": "CLOSED"`, []string{"export the issues with their closing dates"}, true},
		{all, ".", "fails on Solaris", open, []string{"**Not a report of a flake.**"}, true},
		{all, ".", "is flaky on Windows", closed(100, ""), []string{"which this issue does not mention"}, true},
	}
	farm, issues := letters{}, []string{}
	for i, c := range cases {
		// On builders of their own, no two are one cause.
		test := fmt.Sprintf("test_case_%c", 'a'+i)
		farm[fmt.Sprint(linux, "-", i)] = map[string]string{
			test: days(c.flakyDays, oneIn(10)) + days(all-c.flakyDays, c.rest), "sound": days(all, "."),
		}
		issues = append(issues, fmt.Sprintf(`{"number": %d, "title": "%s %s", "createdAt": "2024-01-01T00:00:00Z", %s}`,
			i+1, test, c.title, c.state))
	}
	site := farm.collect(t, "")
	site.write("site.toml", filesSite+issuesSource)
	site.write("issues/export.json", "["+strings.Join(issues, ",")+"]")
	site.want(0, "build")
	drafted := map[string]bool{}
	for _, row := range site.table("drafts") {
		drafted[row["tests"]] = drafted[row["tests"]] || row["issue"] == ""
	}
	for i, c := range cases {
		site.says(fmt.Sprintf("issues/%d.md", i+1), c.says...)
		if test := fmt.Sprintf("test_case_%c", 'a'+i); drafted[test] != c.needsIssue {
			t.Errorf("%s has a draft: %v", test, drafted[test])
		}
	}
	if _, quiet, _ := strings.Cut(site.read("public/index.md"), "# Open, but no longer failing"); len(linkedRows(quiet)) != 1 {
		t.Errorf("only the first has gone quiet:\n%s", quiet)
	}
}

func TestATitleIsAboutATestIfTheHistoryKnowsItsName(t *testing.T) {
	t.Parallel()
	site := letters{linux: {"melt/in.melt": days(30, oneIn(9))}}.collect(t, "")
	site.write("site.toml", filesSite+issuesSource)
	site.write("issues/export.json", `[{"number": 1, "title": "melt/in.melt fails at random", "state": "OPEN"},
		{"number": 2, "title": "the solver fails at random on in.other", "state": "OPEN"}]`)
	site.want(0, "collect")
	if rows := site.table("issues"); rows[0]["flaky"] != "false" || rows[1]["flaky"] != "true" || rows[1]["tests"] != "melt/in.melt" {
		t.Errorf("the issues are %v", rows)
	}
}

func TestAFixIsJudgedOnThePlatformThatTheTitleNames(t *testing.T) {
	t.Parallel()
	site := letters{
		"e2e-azure": {"test_dial": days(30, oneIn(5)) + days(50, ".")}, "e2e-gcp": {"test_dial": days(80, oneIn(7))},
	}.collect(t, "")
	site.write("site.toml", filesSite+issuesSource)
	site.write("issues/export.json",
		`[{"number": 1, "title": "test_dial is flaky on Azure", "state": "CLOSED", "closedAt": "2026-05-02T00:00:00Z"}]`)
	site.want(0, "build")
	site.says("issues/1.md", "**The fix held.**", "Also flaky on gcp, which this issue does not mention.")
}
