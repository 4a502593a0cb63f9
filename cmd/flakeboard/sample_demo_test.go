package main

import (
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"flakeboard/internal/dev/testenv"
)

// demoSite is what `make site` builds, with only the tests of the story.
func demoSite(t *testing.T) *testSite {
	site := newTestSite(t, "")
	for _, name := range []string{"site.toml", "internal/source/sample/CODEOWNERS"} {
		content, err := os.ReadFile("../../" + name)
		if err != nil {
			t.Fatal(err)
		}
		site.write(name, strings.Replace(string(content), `type = "sample"`, "tests = 33\ntype = 'sample'", 1))
	}
	if got := site.want(0, "build"); strings.Contains(got.stderr, "site.toml") {
		t.Errorf("a rule of the demo is not in order:\n%s", got.stderr)
	}
	return site
}

func TestTheDemoShowsEachPlantedCause(t *testing.T) {
	testenv.Slow(t)
	site := demoSite(t)
	causes := map[string]map[string]string{}
	for _, row := range site.table("causes") {
		for test := range strings.SplitSeq(row["tests"], "; ") {
			causes[path.Base(test)] = row
		}
	}
	pages := map[string]string{}
	for _, row := range site.table("tests") {
		pages[path.Base(row["test"])] = row["page"]
	}
	shows := func(page string, texts ...string) {
		t.Helper()
		content := site.read("public/" + strings.TrimSuffix(page, ".html") + ".md")
		for _, text := range texts {
			if !strings.Contains(content, text) {
				t.Errorf("%s lacks %q", page, text)
			}
		}
	}

	want := map[string]string{
		"huge-pages.cpp worker":          "worker linux-x86_64-06",
		"import-library.s worker":        "worker windows-x86_64-13",
		"pdb-types.s worker":             "worker windows-x86_64-13",
		"incremental.s worker":           "worker windows-x86_64-13",
		"scratch-files.cpp hour":         "between 02:00 and 05:00",
		"fetch-symbols.test weekday":     "on Sundays (UTC)",
		"whole-program.s duration":       "at about 600 s",
		"timer-deadline.cpp load":        "builds are slow",
		"module-cache-read.f90 together": "cached-summary.ir",
		"use-cached-module.f90 together": "module-cache-read.f90",
		"cached-summary.ir together":     "use-cached-module.f90",
	}
	got := map[string]string{}
	for _, row := range site.table("clues") {
		test := path.Base(row["test"])
		key := test + " " + row["kind"]
		if got[key] = row["finding"]; want[key] != "" && strings.Contains(row["finding"], want[key]) {
			got[key] = want[key]
		}
		shows(pages[test], "## Clues", ".clue.svg")
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("clues (-planted +found):\n%s", diff)
	}
	shows(pages["huge-pages.cpp"], "worker linux-x86_64-06 only")
	shows(causes["pdb-types.s"]["page"], "3 tests. These tests fail with the same error", "worker windows-x86_64-13", ".clue.svg")
	shows(causes["cached-summary.ir"]["page"], "3 tests", "fail in the same builds")
	if !slices.ContainsFunc(site.table("drafts"), func(row map[string]string) bool {
		return strings.Contains(row["title"], "scratch-files.cpp") && strings.Contains(row["body"], "02:00 and 05:00")
	}) {
		t.Error("no draft has the clue of scratch-files.cpp")
	}

	verdicts := map[string][]string{}
	for _, row := range site.table("failures") {
		if test := path.Base(row["test"]); row["try"] == "false" && row["verdict"] != "infra" {
			verdicts[test] = append(verdicts[test], row["verdict"])
			if test == "finalize-result.f90" && !strings.Contains(row["reason"], "the next commit reverted") {
				t.Errorf("the corrected verdict has the reason %q", row["reason"])
			}
		}
	}
	// In streaks; frequent, with varying output; several at once; on a faulty worker; on a weekly builder.
	for _, test := range []string{
		"listen-on-port.test", "random-patterns.ir", "cached-summary.ir", "pdb-types.s", "spill-vectors.ir",
	} {
		all := verdicts[test]
		if flaky := strings.Count(strings.Join(all, " "), "flaky"); flaky < 3 || 10*flaky < 9*len(all) {
			t.Errorf("%s has the verdicts %v", test, all)
		}
	}
	if got := verdicts["finalize-result.f90"]; !slices.Equal(got, []string{"regression"}) {
		t.Errorf("the corrected verdicts are %v", got)
	}

	if cause := causes["exports-ordinal.s"]; causes["exports.s"] != nil || cause["first_seen"] > "2026-07" ||
		cause["last_seen"] < "2026-09" || !strings.HasSuffix(cause["owner"], "@example/linker") {
		t.Errorf("the renamed test has the cause %v", cause)
	}
	shows(pages["cost-cache.ir"], "## Suspect commits", "Cache inline costs across threads")
	shows(pages["attach-by-name.test"], "Attach without waiting for the server")
	shows(pages["long-section-names.s"], "Share one string table")
	releasable, listed, _ := strings.Cut(site.read("public/quarantine.md"), "## On the list")
	if !strings.Contains(releasable, "type-units.ir") || !strings.Contains(listed, "alarm-during-read.cpp") {
		t.Errorf("safe to release:\n%s\nlisted:%s", releasable, listed)
	}
	shows("quarters/2026-Q3.html", "builders that ran in both quarters", "cost-cache.ir", "parallel-relocations.s", "alarm-during-read.cpp")
}
