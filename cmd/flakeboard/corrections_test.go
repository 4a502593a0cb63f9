package main

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"
	"time"
)

// correctedFarm has a flake that is renamed in build 60, a summary row, and a flake with two messages.
func correctedFarm(t *testing.T) *testSite {
	site := newTestSite(t, filesSite+"[[source]]\ntype = \"issues\"\npaths = [\"issues.json\"]\n")
	site.write("issues.json", `[{"number": 7, "title": "llvm/test/hash.ll is flaky", "state": "OPEN", "createdAt": "2026-09-10T00:00:00Z"}]`)
	for build := range 120 {
		hash := "LLVM :: hash.ll"
		if build >= 60 {
			hash = "LLVM :: Hash/table.ll"
		}
		failures := map[string]string{}
		if build%7 == 3 {
			failures[hash] = assertion("Table.empty()")
		}
		if build%5 == 1 {
			failures["Clang :: Sema/net.c"] = fmt.Sprintf("error: the mirror answered with status %d", 503-99*(build/100))
		}
		if len(failures) > 0 {
			failures["Job :: overall"] = "error: some test failed"
		}
		passes := slices.DeleteFunc([]string{hash, "Clang :: Sema/net.c", "Clang :: Parser/net.c", "Job :: overall"},
			func(test string) bool { return failures[test] != "" })
		folder := fmt.Sprintf("results/linux/%d/", build)
		site.write(folder+"test.log", litLog(passes, failures))
		site.write(folder+"run.json", fmt.Sprintf(`{"time": %q}`, plantedTime(build).Format(time.RFC3339)))
	}
	site.want(0, "collect")
	return site
}

func TestARenamedTestIsSuggestedAndThenJoined(t *testing.T) {
	t.Parallel()
	site := correctedFarm(t)
	const table = "[[test]]\nname = \"LLVM :: Hash/table.ll\"\nwas = [\"LLVM :: hash.ll\"]\n"
	wantAll(t, site.want(0, "render").stderr, table)
	wantAll(t, site.read("public/sources.md"), table)
	oldPage := site.table("tests", "--test", "LLVM :: hash.ll")[0]["page"]

	site.write("site.toml", site.read("site.toml")+"[[test]]\nname = 'llvm/test/Hash/table.ll'\nwas = ['llvm/test/hash.ll']\n")
	if said := site.want(0, "render").stderr; strings.Contains(said, "[[test]]") {
		t.Errorf("render still says %s", said)
	}
	rows := site.table("tests", "--test", "LLVM*")
	if len(rows) != 1 || rows[0]["runs"] != "120" || rows[0]["flaky"] != "17" || rows[0]["issue"] != "7" {
		t.Fatalf("the joined test is %v", rows)
	}
	wantAll(t, site.read("public/"+oldPage), path.Base(rows[0]["page"]))
	onOldBranch := litLog([]string{"Clang :: Sema/net.c"}, map[string]string{"LLVM :: hash.ll": assertion("Table.empty()")})
	if result, code := site.check([]string{onOldBranch}); code != exitDone {
		t.Errorf("under its old name the flake is %v", result.Failures)
	}
}

func TestAnIgnoredRowIsInNoRateListOrGate(t *testing.T) {
	t.Parallel()
	site := correctedFarm(t)
	page := site.table("tests", "--test", "overall")[0]["page"]
	site.write("site.toml", site.read("site.toml")+"[[test]]\nname = 'Job :: *'\nignore = true\n")
	site.want(0, "render")
	wantAll(t, site.read("public/"+page), "This page has moved")
	for _, table := range []string{"tests", "failures", "results"} {
		if strings.Contains(site.want(0, "export", table).stdout, "overall") {
			t.Errorf("it is in the table %s", table)
		}
	}
	failures := map[string]string{"Job :: overall": "error: quite new", "LLVM :: Hash/table.ll": assertion("Table.empty()")}
	if result, code := site.check([]string{litLog(nil, failures)}); code != exitDone || len(result.Failures) != 1 {
		t.Errorf("check exits %d with %v", code, result.Failures)
	}
}

func TestAVerdictRuleHoldsEverywhereAndSaysWhy(t *testing.T) {
	t.Parallel()
	site := correctedFarm(t)
	plain := site.read("site.toml")
	fresh := func(status string) []string {
		return []string{litLog(nil, map[string]string{"Clang :: Sema/net.c": "error: the mirror answered with status " + status})}
	}
	for _, c := range []struct {
		keys, is string
		failures int
		// checked is the status with which check must follow the rule, and empty where it must not.
		checked string
	}{
		{"test = 'clang/test/Sema/*'", "regression", 24, "503"},
		{"output = 'status 404'", "infra", 4, "404"},
		{"test = 'Sema/net.c'\nbuild = [1, 6]", "regression", 2, ""},
		{"test = 'Clang :: *'\nbuilder = 'lin*'\nsince = 2026-09-08\nuntil = '2026-09-09'", "infra", 2, ""},
		{"output = '^error: the mirror'", "flaky", 24, "418"},
	} {
		site.write("site.toml", fmt.Sprintf("%s[[verdict]]\n%s\nis = %q\nwhy = 'see abc123'\n", plain, c.keys, c.is))
		ruled := slices.DeleteFunc(site.table("failures"), func(row map[string]string) bool { return row["reason"] != "see abc123" })
		if len(ruled) != c.failures || ruled[0]["verdict"] != c.is || ruled[0]["test"] != "Clang :: Sema/net.c" {
			t.Errorf("%s: it holds for %d failures: %v", c.keys, len(ruled), ruled)
		}
		result, code := site.check(fresh(cmp.Or(c.checked, "503")))
		followed := strings.Contains(result.Failures[0].Reason, "see abc123")
		if followed != (c.checked != "") || (code == exitDone) != (c.is == "flaky" || c.checked == "") {
			t.Errorf("%s: check exits %d with %v", c.keys, code, result.Failures)
		}
		site.want(0, "render")
	}
	wantAll(t, site.read("public/"+site.table("tests", "--test", "Sema/net.c")[0]["page"]), "Set in site.toml: see abc123")
}

func TestARuleThatMatchesNothingIsNamed(t *testing.T) {
	t.Parallel()
	site := correctedFarm(t)
	site.write("site.toml", `[[test]]
name = "net.c"
owner = "@ambiguous"

[[test]]
name = "Sema/net.c"
was = ["Sema/gone.c"]

[[verdict]]
output = "never printed"
is = "infra"
why = "a guess"
`+strings.TrimPrefix(site.read("site.toml"), `base_url = "https://example.org/flakes/"`))
	said := site.want(0, "render").stderr
	wantAll(t, said, `site.toml:1: the name "net.c"`, `site.toml:5: the earlier name "Sema/gone.c"`, `site.toml:9: this [[verdict]] ("a guess")`)
	wantAll(t, site.read("public/sources.html"), "Sema/gone.c", "a guess")
}
