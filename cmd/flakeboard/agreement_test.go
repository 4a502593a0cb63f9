package main

import (
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"flakeboard/internal/dev/testenv"
)

func TestPagesAgreeWithEachOtherAndTheExports(t *testing.T) {
	testenv.Slow(t)
	const seeds = uint64(4)
	for _, shape := range historyShapes() {
		for seed := range seeds {
			t.Run(fmt.Sprint(shape.name, " ", seed), func(t *testing.T) {
				t.Parallel()
				site := readPages(newVariedHistory(shape, seed).site(t, ""))
				site.checkWords()
				site.checkCutLists()
				site.checkWeeks()
				site.checkTests()
				site.checkCauses()
				site.checkIssues()
			})
		}
	}
}

// sitePages holds a site's Markdown by path, with links from its root and without escapes.
type sitePages struct {
	*testSite
	pages map[string]string
}

func readPages(site *testSite) sitePages {
	s := sitePages{site, map[string]string{}}
	plainText := strings.NewReplacer(`\`, "", "\u2060", "", "https://example.org/flakes/", "")
	if err := fs.WalkDir(os.DirFS(site.path("public")), ".", func(path string, _ fs.DirEntry, err error) error {
		if name, isPage := strings.CutSuffix(path, ".md"); isPage {
			s.pages[name+".html"] = plainText.Replace(site.read("public/" + path))
		}
		return err
	}); err != nil {
		site.t.Fatal(err)
	}
	return s
}

// linkedRows gives the rows of the first list or table in some text.
func linkedRows(text string) (rows []string) {
	for line := range strings.Lines(text) {
		switch {
		case strings.HasPrefix(line, "| ---"), strings.HasPrefix(line, "| --:"):
			rows = nil // That was the heading.
		case strings.HasPrefix(line, "| "), strings.HasPrefix(line, "- "):
			rows = append(rows, line)
		case len(rows) > 0:
			return rows
		}
	}
	return rows
}

func firstTarget(row string) string {
	_, rest, _ := strings.Cut(row, "](")
	target, _, _ := strings.Cut(rest, ")")
	return target
}

func number(text string) int {
	n, _ := strconv.Atoi(strings.ReplaceAll(text, ",", ""))
	return n
}

// wholeList gives the rows under a heading, by way of "see all" where the page cuts them short.
func (s sitePages) wholeList(page, heading string) []string {
	_, text, _ := strings.Cut(s.pages[page], "# "+heading+"\n")
	text, _, _ = strings.Cut(text, "\n#")
	if _, link, isCut := strings.Cut(text, "[See all"); isCut {
		text = s.pages[firstTarget(link)]
	}
	return linkedRows(text)
}

func (s sitePages) checkWords() {
	untrue := regexp.MustCompile(`(?i)this week|so far|today|right now|in progress|\b0 of 0\b|NaN|%!|<nil>|Jan 0001|unknown-unknown`)
	for path, text := range s.pages {
		if found := untrue.FindString(text); found != "" && path != "reading-the-numbers.html" {
			s.t.Errorf("%s says %q", path, found)
		}
	}
}

func (s sitePages) checkCutLists() {
	cut := regexp.MustCompile(`((?:[|-] .*\n)+)\nThe first ([\d,]+) of ([\d,]+)\b.*\[See all [\d,]+\]\((.*?)\)`)
	for path, text := range s.pages {
		for _, found := range cut.FindAllStringSubmatch(text, -1) {
			shown, whole := linkedRows(found[1]), linkedRows(s.pages[found[4]])
			if len(shown) != number(found[2]) || len(whole) != number(found[3]) ||
				!slices.EqualFunc(shown, whole[:len(shown)], func(a, b string) bool { return firstTarget(a) == firstTarget(b) }) {
				s.t.Errorf("%s has\n%s\nand that list is\n%s", path, found[0], s.pages[found[4]])
			}
		}
	}
}

func (s sitePages) checkWeeks() {
	hit, red, builds := map[string]int{}, map[string]int{}, map[string]int{}
	for _, row := range s.table("platforms") {
		for _, period := range []string{row["week"], ""} {
			hit[period] += number(row["hit"])
			red[period] += number(row["red"])
			builds[period] += number(row["builds"])
		}
	}
	for week := range builds {
		text := s.pages["weeks/"+week+".html"]
		if week == "" {
			_, text, _ = strings.Cut(s.pages["trends.html"], "## All time")
		}
		if hit[week] == 0 {
			continue
		}
		// The lead figure counts red builds ("3 of 20 builds") or flaky failures ("31 in 20 builds").
		lead := regexp.MustCompile(`([\d,]+) (of|in) ([\d,]+) build`).FindStringSubmatch(text)
		if lead == nil || number(lead[3]) != builds[week] ||
			lead[2] == "of" && number(lead[1]) != red[week] || lead[2] == "in" && number(lead[1]) < hit[week] {
			s.t.Errorf("week %q leads with %q, and the export has %d builds, %d hit and %d red", week, lead, builds[week], hit[week], red[week])
		}
	}
}

func (s sitePages) checkTests() {
	flaky, failures := map[string]int{}, map[string]int{}
	for _, row := range s.table("failures") {
		if row["verdict"] == "flaky" {
			failures[row["test"]]++
		}
	}
	for _, row := range s.table("tests") {
		if n := number(row["flaky"]); n > 0 {
			flaky[row["page"]] += n
			failures[row["test"]] -= n
		}
	}
	for test, left := range failures {
		if left != 0 {
			s.t.Errorf("%s has %d more flaky failures than flaky runs", test, left)
		}
	}
	rows := s.wholeList("tests/index.html", "Tests")
	if len(rows) != len(flaky) {
		s.t.Errorf("%d tests are listed, and %d exported", len(rows), len(flaky))
	}
	headline := regexp.MustCompile(`\| (\w+) \|(?: .[·▁-█]+. \|)? ([\d.<]+%) \(([\d,]+ of [\d,]*\d)`)
	for _, row := range rows {
		page := firstTarget(row)
		listed, own := headline.FindStringSubmatch(row), headline.FindStringSubmatch(s.pages[page])
		if listed == nil || own == nil || !slices.Equal(listed[1:], own[1:]) {
			s.t.Errorf("%s says %q, and the list %s", page, own, row)
			continue
		}
		badge := s.read("public/badges/" + strings.TrimSuffix(page, "html") + "svg")
		if isOver := slices.Contains([]string{"fixed", "disabled", "broken"}, own[1]); isOver && !strings.Contains(badge, own[1]) ||
			!isOver && !strings.Contains(badge, own[2]) {
			s.t.Errorf("%s says %q, and its badge %s", page, own[0], badge)
		}
	}
}

func (s sitePages) checkCauses() {
	failures, tracked := map[string]int{}, map[string]bool{}
	for _, row := range s.table("failures") {
		if (row["cause"] != "") != (row["verdict"] == "flaky") {
			s.t.Errorf("a failure is %v", row)
		}
		failures[row["cause"]]++
	}
	pageOf, ranked := map[string]string{}, 0
	for _, row := range s.table("causes") {
		if failures[row["cause"]] != number(row["flaky"]) {
			s.t.Errorf("%d failures have the cause %v", failures[row["cause"]], row)
		}
		if pageOf[row["cause"]], tracked[row["page"]] = row["page"], row["issue"] != ""; row["summary"] == "false" {
			ranked++
		}
	}
	if rows := s.wholeList("causes/index.html", "Causes"); len(rows) != ranked {
		s.t.Errorf("%d causes are listed, and %d exported", len(rows), ranked)
	}
	var drafted, listed []string
	for _, row := range s.table("drafts") {
		if row["issue"] == "" {
			drafted = append(drafted, pageOf[row["cause"]])
		}
	}
	for _, row := range s.wholeList("index.html", "Causes with no issue") {
		if listed = append(listed, firstTarget(row)); tracked[firstTarget(row)] {
			s.t.Errorf("a tracked cause is said to have no issue: %s", row)
		}
	}
	if !slices.Equal(drafted, listed) {
		s.t.Errorf("%v have drafts, and %v have no issue", drafted, listed)
	}
}

func (s sitePages) checkIssues() {
	answers := map[string]string{
		"held": "**The fix held.**", "too early": "**Too early to tell.**", "still failing": "**Still failing.**",
		"disabled": "**Hidden, not fixed.**", "masked": "**Hidden, not fixed.**", "broken": "**The test is broken.**",
	}
	listed := func(heading, page string) bool {
		return slices.ContainsFunc(s.wholeList("index.html", heading), func(row string) bool { return firstTarget(row) == page })
	}
	for _, row := range s.table("issues") {
		page, fix := s.pages[row["page"]], row["fix"]
		if !strings.Contains(page, answers[fix]) {
			s.t.Errorf("the export says %q, and the page\n%s", fix, page)
		}
		if listed("Open, but no longer failing", row["page"]) != strings.Contains(page, "**Open, but gone quiet.**") {
			s.t.Errorf("the list of quiet issues disagrees with\n%s", page)
		}
		if listed("Closed, but still failing", row["page"]) && fix != "still failing" && fix != "masked" && fix != "broken" {
			s.t.Errorf("this is listed as still failing:\n%s", page)
		}
		// The story of a test is in its name.
		if fix == "held" && strings.Contains(row["tests"], "_broken_") || strings.Contains(page, "**Open, but gone quiet.**") &&
			regexp.MustCompile(`_(broken|skipped|deleted)_`).MatchString(row["tests"]) {
			s.t.Errorf("a test that is broken or not run is said to be well:\n%s", page)
		}
	}
}
