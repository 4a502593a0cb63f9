package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"flakeboard/internal/dev/testenv"
	"flakeboard/internal/format/results"
	"flakeboard/internal/history"
)

// Each file in testdata/runners is a small project, whose test "flake" fails when FLAKE is set. Its first lines
// are commands, each after one of these words:
//
//	setup  prepares the project
//	usual  gives the history of a builder, and must pass
//	pass   must pass with the flake
//	early  must be stopped with the flake, which keeps other tests from running or fails too often
//	stop   ends badly, and must be stopped with the flake and without it
//
// A command that names a report has that checked, and any other its log.
func TestTheGateWithRealRunners(t *testing.T) {
	testenv.Slow(t)
	// The pattern matches a log that has come to its closing line. What is cut off after that leaves no trace.
	for runner, closing := range map[string]string{
		"pytest": `\d+ (passed|failed).* in \d+\.\d+s`,
		"go":     `(ok  |FAIL)(\t|\\t)shop/\w+(\t|\\t)\d`,
		"lit":    `Total Discovered Tests`,
		"ctest":  `% tests passed.* out of \d`,
		"node":   `(?m)^1\.\.\d`,
		"gtest":  `\[  PASSED  \] \d`,
		"prove":  `Result: `,
		"cargo":  `test result: `,
	} {
		t.Run(runner, func(t *testing.T) {
			t.Parallel()
			project := newRunnerProject(t, "runners", runner)
			project.closing = regexp.MustCompile(closing)
			project.checkAll()
		})
	}
}

type runnerProject struct {
	t *testing.T
	// files is where the runner runs, and site has the history.
	files, site *testSite
	commands    string
	env         []string
	closing     *regexp.Regexp
	random      *rand.Rand
}

func newRunnerProject(t *testing.T, folder, runner string) *runnerProject {
	archive, err := txtar.ParseFile("testdata/" + folder + "/" + runner + ".txtar")
	if err != nil {
		t.Fatal(err)
	}
	p := &runnerProject{
		t: t, files: newTestSite(t, ""), site: newTestSite(t, filesSite),
		commands: string(archive.Comment), random: rand.New(rand.NewPCG(1, 2)),
	}
	for _, file := range archive.Files {
		p.files.write(file.Name, string(file.Data))
	}
	var command []string
	switch runner {
	case "pytest":
		python := testenv.Python(t, "pytest", "xdist", "pytest_cov", "pytest_timeout", "pytest_rerunfailures")
		command = []string{python, "-m", "pytest"}
	case "lit":
		testenv.Program(t, "ninja")
		command = append(testenv.Lit(t), "-j1", "--order=lexical")
	case "gtest":
		if _, err := os.Stat("/usr/include/gtest/gtest.h"); err != nil {
			testenv.Missing(t, "GoogleTest")
		}
	default:
		command = []string{testenv.Program(t, runner)}
	}
	p.files.write(".bin/"+runner, "#!/bin/sh\nexec "+strings.Join(command, " ")+` "$@"`+"\n")
	if err := os.Chmod(p.files.path(".bin/"+runner), 0o755); err != nil {
		t.Fatal(err)
	}
	p.env = append(os.Environ(), "PATH="+p.files.path(".bin")+":"+os.Getenv("PATH"),
		"GOFLAGS=-count=1", "MAKEFLAGS=", "MAKELEVEL=", "RUST_BACKTRACE=0")
	return p
}

// run returns the report or the log, and the exit code.
func (p *runnerProject) run(line string, flake bool) (string, int) {
	report := regexp.MustCompile(`report\.\w+`).FindString(line)
	if report != "" {
		p.files.write(report, "")
	}
	command := exec.CommandContext(p.t.Context(), "bash", "-c", line)
	command.Dir = p.files.dir
	command.Env = slices.Concat(p.env, []string{"FLAKE=" + map[bool]string{true: "1"}[flake]})
	log, err := command.CombinedOutput()
	if command.ProcessState == nil {
		p.t.Fatal(err)
	}
	if report != "" {
		return p.files.read(report), command.ProcessState.ExitCode()
	}
	return string(log), command.ProcessState.ExitCode()
}

func (p *runnerProject) checkAll() {
	builders := 0
	for line := range strings.Lines(p.commands) {
		kind, command, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch command = strings.TrimSpace(command); kind {
		case "setup":
			if log, code := p.run(command, false); code != 0 {
				p.t.Fatal(log)
			}
		case "usual":
			builders++
			p.addHistory(builders, command)
		case "stop":
			p.expect(command, false, false)
			fallthrough
		default:
			p.expect(command, true, kind == "pass")
		}
	}
}

// addHistory makes forty builds of a builder, in which the flake fails now and then.
func (p *runnerProject) addHistory(number int, command string) {
	green, _ := p.run(command, false)
	red, _ := p.run(command, true)
	for build := range 40 {
		folder := fmt.Sprintf("results/linux-%d/%d/", number, build)
		p.site.write(folder+"tests", map[bool]string{true: red, false: green}[(build+3*number)%8 == 2])
		p.site.write(folder+"run.json", fmt.Sprintf(`{"time": %q}`, plantedTime(build).Format(time.RFC3339)))
	}
	p.site.want(0, "collect")
	for _, result := range []string{green, red} {
		if got := p.check(result); got.code != exitDone {
			p.t.Errorf("%s was stopped:\n%s\n%s", command, got.stdout, result)
		}
	}
}

func (p *runnerProject) check(result string, flags ...string) outcome {
	p.site.write("fresh", result)
	return p.site.run(append([]string{"check", "fresh"}, flags...)...)
}

func (p *runnerProject) expect(command string, flake, passes bool) {
	result, code := p.run(command, flake)
	if code == 0 {
		p.t.Errorf("%s did not fail:\n%s", command, result)
	}
	var flags []string
	if passes {
		flags = []string{"--exit-code", fmt.Sprint(code)}
	}
	if strings.Contains(command, " -k ") {
		flags = append(flags, "--partial")
	}
	if got := p.check(result, flags...); (got.code == exitDone) != passes {
		p.t.Errorf("%s, flake %t: exit code %d\n%s\n%s", command, flake, got.code, got.stdout, result)
	}
	for _, cut := range p.cuts(result) {
		if p.check(cut).code == exitDone {
			p.t.Errorf("%s, flake %t, passes when cut to:\n%s", command, flake, cut)
		}
	}
	// Without the flake, the exit code must stop even what looks whole.
	if cut := result[:p.random.IntN(len(result)+1)]; !flake && p.check(cut, "--exit-code", fmt.Sprint(code)).code == exitDone {
		p.t.Errorf("%s passes with its exit code when cut to:\n%s", command, cut)
	}
}

// cuts ends a result after each line, and at seeded points, short of its closing line. Since each costs a process, it
// returns one by chance, and those in which the reader alone finds no fault.
func (p *runnerProject) cuts(result string) (cuts []string) {
	ends := p.random.Perm(len(result))[:min(len(result), 100)]
	end := 0
	for line := range strings.Lines(result) {
		ends = append(ends, end)
		end += len(line)
	}
	reader := results.NewReader()
	isFaulty := func(step history.Step) bool { return len(step.Problems) > 0 || !step.Coverage.Finished() }
	for i, end := range ends {
		cut := result[:end]
		file, err := reader.Read(strings.NewReader(cut))
		if (i == 0 || err == nil && !slices.ContainsFunc(file.Steps, isFaulty)) &&
			!p.closing.MatchString(cut) && strings.TrimSpace(cut) != strings.TrimSpace(result) {
			cuts = append(cuts, cut)
		}
	}
	return cuts
}
