package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"flakeboard/internal/dev/testenv"
)

const (
	linux = "linux-x86_64"
	// The second quarter of 2026 has q2Days, and the third q3Days.
	q2Days, q3Days = 91, 92
)

// testsIn lists the tests that some Markdown links to.
func testsIn(markdown string) (tests []string) {
	for _, match := range regexp.MustCompile("(?m)^\\| \\[`([^`]*)`\\]").FindAllStringSubmatch(markdown, -1) {
		tests = append(tests, match[1])
	}
	slices.Sort(tests)
	return tests
}

// withoutBuildLinks keeps only the labels of links to builds, because only recent builds have a page.
func withoutBuildLinks(markdown string) string {
	return regexp.MustCompile(`\[([^][]*)\]\([^)]*/builds/[^)]*\)`).ReplaceAllString(markdown, "$1")
}

func TestAQuarterTellsFixedFromHidden(t *testing.T) {
	const all = q2Days + q3Days + 20
	site := letters{linux: {
		"sound":    days(all, "."),
		"steady":   days(all, oneIn(23)),
		"once":     days(120, ".") + "F..." + days(all-121, "."),
		"new":      days(120, ".") + days(all-120, oneIn(7)),
		"mended":   days(60, ".") + days(50, oneIn(5)) + days(all-110, "."),
		"old":      days(40, oneIn(9)) + days(all-40, "."),
		"deleted":  days(30, oneIn(6)) + days(90, ".") + days(all-120, "-"),
		"skipped":  days(130, oneIn(11)) + days(all-130, "s"),
		"retried":  days(130, oneIn(13)) + days(all-130, "....r........"),
		"returned": days(20, oneIn(8)) + days(130, ".") + days(all-150, oneIn(8)),
		"later":    days(q2Days+q3Days, oneIn(10)) + days(20, "-"),
	}}.collect(t, "")
	site.want(0, "render")
	for _, c := range []struct{ quarter, heading, want string }{
		{"2026-Q2", "New flakes", "mended"},
		{"2026-Q2", "Fixed", "deleted old returned"},
		{"2026-Q2", "Skipped or retried, but not fixed", ""},
		{"2026-Q3", "New flakes", "new returned"},
		{"2026-Q3", "Fixed", "mended"},
		{"2026-Q3", "Skipped or retried, but not fixed", "retried skipped"},
		{"2026-Q4", "Fixed", ""},
		{"2026-Q4", "Skipped or retried, but not fixed", "later"},
	} {
		if got := strings.Join(testsIn(site.section("quarters/"+c.quarter+".md", c.heading)), " "); got != c.want {
			t.Errorf("%s, %s: got %q, want %q", c.quarter, c.heading, got, c.want)
		}
	}
	site.says("quarters/2026-Q2.md", "# 2026-Q2: 1 April to 30 June 2026", "! only part of this quarter", "There are no earlier builds")
	site.says("quarters/2026-Q3.md", "first failure to its last: 48 days.", "came back")
	site.says("trends.md", "at least 28 days")
	site.says("quarters/2026-Q4.md", "# 2026-Q4: 1 to 20 October 2026", "only part of this quarter")

	// What came later changes nothing that a past quarter says.
	site.want(0, "render", "--as-of", "2026-09-30", "--output", "public-then")
	for _, heading := range []string{"New flakes", "Fixed", "Skipped or retried, but not fixed", "Platforms"} {
		then := withoutBuildLinks(site.section("../public-then/quarters/2026-Q3.md", heading))
		if now := withoutBuildLinks(site.section("quarters/2026-Q3.md", heading)); now != then {
			t.Errorf("%s was\n%s\nand is\n%s", heading, then, now)
		}
	}
}

