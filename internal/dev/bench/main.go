// Bench measures flakeboard's speed and size against their targets.
//
// It builds the binary, runs it on the sample farm and on generated files, and
// prints each figure beside its target. Time is CPU time unless a line says
// otherwise, and memory is peak resident size. A miss is reported, and is no error.
//
//	go run ./internal/dev/bench [-only ROW,ROW] [-year] [-keep DIR]
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// row is a group of figures that share their input. It works in a folder of its own.
type row struct {
	name, about string
	measure     func(b *bench, dir string) error
}

var rows = []row{
	{"allure", "build from nothing on 10 JUnit runs of 2,000 tests", (*bench).againstAllure},
	{"lit", "collect on lit -v logs of 100,000 tests", (*bench).litLogs},
	{"junit", "collect on JUnit XML", (*bench).junitFiles},
	{"buildbot", "collect from the sample farm on loopback", (*bench).traffic},
	{"scale", "ten times the builds, tests or failures", (*bench).scaling},
	{"year", "a year of a large farm", (*bench).year},
}

// bench is what the rows share.
type bench struct {
	// binary is flakeboard, and self is this program.
	binary, self string
	// kept holds what is slow to make: Allure, and the year's store.
	kept     string
	fullYear bool
}

func main() {
	var err error
	if len(os.Args) > 1 && helpers[os.Args[1]] != nil {
		err = helpers[os.Args[1]](os.Args[2:])
	} else {
		err = runRows()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func runRows() (err error) {
	var names []string
	for _, r := range rows {
		names = append(names, r.name)
	}
	var b bench
	only := flag.String("only", strings.Join(names, ","), "the `rows` to measure")
	flag.BoolVar(&b.fullYear, "year", false, "measure the year at its full size, not at a tenth")
	flag.StringVar(&b.kept, "keep", "", "a `folder` in which to keep Allure and the year's store for the next run")
	flag.Parse()
	chosen := strings.Split(*only, ",")
	for _, name := range append(chosen, flag.Args()...) {
		if !slices.Contains(names, name) || flag.NArg() > 0 {
			return fmt.Errorf("choose rows with -only, from %s", strings.Join(names, ", "))
		}
	}

	scratch, err := os.MkdirTemp("", "flakeboard-bench-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	if err := b.prepare(scratch); err != nil {
		return err
	}
	fmt.Printf("%s, %s/%s, %d cores\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	for _, r := range rows {
		if slices.Contains(chosen, r.name) {
			fmt.Printf("\n%s: %s\n", r.name, r.about)
			if failed := r.measure(&b, filepath.Join(scratch, r.name)); failed != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", r.name, failed))
			}
		}
	}
	return err
}

func (b *bench) prepare(scratch string) (err error) {
	if b.kept == "" {
		b.kept = filepath.Join(scratch, "kept")
	}
	if b.kept, err = filepath.Abs(b.kept); err != nil {
		return err
	}
	if b.self, err = os.Executable(); err != nil {
		return err
	}
	// Windows needs the extension, and the others do not mind it.
	b.binary = filepath.Join(scratch, "flakeboard.exe")
	if output, err := exec.Command("go", "build", "-o", b.binary, "flakeboard/cmd/flakeboard").CombinedOutput(); err != nil {
		return fmt.Errorf("building flakeboard: %w\n%s", err, output)
	}
	return nil
}
