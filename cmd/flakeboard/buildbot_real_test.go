package main

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"flakeboard/internal/history"
	"flakeboard/internal/store"
)

func TestRealBuildbot(t *testing.T) {
	const builds = 14 + 14 + 1
	master := startMaster(t)
	for n := 1; n <= 14; n++ {
		master.commit(fmt.Sprintf("r%02d", n))
	}
	master.awaitBuilds(builds - 1)
	master.await("the test that hangs", func() bool { _, err := os.Stat(master.files.path("suite/waiting")); return err == nil })

	site := newTestSite(t, "")
	site.want(0, "init", "--buildbot", master.url)
	wantAll(t, site.want(0, "collect").stderr, "fetching 28 builds of 3 builders; 1 build still running")
	master.control(fmt.Sprint("builds/", master.builds(false)[0].BuildID), "stop")
	master.awaitBuilds(builds)
	wantAll(t, site.want(0, "build").stderr, "fetching 1 build of")

	wantWhatWasPlanted(t, site, master.url)
	if !strings.Contains(master.request(http.MethodGet, "api/v2/builds/1/steps/compile/logs/stdio/raw", "")+
		master.request(http.MethodGet, "api/v2/builds/2/steps/compile/logs/stdio/raw", ""), workerSecret) {
		t.Error("the master's logs do not hold the worker's environment, so its absence proves nothing")
	}
	wantDescribedCommit(t, site, "r05", "A change|src/r05.c")
	wantNowhere(t, site, workerSecret, masterPassword)
	wantQuietSecondCollection(t, site, master)

	master.control("forceschedulers/__Janitor_force", "force")
	master.awaitBuilds(builds + 1)
	late := newTestSite(t, site.read("site.toml"))
	wantAll(t, late.want(0, "collect").stderr, "fetching 29 builds of 3 builders", "deleted the logs")
	wantRows(t, late.table("failures"), "test", "unit.bad")

	t.Setenv("FLAKEBOARD_LOGIN", "")
	wantAll(t, site.want(1, "collect").stderr, "refuses access", "FLAKEBOARD_LOGIN")
	t.Setenv("FLAKEBOARD_LOGIN", masterUser+":a-wrong-password")
	wantAll(t, site.want(1, "collect").stderr, "refuses access", "401")
}

func wantWhatWasPlanted(t *testing.T, site *testSite, masterURL string) {
	t.Helper()
	failures := site.table("failures")
	of := func(test string) []map[string]string {
		return slices.DeleteFunc(slices.Clone(failures), func(row map[string]string) bool { return row["test"] != test })
	}
	wantRows(t, of("Demo :: retried.test"), "platform revision verdict", "linux-x86_64|r05|flaky")
	// The first stage's failure is there once, though its parent step printed it too.
	wantRows(t, of("Demo :: once.test")[:1], "platform revision verdict", "windows-arm64|r03|flaky")
	wantRows(t, of("Demo :: once.test")[1:], "builder step", "staged-ppc64le-linux|stage1")
	wantRows(t, of("unit.bad"), "builder", "staged-ppc64le-linux")
	wantRows(t, of("Demo :: broken.test"), "verdict", slices.Repeat([]string{"regression"}, 6)...)
	if len(failures) != 10 {
		t.Errorf("%d failures, want 10: %v", len(failures), failures)
	}

	const tests = steadyTests + 4
	builds := map[string]string{}
	for _, row := range site.table("builds") {
		builds[row["platform"]+" "+row["revision"]] = strings.Join([]string{row["result"], row["tests"], row["failed"], row["retried"]}, " ")
		if !strings.HasPrefix(row["url"], masterURL+"#") || !strings.HasSuffix(row["url"], "/builds/"+row["build"]) || row["branch"] != "main" {
			t.Errorf("build %v", row)
		}
	}
	for build, want := range map[string]string{
		"linux-x86_64 r02":  fmt.Sprintf("success %d 0 0", tests),
		"linux-x86_64 r05":  fmt.Sprintf("success %d 0 1", tests),
		"linux-x86_64 r11":  "failure 0 0 0",
		"windows-arm64 r03": fmt.Sprintf("failure %d 1 0", tests),
		"windows-arm64 r14": "cancelled ",
		"linux-ppc64le r01": fmt.Sprintf("failure %d 2 0", tests+2),
	} {
		if !strings.HasPrefix(builds[build], want) {
			t.Errorf("%s is %q, want %q", build, builds[build], want)
		}
	}
	// Of 14 builds, the failed compile and the cancelled one are no runs.
	wantRows(t, site.table("tests", "--test", "Demo :: retried.test", "--builder", "demo-x86_64-linux"), "runs flaky", "13|1")
	wantRows(t, site.table("tests", "--test", "Demo :: once.test", "--builder", "demo on arm64"), "runs flaky", "13|1")
	wantAll(t, site.read("public/index.html"), "once.test", "retried.test")
}

// wantNowhere looks through every file of a site, and through the store's compressed output.
func wantNowhere(t *testing.T, site *testSite, secrets ...string) {
	t.Helper()
	texts := map[string]string{}
	err := filepath.WalkDir(site.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			texts[path] = site.read(strings.TrimPrefix(path, site.dir))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	reader, err := store.Open(site.path("history.db"), store.Filter{})
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	for test := range reader.Snapshot.Tests {
		err := reader.EachOutput(history.TestID(test), func(history.BuildID, history.VariantID) bool { return true },
			func(_ history.BuildID, output string) { texts["excerpts"] += output })
		if err != nil {
			t.Fatal(err)
		}
	}
	wantAll(t, texts["excerpts"], "error: ")
	for place, text := range texts {
		for _, secret := range secrets {
			if strings.Contains(text, secret) {
				t.Errorf("%s holds %q", place, secret)
			}
		}
	}
}

func wantQuietSecondCollection(t *testing.T, site *testSite, master *realMaster) {
	t.Helper()
	requests := func() (all, logs int) {
		log := master.files.read("master/http.log")
		return strings.Count(log, `"flakeboard"`), strings.Count(log, "/contents") + strings.Count(log, "/raw")
	}
	stored := site.read("history.db")
	allBefore, logsBefore := requests()
	wantAll(t, site.want(0, "collect").stdout, "nothing new")
	all, logs := requests()
	if made := all - allBefore; made < 3 || made > 3+6 || logs != logsBefore || site.read("history.db") != stored {
		t.Errorf("%d requests, %d of them for logs; the store is the same: %t", made, logs-logsBefore, site.read("history.db") == stored)
	}
}
