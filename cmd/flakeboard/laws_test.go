package main

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// lawOwners gives two owners the tests of several fates.
const lawOwners = `
[[test]]
name = "test_*ed_*"
owner = "@red"
[[test]]
name = "test_broken_*"
owner = "@blue"
`

// lawSite is the site of a random history, beside what really happened in that history.
type lawSite struct {
	sitePages
	*variedHistory
	tests, failures, causes, events []map[string]string
}

func TestTheLawsHoldOnTroubledHistories(t *testing.T) {
	t.Parallel()
	seeds, shapes := uint64(4), troubledShapes()
	if testing.Short() {
		seeds, shapes = 1, shapes[:1]
	}
	for _, shape := range shapes {
		for seed := range seeds {
			t.Run(fmt.Sprint(shape.name, " ", seed), func(t *testing.T) {
				t.Parallel()
				history := newVariedHistory(shape, seed)
				site := history.site(t, lawOwners)
				s := lawSite{readPages(site), history, site.table("tests"), site.table("failures"), site.table("causes"), site.table("events")}
				for name, law := range map[string]func(lawSite){
					"first and last seen cover every flake":     lawSite.checkSeen,
					"a set is fixed exactly when its tests are": lawSite.checkFixedSets,
					"a fix needs real passes":                   lawSite.checkFixesHavePasses,
					"only a pass ends a break":                  lawSite.checkBreaks,
					"new is at most 13 weeks old":               lawSite.checkNew,
					"quarters count their events":               lawSite.checkQuarterEvents,
					"weeks and owners list their events":        lawSite.checkChangeLists,
					"a published path keeps working":            lawSite.checkEarlierPaths,
					"all readers agree":                         lawSite.checkReadersAgree,
				} {
					t.Run(name, func(t *testing.T) {
						own := s
						own.testSite = &testSite{t, site.dir}
						law(own)
					})
				}
			})
		}
	}
}

// where returns the rows that have some values, given as pairs of a column and a value.
func where(rows []map[string]string, pairs ...string) []map[string]string {
	return slices.DeleteFunc(slices.Clone(rows), func(row map[string]string) bool {
		for pair := range slices.Chunk(pairs, 2) {
			if row[pair[0]] != pair[1] {
				return true
			}
		}
		return false
	})
}

// valuesOf returns a column's values in rising order, each once, and without the empty value.
func valuesOf(rows []map[string]string, column string) []string {
	values := map[string]bool{}
	for _, row := range rows {
		values[row[column]] = true
	}
	delete(values, "")
	return slices.Sorted(maps.Keys(values))
}

// some fails the test if there are no rows, because a law would then hold without being tried.
func (s lawSite) some(rows []map[string]string) []map[string]string {
	s.t.Helper()
	if len(rows) == 0 {
		s.t.Fatal("the history has no case of this law")
	}
	return rows
}

func (s lawSite) parseTime(text string) time.Time {
	s.t.Helper()
	moment, err := time.Parse(time.RFC3339, text)
	if err != nil {
		s.t.Fatal(err)
	}
	return moment
}

// figure returns a figure of the first table on a page.
func (s sitePages) figure(page, heading string) string {
	_, table, _ := strings.Cut(s.pages[page], "\n|")
	lines := strings.Split(table, "\n")
	if column := slices.Index(strings.Split("|"+lines[0], "|"), " "+heading+" "); column >= 0 {
		return strings.TrimSpace(strings.Split(lines[2], "|")[column])
	}
	return ""
}

func (s lawSite) flakes(pairs ...string) []map[string]string {
	return where(s.failures, append(pairs, "verdict", "flaky")...)
}

func (s lawSite) checkSeen() {
	want := func(row map[string]string, flakes []map[string]string) {
		if times := valuesOf(flakes, "time"); len(times) > 0 && (row["first_seen"] != times[0] || row["last_seen"] != slices.Max(times)) {
			s.t.Errorf("%v flaked from %s to %s", row, times[0], slices.Max(times))
		}
	}
	for _, row := range s.some(s.causes) {
		want(row, s.flakes("cause", row["cause"]))
	}
	for _, row := range s.tests {
		want(row, s.flakes("test", row["test"], "platform", row["platform"]))
		if times := valuesOf(s.flakes("test", row["test"]), "time"); len(times) > 0 {
			for heading, moment := range map[string]string{"First seen": times[0], "Last seen": slices.Max(times)} {
				if got, day := s.figure(row["page"], heading), s.parseTime(moment).Format("2 Jan 2006"); !strings.Contains(got, day) {
					s.t.Errorf("%s: %s is %q, want %s", row["page"], heading, got, day)
				}
			}
		}
	}
}

// statusesOf returns a test's statuses on its platforms.
func (s lawSite) statusesOf(test string) []string {
	return valuesOf(where(s.tests, "test", test), "status")
}

func (s lawSite) isFixed(test string) bool {
	return slices.Equal(s.statusesOf(test), []string{"fixed"})
}

