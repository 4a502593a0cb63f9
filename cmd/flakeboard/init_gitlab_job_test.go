package main

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"go.yaml.in/yaml/v3"
)

// fakeRegistry stands in for GitLab's generic package registry. A package's id is its place in versions.
type fakeRegistry struct {
	mu       sync.Mutex
	versions []string
	files    map[string][]byte
	// listing replaces the list of packages, unless it is nil.
	listing []byte
}

func (f *fakeRegistry) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	parts := strings.Split(strings.TrimPrefix(r.URL.Path, "/projects/1/packages"), "/")
	switch {
	case r.Method != http.MethodGet && r.Header.Get("Job-Token") == "":
		w.WriteHeader(http.StatusUnauthorized)
	case r.Method == http.MethodPut:
		f.versions = append(f.versions, parts[3])
		f.files[parts[3]], _ = io.ReadAll(r.Body)
	case r.Method == http.MethodDelete:
		id, _ := strconv.Atoi(parts[1])
		delete(f.files, f.versions[id])
	case len(parts) > 1:
		_, _ = w.Write(f.files[parts[3]])
	case f.listing != nil:
		_, _ = w.Write(f.listing)
	default:
		rows := []string{`{"name": "flakeboard-store-other", "version": "9", "id": 99}`}
		for id, version := range slices.Backward(f.versions) {
			if f.files[version] != nil {
				rows = append(rows, fmt.Sprintf(`{"name": "flakeboard-store", "version": %q, "id": %d}`, version, id))
			}
		}
		fmt.Fprintf(w, "[%s]", strings.Join(rows, ","))
	}
}

func TestGitLabJobKeepsTheStoreAndPublishesOnlyByChoice(t *testing.T) {
	t.Parallel()
	actions, project := newFakeActions(t), newTestSite(t, "")
	project.want(0, "init", "--gitlab", "example/shop", "--workflow")
	var jobs map[string]struct {
		Variables map[string]string
		Script    []string
	}
	if err := yaml.Unmarshal([]byte(project.read(gitLabJobFile)), &jobs); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(project.read(".gitlab-ci.yml"), gitLabJobFile) {
		t.Error("the pipeline does not include the job")
	}
	registry := &fakeRegistry{files: map[string][]byte{}}
	server := httptest.NewServer(registry)
	t.Cleanup(server.Close)
	runs := 0
	// run gives the job a site that reads one new build from a folder. An empty failure means that the job must pass.
	run := func(failure string, variables ...string) *testSite {
		t.Helper()
		runs++
		checkout := newTestSite(t, "")
		checkout.write("site.toml", actions.repository.read("site.toml"))
		checkout.write(defaultExport, "[]")
		checkout.write(fmt.Sprintf("results/linux/%d/junit.xml", runs), `<testsuite name="s"><testcase name="a"/></testsuite>`)
		command := exec.CommandContext(t.Context(), "bash", "-c", strings.Join(jobs["flakeboard"].Script, "\n"))
		command.Dir = checkout.dir
		for name, value := range jobs["flakeboard"].Variables {
			command.Env = append(command.Env, name+"="+value)
		}
		command.Env = slices.Concat(command.Env, []string{
			"PATH=" + withoutFlakeboard(os.Getenv("PATH")), "TMPDIR=" + t.TempDir(), "COPIES=2",
			"CI_API_V4_URL=" + server.URL, "CI_PROJECT_ID=1", "CI_JOB_TOKEN=token", fmt.Sprint("CI_JOB_ID=", runs),
			"FLAKEBOARD_URL=" + actions.context["vars.FLAKEBOARD_URL"], "FLAKEBOARD_SHA256=" + actions.context["vars.FLAKEBOARD_SHA256"],
			"FLAKEBOARD_STORE_KEY=" + actions.context["secrets.FLAKEBOARD_STORE_KEY"], "FLAKEBOARD_PUBLISH=true",
		}, variables)
		out, err := command.CombinedOutput()
		_, noSite := os.Stat(checkout.path("public"))
		if fails := failure != ""; fails != (err != nil) || fails != (noSite != nil) || !strings.Contains(string(out), failure) {
			t.Fatalf("want the failure %q, got %v:\n%s", failure, err, out)
		}
		return checkout
	}
	const first = "FLAKEBOARD_FIRST_RUN=true"
	run("holds no store")
	run("nothing was published", first, "FLAKEBOARD_PUBLISH=")
	run("has changed", first, "FLAKEBOARD_STORE_KEY="+strings.Repeat("x", 32))
	run("", first)
	if got := len(run("").table("builds")); got != 3 || len(registry.files) != 2 {
		t.Errorf("%d builds, want 3; copies %v, want 2", got, slices.Collect(maps.Keys(registry.files)))
	}
	for _, reply := range []string{"", "<html>", "{}"} {
		registry.listing = []byte(reply)
		run("could not be listed", first)
	}
}
