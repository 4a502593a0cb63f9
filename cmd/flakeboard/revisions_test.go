package main

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"flakeboard/internal/history"
	fake "flakeboard/internal/source/buildbot/buildbottest"
	"flakeboard/internal/source/buildbot/fakemaster"
)

// revisionFarm has a build an hour. In the pattern of a builder, F is a failure, and r a pass of the revision before.
type revisionFarm struct {
	fakemaster.Master
	start time.Time
}

func commitAt(n int) string { return fmt.Sprintf("c0de%04d", n) }

func newRevisionFarm(listsCommits bool) *revisionFarm {
	f := &revisionFarm{start: time.Now().Add(-100 * time.Hour)}
	for n := 0; listsCommits && n < 20; n++ {
		moment := f.start.Add(time.Duration(n)*time.Hour - time.Minute)
		f.Changes = append(f.Changes, history.Commit{Revision: commitAt(n), Time: moment})
	}
	return f
}

func (f *revisionFarm) add(builder, pattern string, properties func(n, commit int) (got, asked string)) {
	for n, result := range pattern {
		run, commit := fake.Lit{Tests: 3}, n
		switch result {
		case 'F':
			run.Failed = []int{1}
		case 'r':
			commit--
		}
		got, asked := properties(n, commit)
		f.Add(builder, &fakemaster.Build{
			Start: f.start.Add(time.Duration(n) * time.Hour), Steps: []*fakemaster.Step{run.Step("check")},
			Properties: map[string]any{"got_revision": got, "revision": asked, "branch": "main"},
		})
	}
}

// confirmed returns the builds of a builder whose failure a rebuild has confirmed as a flake.
func (s *testSite) confirmed(builder string) string {
	s.t.Helper()
	var builds []string
	for _, row := range s.table("failures", "--builder", builder) {
		if strings.Contains(row["reason"], "same revision") {
			builds = append(builds, row["build"]+"@"+row["revision"])
		}
	}
	return strings.Join(builds, " ")
}

func TestOnlyARebuildOfTheSameCodeConfirmsAFlake(t *testing.T) {
	t.Parallel()
	const pattern = "...FF.....Fr...."
	const rebuild = "11@c0de0010"
	scripts := func(n int) string { return fmt.Sprint("5c41b7", n/8) }
	for name, c := range map[string]struct {
		properties func(n, commit int) (got, asked string)
		want       string
	}{
		"plain":          {func(_, c int) (string, string) { return commitAt(c), commitAt(c) }, rebuild},
		"not asked":      {func(_, c int) (string, string) { return commitAt(c), "" }, rebuild},
		"asked a branch": {func(_, c int) (string, string) { return commitAt(c), "main" }, rebuild},
		"abbreviated":    {func(_, c int) (string, string) { return commitAt(c), commitAt(c)[:7] }, rebuild},
		"scripts":        {func(n, c int) (string, string) { return scripts(n), commitAt(c) }, rebuild},
		"scripts mended": {func(n, c int) (string, string) { return scripts(n + 5), commitAt(c) }, ""},
		"always newest":  {func(n, c int) (string, string) { return commitAt(n + 1), commitAt(c) }, ""},
		"scripts alone":  {func(n, _ int) (string, string) { return scripts(n), "" }, ""},
		"merged":         {func(_, c int) (string, string) { return commitAt(c + 500), "" }, "11@c0de0510"},
	} {
		for _, listsCommits := range []bool{true, false} {
			farm := newRevisionFarm(listsCommits)
			farm.add("tested", pattern, c.properties)
			if !listsCommits {
				farm.add("other", "................", func(n, _ int) (string, string) { return commitAt(n), "" })
			}
			site := newMasterSite(t, fake.Serve(t, farm))
			site.want(0, "collect")
			if got := site.confirmed("tested"); got != c.want {
				t.Errorf("%s, with commits listed %t: confirmed %q, want %q", name, listsCommits, got, c.want)
			}
		}
	}
}

func TestABuilderThatTrulyRepeatsARevisionKeepsIt(t *testing.T) {
	t.Parallel()
	for _, listsCommits := range []bool{true, false} {
		farm := newRevisionFarm(listsCommits)
		farm.add("other", "........", func(n, _ int) (string, string) { return commitAt(n), "" })
		farm.add("soak", "...F....", func(int, int) (string, string) { return commitAt(0), "" })
		farm.add("pinned", ".....F..", func(int, int) (string, string) { return "01dc0de", "01dc0de" })
		farm.add("scripts", ".F......", func(int, int) (string, string) { return "5c41b75", "" })
		site := newMasterSite(t, fake.Serve(t, farm))
		site.want(0, "build")
		got := site.confirmed("soak") + "|" + site.confirmed("pinned") + "|" + site.confirmed("scripts")
		if want := "4@c0de0000|6@01dc0de|"; got != want {
			t.Errorf("confirmed %q, want %q", got, want)
		}
		wantAll(t, site.read("public/sources.md"), "`scripts`", "stays the same while the code changes")
	}
}

