package main

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"
)

// gridSite has one content page, with the "runs" table for some settings.
func gridSite(t *testing.T, settings string) *testSite {
	site := newTestSite(t, filesSite)
	site.write("content/grid.md", "# Grid\n\n```table\ndata = \"runs\"\n"+settings+"\n```\n")
	return site
}

// writeGridBuild writes a build that ran one test beside a test that always passes.
func writeGridBuild(site *testSite, builder string, number int, start time.Time, test string, fails bool) {
	log := litLog([]string{"S :: other", test}, nil)
	if fails {
		log = litLog([]string{"S :: other"}, map[string]string{test: assertion("Ready")})
	}
	folder := fmt.Sprintf("results/%s/%d/", builder, number)
	site.write(folder+"test.log", log)
	site.write(folder+"run.json", fmt.Sprintf(`{"time": %q}`, start.Format(time.RFC3339)))
}

// renderGrid returns the marks of each row, from the page's Markdown.
func renderGrid(site *testSite) map[string]string {
	site.want(0, "collect")
	site.want(0, "render")
	rows := map[string]string{}
	for _, row := range regexp.MustCompile("(?m)^\\| \\[?`(.+?)`.*?\\| `(.+?)` \\|").FindAllStringSubmatch(site.read("public/grid.md"), -1) {
		rows[row[1]] = row[2]
	}
	return rows
}

func TestAGridShowsAFlakeAsDotsAndABreakAsABar(t *testing.T) {
	t.Parallel()
	site := gridSite(t, `test = "S :: t"`)
	for build := range 32 {
		broken := build >= 24
		writeGridBuild(site, "a", build, plantedTime(build), "S :: t", broken || build%7 == 2 && build < 20)
		// This builder starts later, and misses two builds. Its columns must still line up.
		if build != 20 && build != 28 {
			writeGridBuild(site, "b", build, plantedTime(build).Add(70*time.Minute), "S :: t", broken)
		}
	}
	for _, builder := range []string{"c", "d", "e"} {
		writeGridBuild(site, builder, 0, plantedTime(0), "S :: t", false)
	}
	rows := renderGrid(site)
	if rows["a"] != "BBBBBBBB.......F......F......F.." ||
		rows["b"] != "BBB_BBBB..._...................." || len(rows) != 4 {
		t.Errorf("the rows are %v", rows)
	}
	page := site.read("public/grid.html")
	wantAll(t, page, `<td title="#1, 7 Sep 07:10">`, `B</a><td class="joins">`, "Not shown: 1 builder without failures.")
	link := regexp.MustCompile(`title="Flaky: #16, 11 Sep 00:00"><a data-m="F" href="(.+?)#(.+?)"`).FindStringSubmatch(page)
	if link == nil {
		t.Fatalf("no flake links to its output in:\n%s", page)
	}
	wantAll(t, site.read("public/"+link[1]), `id="`+link[2]+`"`)

	writeGridBuild(site, "a", 32, plantedTime(32), "S :: unrelated", false)
	if after := renderGrid(site); after["b"] != rows["b"] {
		t.Errorf("a build without the test moved the columns from %s to %s", rows["b"], after["b"])
	}
}

func TestAGridReachesBackToAFixedFlakeBesideASlowBuilder(t *testing.T) {
	t.Parallel()
	site := gridSite(t, "test = \"S :: t\"\ncolumns = [\"builder\", \"strip\", \"time\", \"rate\"]\nlimit = 2")
	for build := range 120 {
		writeGridBuild(site, "fast", build, plantedTime(build), "S :: t", build < 30 && build%8 == 3)
		if build%28 == 0 {
			writeGridBuild(site, "slow", build, plantedTime(build), "S :: t", false)
		}
	}
	writeGridBuild(site, "unseen", 0, plantedTime(0), "S :: t", false)
	rows := renderGrid(site)
	if len(rows) != 2 || rows["fast"] != strings.Repeat(".", 23)+"f.f.f.f" || rows["slow"] != "_.______.______.______.______." {
		t.Errorf("the rows are %v", rows)
	}
	wantAll(t, site.read("public/grid.html"), "One column: 1 day.", "1 of 4 runs failed.", "4 runs to #119, 6 Oct 18:00")
}

func TestABuildersGridShowsItsFailedTestsByBuild(t *testing.T) {
	t.Parallel()
	site := gridSite(t, `builder = "a"`)
	for build := range 60 {
		writeGridBuild(site, "a", build, plantedTime(build), "S :: t", build%10 == 7)
	}
	if rows := renderGrid(site); len(rows) != 1 || rows["S :: t"] != "..F.........F.........F.........F..." {
		t.Errorf("the rows are %v", rows)
	}
}
