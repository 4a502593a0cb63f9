package main

import (
	"path"
	"regexp"
	"strings"
	"testing"
)

// Four weeks and five days from Wednesday 1 April 2026 end on a Sunday, so the last seven days are the week 2026-W18.
const daysBeforeW18 = 26

// untilW18 is a test that follows one pattern before the newest week, and another in it.
func untilW18(before, during string) string { return days(daysBeforeW18, before) + days(7, during) }

func TestTheFrontPageGivesItsFourAnswers(t *testing.T) {
	site := letters{linux: {
		"sound":  untilW18(".", "."),
		"steady": untilW18(oneIn(14), oneIn(14)),
		"fresh":  untilW18(".", "F."),
	}}.collect(t, "")
	site.write("site.toml", filesSite+issuesSource)
	site.write("issues/all.json", `[{"number": 7, "title": "The manual has a typo", "state": "OPEN", "createdAt": "2026-04-02T00:00:00Z"}]`)
	site.want(0, "build")
	site.says("index.md", ": worse than before", "Builds turned red by flakes: 32% (18 of 56 builds).", "The 2 weeks before: 7.1% (4 of 56 builds).")
	costs := site.section("index.md", "Causes that cost most")
	if fresh, steady := strings.Index(costs, "`fresh`"), strings.Index(costs, "`steady`"); fresh < 0 || steady < fresh {
		t.Errorf("want fresh, then steady:\n%s", costs)
	}
	if news := site.section("index.md", "What is new"); !strings.Contains(news, "`fresh`") || strings.Contains(news, "steady") {
		t.Errorf("want only fresh to be new:\n%s", news)
	}
	wantAll(t, site.section("index.md", "Needs attention"), "Causes with no issue", "`fresh`")
}

func TestFailuresPerBuildLeadWhereEveryBuildIsRedAnyway(t *testing.T) {
	site := letters{linux: {
		"broken": "...." + days(daysBeforeW18+7, "F")[4:],
		"a":      untilW18("F...", "F..."),
		"b":      untilW18("..F.", "..F."),
	}}.collect(t, "")
	site.want(0, "render")
	for _, page := range []string{"index.md", "weeks/2026-W18.md", "weeks/2026-W18.digest.md"} {
		site.says(page, "Flaky failures per build: 0.50 (14 in 28 builds).", "! Builds turned red by flakes")
	}
}

func TestFewerRedBuildsAreBetterThoughMoreBuildsHaveAFlake(t *testing.T) {
	site := letters{linux: {
		"fixed":   untilW18("F.", "."),
		"retried": untilW18(".", "rrr."),
	}}.collect(t, "")
	site.write("content/rate.md", "```table\ndata = 'weeks'\ncolumns = ['week', 'rate']\nlimit = 2\n```\n")
	site.want(0, "render")
	site.says("rate.md", "21 of 28", "14 of 28")
	site.says("index.md", ": better than before", "25% (14 of 56 builds).", "The 2 weeks before: 50% (28 of 56 builds).")
	site.says("weeks/2026-W18.md", "**Better.**", "0% (0 of 28 builds). The week before: 50% (14 of 28 builds).")
}

func TestATestHasOneRateEverywhere(t *testing.T) {
	// The rate of all time, and the rate of all builders, both differ from the test's one rate.
	site := letters{
		linux:         {"sound": days(90, "."), "wobbly": days(50, oneIn(20)) + days(40, oneIn(4))},
		"macos-arm64": {"sound": days(90, "."), "wobbly": days(90, ".")},
	}.collect(t, "")
	site.want(0, "render")
	page := site.read("public/tests/wobbly.md")
	firstLine := regexp.MustCompile(`^# wobbly\n\n.*Rate: (25%) \((\d+ of \d+) runs`).FindStringSubmatch(strings.ReplaceAll(page, `\`, ""))
	if firstLine == nil {
		t.Fatalf("the first line lacks the rate of 25%%:\n%s", page)
	}
	tiles, _, _ := strings.Cut(strings.SplitN(page, "\n\n", 3)[2], "\n## ")
	for name, text := range map[string]string{
		"tile":     tiles,
		"badge":    site.read("public/badges/tests/wobbly.svg"),
		"list row": regexp.MustCompile("(?m)^\\| \\[`wobbly`.*").FindString(site.read("public/tests/index.md")),
		"draft":    site.section("tests/wobbly.md", "Report it"),
	} {
		if !strings.Contains(text, firstLine[1]) || !strings.Contains(text, firstLine[2]) {
			t.Errorf("the %s lacks %s (%s):\n%s", name, firstLine[1], firstLine[2], text)
		}
	}
}

func TestASignaturesAddressLeadsOnAndItsBlocksStillWork(t *testing.T) {
	for name, c := range map[string]struct {
		farm   letters
		folder string
	}{
		"one test":  {letters{linux: {"a": days(20, "..E.....")}}, "tests"},
		"two tests": {letters{linux: {"a": days(20, "..E....."), "b": days(20, ".....E..")}}, "causes"},
	} {
		t.Run(name, func(t *testing.T) {
			site := c.farm.collect(t, "")
			key := site.table("failures")[0]["signature"]
			site.write("content/alike.md", "```table\ndata = 'alike'\nsignature = '"+key+"'\n```\n")
			site.want(0, "render")
			site.says("alike.md", "`a`")
			site.says("signatures/index.html", "causes/index.html")
			target := regexp.MustCompile(`url=\.\./([^"]+)"`).FindStringSubmatch(site.read("public/signatures/" + key + ".html"))
			if target == nil || path.Dir(target[1]) != c.folder {
				t.Fatalf("the address leads to %q, want a page in %s", target, c.folder)
			}
			site.says(target[1], "the probe refused the firmware", "! This page has moved")
		})
	}
}
