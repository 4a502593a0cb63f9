// Package gate runs a test command, reads its results, and runs its failed tests again.
package gate

import (
	"io"
	"os"
	"slices"
	"strings"
)

// Command is a test command. Run may be called many times.
type Command struct {
	// Args holds the program and its arguments. No shell reads them.
	Args []string
	// Env holds NAME=value settings, which override this process's environment.
	Env []string
	// Reports holds glob patterns for the report files that the command writes, such as "out/**/*.xml".
	Reports []string
	// Stdin is passed on if it is a file or a pipe. Stdout and Stderr get the output as it comes, and may be nil.
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	// pytestPlugin is the source of a Python module that Run makes importable as pluginModule.
	pytestPlugin string
}

// getenv returns the value that a variable has for the command.
func (c Command) getenv(name string) string {
	for _, setting := range slices.Backward(c.Env) {
		if value, ok := strings.CutPrefix(setting, name+"="); ok {
			return value
		}
	}
	return os.Getenv(name)
}

// withEnv returns the command with more NAME=value settings.
func (c Command) withEnv(settings ...string) Command {
	c.Env = slices.Concat(c.Env, settings)
	return c
}
