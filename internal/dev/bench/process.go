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
var helpers = map[string]func(args []string){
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
	return fmt.Sprintf("%.3f s CPU, %.3f s wall, %.0f MiB",
		u.CPU.Seconds(), u.Wall.Seconds(), float64(u.Memory)/mebibyte)
}

// launch runs a command without its output, and prints its usage. Linux counts
// a parent's peak memory as its child's too, so the parent must be a small process.
func launch(args []string) {
	command := exec.Command(args[0], args[1:]...)
	command.Stderr = os.Stderr
	start := time.Now()
	if err := command.Run(); command.ProcessState == nil {
		check(err)
	}
	state := command.ProcessState
	u := usage{state.UserTime() + state.SystemTime(), time.Since(start), peakMemory(state), state.ExitCode()}
	check(json.NewEncoder(os.Stdout).Encode(u))
}

// output runs a command in a folder, and returns its two streams.
func output(dir string, args ...string) (stdout, stderr []byte) {
	var said bytes.Buffer
	command := exec.Command(args[0], args[1:]...)
	command.Dir = dir
	command.Stderr = &said
	stdout, err := command.Output()
	if err != nil {
		check(fmt.Errorf("%s: %w\n%s", strings.Join(args, " "), err, &said))
	}
	return stdout, said.Bytes()
}

// run measures a command in a folder. Any exit code but 0 and the allowed ones is an error.
func (b *bench) run(dir string, args []string, allowed ...int) (u usage) {
	stdout, stderr := output(dir, append([]string{b.self, "launch"}, args...)...)
	check(json.Unmarshal(stdout, &u))
	if u.ExitCode != 0 && !slices.Contains(allowed, u.ExitCode) {
		check(fmt.Errorf("%s: exit code %d\n%s", strings.Join(args, " "), u.ExitCode, stderr))
	}
	return u
}

func (b *bench) flakeboard(dir string, args ...string) usage {
	return b.run(dir, append([]string{b.binary}, args...))
}

// fastest measures a short command several times, each after removing what it
// made, and returns the run with the least CPU time.
func (b *bench) fastest(dir string, args []string, made ...string) (best usage) {
	const repeats = 3
	for i := range repeats {
		for _, name := range made {
			check(os.RemoveAll(filepath.Join(dir, name)))
		}
		if u := b.run(dir, args); i == 0 || u.CPU < best.CPU {
			best = u
		}
	}
	return best
}

// export returns one of a site's tables as CSV, and how many rows it has.
func (b *bench) export(dir, table string) (csv []byte, rows int) {
	csv, _ = output(dir, b.binary, "export", table)
	return csv, bytes.Count(csv, []byte("\n")) - 1
}

// expectBuilds guards against a collection that was quick because it read nothing.
func (b *bench) expectBuilds(dir string, want int) {
	if _, got := b.export(dir, "builds"); got != want {
		check(fmt.Errorf("%d builds were collected, not %d", got, want))
	}
}