func TestARevisionUnderWhichTestsAreAddedIsNotThatOfTheCode(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, resultsSite)
	rows := "builder,build,time,revision,test,status\n"
	for build := 1; build <= 8; build++ {
		for builder, tests := range map[string]int{"grows": build, "steady": 3} {
			for test := range tests {
				status := map[bool]string{true: "fail", false: "pass"}[test == 0 && build == 4]
				rows += fmt.Sprintf("%s,%d,2026-09-0%[2]d,%[1]s1,%[1]s.t%[3]d,%s\n", builder, build, test, status)
			}
		}
	}
	site.write("results/history.csv", rows)
	site.want(0, "collect")
	if got := site.confirmed("grows") + "|" + site.confirmed("steady"); got != "|4@steady1" {
		t.Errorf("confirmed %q", got)
	}
}

func TestSavedBuildsGiveTheRevisionThatWasTested(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, resultsSite)
	for n := 1; n <= 2; n++ {
		site.write(fmt.Sprintf("results/asan/%d/build.json", n), fmt.Sprintf(`{"builderid": 1, "number": %d, "results": 0,
			"started_at": 179000000%[1]d, "properties": {"got_revision": ["5c41b75", "Git"], "revision": [%q, "Build"]}}`,
			n, commitAt(n)))
	}
	token := "ghp_" + strings.Repeat("a1B2", 9)
	site.write("results/changes.json", `{"changes": [{"changeid": 1, "revision": "c0de0001", "when_timestamp": 1790000000,
		"comments": "\nDrop `+token+`\r\n\r\nThe body.", "files": ["a.c", {"name": "b.c"}`+strings.Repeat(`, "c"`, 500)+`]}]}`)
	site.want(0, "collect")
	site.wantRows("builds", "build revision", "1 c0de0001", "2 c0de0002")
	wantDescribedCommit(t, site, "c0de0001", "Drop [masked]|a.c\nb.c"+strings.Repeat("\nc", 98))
}

func wantDescribedCommit(t *testing.T, site *testSite, revision, want string) {
	t.Helper()
	db, err := sql.Open("sqlite", "file:"+site.path("history.db")+"?mode=ro")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	var got string
	row := db.QueryRowContext(t.Context(), "SELECT subject || '|' || files FROM commits WHERE revision = ?", revision)
	if err := row.Scan(&got); err != nil || got != want {
		t.Errorf("commit %s is %q (%v), want %q", revision, got, err, want)
	}
}

func TestAStoreOfFormat1LearnsTheSubjectsOfItsCommits(t *testing.T) {
	t.Parallel()
	site := release{"a00e058", 1}.newSite(t)
	site.master.Changes[0].Subject = "The first"
	site.want(3, "collect")
	wantDescribedCommit(t, site.testSite, site.master.Changes[0].Revision, "The first|")
	before := site.read("history.db")
	if site.want(3, "collect"); site.read("history.db") != before {
		t.Error("the next collection changed the store")
	}
}

func TestAStoreOfFormat1GetsTheBuildsThatItsMarksWronglyCover(t *testing.T) {
	t.Parallel()
	site := release{"a00e058", 1}.newSite(t)
	db, err := sql.Open("sqlite", site.path("history.db"))
	if err != nil {
		t.Fatal(err)
	}
	const second = "(SELECT id FROM builds WHERE number = '2' AND epoch != 0)"
	_, err = db.ExecContext(t.Context(), "DELETE FROM steps WHERE build = "+second+"; DELETE FROM builds WHERE id = "+second)
	if err := errors.Join(err, db.Close()); err != nil {
		t.Fatal(err)
	}
	const builder = "kiln-arm64-windows"
	want := len(site.master.Builds(builder))
	if got := len(site.table("builds", "--builder", builder)); got != want-1 {
		t.Fatalf("the store has %d builds before the collection, want %d", got, want-1)
	}
	site.want(3, "collect")
	if got := len(site.table("builds", "--builder", builder)); got != want {
		t.Errorf("got %d builds, want %d", got, want)
	}
}
