//go:build unix

package main

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"flakeboard/internal/dev/testenv"
)

// nextScript tells a test what to do. With PLAN_flake="fail pass", the test "flake" fails once and then passes.
// It records each run in the file ran.NAME.
const nextScript = `ran=$(dirname "$0")/ran.$1
echo run >>"$ran"
eval "set -- \${PLAN_$1:-pass}"
for _ in $(seq 2 "$(wc -l <"$ran")"); do [ $# = 1 ] || shift; done
[ "$1" = hang ] && touch "$(dirname "$0")/hanging"
echo "$1"
`

// runCase is what the tests "flake" and "other", and the code after the last test, do in each of their runs.
type runCase struct {
	name, flake, other, teardown string
	code                         int
	// flakeRuns is how often the flaky test must run, or 0 if that depends on the runner.
	flakeRuns int
}

func runCases() []runCase {
	return []runCase{
		{name: "a flake", flake: "fail pass", code: exitDone, flakeRuns: 2},
		{name: "a flake three times", flake: "fail fail fail pass", code: exitDone, flakeRuns: 4},
		{name: "a break in the flaky test", flake: "fail", code: exitNotAFlake, flakeRuns: 4},
		{name: "a new failure in the rerun", flake: "fail differ pass", code: exitNotAFlake, flakeRuns: 2},
		{name: "a skip in the rerun", flake: "fail skip", code: exitNotAFlake},
		{name: "a break beside the flake", flake: "fail pass", other: "differ", code: exitNotAFlake},
		{name: "a failure outside any test", flake: "fail pass", teardown: "fail", code: exitNotAFlake},
		{name: "a crash beside the flake", flake: "fail pass", other: "crash", code: exitNotAFlake},
		{name: "a silent exit beside the flake", flake: "fail pass", other: "exit", code: exitNotAFlake},
		{name: "a hang beside the flake", flake: "fail pass", other: "hang", code: exitFailed},
	}
}

// Each file in testdata/run is a small project whose tests follow nextScript. Its first lines start with these words:
//
//	setup     a command that prepares the project
//	narrowed  a test command whose rerun must leave out the other test
//	whole     a test command that must be run again whole
//	lacks     what the project's tests cannot do
func TestRunWithRealRunners(t *testing.T) {
	testenv.Slow(t)
	for _, runner := range []string{"go", "pytest", "lit", "ctest", "gtest", "cargo"} {
		t.Run(runner, func(t *testing.T) {
			t.Parallel()
			p := newRunnerProject(t, "run", runner)
			// Go's cache stays on, as it is for users.
			p.env = append(p.env, "GOFLAGS=")
			_, lacks, _ := strings.Cut(p.commands, "lacks ")
			for line := range strings.Lines(p.commands) {
				switch kind, command, _ := strings.Cut(strings.TrimSpace(line), " "); kind {
				case "setup":
					if log, code := p.run(command, false); code != 0 {
						t.Fatal(log)
					}
				case "narrowed", "whole":
					p.tryRunCases(strings.TrimSpace(command), kind == "narrowed", lacks)
				}
			}
		})
	}
}

func (p *runnerProject) tryRunCases(command string, isNarrowed bool, lacks string) {
	p.site = newTestSite(p.t, filesSite)
	p.recordFlake(command)
	gated := "exec flakeboard run --config '" + p.site.path("site.toml") + "'"
	if strings.Contains(command, "report.xml") {
		gated += " --report '*.xml'"
	}
	for _, c := range runCases() {
		if strings.Contains(c.flake, "skip") && strings.Contains(lacks, "skip") || c.teardown != "" && strings.Contains(lacks, "teardown") {
			continue
		}
		output, code := p.follow(gated+" -- "+command, c)
		if code != c.code || c.flakeRuns > 0 && p.runsOf("flake") != c.flakeRuns {
			p.t.Errorf("%s: %s: exit code %d after %d runs\n%s", command, c.name, code, p.runsOf("flake"), output)
		}
		if others := p.runsOf("other"); code == exitDone && (others == 0 || isNarrowed && others > 1) {
			p.t.Errorf("%s: %s: the other test ran %d times\n%s", command, c.name, others, output)
		}
		if strings.Count(output, "Required test coverage") > 1 {
			p.t.Errorf("%s: %s: a narrowed rerun was held to the coverage threshold\n%s", command, c.name, output)
		}
	}
}

// recordFlake makes forty builds, in which the test "flake" fails now and then.
func (p *runnerProject) recordFlake(command string) {
	var results [2]string
	for i, plan := range []string{"pass", "fail"} {
		if results[i], _ = p.follow(command, runCase{flake: plan}); strings.Contains(command, "report.xml") {
			results[i] = p.files.read("report.xml")
		}
	}
	for build := range 40 {
		folder, result := fmt.Sprintf("results/linux/%d/", build), results[0]
		if build%8 == 5 {
			result = results[1]
		}
		p.site.write(folder+"tests", result)
		p.site.write(folder+"run.json", fmt.Sprintf(`{"time": %q}`, plantedTime(build).Format(time.RFC3339)))
	}
	p.site.want(0, "collect")
}

// follow runs a shell line whose tests follow a case. It ends a hang with SIGTERM, as a CI's time limit does.
func (p *runnerProject) follow(line string, c runCase) (output string, code int) {
	for _, name := range []string{"ran.flake", "ran.other", "ran.teardown", "hanging"} {
		os.Remove(p.files.path(name))
	}
	// Go's cache sees a change in NEXT, which the tests read, but not in the plans. So each case gets its own script.
	next := "next-" + rand.Text() + ".sh"
	p.files.write(next, nextScript)
	var log bytes.Buffer
	command := exec.CommandContext(p.t.Context(), "bash", "-c", line)
	command.Dir, command.Stdout, command.Stderr = p.files.dir, &log, &log
	command.Env = slices.Concat(p.env, []string{"NEXT=" + p.files.path(next), "PLAN_flake=" + c.flake, "PLAN_other=" + c.other, "PLAN_teardown=" + c.teardown})
	if err := command.Start(); err != nil {
		p.t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	for {
		select {
		case <-ended:
			return log.String(), command.ProcessState.ExitCode()
		case <-time.After(20 * time.Millisecond):
			if os.Remove(p.files.path("hanging")) == nil {
				_ = command.Process.Signal(syscall.SIGTERM)
			}
		}
	}
}

func (p *runnerProject) runsOf(test string) int {
	runs, _ := os.ReadFile(p.files.path("ran." + test))
	return bytes.Count(runs, []byte("\n"))
}
