package render

import (
	"encoding/xml"
	"errors"
	"maps"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"

	"flakeboard/internal/config"
	"flakeboard/internal/history"
	"flakeboard/internal/site/view"
)

const withAddresses = "base_url = \"" + baseURL + "\"\n[tracker]\nurl = \"https://example.org/kiln\""

func TestPagesTellWhatWasPlanted(t *testing.T) {
	site := newFarm(t, withAddresses).render()
	site.has("index.md", "# Flaky tests from 23 Mar to 10 Apr 2026: no clear change", "5.9% (9 of 152 builds)", "2026-W15", "## Still broken",
		"Kiln :: Parse/broken.test", "Kiln :: Cache/unmended.test is flaky")
	site.has("tests/kiln-net-bind-*.md", "on windows-arm64 only. Rate: 12% (13 of 104 runs, 16 Mar to 10 Apr 2026)",
		"12% (20 of 160", "0% (0 of 160",
		"20 flaky failures on windows-arm64", socketOutput, "builds/kiln-arm64-windows/154.html#test-", "| 13 (13 hours lost")
	site.has("tests/kiln-cache-mended-*.md", "Fixed. It was flaky on", "[\\#11]("+baseURL+"issues/11.html)", "The fix held.", "! Report it")
	site.has("issues/11.md", "**The fix held.** The test has passed 105 runs since its last flake.",
		"| Rate before closing | Last flake |", "| 25% (14 of 55) |", "15 Mar 2026")
	site.has("issues/12.md", "**Still failing.**", "linked by name")
	site.has("charts/issues/11.rate.svg", ">opened<", ">#11 closed<")
	site.has("badges/issues/11.svg", "fix held")
	site.has("platforms/linux-x86_64.md", "No test flaked in 160 builds from 2 Mar to 10 Apr 2026.")
	site.has("weeks/2026-W11.md", "9 to 15 March 2026", "weeks/2026-W10.html", "weeks/2026-W12.html", "! not over", "! broken.test")
	site.has("weeks/2026-W15.md", "The week is not over", "broken.test", "not yet")
	site.has("data/search.js", `["Kiln :: Parse/sound.test","320 runs, no failure"`)
	site.has("data/tests.csv", "Kiln :: Net/bind.test,windows-arm64")
}

// causeOf returns the page of the cause to which a test's page leads.
func (p published) causeOf(glob string) string {
	p.t.Helper()
	return regexp.MustCompile(`causes/[0-9a-f]+\.html`).FindString(p.files[p.find(glob)])
}

func TestOneReportCoversTheTestsThatFlakeAlike(t *testing.T) {
	site := newFarm(t, withAddresses).render()
	link := regexp.MustCompile(`href="(https://example.org/kiln/issues/new[^"]*)"`).FindStringSubmatch(site.files[site.causeOf("tests/kiln-net-listen-*.html")])
	if link == nil {
		t.Fatal("no link opens a new issue")
	}
	address, err := url.Parse(html.UnescapeString(link[1]))
	must(t, err)
	if title := address.Query().Get("title"); !strings.HasPrefix(title, "could not bind the listening socket: address already in use (2 flaky tests on windows-arm64") {
		t.Errorf("title %q", title)
	}
	for _, want := range []string{"Net/bind.test", "Net/listen.test", "12% (13 of 104)", "2 Mar 2026", "https://ci.example.org/builds/154", socketOutput} {
		if body := address.Query().Get("body"); !strings.Contains(body, want) {
			t.Errorf("the report lacks %q:\n%s", want, body)
		}
	}
}