func (s lawSite) checkFixedSets() {
	for _, cause := range s.some(s.causes) {
		tests := valuesOf(s.flakes("cause", cause["cause"]), "test")
		if !slices.ContainsFunc(tests, func(test string) bool { return !s.isFixed(test) }) && cause["status"] != "fixed" {
			s.t.Errorf("every test of this cause is fixed: %v", cause)
		}
	}
	fixedCauses := valuesOf(where(s.causes, "status", "fixed"), "cause")
	for _, test := range valuesOf(s.flakes(), "test") {
		hasLiveCause := slices.ContainsFunc(valuesOf(s.flakes("test", test), "cause"), func(c string) bool { return !slices.Contains(fixedCauses, c) })
		// A test may break in another way after its flake was fixed.
		if !hasLiveCause && !s.isFixed(test) && !slices.Contains(s.statusesOf(test), "broken") {
			s.t.Errorf("every cause of %s is fixed, but the test is %v", test, s.statusesOf(test))
		}
	}
	for _, issue := range s.table("issues") {
		// An issue that names a platform is only about that platform.
		rows := where(s.tests, "test", issue["tests"])
		if strings.Contains(issue["title"], "Windows") {
			rows = where(rows, "platform", "windows-arm64")
		}
		isFixed := slices.Equal(valuesOf(rows, "status"), []string{"fixed"})
		if issue["fix"] == "held" && !isFixed || issue["fix"] == "still failing" && isFixed {
			s.t.Errorf("%v is about a test that is %v", issue, valuesOf(rows, "status"))
		}
	}
}

func (s lawSite) checkFixesHavePasses() {
	for _, event := range s.some(where(s.events, "kind", "fixed")) {
		flakes, shown := s.flakes("test", event["test"]), s.parseTime(event["time"])
		// The last flake is at "after". Three builds is how long it takes to notice that a test no longer runs.
		from := s.parseTime(event["after"])
		isProof := func(r variedResult) bool {
			at := s.timeOf(r.build)
			return r.test == event["test"] && r.status == "pass" && at.After(from) && !at.After(shown) &&
				shown.Sub(at) <= 3*s.every && len(where(flakes, "builder", r.builder)) > 0
		}
		if !slices.ContainsFunc(s.results, isProof) {
			s.t.Errorf("the test was not passing on any builder where it had flaked: %v", event)
		}
	}
	for _, test := range valuesOf(s.tests, "test") {
		hasGoneOn := len(s.flakes("test", test+"_v2")) > 0
		if hasGoneOn && s.isFixed(test) {
			s.t.Errorf("%s is fixed, but flakes under a new name", test)
		}
	}
}

// openBreaks returns, for each test, the builders on which no real pass has followed a regression.
func (s lawSite) openBreaks() map[string][]string {
	lastPass := map[[2]string]int{}
	for _, r := range s.results {
		if r.status == "pass" || r.status == "flaky" {
			// A module has loaded if its test has run.
			lastPass[[2]string{strings.TrimSuffix(r.test, ".test_total"), r.builder}] = r.build + 1
		}
	}
	open := map[string][]string{}
	for _, row := range where(s.failures, "verdict", "regression") {
		test, builder := row["test"], row["builder"]
		if number(row["build"]) >= lastPass[[2]string{test, builder}] && !slices.Contains(open[test], builder) {
			open[test] = append(open[test], builder)
		}
	}
	return open
}

func platformOfBuilder(builder string) string { return strings.TrimSuffix(builder, "-asan") }

func (s lawSite) checkBreaks() {
	open := s.openBreaks()
	s.some(where(s.tests, "status", "broken"))
	for test, builders := range open {
		for _, builder := range builders {
			if len(where(s.tests, "test", test, "platform", platformOfBuilder(builder), "status", "broken")) == 0 {
				s.t.Errorf("%s has not passed on %s since it broke, but is %v", test, builder, s.statusesOf(test))
			}
		}
	}
	for _, row := range s.tests {
		isHere := func(builder string) bool { return platformOfBuilder(builder) == row["platform"] }
		if row["status"] == "broken" && !slices.ContainsFunc(open[row["test"]], isHere) {
			s.t.Errorf("this test has passed since its last regression: %v", row)
		}
		// A job's summary has no events.
		if strings.Contains(s.pages[row["page"]], "This is the summary of a job") {
			continue
		}
		broke, repaired := where(s.events, "test", row["test"], "kind", "broke"), where(s.events, "test", row["test"], "kind", "repaired")
		if (len(broke) > len(repaired)) != (len(open[row["test"]]) > 0) {
			s.t.Errorf("%s is broken on %v, with the events %v and %v", row["test"], open[row["test"]], broke, repaired)
		}
	}
}

