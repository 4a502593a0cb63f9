package render

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"flakeboard/internal/history"
	"flakeboard/internal/store"
)

const commitsABuild = 8

func hashOf(position int) string { return fmt.Sprintf("c%09d%030d", position, 0) }

// newCommittedFarm has a test that breaks in commits 801 to 808, and one that begins to flake some time before 968.
func newCommittedFarm(t *testing.T, settings string, change func([]*history.Build, []history.Commit)) *testSite {
	t.Helper()
	builds := buildsOf("linux", farmBuilds,
		plannedTest{"Kiln :: Parse/broken.test", "error: expected an expression", false,
			func(build int) bool { return build >= 100 && build < 110 }},
		plannedTest{"Kiln :: Net/bind.test", socketOutput, true, func(build int) bool { return build >= 120 && build%3 == 0 }},
	)
	for i, build := range builds {
		build.Revision = hashOf((i + 1) * commitsABuild)
	}
	commits := make([]history.Commit, farmBuilds*commitsABuild+1)
	for i := range commits {
		commits[i] = history.Commit{
			Revision: hashOf(i), Position: int64(i), Time: firstMonday, Subject: fmt.Sprint("Change ", i),
			Files: "kiln/lib/Main.cpp\nother/test/Parse/broken.test",
		}
	}
	commits[800].Files, commits[801].Files = "kiln/test/Parse/broken.test", "README\nkiln/test/Parse/broken.test"
	commits[802].Files, commits[802].Subject = "kiln/test/Parse/other.test", "<b>Ask</b> @ann | corp-1234"
	commits[958].Files = "kiln/test/Net/bind.test"
	change(builds, commits)
	s := newSite(t, settings+"\n[failure_output]\nmask = ['corp-\\d+']")
	s.fill(builds, nil)
	writer, err := store.OpenWriter(t.Context(), s.path("history.db"), false, func() {})
	must(t, err)
	writer.Keep()
	must(t, writer.PutCommits("results", commits[1:]))
	must(t, writer.Close())
	return s
}

const (
	weekOfRegression = "weeks/2026-W13.md"
	onGitHub         = "[tracker]\nurl = 'https://example.org/kiln'"
)

func TestSuspectCommitsAreLinkedAndTheNearestComeFirst(t *testing.T) {
	site := newCommittedFarm(t, onGitHub, func([]*history.Build, []history.Commit) {}).render()
	site.has(weekOfRegression, "(https://example.org/kiln/compare/"+hashOf(800)+"..."+hashOf(808)+")", "5 of 8 commits",
		"(https://example.org/kiln/commit/"+hashOf(801)+") | Change 801 | the test's file", "masked", "! corp-1234",
		"! Change 800", "! Change 809", "! may be")
	site.has("weeks/2026-W13.html", "&lt;b&gt;Ask")
	page := site.files[weekOfRegression]
	var places []int
	for _, text := range []string{"Change 801", "the test's folder", "Change 808", "Change 807"} {
		places = append(places, strings.Index(page, text))
	}
	if !slices.IsSorted(places) || places[0] < 0 {
		t.Errorf("the commits are out of order:\n%s", page)
	}
	site.has("tests/kiln-net-bind-*.md", "The flake probably began", "..."+hashOf(968)+")", "The first 12 of")
	if _, list, _ := strings.Cut(site.files[site.find("tests/kiln-net-bind-*.md")], "| Change "); list[:3] != "958" {
		t.Errorf("the first suspect is %.40s", list)
	}
}

func TestSuspectCommitsSayWhatIsNotKnown(t *testing.T) {
	site := newCommittedFarm(t, "", func(builds []*history.Build, commits []history.Commit) {
		commits[805].Subject, commits[805].Files = "", ""
		builds[50].Change, builds[50].Revision = "7", hashOf(808-1)
	}).render()
	site.has(weekOfRegression, "5 of 6 commits", "Some commits may be missing", "from another branch", "! Change 807", "! /compare/")
}

func TestOnlyGitsRevisionsAreLinked(t *testing.T) {
	for format, link := range map[string]string{
		"v1.2-%d-gabc%04[1]d": "https://gitlab.example.org/kiln/-/compare/abc0099...abc0100",
		"20260%03d":           "! /compare/",
		"nightly-%d":          "! /compare/",
	} {
		s := newCommittedFarm(t, "[tracker]\nurl = 'https://gitlab.example.org/kiln'",
			func(builds []*history.Build, _ []history.Commit) {
				for i, build := range builds {
					build.Revision = fmt.Sprintf(format, i)
				}
			})
		s.render().has(weekOfRegression, link, fmt.Sprintf(format, 99)+"..", "! Suspect commits")
	}
}
