package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"flakeboard/internal/dev/testenv"
)

// fakeGH answers the two commands that the manual's script uses, as gh does, from the folder "github".
const fakeGH = `#!/bin/sh
echo "$1 $2 $3" >>github/calls
case "$1 $2 $3 $4 $5" in
"api --paginate -X GET repos/{owner}/{repo}/actions/workflows/ci.yml/runs")
  while [ "$1" != --jq ]; do shift; done
  exec jq -r "$2" github/runs.json ;;
"run download "*" --pattern "*)
  set -- "$7" github/artifacts/$3/$5
  [ -e "$2" ] || { echo "no valid artifacts found to download" >&2; exit 1; }
  dir=$1; shift
  mkdir -p "$dir" && cp -R "$@" "$dir" ;;
*) echo "unknown command" >&2; exit 1 ;;
esac
`

func workflowRun(number, attempt int, event, branch string) string {
	return fmt.Sprintf(`{"id": 1800000000%[1]d, "name": "CI", "run_number": %[1]d, "run_attempt": %[2]d, "event": %[3]q, "head_branch": %[4]q,
		"head_sha": "%040[1]d", "status": "completed", "created_at": "2026-09-1%[1]dT08:00:00Z", "pull_requests": [],
		"html_url": "https://github.com/example/shop/actions/runs/1800000000%[1]d"}`, number, attempt, event, branch)
}

func TestTheManualsGitHubRecipeConfirmsAFlake(t *testing.T) {
	testenv.Program(t, "jq")
	manual, err := os.ReadFile(filepath.Join("..", "..", "docs", "files.md"))
	if err != nil {
		t.Fatal(err)
	}
	find := func(pattern string) string {
		match := regexp.MustCompile(pattern).FindSubmatch(manual)
		if match == nil {
			t.Fatalf("the manual has nothing like %s", pattern)
		}
		return string(match[1])
	}
	artifactName := find(`(?s)if: \$\{\{ !cancelled\(\) }}\n  uses: actions/upload-artifact@.*?name: ([^\n]+)`)
	site := newTestSite(t, resultsSite)
	site.write("fetch-results.sh", find("(?s)```sh\n(#!/bin/sh.*?)```"))
	site.write("bin/gh", fakeGH)
	if err := os.Chmod(site.path("bin/gh"), 0o755); err != nil {
		t.Fatal(err)
	}
	upload := func(number, attempt int, system, report string) {
		name := strings.NewReplacer("${{ github.job }}", "unit", "${{ matrix.os }}", system, "${{ github.run_attempt }}", fmt.Sprint(attempt)).Replace(artifactName)
		site.write(fmt.Sprintf("github/artifacts/1800000000%d/%s/junit.xml", number, name), report)
	}
	fetch := func(runs ...string) {
		site.write("github/runs.json", `{"total_count": 3, "workflow_runs": [`+strings.Join(runs, ",")+`]}`)
		script := exec.CommandContext(t.Context(), testenv.Program(t, "sh"), "fetch-results.sh", "ci.yml")
		script.Dir, script.Env = site.dir, append(os.Environ(), "PATH="+site.path("bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
		if output, err := script.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		site.want(0, "collect")
	}

	upload(1, 1, "ubuntu-24.04", junitOf("a", "b"))
	upload(1, 1, "windows-2025", junitOf("a", "!b"))
	upload(3, 1, "ubuntu-24.04", junitOf("a", "b"))
	others := []string{workflowRun(3, 1, "pull_request", `fix-"quotes"`), workflowRun(2, 1, "push", "main")}
	fetch(append(others, workflowRun(1, 1, "push", "main"))...)
	site.wantRows("failures", "builder build test verdict", "unit-windows-2025 1 b undecided")

	upload(1, 2, "windows-2025", junitOf("a", "b"))
	fetch(append(others, workflowRun(1, 2, "push", "main"))...)
	site.wantRows("failures", "builder build test verdict url", "unit-windows-2025 1 b flaky https://github.com/example/shop/actions/runs/18000000001")
	site.wantRows("builds", "builder build time branch try failed retried",
		"unit-ubuntu-24.04 1 2026-09-11T08:00:00Z main false 0 0",
		`unit-ubuntu-24.04 3 2026-09-13T08:00:00Z fix-"quotes" true 0 0`,
		"unit-windows-2025 1 2026-09-11T08:00:00Z main false 0 1")
	if downloads := strings.Count(site.read("github/calls"), "download 18000000003"); downloads != 1 {
		t.Errorf("a run without a new attempt was downloaded %d times", downloads)
	}
}