func (s lawSite) checkNew() {
	const longest = 13 * 7 * 24 * time.Hour
	for _, row := range where(slices.Concat(s.tests, s.causes), "status", "new") {
		if s.timeOf(s.builds-1).Sub(s.parseTime(row["first_seen"])) > longest {
			s.t.Errorf("this is too old to be new: %v", row)
		}
	}
	for _, event := range where(s.some(s.events), "kind", "appeared") {
		if first := valuesOf(s.flakes("test", event["test"]), "time")[0]; s.parseTime(event["time"]).Sub(s.parseTime(first)) > longest {
			s.t.Errorf("this flake was first seen at %s: %v", first, event)
		}
	}
}

// wantListed compares the tests in a page's list with those of the wanted events, and returns their number.
func (s lawSite) wantListed(page, heading string, wanted func(event map[string]string, at time.Time) bool) int {
	var listed, exported []string
	for _, row := range s.wholeList(page, heading) {
		listed = append(listed, firstTarget(row))
	}
	for _, event := range s.events {
		if wanted(event, s.parseTime(event["time"])) {
			exported = append(exported, event["page"])
		}
	}
	slices.Sort(listed)
	if slices.Sort(exported); !slices.Equal(listed, exported) {
		s.t.Errorf("%s lists under %q\n%v\nand the events are\n%v", page, heading, listed, exported)
	}
	return len(exported)
}

func (s lawSite) checkQuarterEvents() {
	lists := []struct{ figure, heading, kinds string }{
		{"New flakes", "New flakes", "appeared returned"}, {"Fixed", "Fixed", "fixed"},
		{"Skipped or retried", "Skipped or retried, but not fixed", "hidden"},
	}
	quarters := s.wholeList("trends.html", "Quarters")
	if len(quarters) == 0 {
		s.t.Fatalf("no quarter is listed:\n%s", s.pages["trends.html"])
	}
	for _, row := range quarters {
		page := firstTarget(row)
		for i, list := range lists {
			events := s.wantListed(page, list.heading, func(event map[string]string, at time.Time) bool {
				return page == fmt.Sprintf("quarters/%d-Q%d.html", at.Year(), (at.Month()+2)/3) && strings.Contains(list.kinds, event["kind"])
			})
			own, inTrends := s.figure(page, list.figure), strings.Split(row, " | ")[3+i]
			if !strings.HasPrefix(own+" ", fmt.Sprint(events, " ")) || inTrends != fmt.Sprint(events) {
				s.t.Errorf("%s has %d events under %q, but says %q, and Trends says %q", page, events, list.heading, own, inTrends)
			}
		}
	}
}

func (s lawSite) checkChangeLists() {
	// "What is new" is about flaky tests, and leaves out what is no news.
	isChange := func(event map[string]string) bool {
		return event["kind"] != "repaired" && event["kind"] != "renamed" && len(s.flakes("test", event["test"])) > 0
	}
	weekOf := func(at time.Time) string {
		year, week := at.ISOWeek()
		return fmt.Sprintf("weeks/%d-W%02d.html", year, week)
	}
	weeks := map[string]bool{}
	for build := range s.builds {
		weeks[weekOf(s.timeOf(build))] = true
	}
	for page := range weeks {
		s.wantListed(page, "What is new", func(event map[string]string, at time.Time) bool { return weekOf(at) == page && isChange(event) })
	}

	owners := regexp.MustCompile(`owners/(\w+)-\w+\.html`).FindAllStringSubmatch(s.pages["owners/index.html"], -1)
	if len(owners) == 0 {
		s.t.Fatalf("no owner is listed:\n%s", s.pages["owners/index.html"])
	}
	for _, owner := range owners {
		// An owner's page covers the recent weeks, and gives their dates in a heading.
		_, lead, _ := strings.Cut(s.pages[owner[0]], "## Top causes, ")
		day, _, _ := strings.Cut(lead, " to ")
		from, err := time.Parse("2 Jan 2006", day+" 2024")
		if err != nil {
			s.t.Fatal(err)
		}
		s.wantListed(owner[0], "Status changes", func(event map[string]string, at time.Time) bool {
			return !at.Before(from) && isChange(event) && len(where(s.tests, "test", event["test"], "owner", "'@"+owner[1])) > 0
		})
	}
}

func (s lawSite) checkEarlierPaths() {
	for _, build := range []int{s.builds / 4, s.builds * 2 / 3} {
		day := s.timeOf(build).Format(time.DateOnly)
		s.want(0, "render", "--as-of", day, "--output", day)
		if err := fs.WalkDir(os.DirFS(s.path(day)), ".", func(path string, _ fs.DirEntry, err error) error {
			switch _, missing := os.Stat(s.path("public/" + path)); {
			case missing == nil, strings.HasPrefix(path, "data/search/"): // The search index is named after its content.
			case strings.HasPrefix(path, "lists/") && strings.HasSuffix(path, ".md"): // Only the page leads on.
			case strings.HasPrefix(path, "builds/"): // Only recent builds have a page. For the others, 404.html leads on.
			default:
				s.t.Errorf("%s was published on %s, and is gone", path, day)
			}
			return err
		}); err != nil {
			s.t.Fatal(err)
		}
	}
}
