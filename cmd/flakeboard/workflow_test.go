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
	actions.repository.write(workflowFile, strings.Replace(actions.repository.read(workflowFile), `COPIES: "3"`, `COPIES: "2"`, 1))
	actions.run(true, "").publishes(1)
	actions.run(true, "").publishes(2) // Ticking first_run again loses nothing.
	actions.run(false, "issues").publishes(3)

	actions.repository.write("results/linux/0/cut.xml.gz", "\x1f\x8b\x08\x00")
	run := actions.run(false, "")
	if run.failedStep != "" || !strings.Contains(run.log, "::warning::Something was left out") {
		t.Errorf("exit code 3 should warn, and publish:\n%s", run.log)
	}
	run.checkout.read("public/index.html")
	if got := actions.shell("git -C site.git for-each-ref | cut -d- -f3 | xargs"); got != "1003 1004\n" {
		t.Errorf("the repository holds %s", got)
	}
}

func TestWorkflowNeverStartsEmptyByMistake(t *testing.T) {
	t.Parallel()
	const restore, key = "Restore the store", "secrets.FLAKEBOARD_STORE_KEY"
	actions := newFakeActions(t)
	actions.run(false, "").failsAt(restore, "first_run ticked")
	actions.run(true, "view").failsAt(restore, "could not be listed")
	actions.run(true, "").publishes(1)

	siteTOML := actions.repository.read("site.toml")
	actions.repository.write("site.toml", "store = 'other.db'\n"+siteTOML)
	actions.run(false, "").failsAt(restore, "still name history.db")
	actions.repository.write("site.toml", siteTOML)

	actions.context[key] = ""
	actions.run(true, "").failsAt(restore, "Set the secret")
	actions.context[key] = strings.Repeat("x", 32)
	actions.run(true, "").failsAt(restore, "has changed")
	actions.shell("mv site.git away.git")
	actions.run(true, "").failsAt(restore, "could not be listed")
}

func TestWorkflowMovesTheStoreFromTheOldRelease(t *testing.T) {
	t.Parallel()
	actions := newFakeActions(t)
	earlier := actions.run(true, "")
	actions.shell(`rm -rf site.git && git init --quiet --bare site.git && mkdir release && cd release && touch program.zip
		copy=store-20260101T000000Z-1.tar.gz
		tar -czf $copy -C '` + earlier.checkout.dir + `' history.db && sha256sum $copy >$copy.sha256`)
	actions.run(true, "download").failsAt("Restore the store", "HTTP 502")

	actions.shell("git -C site.git config receive.maxInputSize 1")
	actions.run(false, "").failsAt("Keep the store", "failed to push")
	actions.shell("git -C site.git config --unset receive.maxInputSize")

	actions.run(true, "").publishes(2)
	actions.run(false, "").publishes(3)
	if got := actions.shell("ls release"); got != "program.zip\n" {
		t.Errorf("the release holds %s", got)
	}
}

func TestWorkflowPublishesPrivateOutputOnlyByChoice(t *testing.T) {
	t.Parallel()
	const check, advice = "Check who may see the site", "FLAKEBOARD_PUBLISH"
	actions := newFakeActions(t)
	actions.run(true, "api").failsAt(check, advice)
	actions.context["secrets.FLAKEBOARD_TOKEN"] = "true" // The value of the expression that asks for any secret.
	actions.run(false, "").failsAt(check, advice)
	delete(actions.context, "secrets.FLAKEBOARD_TOKEN")
	actions.shell("touch private")
	actions.run(false, "").failsAt(check, advice)
	actions.shell("touch private-pages")
	actions.run(false, "").publishes(4)
	actions.shell("rm private-pages")
	actions.context["vars.FLAKEBOARD_PUBLISH"] = "true"
	actions.run(false, "").publishes(5)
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
