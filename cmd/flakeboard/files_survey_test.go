package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"flakeboard/internal/dev/testenv"
)

// writeBuilds writes each of some builds, in place of BUILD. A file is its path, and then its tests.
func (s *testSite) writeBuilds(builds string, files ...string) {
	for build := range strings.FieldsSeq(builds) {
		for _, file := range files {
			words := strings.Fields(strings.ReplaceAll(file, "BUILD", build))
			s.write("results/"+words[0], junitOf(words[1:]...))
		}
	}
}

// builderSizes returns each builder with the number of tests in each of its builds.
func (s *testSite) builderSizes() string {
	var words []string
	for _, row := range s.table("builds") {
		if !slices.Contains(words, row["builder"]) {
			words = append(words, row["builder"])
		}
		words = append(words, row["tests"])
	}
	return strings.Join(words, " ")
}

func TestTheirTestsTellBuildersFromPartsOfABuild(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	const two, one = "linux 2 2 mac 2 2", "results 2 2"
	for name, c := range map[string]struct {
		builds string
		files  []string
		want   string
		// said is part of the notice, if there is one.
		said string
	}{
		"numbers":  {"1 2", []string{"BUILD/linux.xml a b", "BUILD/mac.xml a !b"}, two, `set layout = "{build}" for`},
		"versions": {"v1.0 v1.1-4-g4f9c2e1", []string{"BUILD/linux.xml a b", "BUILD/mac.xml a b"}, two, "same tests"},
		"dates":    {"2026-09-01 2026-09-02", []string{"BUILD/linux.xml a b", "BUILD/mac.xml a c"}, two, "same tests"},
		"folders": {
			"4f9c2e1 77ab310", []string{"BUILD/linux/unit.xml a", "BUILD/linux/ui.xml b", "BUILD/mac/junit.xml a b"},
			two, `as by layout = "{build}/{builder}"`,
		},
		"versions of folders": {"1.0.0 1.0.1", []string{"BUILD/linux/r.xml a b", "BUILD/mac/r.xml a b"}, two, "same"},
		"below plain folders": {
			"1 2", []string{"reports/BUILD/junit/linux.xml a b", "reports/BUILD/junit/mac.xml a b"},
			two, `as by layout = "*/{build}/*/{builder}"`,
		},
		"below suites": {
			"1 2", []string{"BUILD/unit/linux.xml a", "BUILD/unit/mac.xml a", "BUILD/ui/linux.xml b", "BUILD/ui/mac.xml b"},
			two, `as by layout = "{build}/*/{builder}"`,
		},
		"with shards": {
			"1 2", []string{"BUILD/linux-shard-1.xml a", "BUILD/linux-shard-2.xml b", "BUILD/mac.xml a b"}, two, "same",
		},
		"with numbered shards": {
			"1 2", []string{"BUILD/linux-1.xml a", "BUILD/linux-2.xml b", "BUILD/mac-1.xml b", "BUILD/mac-2.xml a"},
			two, "same",
		},
		"numbered builders": {
			"1 2", []string{"BUILD/node-18.xml a", "BUILD/node-20.xml a", "BUILD/deno-2.xml a"},
			"deno-2 1 1 node-18 1 1 node-20 1 1", "same",
		},
		"flat":             {"1 2", []string{"linux-BUILD.xml a b", "mac-BUILD.xml a b"}, two, `"{builder}-{build}"`},
		"flat, date first": {"20260901 20260902", []string{"BUILD_linux.xml a b", "BUILD_mac.xml a b"}, two, "same"},
		"builders first":   {"1 2", []string{"linux/BUILD.xml a b", "mac/BUILD.xml a b"}, two, ""},

		"suites":          {"1 2", []string{"BUILD/unit.xml a", "BUILD/ui.xml b"}, one, `set layout = "{build}/{builder}"`},
		"shards":          {"1 2", []string{"BUILD/shard-1.xml a b", "BUILD/shard-2.xml a b"}, one, ""},
		"shards by node":  {"1 2", []string{"BUILD/node-1/junit.xml a", "BUILD/node-2/junit.xml b"}, one, "different"},
		"what failed":     {"1 2", []string{"BUILD/suite.xml a !b", "BUILD/again.xml !b"}, one, "different"},
		"too little":      {"1", []string{"BUILD/x.xml a b", "BUILD/y.xml a !b"}, "results 2", "but are not taken"},
		"builder's parts": {"1 2", []string{"linux/BUILD/unit.xml a", "linux/BUILD/ui.xml b"}, "linux 2 2", ""},
		"builder's builders": {
			"1 2", []string{"linux/BUILD/gcc.xml a b", "linux/BUILD/clang.xml a !b"},
			"linux 2 2", `set layout = "{builder}/{build}/{builder}"`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := newTestSite(t, resultsSite)
			site.writeBuilds(c.builds, c.files...)
			for range 2 {
				said := site.want(0, "collect").stderr
				if strings.Contains(said, "Assumed: results:") != (c.said != "") || !strings.Contains(said, c.said) {
					t.Errorf("want %q in:\n%s", c.said, said)
				}
				if got := site.builderSizes(); got != c.want {
					t.Errorf("got %q, want %q", got, c.want)
				}
			}
		})
	}
}

func TestBuildersAreFoundInArchives(t *testing.T) {
	t.Parallel()
	a := junitOf("a")
	for _, files := range []map[string]string{
		{"all.zip": zipOf(t, "1/linux.xml", a, "1/mac.xml", a, "2/linux.xml", a, "2/mac.xml", a)},
		{"all.zip": zipOf(t, "v1.0/linux.xml", a, "v1.0/mac.xml", a, "v1.1/linux.xml", a, "v1.1/mac.xml", a)},
		{"1.zip": zipOf(t, "linux.xml", a, "mac.xml", a), "2.zip": zipOf(t, "linux.xml", a, "mac.xml", a)},
		{"1/linux.zip": zipOf(t, "r.xml", a), "1/mac.xml": a, "2/linux.zip": zipOf(t, "r.xml", a), "2/mac.xml": a},
	} {
		site := newTestSite(t, resultsSite)
		for name, content := range files {
			site.write("results/"+name, content)
		}
		site.want(0, "collect")
		if got := site.builderSizes(); got != "linux 1 1 mac 1 1" {
			t.Errorf("got %q", got)
		}
	}
}

func TestResultsMoveOnceToTheBuildersThatAreFound(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, resultsSite)
	write := func(build string) {
		site.write("results/"+build+"/run.json", `{"build": `+build+`, "revision": "abc`+build+`"}`)
		site.writeBuilds(build, "BUILD/linux.xml a b", "BUILD/mac.xml a !b")
	}
	write("1")
	site.want(0, "collect")
	site.wantRows("builds", "builder build", "results 1")
	// A new checkout gives every file a new time.
	write("1")
	write("2")
	site.want(0, "collect")
	want := []string{"linux 1 abc1 0", "linux 2 abc2 0", "mac 1 abc1 1", "mac 2 abc2 1"}
	site.wantRows("builds", "builder build revision failed", want...)

	site.remove("results/1")
	site.remove("results/2")
	site.writeBuilds("4f9c2e1", "BUILD/linux.xml a b")
	site.want(0, "build")
	if diff := cmp.Diff("linux 2 2 2 mac 2 2", site.builderSizes()); diff != "" {
		t.Error(diff)
	}
	wantAll(t, site.want(0, "export", "builds").stdout, "linux,4f9c2e1,linux,,4f9c2e1,")
	wantAll(t, site.read("public/sources.md"), "taken for a builder")
}
