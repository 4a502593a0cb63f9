package main

import (
	"bytes"
	"encoding/csv"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"flakeboard/internal/cienv"
)

// TestMain puts this very program on the PATH as "flakeboard", for scripts and for tests that need a process.
func TestMain(m *testing.M) {
	testscript.Main(outsideCI{m}, map[string]func(){"flakeboard": main})
}

// outsideCI runs the tests without the variables by which flakeboard recognises the CI that runs them.
type outsideCI struct{ *testing.M }

func (m outsideCI) Run() int {
	for _, name := range cienv.Markers() {
		os.Unsetenv(name)
	}
	return m.M.Run()
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "script"),
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits runs a program and wants an exact exit code, as in "exits 3 flakeboard collect".
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM [ARG...]")
	}
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// testSite is a site in a temporary folder.
type testSite struct {
	t   *testing.T
	dir string
}

// newTestSite makes a site with this site.toml or, given "", an empty folder.
func newTestSite(t *testing.T, siteTOML string) *testSite {
	t.Helper()
	site := &testSite{t: t, dir: t.TempDir()}
	if siteTOML != "" {
		site.write("site.toml", siteTOML)
	}
	return site
}

func (s *testSite) path(name string) string { return filepath.Join(s.dir, filepath.FromSlash(name)) }

func (s *testSite) write(name, content string) {
	s.t.Helper()
	if err := os.MkdirAll(filepath.Dir(s.path(name)), 0o755); err != nil {
		s.t.Fatal(err)
	}
	if err := os.WriteFile(s.path(name), []byte(content), 0o644); err != nil {
		s.t.Fatal(err)
	}
}

func (s *testSite) read(name string) string {
	s.t.Helper()
	content, err := os.ReadFile(s.path(name))
	if err != nil {
		s.t.Fatal(err)
	}
	return string(content)
}

// command is a flakeboard process in the site's folder, not yet started.
func (s *testSite) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(s.t.Context(), "flakeboard", args...)
	command.Dir = s.dir
	return command
}

// outcome is how a run of flakeboard ended.
type outcome struct {
	code           int
	stdout, stderr string
}

func (s *testSite) run(args ...string) outcome {
	s.t.Helper()
	var stdout, stderr bytes.Buffer
	command := s.command(args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); command.ProcessState == nil {
		s.t.Fatal(err)
	}
	return outcome{command.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// want runs flakeboard, and fails the test unless it exits with this code.
func (s *testSite) want(code int, args ...string) outcome {
	s.t.Helper()
	got := s.run(args...)
	if got.code != code {
		s.t.Fatalf("flakeboard %s: exit code %d, want %d\n%s%s", strings.Join(args, " "), got.code, code, got.stdout, got.stderr)
	}
	return got
}

// table returns the rows of `flakeboard export`, each by column name.
func (s *testSite) table(args ...string) []map[string]string {
	s.t.Helper()
	records, err := csv.NewReader(strings.NewReader(s.want(0, append([]string{"export"}, args...)...).stdout)).ReadAll()
	if err != nil {
		s.t.Fatal(err)
	}
	rows := make([]map[string]string, len(records)-1)
	for i, record := range records[1:] {
		rows[i] = map[string]string{}
		for column, name := range records[0] {
			rows[i][name] = record[column]
		}
	}
	return rows
}
