package main

import (
	"os/exec"
	"strings"
	"testing"

	"flakeboard/internal/dev/testenv"
)

func TestWorkflowPassesActionlint(t *testing.T) {
	shellcheck := "-shellcheck=" + testenv.Program(t, "shellcheck")
	for _, source := range []string{"--buildbot=https://ci.example.org/", "--github=example/shop"} {
		site := newTestSite(t, "")
		site.want(0, "init", source, "--workflow")
		lint := exec.CommandContext(t.Context(), testenv.Program(t, "actionlint"), shellcheck, site.path(workflowFile))
		if out, err := lint.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", source, err, out)
		}
	}
}

// publishes wants a run to pass, with a site of so many builds.
func (r scheduledRun) publishes(builds int) {
	t := r.checkout.t
	t.Helper()
	if r.failedStep != "" {
		t.Fatalf("%q failed:\n%s", r.failedStep, r.log)
	}
	r.checkout.read("public/index.html")
	if got, issues := len(r.checkout.table("builds")), len(r.checkout.table("issues")); got != builds || issues != 1 {
		t.Fatalf("the store has %d builds and %d issues, want %d and 1\n%s", got, issues, builds, r.log)
	}
}

func (r scheduledRun) failsAt(step, message string) {
	t := r.checkout.t
	t.Helper()
	if r.failedStep != step || !strings.Contains(r.log, message) {
		t.Fatalf("want %q to fail with %q, but %q failed:\n%s", step, message, r.failedStep, r.log)
	}
}

func TestWorkflowKeepsTheHistoryFromRunToRun(t *testing.T) {
	t.Parallel()
	actions := newFakeActions(t)
	actions.repository.write(workflowFile, strings.Replace(actions.repository.read(workflowFile), `COPIES: "7"`, `COPIES: "2"`, 1))
	actions.run(true, "").publishes(1)
	actions.run(true, "").publishes(2) // Ticking first_run again loses nothing.
	actions.run(false, "issues").publishes(3)

	actions.repository.write("results/linux/0/cut.xml.gz", "\x1f\x8b\x08\x00")
	run := actions.run(false, "")
	if run.failedStep != "" || !strings.Contains(run.log, "::warning::Something was left out") {
		t.Errorf("exit code 3 should warn, and publish:\n%s", run.log)
	}
	run.checkout.read("public/index.html")
	if got := actions.shell("ls release | cut -d- -f3 | xargs"); got != "1003.tar.gz 1003.tar.gz.sha256 1004.tar.gz 1004.tar.gz.sha256\n" {
		t.Errorf("the release holds %s", got)
	}
}

func TestWorkflowNeverStartsEmptyByMistake(t *testing.T) {
	t.Parallel()
	const restore = "Restore the store"
	actions := newFakeActions(t)
	actions.run(false, "").failsAt(restore, "first_run ticked")
	actions.run(true, "").publishes(1)
	for _, firstRun := range []bool{false, true} {
		actions.run(firstRun, "view").failsAt(restore, "could not be listed")
		actions.run(firstRun, "download").failsAt(restore, "HTTP 502")
	}

	siteTOML := actions.repository.read("site.toml")
	actions.repository.write("site.toml", "store = 'other.db'\n"+siteTOML)
	actions.run(false, "").failsAt(restore, "still name history.db")
	actions.repository.write("site.toml", siteTOML)

	actions.shell("truncate -s 100 release/*.tar.gz")
	actions.run(true, "").failsAt(restore, "is damaged")
	actions.shell("rm release/*")
	actions.run(false, "").failsAt(restore, "holds no store")
}

func TestWorkflowSurvivesABrokenUpload(t *testing.T) {
	t.Parallel()
	const keep = "Keep the store"
	actions := newFakeActions(t)
	actions.run(true, "").publishes(1)
	actions.run(false, "upload").failsAt(keep, "HTTP 502")
	actions.run(false, "upload-checksum").failsAt(keep, "HTTP 502")
	actions.run(false, "garble").failsAt(keep, "FAILED")
	actions.run(false, "").publishes(2)
}

func TestWorkflowChecksWhatItInstalls(t *testing.T) {
	t.Parallel()
	const install = "Install flakeboard"
	actions := newFakeActions(t)
	actions.context["vars.FLAKEBOARD_SHA256"] = strings.Repeat("0", 64)
	actions.run(true, "").failsAt(install, "does not have the checksum")
	actions.context["vars.FLAKEBOARD_SHA256"] = ""
	actions.run(true, "").failsAt(install, "Set the repository variables")
}
