package main

import (
	"io/fs"
	"os"
	"strings"
	"testing"
)

func TestSavedAttemptsAreOneBuildWithAConfirmedFlake(t *testing.T) {
	const token = "correct-horse-battery"
	red := goLog(gateTests(), map[string]string{"TestDial": gateMessages()["TestDial"]})
	logs := []string{"logging in with " + token + "\n" + red, goLog(gateTests(), nil)}
	site := gateSite(t, "")
	site.write("summary.md", "An earlier step.\n")
	for name, value := range map[string]string{
		"GITHUB_ACTIONS": "true", "GITHUB_JOB": "test", "GITHUB_RUN_NUMBER": "41", "GITHUB_RUN_ATTEMPT": "1", "GITHUB_SHA": "4f9c2e1",
		"GITHUB_REF": "refs/pull/7/merge", "GITHUB_BASE_REF": "main", "GITHUB_STEP_SUMMARY": site.path("summary.md"),
		"GITHUB_SERVER_URL": "https://me:pw@git.example.org", "GITHUB_REPOSITORY": "o/r", "GITHUB_RUN_ID": "9", "DEPLOY_TOKEN": token,
	} {
		t.Setenv(name, value)
	}
	saved := newTestSite(t, filesSite)
	site.want(0, append([]string{"run", "--save", saved.path("results"), "--builder", "linux"}, site.playLogs(logs...)...)...)

	if summary := site.read("summary.md"); summary != "An earlier step.\n\n"+saved.read("results/.answer.md") ||
		!strings.Contains(summary, "shop.TestDial") || !strings.Contains(summary, "passed in a rerun") {
		t.Errorf("the summary is:\n%s", summary)
	}
	err := fs.WalkDir(os.DirFS(saved.dir), "results", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && (strings.Contains(saved.read(path), token) || strings.Contains(saved.read(path), "me:pw")) {
			t.Errorf("%s holds a secret", path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	saved.want(0, "collect")
	builds, failures := saved.table("builds"), saved.table("failures")
	if len(builds) != 1 || len(failures) != 1 {
		t.Fatalf("builds %v, failures %v", builds, failures)
	}
	for column, want := range map[string]string{
		"builder": "linux", "build": "41", "revision": "4f9c2e1", "branch": "main", "try": "true",
		"url": "https://git.example.org/o/r/actions/runs/9",
	} {
		if builds[0][column] != want {
			t.Errorf("%s is not %q in %v", column, want, builds[0])
		}
	}
	if failures[0]["verdict"] != "flaky" {
		t.Errorf("the failure is %v", failures[0])
	}
}

func TestEachRunOutsideCIIsSavedAsABuild(t *testing.T) {
	site := newTestSite(t, filesSite)
	site.write("made.xml", `<testsuite name="shop" tests="1"><testcase classname="shop" name="pays"/></testsuite>`)
	site.write("made.log", goLog(gateTests(), nil))
	for range 2 {
		site.want(0, "run", "--save", "results", "--report", "out.xml", "--", "sh", "-c", "cat made.log; cp made.xml out.xml")
	}
	site.want(0, "collect")
	builds := site.table("builds")
	if len(builds) != 2 || builds[0]["builder"] != builds[1]["builder"] || builds[0]["tests"] != "1" {
		t.Errorf("want two builds of one builder, with only the report's test: %v", builds)
	}
	site.want(1, "run", "--save", "made.log", "--", "true")
}
