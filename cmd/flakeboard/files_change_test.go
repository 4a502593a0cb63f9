package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestAnUnchangedFileIsNotOpenedAgain(t *testing.T) {
	site := newTestSite(t, resultsSite)
	site.writeAt(1, "results/linux/1/r.xml", junitOf("a"))
	site.writeAt(1, "results/linux/1/run.json", `{"build": 1}`)
	site.writeAt(1, "results/linux/2/cut.xml", "<testsuite><testcase name='a'/>")
	site.want(3, "collect")
	store := site.read("history.db")

	// With the same size and time, only opening them would show these changes.
	site.writeAt(1, "results/linux/1/r.xml", junitOf("b"))
	site.writeAt(1, "results/linux/1/run.json", `{"build": 7}`)
	if again := site.want(3, "collect"); !strings.Contains(again.stderr, "results/linux/2/cut.xml") {
		t.Errorf("the cut-off file is not named again:\n%s", again.stderr)
	}
	if site.read("history.db") != store {
		t.Error("the store changed")
	}
}

func TestChangedFilesAreNeverCountedTwice(t *testing.T) {
	site := newTestSite(t, resultsSite)
	collect := func(code int, want ...string) {
		t.Helper()
		site.want(code, "collect")
		site.wantRows("builds", "builder build tests failed retried coverage", want...)
	}
	start, _, _ := strings.Cut(quietLit, "***")
	site.writeAt(1, "results/x/test.log", start)
	collect(3, "results x 1 1 0 incomplete")
	site.writeAt(2, "results/x/test.log", quietLit)
	collect(0, "results x 3 1 0 assumed")
	site.writeAt(3, "results/x/xunit.xml", litXunit)
	collect(0, "results x 3 1 0 named")
	site.writeAt(4, "results/x/run.json", `{"builder": "linux", "build": 1}`)
	collect(0, "linux 1 3 1 0 named")
	site.writeAt(5, "results/x/run.json", `{"builder": "linux", "build": `)
	collect(3, "linux 1 3 1 0 named")
	site.writeAt(6, "results/x/run.json", `{"builder": "linux", "build": 2}`)
	collect(0, "linux 2 3 1 0 named")
	for _, name := range []string{"results/x/run.json", "results/x/test.log", "results/x", "results"} {
		site.remove(name)
		collect(0, "linux 2 3 1 0 named")
	}
}

func TestAFolderThatEachRunOverwrites(t *testing.T) {
	site := newTestSite(t, resultsSite)
	for day, run := range []struct{ facts, test string }{{`"build": 1`, "!a"}, {`"build": 1, "attempt": 2`, "a"}, {`"build": 2`, "a"}, {`"build": 3`, "!a"}} {
		site.writeAt(day+1, "results/run.json", "{"+run.facts+"}")
		site.writeAt(day+1, "results/junit.xml", junitOf(run.test))
		site.want(0, "collect")
	}
	site.wantRows("builds", "build failed retried time", "1 0 1 2026-09-01T00:00:00Z", "2 0 0 2026-09-03T00:00:00Z", "3 1 0 2026-09-04T00:00:00Z")
}

func TestANewLayoutMovesTheBuilds(t *testing.T) {
	site := newTestSite(t, resultsSite)
	site.write("results/1/linux/r.xml", junitOf("!a"))
	site.write("results/1/mac/r.xml", junitOf("a"))
	site.want(0, "collect")
	site.wantRows("builds", "builder build failed", "results 1 1")
	site.write("site.toml", resultsSite+`layout = "BUILD/BUILDER"`)
	site.want(0, "collect")
	site.wantRows("builds", "builder build failed", "linux 1 1", "mac 1 0")
}

func TestBuildsCountOnceAfterTheirSourceIsRenamed(t *testing.T) {
	site := newTestSite(t, resultsSite)
	site.writeAt(1, "results/linux/1/r.xml", junitOf("!a"))
	site.writeAt(2, "results/linux/2/r.xml", junitOf("!a"))
	site.want(0, "collect")
	site.remove("results/linux/1")
	for _, name := range []string{"after", "then"} {
		site.write("site.toml", resultsSite+"name = '"+name+"'")
		site.want(0, "collect")
		site.wantRows("failures", "source build", "results 1", name+" 2")
	}
	site.write("site.toml", resultsSite+"name = 'then'\n"+resultsSite+"name = 'after'")
	site.wantRows("builds", "source build", "results 1", "after 2", "then 2")
}

func TestACopiedSiteKeepsItsHistoryAsItWas(t *testing.T) {
	site, clone := newTestSite(t, resultsSite), newTestSite(t, "")
	site.writeAt(1, "results/linux/1/test.log", quietLit)
	site.writeAt(2, "results/linux/2.zip", zipOf(t, "test.log", quietLit))
	site.writeAt(3, "results/history.csv", "test,build,status\na,1,fail\n")
	site.want(0, "collect")
	if err := os.CopyFS(clone.dir, os.DirFS(site.dir)); err != nil {
		t.Fatal(err)
	}
	clone.remove("results/linux/2.zip")
	clone.write("results/linux/2/test.log", quietLit)
	if out := clone.want(0, "collect").stdout; !strings.Contains(out, "nothing new") {
		t.Errorf("the copy gave: %s", out)
	}
	for _, table := range []string{"builds", "failures"} {
		if got, want := clone.want(0, "export", table).stdout, site.want(0, "export", table).stdout; got != want {
			t.Errorf("the copy's %s are\n%s, want\n%s", table, got, want)
		}
	}
}

func TestACSVHistoryThatMovesOn(t *testing.T) {
	site := newTestSite(t, resultsSite)
	site.writeAt(1, "results/h.csv", "test,build,status\na,1,pass\na,2,fail\n")
	site.want(0, "collect")
	site.writeAt(2, "results/h.csv", "test,build,status\na,2,pass\nb,2,pass\na,3,fail\n")
	site.want(0, "collect")
	site.wantRows("builds", "build tests failed retried", "1 1 0 0", "2 2 0 0", "3 1 1 0")
}

func TestACorrectedNameMovesTheBuild(t *testing.T) {
	site := newTestSite(t, resultsSite)
	for day, builder := range []string{"lnux", "linux"} {
		site.writeAt(day+1, "results/h.csv", "test,builder,build,time,status\na,"+builder+",1,2026-09-01,fail\n")
		site.writeAt(day+1, "results/x/run.json", `{"builder": "`+builder+`", "build": 2, "time": "2026-09-02"}`)
		site.writeAt(day+1, "results/x/r.xml", junitOf("a"))
		site.want(0, "collect")
	}
	site.wantRows("builds", "builder build", "linux 1", "linux 2")
}

func TestMaxTimeLeavesTheRestForLater(t *testing.T) {
	site := newTestSite(t, resultsSite)
	const builds = 100
	for number := range builds {
		site.write(fmt.Sprintf("results/linux/%d/r.xml", number), junitOf("a"))
	}
	site.want(3, "collect", "--max-time", "1ns")
	site.run("collect", "--max-time", "30ms")
	site.want(0, "collect")
	if got := len(site.table("builds")); got != builds {
		t.Errorf("%d builds, want %d", got, builds)
	}
}
