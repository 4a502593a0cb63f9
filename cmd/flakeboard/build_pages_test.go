package main

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

// buildPage returns the page that `export builds` names for a build.
func (s *testSite) buildPage(builder string, number int) string {
	for _, row := range s.table("builds", "--builder", builder) {
		if row["build"] == fmt.Sprint(number) && row["page"] != "" {
			return s.read("public/" + row["page"])
		}
	}
	return ""
}

func wantInPage(t *testing.T, what, page string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if text, unwanted := strings.CutPrefix(text, "! "); strings.Contains(page, text) == unwanted {
			t.Errorf("%s: has %q is %t, in\n%s", what, text, unwanted, page)
		}
	}
}

func TestABuildsPageSaysWhetherKnownFlakesExplainIt(t *testing.T) {
	t.Parallel()
	site := collected(t, ratedFarm(112))
	site.write("content/builds/notes.md", "# Our builds")
	site.want(0, "render")
	wantInPage(t, "flake", site.buildPage(windowsBuilder, 99), "Known flakes explain this build", "often()")
	wantInPage(t, "break", site.buildPage(linuxBuilder, 62), "Known flakes do not explain", "broken")
	wantInPage(t, "undecided", site.buildPage(windowsBuilder, 59), "It is not clear", "undecided")
	wantInPage(t, "content", site.read("public/builds/notes.html"), "Our builds")
	if page := site.buildPage(linuxBuilder, 99); page != "" {
		t.Errorf("a build that passed has a page:\n%s", page)
	}

	// The store keeps one output a day for a test and an error, and the break has eight failures on one day.
	page := site.buildPage(linuxBuilder, 60)
	link := regexp.MustCompile(`own output was not kept\. Newest output with the same error: <a href="([^"#]+)#([^"]+)"`).FindStringSubmatch(page)
	if link == nil {
		t.Fatalf("no link to a similar output in\n%s", page)
	}
	folder := site.table("builds", "--builder", linuxBuilder)[60]["page"] + "/../"
	wantInPage(t, "similar", site.read("public/"+folder+link[1]), `id="`+link[2]+`"`, "isBroken()", "<pre")

	site.write("site.toml", site.read("site.toml")+"\n[failure_output]\npublish = false\n")
	site.want(0, "render")
	wantInPage(t, "private", site.buildPage(windowsBuilder, 99), "does not publish output", "! often()")
}

func TestBuildPagesOfRetriesAndOfFailuresBeyondTheTests(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, resultsSite)
	retried := []string{"junit.xml", junitOf("!a", "b"), "junit-rerun.xml", junitOf("a")}
	site.writeBuild(1, retried...)
	site.writeBuild(2, retried...)
	site.writeBuild(3, "junit.xml", junitOf("a", "b"))
	many := make([]string, 300)
	for i := range many {
		many[i] = fmt.Sprintf("!many_%03d", i)
	}
	site.writeBuild(4, "junit.xml", junitOf(many...))
	for _, number := range []int{2, 3} {
		if err := os.Remove(site.path(fmt.Sprintf("results/linux/%d/run.json", number))); err != nil {
			t.Fatal(err)
		}
		site.write(fmt.Sprintf("results/linux/%d/build.json", number), fmt.Sprintf(`{"builds": [{"builderid": 1, "buildid": %d,
			"number": %[1]d, "complete": true, "started_at": %d, "complete_at": %[2]d, "results": 2,
			"properties": {"buildername": ["linux", ""]}}]}`, number, plantedTime(number).Unix()))
	}
	site.want(0, "collect")
	site.want(0, "render")
	wantInPage(t, "retry", site.read("public/builds/linux/1.html"), "then passed on a retry")
	wantInPage(t, "beyond", site.read("public/builds/linux/2.html"), "Something failed besides the tests below")
	wantInPage(t, "no test", site.read("public/builds/linux/3.html"), "name no failed test")
	wantInPage(t, "huge", site.read("public/builds/linux/4.html"), "Not listed: 280 more tests", "! many_299")
	wantInPage(t, "builder", site.read("public/builders/linux.html"), `href="../builds/linux/3.html"`)
}

func TestOnlyRecentBuildsHavePages(t *testing.T) {
	t.Parallel()
	farm := ratedFarm(400) // 100 days
	farm.builders = farm.builders[:1]
	site := collected(t, farm)
	site.want(0, "render")
	withPage := 0
	for number, row := range site.table("builds") {
		if want := row["failed"] != "0" && number >= 40; (row["page"] != "") != want {
			t.Errorf("build %d has the page %q", number, row["page"])
		} else if _, err := os.Stat(site.path("public/" + row["page"])); want && err == nil {
			withPage++
		}
	}
	if withPage != 52 {
		t.Errorf("%d builds have a page, want 52", withPage)
	}
}
