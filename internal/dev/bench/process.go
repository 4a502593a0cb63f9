package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// helpers are the jobs for which this program runs itself, by their first argument.
var helpers = map[string]func(args []string) error{
	"launch":       launch,
	"count-lines":  countLines,
	"tokenise-xml": tokeniseXML,
}

// usage is what a process cost.
type usage struct {
	CPU, Wall time.Duration
	// Memory is in bytes, and zero where the system does not tell.
	Memory   int64
	ExitCode int
}

func (u usage) String() string {
	return fmt.Sprintf("%.3f s CPU, %.3f s wall, %.0f MiB", u.CPU.Seconds(), u.Wall.Seconds(), float64(u.Memory)/mebibyte)
}

// launch runs a command without its output, and prints its usage. Linux counts
// a parent's peak memory as its child's too, so the parent must be a small process.
func launch(args []string) error {
	command := exec.Command(args[0], args[1:]...)
	command.Stderr = os.Stderr
	start := time.Now()
	if err := command.Run(); command.ProcessState == nil {
		return err
	}
	state := command.ProcessState
	return json.NewEncoder(os.Stdout).Encode(usage{state.UserTime() + state.SystemTime(), time.Since(start), peakMemory(state), state.ExitCode()})
}

// run measures a command in a folder. Any exit code but 0 and the allowed ones is an error.
func (b *bench) run(dir string, args []string, allowed ...int) (u usage, err error) {
	var stderr bytes.Buffer
	command := exec.Command(b.self, append([]string{"launch"}, args...)...)
	command.Dir, command.Stderr = dir, &stderr
	output, err := command.Output()
	if err == nil {
		err = json.Unmarshal(output, &u)
	}
	if err == nil && u.ExitCode != 0 && !slices.Contains(allowed, u.ExitCode) {
		err = fmt.Errorf("exit code %d", u.ExitCode)
	}
	if err != nil {
		return u, fmt.Errorf("%s: %w\n%s", strings.Join(args, " "), err, &stderr)
	}
	return u, nil
}

func (b *bench) flakeboard(dir string, args ...string) (usage, error) {
	return b.run(dir, append([]string{b.binary}, args...))
}

// fastest measures a short command several times, each after removing what it
// made, and returns the run with the least CPU time.
func (b *bench) fastest(dir string, args []string, made ...string) (best usage, err error) {
	const repeats = 3
	for i := range repeats {
		for _, name := range made {
			if err := os.RemoveAll(filepath.Join(dir, name)); err != nil {
				return usage{}, err
			}
		}
		u, err := b.run(dir, args)
		if err != nil {
			return usage{}, err
		}
		if i == 0 || u.CPU < best.CPU {
			best = u
		}
	}
	return best, nil
}

// export returns one of a site's tables as CSV.
func (b *bench) export(dir, table string) ([]byte, error) {
	command := exec.Command(b.binary, "export", table)
	command.Dir, command.Stderr = dir, os.Stderr
	return command.Output()
}
