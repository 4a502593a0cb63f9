package main

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/history"
	"flakeboard/internal/store"
)

// canary is in every secret of these tests.
const canary = "c4n4ry"

// tokenTest is the name of a test whose token is new in each build.
func tokenTest(build int, system string) string {
	return fmt.Sprintf("test_clone[ghp_%s%030d-%s]", canary, build, system)
}

func wantNoCanary(t *testing.T, place, text string) {
	t.Helper()
	if at := strings.Index(text, canary); at >= 0 {
		t.Errorf("%s holds a secret: %.200q", place, text[max(0, at-100):])
	}
}

// wantNothingPublished looks at the site, the exports, and what check and inspect say of a fresh failure.
func (s *testSite) wantNothingPublished() {
	s.t.Helper()
	err := fs.WalkDir(os.DirFS(s.dir), "public", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			wantNoCanary(s.t, path, path+s.read(path))
		}
		return err
	})
	if err != nil {
		s.t.Fatal(err)
	}
	s.write("fresh.xml", junitOf("!"+tokenTest(99, "linux"), tokenTest(99, "mac")))
	for _, command := range []string{
		"export tests", "export failures", "export issues", "check fresh.xml", "check fresh.xml --format json",
		"inspect fresh.xml", "inspect fresh.xml --format json",
	} {
		got := s.run(strings.Fields(command)...)
		wantNoCanary(s.t, command, got.stdout+got.stderr)
		if !strings.Contains(got.stdout, "test_clone[[masked]-linux]") && command != "export issues" {
			s.t.Errorf("%s does not name the test: %+v", command, got)
		}
	}
}

func (s *testSite) wantOneHistory(runs string) {
	s.t.Helper()
	rows := slices.DeleteFunc(s.table("tests"), func(row map[string]string) bool { return row["flaky"] == "0" })
	if len(rows) != 1 || rows[0]["test"] != "test_clone[[masked]-linux]" || rows[0]["runs"] != runs {
		s.t.Errorf("got %v", rows)
	}
}

func TestATokenInANameGoesNowhereAndKeepsOneHistory(t *testing.T) {
	site := newTestSite(t, resultsSite+"[[source]]\ntype = 'issues'\npaths = ['issues.json']")
	site.write("issues.json", fmt.Sprintf(`[{"number": 1, "title": "%s is flaky", "body": ""}]`, tokenTest(3, "linux")))
	for build := 1; build <= 20; build++ {
		tests := []string{tokenTest(build, "linux"), tokenTest(build, "mac")}
		if build%6 == 3 {
			// The same test passes with another token, which is no retry.
			tests = append(tests, "!"+tokenTest(100+build, "linux"))
		}
		site.writeAt(build, fmt.Sprintf("results/linux/%d/junit.xml", build), junitOf(tests...))
	}
	site.want(0, "build")
	wantNoCanary(t, "the store", site.read("history.db"))
	wantNoCanary(t, "inspect", site.want(0, "inspect", "issues.json").stdout)
	site.wantNothingPublished()
	site.wantOneHistory("20")
	site.wantRows("failures", "build issue", "3 1", "9 1", "15 1")
	if builds := site.table("builds"); builds[2]["retried"] != "0" {
		t.Errorf("got %v", builds[2])
	}
	site.want(0, "check", "fresh.xml")
}

func TestASecretThatIsStoredAlreadyStaysOffTheSite(t *testing.T) {
	site := newTestSite(t, resultsSite)
	writer, err := store.OpenWriter(t.Context(), site.path("history.db"), false, func() {})
	if err != nil {
		t.Fatal(err)
	}
	names := history.NewNames()
	for number := 1; number <= 20; number++ {
		step := history.Step{Coverage: history.Named, Passed: names.NewSet(tokenTest(number, "mac"))}
		step.Counts.Tests = 2
		if test := tokenTest(number, "linux"); number%6 == 3 {
			step.Failures = []history.Failure{{Test: test, Output: "Error: mysql -p" + canary + " failed in " + test}}
			signature.Sign(&step.Failures[0])
			step.Failures[0].Signature.Version-- // As an earlier release would have.
			step.Counts.Failed = 1
		} else {
			step.Passed.Add(test)
		}
		build := &history.Build{Start: time.Unix(int64(1785e6+number*86400), 0), Steps: []history.Step{step}}
		build.BuildKey = history.BuildKey{Builder: "linux", Number: fmt.Sprint(number)}
		if _, err := writer.Put(store.Entry{Source: "results", Build: build}); err != nil {
			t.Fatal(err)
		}
	}
	writer.Keep()
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	site.writeAt(1, "results/linux/21/junit.xml", junitOf(tokenTest(21, "linux")))
	site.want(0, "build")
	site.wantNothingPublished()
	site.wantOneHistory("21")
}