func TestMarkdownAndFeedWorkElsewhere(t *testing.T) {
	site := newFarm(t, withAddresses).render()
	relative := regexp.MustCompile(`\]\([^h][^)]*\)|` + "```(chart|table)")
	for file, text := range site.files {
		if found := relative.FindString(text); found != "" && (path.Ext(file) == ".md" || file == view.FeedPath) {
			t.Errorf("%s has %s", file, found)
		}
	}
	if digest := site.files["weeks/2026-W12.digest.md"]; len(digest) > 4000 || !strings.Contains(digest, "| Cause | Status |") {
		t.Errorf("digest of %d bytes:\n%s", len(digest), digest)
	}
	var feed atomFeed
	must(t, xml.Unmarshal([]byte(site.files[view.FeedPath]), &feed))
	if len(feed.Entries) != 6 {
		t.Fatalf("%d entries for 6 weeks", len(feed.Entries))
	}
	if entry := feed.Entries[1]; entry.Link.Href != baseURL+"weeks/2026-W14.html" || !strings.Contains(entry.Content.HTML, `<a href="`+baseURL+"tests/") {
		t.Errorf("entry %+v", entry)
	}
}

func TestHostileTextStaysText(t *testing.T) {
	s := newHostileFarm(t)
	site := s.render()
	if entries, err := os.ReadDir(s.dir); err != nil || slices.ContainsFunc(entries, func(e os.DirEntry) bool { return strings.Contains(e.Name(), marker) }) {
		t.Errorf("a file was written outside the site: %v %v", entries, err)
	}
	for file, text := range site.files {
		if strings.HasPrefix(file, "assets/") || strings.HasPrefix(file, "data/") {
			continue
		}
		if strings.ContainsAny(text, "\x1b\u202e") {
			t.Errorf("%s has a control code", file)
		}
		for node := range site.document(file).Descendants() {
			if isInjected(node) {
				t.Errorf("%s: text became <%s %v>", file, node.Data, node.Attr)
			}
			if path.Ext(file) == ".md" && mentionsSomeone(node) {
				t.Errorf("%s would notify someone: %.200q", file, node.Data)
			}
		}
	}
	for _, file := range []string{"index.html", "index.md", "tests/index.md", "sources.md", "weeks/2026-W10.digest.md", "charts/trends.heatmap.svg"} {
		if !slices.ContainsFunc(slices.Collect(site.document(file).Descendants()), func(node *html.Node) bool {
			return node.Type == html.TextNode && strings.Contains(node.Data, "]]> &amp; שלום")
		}) {
			t.Errorf("%s does not show the name as it is", file)
		}
	}
}

func isInjected(node *html.Node) bool {
	content := ""
	if node.FirstChild != nil {
		content = node.FirstChild.Data
	}
	return node.Type == html.ElementNode && (attribute(node, "onerror") != "" || attribute(node, "src") == "x" ||
		node.Data == "script" && strings.HasPrefix(content, "window.hacked") || node.Data == "strong" && content == "e" || node.Data == "h1" && content == "i")
}

func mentionsSomeone(node *html.Node) bool {
	for parent := range node.Ancestors() {
		if parent.Data == "code" || parent.Data == "a" {
			return false
		}
	}
	return node.Type == html.TextNode && (strings.Contains(node.Data, "@user1") || strings.Contains(node.Data, "#99"))
}

func TestThinHistoriesSayWhatToDoNext(t *testing.T) {
	sound, failing := plannedTest{"a", "", false, never}, plannedTest{"b", socketOutput, false, every(1, 0, 1)}
	untested := buildsOf("linux", 1)
	untested[0].Steps = nil
	tries := buildsOf("linux", 20, plannedTest{"c", socketOutput, true, every(5, 1, 20)})
	for _, build := range tries {
		build.Change = "pull/" + build.Number
	}
	for name, c := range map[string]struct {
		builds []*history.Build
		issues []history.Issue
		want   []string
	}{
		"empty store":   {want: []string{"# No builds yet", "flakeboard inspect", "! %"}},
		"one build":     {builds: buildsOf("linux", 1, sound, failing), want: []string{"0% (0 of 1 build)", "No flakes found"}},
		"no tests":      {builds: untested, want: []string{"No test results", "flakeboard inspect"}},
		"try builds":    {builds: tries, want: []string{"4 in 20 builds"}},
		"no flakes":     {builds: buildsOf("linux", 60, sound), want: []string{"No failure in 60 builds", "flakeboard build"}},
		"issues, alone": {issues: []history.Issue{flakeReport(5, "Kiln :: Net/bind.test", 0)}, want: []string{"# 1 test reported as flaky", "| windows", "Net/bind.test", "! %"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, "")
			s.fill(c.builds, c.issues)
			site := s.render()
			site.has("index.md", c.want...)
			for file, text := range site.files {
				if found := regexp.MustCompile(`NaN|Inf\b|%!|<nil>|Jan 0001|0001-01|no value`).FindString(text); found != "" && !strings.HasPrefix(file, "assets/") && !strings.HasPrefix(file, "data/gate/") {
					t.Errorf("%s has %q", file, found)
				}
			}
		})
	}
}