func TestTrendsSaysWhetherItIsGettingBetter(t *testing.T) {
	testenv.Slow(t)
	both := func(q2, q3 string) string { return days(q2Days, q2) + days(q3Days, q3) }
	steady := both(oneIn(13), oneIn(13))
	for name, c := range map[string]struct {
		farm letters
		want []string
	}{
		"a fix": {
			letters{linux: {"a": both(oneIn(4), "."), "b": steady}},
			[]string{"Better. Builds turned red by flakes in 2026-Q3", "7.6% (28 of 368 builds). In 2026-Q2: ", "! Skipped flaky"},
		},
		"a skip": {
			letters{linux: {"a": both(oneIn(4), "-"), "b": steady}},
			[]string{
				"No clear change.", "flaky tests were skipped",
				"Skipping 1 flaky test lowered this figure. For the other tests, it went from 7.7% to 7.6%.",
			},
		},
		"a skip that ended before the quarter did": {
			letters{linux: {"a": days(q2Days, oneIn(4)) + days(85, "s") + days(7, oneIn(4)), "b": steady}},
			[]string{"No clear change.", "Skipping 1 flaky test lowered this figure."},
		},
		"a skip and a fix": {
			letters{linux: {"a": both(oneIn(4), "-"), "b": both(oneIn(5), "."), "c": steady}},
			[]string{"Better.", "For the other tests, it went from"},
		},
		"a skip and a new flake": {
			letters{linux: {"a": both(oneIn(4), "-"), "b": both(".", oneIn(4))}},
			[]string{"Worse.", "For the other tests, it went from 0% to 25%."},
		},
		"a fixed test that was deleted": {
			letters{linux: {"a": days(q2Days, oneIn(4)) + days(60, ".") + days(32, "-"), "b": steady}},
			[]string{"Better.", "! Skipped flaky"},
		},
		"a rise": {letters{linux: {"a": both(oneIn(13), oneIn(4))}}, []string{"Worse."}},
		"a flaky builder that went": {
			letters{linux: {"a": steady}, "windows-arm64": {"a": days(q2Days, oneIn(3))}},
			[]string{"No clear change.", "On the 1 builder that ran in both periods"},
		},
		"one quarter": {
			letters{linux: {"a": days(20, oneIn(3)) + days(20, ".")}},
			[]string{"Better.", "from 21 April to 10 May 2026", "From 1 to 20 April 2026"},
		},
		"three days of a new quarter": {
			letters{linux: {"a": steady + days(3, oneIn(2))}}, []string{"No clear change.", "flakes in 2026-Q3", "In 2026-Q2"},
		},
		"a few days": {letters{linux: {"a": days(5, oneIn(3))}}, []string{"Too few builds to tell."}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := c.farm.collect(t, "")
			site.want(0, "render")
			site.says("trends.md", c.want...)
		})
	}
}

func TestAWeeksHeadlineOwnsUpToSkipping(t *testing.T) {
	// 2026-W18 starts on day 26.
	site := letters{linux: {"a": days(26, oneIn(2)) + days(7, "s"), "b": days(33, oneIn(14))}}.collect(t, "")
	site.want(0, "render")
	site.says("index.md", "Skipping 1 flaky test lowered this figure.", "! better than before")
	for _, page := range []string{"weeks/2026-W18.md", "weeks/2026-W18.digest.md"} {
		site.says(page, "The week before: 50% (14 of 28 builds). Skipping 1 flaky test lowered this figure.", "**No clear change.**")
	}
}

func TestAFewBuildsAreNotCompared(t *testing.T) {
	site := letters{linux: {"a": days(12, oneIn(3)) + ".r"}}.collect(t, "")
	site.want(0, "render")
	site.says("weeks/2026-W15.md", "**No clear change.**")
	site.says("weeks/2026-W16.md", "**Too few builds to tell.**", "! The week before:")
}

func TestAWrittenPageKeepsThePathOfANewerOne(t *testing.T) {
	site := letters{linux: {"a": days(20, oneIn(5))}}.collect(t, "")
	site.write("content/quarters/2026-Q2.md", "# Our quarter")
	site.write("content/quarters/plans.md", "# Our plans")
	site.want(0, "render")
	site.says("quarters/2026-Q2.html", "Our quarter", "! turned red")
	site.says("quarters/plans.html", "Our plans")
}
