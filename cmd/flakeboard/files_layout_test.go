package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestFoldersAsPeopleHaveThem(t *testing.T) {
	a, b, failing := junitOf("a"), junitOf("b"), junitOf("!a")
	for name, c := range map[string]struct {
		keys  string
		files map[string]string
		// want is the builder, build, tests, failed and retried of each build.
		want []string
	}{
		"shards and strays": {
			files: map[string]string{"linux/1/shard-1/r.xml": a, "linux/1/shard-2/r.xml": b, "linux/1/notes.txt": "hello", "linux/1/.r.xml": failing, "README": ""},
			want:  []string{"linux 1 2 0 0"},
		},
		"one folder a run": {files: map[string]string{"1/r.xml": a, "2/unit/r.xml": a, "2/ui/r.xml": b}, want: []string{"results 1 1 0 0", "results 2 2 0 0"}},
		"one report a run": {keys: `name = "ci"`, files: map[string]string{"run-9.xml": failing, "run-10.xml": a}, want: []string{"ci run-9 1 1 0", "ci run-10 1 0 0"}},
		"attempts":         {files: map[string]string{"linux/1/r.xml": failing, "linux/1/s.xml": b, "linux/1-attempt-2/r.xml": a}, want: []string{"linux 1 2 0 1"}},
		"a pass before the failure is no retry": {
			files: map[string]string{"linux/1/attempt-1/r.xml": a, "linux/1/attempt-2/r.xml": failing}, want: []string{"linux 1 1 1 0"},
		},
		"a pass in another shard is no retry": {files: map[string]string{"linux/1/x.xml": failing, "linux/1/y.xml": a}, want: []string{"linux 1 1 1 0"}},
		"attempts by run.json": {
			files: map[string]string{
				"x/run.json": `{"builder": "linux", "build": 7}`, "x/r.xml": failing,
				"y/run.json": `{"Builder": "linux", "build": "7", "attempt": "2"}`, "y/r.xml": a,
			},
			want: []string{"linux 7 1 0 1"},
		},
		"a run.json for a builder": {
			files: map[string]string{"x/run.json": `{"builder": "mac"}`, "x/1/r.xml": a, "x/2/r.xml": a}, want: []string{"mac 1 1 0 0", "mac 2 1 0 0"},
		},
		"a build without tests": {files: map[string]string{"x/run.json": `{"builder": "mac", "build": 3}`, "x/make.log": "error"}, want: []string{"mac 3 0 0 0"}},
		"a layout": {
			keys:  `layout = "run-{build}-{attempt}/{builder}"`,
			files: map[string]string{"run-4-1/linux.xml": failing, "run-4-2/linux/r.xml": a, "run-4-1/mac.zip": zipOf(t, "out/r.xml", b)},
			want:  []string{"linux 4 1 0 1", "mac 4 1 0 0"},
		},
		"artifacts": {
			files: map[string]string{
				"linux/1.zip": zipOf(t, "x.xml", a, "inner.zip", zipOf(t, "y.xml", b), "__MACOSX/z.xml", junitOf("c")), "linux/2/artifact": zipOf(t, "../../r.xml", a),
			},
			want: []string{"linux 1 2 0 0", "linux 2 1 0 0"},
		},
		"an archive of a tree": {
			files: map[string]string{"all.zip": zipOf(t, "linux/1/r.xml", a, "linux/2/r.xml", a, "other/run.json", `{"builder": "mac", "build": 5}`, "other/r.xml", b)},
			want:  []string{"linux 1 1 0 0", "linux 2 1 0 0", "mac 5 1 0 0"},
		},
		"an archive beside its copy": {
			files: map[string]string{"linux/1.zip": zipOf(t, "1/test.log", quietLit), "linux/1/test.log": quietLit}, want: []string{"linux 1 3 1 0"},
		},
		"a lit log beside its xunit report": {
			files: map[string]string{"linux/1/test.log": quietLit, "linux/1/xunit.xml": litXunit}, want: []string{"linux 1 3 1 0"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := newTestSite(t, resultsSite+c.keys)
			for file, content := range c.files {
				site.write("results/"+file, content)
			}
			site.want(0, "collect")
			site.wantRows("builds", "builder build tests failed retried", c.want...)
		})
	}
}

const quietLit = `-- Testing: 3 tests, 2 workers --
FAIL: Demo :: dir/two.txt (2 of 3)
********************
Failed Tests (1):
  Demo :: dir/two.txt


Testing Time: 0.31s

Total Discovered Tests: 3
  Passed: 2 (66.67%)
  Failed: 1 (33.33%)
`

const litXunit = `<?xml version="1.0" encoding="UTF-8"?>
<testsuites time="0.31">
<testsuite name="Demo" tests="3" failures="1" skipped="0">
<testcase classname="Demo.dir" name="one.txt" time="0.01"/>
<testcase classname="Demo.dir" name="two.txt" time="0.01"><failure><![CDATA[Exit Code: 1]]></failure></testcase>
<testcase classname="Demo.Demo" name="three.txt" time="0.01"/>
</testsuite>
</testsuites>
`

func TestWhereABuildsTimeComesFrom(t *testing.T) {
	site := newTestSite(t, resultsSite)
	timed := `<testsuite timestamp="2026-09-02T10:00:00"><testcase name="a"/></testsuite>`
	site.write("results/a/2026-09-01/run.json", `{"time": "3 Sep 2026 09:00 +0200"}`)
	site.write("results/a/2026-09-01/r.xml", timed)
	site.write("results/b/2026-09-01/r.xml", timed)
	site.write("results/c/2026-09-01/r.xml", junitOf("a"))
	// A checkout writes these in the order 10, 11, 9.
	for day, number := range []int{10, 11, 9} {
		site.writeAt(day/2+2, fmt.Sprintf("results/d/%d/r.xml", number), junitOf("a"))
	}
	site.want(0, "collect")
	site.wantRows("builds", "builder build time",
		"a 2026-09-01 2026-09-03T07:00:00Z", "b 2026-09-01 2026-09-02T10:00:00Z", "c 2026-09-01 2026-09-01T00:00:00Z",
		"d 9 2026-09-02T00:00:00Z", "d 10 2026-09-02T00:00:00Z", "d 11 2026-09-02T00:00:00Z")
}

func TestGlobsAndLinks(t *testing.T) {
	for _, paths := range []string{`"results"`, `"results/**/*.xml"`, `"results/*/*/r.xml", "results/linux/1"`, `"results/*"`} {
		site := newTestSite(t, "[[source]]\ntype = \"files\"\npaths = ["+paths+"]\n")
		site.write("results/linux/1/r.xml", junitOf("a"))
		site.write("results/linux/1/run.json", `{"revision": "abc"}`)
		site.write("results/.cache/1/r.xml", junitOf("a"))
		site.write("elsewhere/r.xml", junitOf("b"))
		for link, target := range map[string]string{"0-latest": "1", "2": "../../elsewhere", "1/up": "../../..", "self": "self", "gone": "nowhere"} {
			if err := os.Symlink(target, site.path("results/linux/"+link)); err != nil {
				t.Skip("this system makes no links:", err)
			}
		}
		site.want(0, "collect")
		want := []string{"linux 1 abc 1", "linux 2  1"}
		if strings.Contains(paths, "**") {
			want = want[:1]
		}
		site.wantRows("builds", "builder build revision tests", want...)
	}
}