func TestGapsAndSilenceAreShown(t *testing.T) {
	test := plannedTest{"a", socketOutput, true, every(5, 1, 200)}
	week := 7 * buildsADay
	s := newSite(t, "")
	s.fill(append(slices.Delete(buildsOf("busy", 4*week, test), week, 2*week), buildsOf("stopped", week, test)...), nil,
		history.Omission{Source: "results", Subject: "cut.xml", Reason: "it ends in mid-tag"})
	site := s.render()
	site.has("index.md", "): [stopped](builders/stopped.html)", "could not be read](sources.html#left-out): 1.")
	site.has("sources.md", "| left out | results | `cut.xml` | it ends in mid-tag |")
	site.has("weeks/2026-W11.md", "No build finished its tests.")
	if points := strings.Count(site.files["charts/trends.rate.svg"], "<circle"); points != 3 {
		t.Errorf("%d points for 3 weeks with builds", points)
	}
}

func TestABreakThatIsNoLongerRunIsStale(t *testing.T) {
	sound, deleted := plannedTest{"sound", "", false, never}, plannedTest{"deleted", socketOutput, false, func(build int) bool { return build > 15 }}
	s := newSite(t, "")
	s.fill(append(buildsOf("linux", 26, sound, deleted), buildsOf("linux", 100, sound)[26:]...), nil)
	site := s.render()
	site.has("weeks/2026-W10.md", "`deleted`", "not yet")
	site.has("index.md", "Still broken", "no longer run")
	site.has("tests/deleted.md", "| Broken, and no longer run on | linux", "! Still broken on")
}

func TestOutputCanBeKeptOffTheSite(t *testing.T) {
	s := newFarm(t, withAddresses+"\n[failure_output]\npublish = false")
	issue := flakeReport(13, "Kiln :: Parse/sound.test", 0)
	issue.Posts[0].Text += "\n```\n" + socketOutput + "\n```"
	s.fill(nil, []history.Issue{issue})
	for file, text := range s.render().files {
		if strings.Contains(text, "listening") || strings.Contains(text, "expected an expression") {
			t.Errorf("%s shows output", file)
		}
	}
}

func TestTheSameInputGivesTheSameBytes(t *testing.T) {
	s := newFarm(t, withAddresses)
	if first, second := s.render(), newFarm(t, withAddresses).render(); !maps.Equal(first.files, second.files) {
		t.Error("two sites of the same history differ")
	}
	summary, err := s.try(Options{})
	must(t, err)
	if summary.Written+summary.Removed > 0 || len(summary.Worst) == 0 || summary.Worst[0].Test != "Kiln :: Net/bind.test" {
		t.Errorf("a second render: %+v", summary)
	}
	if said := strings.Contains(s.log.String(), "static"); said != summary.StaticCharts {
		t.Errorf("static charts: %v, but the log is %q", summary.StaticCharts, &s.log)
	}
}

func TestAReplayHasAFolderOfItsOwn(t *testing.T) {
	s := newFarm(t, "")
	day := firstMonday.AddDate(0, 0, 9)
	_, err := s.try(Options{AsOf: day, Output: s.path("public")})
	if _, ok := errors.AsType[*config.Error](err); !ok {
		t.Errorf("a replay into today's folder: %v", err)
	}
	_, err = s.try(Options{AsOf: day, Output: s.path("then")})
	must(t, err)
	site := readPublished(t, s.path("then"))
	site.crawl()
	site.has("index.html", "11 Mar 2026, 19:00 UTC", "2026-W11", "! 2026-W12")
	site.has("issues/11.md", "Open, and still flaky")
}

