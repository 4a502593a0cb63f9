// Package testenv finds the real programs that tests drive, and checks the generated parts of the manual.
// A test that lacks a program is skipped on a laptop, and fails when CI is set. With -short, each is skipped.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// systemPython is the interpreter that sees Debian's python3-* packages.
const systemPython = "/usr/bin/python3"

// Slow skips a test under -short.
func Slow(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("this test is too slow for -short")
	}
}

// Missing ends a test that cannot run without what.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("this test needs %s, which .ci/run should have installed", what)
	}
	t.Skipf("this test needs %s; .ci/run shows how to install it", what)
}

// Program returns the path of the named program, or else of the first alternative that is installed.
func Program(t testing.TB, name string, alternatives ...string) string {
	t.Helper()
	Slow(t)
	for _, candidate := range append([]string{name}, alternatives...) {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	Missing(t, name)
	return ""
}

// Chromium returns the path of Chromium or Chrome.
func Chromium(t testing.TB) string {
	t.Helper()
	return Program(t, "chromium", "chromium-browser", "google-chrome",
		"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome")
}

// Buildbot returns the path of the buildbot command.
func Buildbot(t testing.TB) string {
	t.Helper()
	return Program(t, "buildbot")
}

// Python returns the path of an interpreter that can import all the modules.
func Python(t testing.TB, modules ...string) string {
	t.Helper()
	python := Program(t, systemPython, "python3")
	for _, module := range modules {
		if exec.CommandContext(t.Context(), python, "-c", "import "+module).Run() != nil {
			Missing(t, "the Python module "+module)
		}
	}
	return python
}

// Lit returns the command line that starts LLVM's test runner.
func Lit(t testing.TB) []string {
	t.Helper()
	if scripts, _ := filepath.Glob("/usr/lib/llvm-*/build/utils/lit/lit.py"); len(scripts) > 0 {
		return []string{Python(t), scripts[len(scripts)-1]}
	}
	return []string{Program(t, "lit", "llvm-lit")}
}
