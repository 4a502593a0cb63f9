package main

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"flakeboard/internal/dev/testenv"
)

const workflowFile = ".github/workflows/flakeboard.yml"

type workflow struct {
	Env  map[string]string
	Jobs map[string]struct{ Steps []workflowStep }
}

type workflowStep struct {
	Name, Run string
	Env       map[string]string
}

// fakeActions runs the shell steps of the workflow as GitHub would, each time in a fresh checkout.
type fakeActions struct {
	t *testing.T
	// repository is what is checked out, and hub is what the fake gh keeps.
	repository, hub *testSite
	// context holds the values of expressions, such as "vars.FLAKEBOARD_URL".
	context map[string]string
	runs    int
}

// scheduledRun is how one run ended. failedStep is empty if it passed.
type scheduledRun struct {
	checkout        *testSite
	failedStep, log string
}

func newFakeActions(t *testing.T) *fakeActions {
	t.Helper()
	for _, program := range []string{"bash", "curl", "git", "jq", "openssl", "sha256sum"} {
		testenv.Program(t, program)
	}
	a := &fakeActions{t: t, repository: newTestSite(t, ""), hub: newTestSite(t, "")}
	a.repository.want(0, "init", "--files", "results", "--workflow")
	a.hub.write("issues.json", `[{"number": 7, "title": "A flaky test", "body": "", "state": "OPEN"}]`)

	// The archive holds a script that starts the program under test, which is not on the steps' PATH.
	a.hub.write("top/flakeboard", fmt.Sprintf("#!/bin/sh\nexec '%s' \"$@\"\n", testenv.Program(t, "flakeboard")))
	a.shell("chmod +x top/flakeboard && tar -czf flakeboard.tar.gz top && git init --quiet --bare site.git")
	server := httptest.NewServer(http.FileServer(http.Dir(a.hub.dir)))
	t.Cleanup(server.Close)
	a.context = map[string]string{
		"github.repository":            "site.git",
		"secrets.FLAKEBOARD_STORE_KEY": strings.Repeat("k", 32),
		"github.token":                 "token",
		"vars.FLAKEBOARD_URL":          server.URL + "/flakeboard.tar.gz",
		"vars.FLAKEBOARD_SHA256":       fmt.Sprintf("%x", sha256.Sum256([]byte(a.hub.read("flakeboard.tar.gz")))),
	}
	return a
}

// shell runs a command on what the fake gh keeps.
func (a *fakeActions) shell(script string) string {
	a.t.Helper()
	command := exec.CommandContext(a.t.Context(), "bash", "-ec", script)
	command.Dir = a.hub.dir
	out, err := command.CombinedOutput()
	if err != nil {
		a.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

// run makes a new build the only one in the repository, so that earlier ones can come from the store alone.
func (a *fakeActions) run(firstRun bool, fault string) scheduledRun {
	a.t.Helper()
	a.runs++
	a.context["inputs.first_run"] = fmt.Sprint(firstRun)
	run := scheduledRun{checkout: newTestSite(a.t, "")}
	if err := os.CopyFS(run.checkout.dir, os.DirFS(a.repository.dir)); err != nil {
		a.t.Fatal(err)
	}
	run.checkout.write(fmt.Sprintf("results/linux/%d/junit.xml", a.runs), `<testsuite name="s"><testcase name="a"/></testsuite>`)
	var parsed workflow
	if err := yaml.Unmarshal([]byte(run.checkout.read(workflowFile)), &parsed); err != nil {
		a.t.Fatal(err)
	}
	temp := newTestSite(a.t, "")
	fakes, _ := filepath.Abs("testdata/workflow")
	temp.write("path", fakes+"\n")
	for _, step := range parsed.Jobs["build"].Steps {
		env := map[string]string{
			"PATH": strings.ReplaceAll(temp.read("path"), "\n", ":") + withoutFlakeboard(os.Getenv("PATH")),
			"HUB":  a.hub.dir, "FAULT": fault, "RUNNER_TEMP": temp.dir, "GITHUB_PATH": temp.path("path"),
			"GITHUB_RUN_ID": fmt.Sprint(1000 + a.runs), "GITHUB_SERVER_URL": "file://" + a.hub.dir,
		}
		maps.Copy(env, parsed.Env)
		maps.Copy(env, step.Env)
		command := exec.CommandContext(a.t.Context(), "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
		command.Dir = run.checkout.dir
		for name, value := range env {
			command.Env = append(command.Env, name+"="+a.evaluate(value))
		}
		out, err := command.CombinedOutput()
		if run.log += string(out); err != nil {
			run.failedStep = step.Name
			break
		}
	}
	return run
}

// withoutFlakeboard drops the first folder, in which TestMain has put the program.
func withoutFlakeboard(path string) string {
	_, rest, _ := strings.Cut(path, ":")
	return rest
}

// evaluate looks up the first name of an expression.
func (a *fakeActions) evaluate(value string) string {
	if expression, ok := strings.CutPrefix(value, "${{"); ok {
		return a.context[strings.Fields(expression)[0]]
	}
	return value
}
