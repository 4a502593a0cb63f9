package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"flakeboard/internal/dev/testenv"
)

const issuesSource = "[[source]]\ntype = \"issues\"\npaths = [\"issues\"]\n"

// trackedIssue is an issue of the stand-in tracker.
type trackedIssue struct {
	Title, Body string
	Comments    []struct{ Body string }
}

// runWeeklyLoop runs the manual's script on a day, and returns the tracker's issues.
func (s *testSite) runWeeklyLoop(day string) (issues []trackedIssue) {
	s.t.Helper()
	blocks := readManualPage(s.t, "../../docs/weekly.md").blocks
	loop := blocks[slices.IndexFunc(blocks, func(b codeBlock) bool { return strings.Contains(b.code, "gh issue create") })]
	standIn, err := filepath.Abs("testdata/workflow/gh-issues")
	if err != nil {
		s.t.Fatal(err)
	}
	testenv.Program(s.t, "jq")
	command := exec.CommandContext(s.t.Context(), testenv.Program(s.t, "bash"), "-c", `gh() { "$GH" "$@"; };`+loop.code)
	command.Dir, command.Env = s.dir, append(os.Environ(), "GH="+standIn, "NOW="+day+"T12:00:00Z")
	if out, err := command.CombinedOutput(); err != nil {
		s.t.Fatalf("%v\n%s", err, out)
	}
	if err := json.Unmarshal([]byte(s.read("tracker.json")), &issues); err != nil {
		s.t.Fatal(err)
	}
	return issues
}

func draftedFarm(length int) letters {
	return letters{"linux": {
		"db_open": days(length, oneIn(7)), "db_close": days(length, oneIn(7)),
		"-n $(touch hacked) \\n @team": days(length, oneIn(11)), "net_reported": days(length, oneIn(13)),
		"mended": days(14, oneIn(5)) + days(length-14, "."), "broken": days(length-3, ".") + days(3, "F"),
	}}
}

func TestTheWeeklyLoopPostsNothingTwice(t *testing.T) {
	t.Parallel()
	site := draftedFarm(54).collect(t, "")
	wantAll(t, site.want(0, "export", "drafts").stderr, "no issues source")
	site.write("site.toml", filesSite+issuesSource)
	site.write("tracker.json", `[{"number": 1, "title": "net_reported is flaky", "state": "OPEN", "comments": [],
		"labels": [{"name": "flaky"}], "createdAt": "2026-04-20T00:00:00Z"}]`)

	first := site.runWeeklyLoop("2026-05-25")
	if len(first) != 3 || len(first[0].Comments) != 1 || !strings.HasPrefix(first[1].Title, "2 tests are flaky") ||
		!strings.HasPrefix(first[2].Title, "-n $(touch hacked) \\n @") {
		t.Fatalf("the tracker holds %+v", first)
	}
	wantAll(t, first[1].Body, "db_open", "db_close")
	wantAll(t, first[0].Comments[0].Body, "Open, and still flaky", "18 to 24 May 2026: the test flaked in 3 of 28 runs")
	if _, err := os.Stat(site.path("hacked")); err == nil {
		t.Error("a test's name was run as a command")
	}

	site.write("tracker.json", strings.Replace(site.read("tracker.json"), "2 tests are flaky", "Look at the pool", 1))
	posted := site.read("tracker.json")
	if site.runWeeklyLoop("2026-05-25"); site.read("tracker.json") != posted {
		t.Fatalf("a second run posted again:\n%s", site.read("tracker.json"))
	}

	site.write("results/history.csv", draftedFarm(68).collect(t, "").read("results/history.csv"))
	site.runWeeklyLoop("2026-06-08")
	later := site.runWeeklyLoop("2026-06-08")
	if len(later) != 3 || len(later[0].Comments) != 2 || len(later[1].Comments) != 1 || len(later[2].Comments) != 1 {
		t.Fatalf("two weeks later the tracker holds %+v", later)
	}
	wantAll(t, later[1].Comments[0].Body, "This cause has 2 tests. It occurred in 14% (4 of 28) of builds from 1 to 7 Jun 2026")
}

func TestDraftsFollowTheThemeAndTheFlags(t *testing.T) {
	t.Parallel()
	site := draftedFarm(54).collect(t, "[[test]]\nname = 'db_*'\nowner = 'storage'\n")
	site.write("themes/default/snippets/report.md", "# Fix {{.Test.Report.Count}}\n\nPlease. {{.Test.Report.Mark}}")
	rows := site.table("drafts", "--test", "db_open")
	if len(rows) != 1 || rows[0]["issue"] != "" || rows[0]["title"] != "Fix 2" || rows[0]["owner"] != "storage" ||
		rows[0]["tests"] != "db_close; db_open" || !strings.HasPrefix(rows[0]["body"], "Please. flakeboard cause ") {
		t.Errorf("the drafts are %v", rows)
	}
}

func TestAnOpenDraftCoversItsCauseOnANewPlatform(t *testing.T) {
	t.Parallel()
	site := letters{
		"linux":   {"db_open": days(20, oneIn(5)) + days(60, ".")},
		"windows": {"db_open": days(50, ".") + days(30, oneIn(5))},
	}.collect(t, "")
	site.write("site.toml", filesSite+issuesSource)
	site.write("issues/posted.json", `[{"number": 1, "title": "db_open is flaky on linux", "state": "OPEN",
		"body": "flakeboard cause `+site.table("causes")[0]["cause"]+`", "createdAt": "2026-04-20T00:00:00Z"}]`)
	site.want(0, "collect")
	wantRows(t, site.table("drafts"), "issue", "1")
}