func TestAShortHistoryIsChartedByDay(t *testing.T) {
	builds := buildsOf("linux", 10*buildsADay, plannedTest{"a", socketOutput, true, every(buildsADay, 1, 8*buildsADay)})
	s := newSite(t, "")
	s.fill(slices.Delete(builds, 2*buildsADay, 3*buildsADay), nil)
	site := s.render()
	for file, latest := range map[string]string{
		"charts/trends.rate.svg": "0.0 (0 in 4 builds)", "charts/tests/a.rate.svg": "0% (0 of 4)", "charts/builders/linux.rate.svg": "0.0 (0 in 4 builds)",
	} {
		site.has(file, ", by day", "Latest: "+latest+" in 11 Mar 2026")
		if points := strings.Count(site.files[file], "<circle"); points != 9 {
			t.Errorf("%s has %d points for 9 days with builds", file, points)
		}
	}
	site.has("charts/trends.failures.svg", "7 flaky from 2 to 11 Mar 2026")
	site.has("charts/weeks/2026-W10.rate.svg", "Latest: 0.25 (1 in 4 builds) in 8 Mar 2026")
}

func TestASparseHistoryIsChartedByFourWeeks(t *testing.T) {
	builds := buildsOf("linux", 24*7*buildsADay, plannedTest{"a", socketOutput, true, every(8*7*buildsADay, 0, 1000)})
	s := newSite(t, "")
	s.fill(slices.DeleteFunc(builds, func(b *history.Build) bool { return b.Start.Weekday() != time.Monday || b.Start.Hour() > 0 }), nil)
	s.render().has("charts/tests/a.rate.svg", ", by four weeks", "Highest: 25% (1 of 4) in 2026-W10 to 2026-W13")
}

func TestAReportSaysThatAFlakeGotWorse(t *testing.T) {
	s := newSite(t, "")
	s.fill(buildsOf("linux", 400, plannedTest{"a", socketOutput, true, func(build int) bool { return build%40 == 1 || build > 350 && build%2 == 1 }}), nil)
	site := s.render()
	if _, report, _ := strings.Cut(site.files["tests/a.md"], "## Report it"); !strings.Contains(report, "getting worse") ||
		!strings.Contains(report, "2.6% (9 of 351)") || !strings.Contains(report, "51% (25 of 49)") {
		t.Errorf("the report:\n%s", report)
	}
}

func TestAnIssueNamesALinkedBuildByItsBuilder(t *testing.T) {
	builds := buildsOf("kiln-linux", 20, plannedTest{"a", socketOutput, true, every(5, 1, 20)})
	for _, build := range builds {
		build.URL = "https://ci.example.org/#/builders/5/builds/" + build.Number
	}
	issue := flakeReport(3, "a", 0)
	issue.Posts[0].Text += " See https://ci.example.org/#/builders/5/builds/7 and https://ci.example.org/#/builders/6/builds/7"
	s := newSite(t, "")
	s.fill(builds, []history.Issue{issue})
	s.render().has("issues/3.md", "[kiln-linux 7](", "[build 7 of builder 6](")
}

func TestALongNameLeavesTheVerdictInSight(t *testing.T) {
	name := "long" + strings.Repeat("x", 2000) + "end"
	s := newSite(t, "")
	s.fill(buildsOf("linux", 20, plannedTest{name, socketOutput, true, every(5, 1, 20)}), nil)
	s.render().has("tests/*-*.md", "x…\n\nFlaky", "## Full name\n\n```text\n"+name+"\n```")
}

func TestHoursAreLeftOutWhereBuildsHaveNoDuration(t *testing.T) {
	builds := buildsOf("linux", 100, plannedTest{"a", socketOutput, false, every(9, 1, 100)})
	for _, build := range builds {
		build.Duration = 0
	}
	s := newSite(t, "")
	s.fill(builds, nil)
	s.render().has("index.md", "Builds turned red", "! Hours")
}
