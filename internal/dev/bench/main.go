// Bench measures flakeboard's speed and size against their targets.
//
// It builds the binary, runs it on the sample farm and on generated files, and
// prints each figure beside its target. Time is CPU time unless a line says
// otherwise, and memory is peak resident size. A miss is reported, and is no error.
//
//	go run ./internal/dev/bench [-only ROW,ROW] [-year] [-keep DIR] [-against REVISION]
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// row is a group of figures that share their input. It works in a folder of its own.
type row struct {
	name, about string
	measure     func(b *bench, dir string)
}

var rows = []row{
	{"allure", "build from nothing on 10 JUnit runs of 2,000 tests", (*bench).againstAllure},
	{"lit", "collect on lit -v logs of 100,000 tests", (*bench).litLogs},
	{"junit", "collect on JUnit XML", (*bench).junitFiles},
	{"programs", "collect on a log of many failing GoogleTest programs", (*bench).manyPrograms},
	{"csv", "a CSV history whose test names are new in every build", (*bench).newNames},
	{"messages", "ten flaky tests whose message is new each time", (*bench).newMessages},
	{"buildbot", "collect from the sample farm on loopback", (*bench).traffic},
	{"scale", "ten times the builds, tests or failures", (*bench).scaling},
	{"year", "a year of a large farm", (*bench).year},
}

// bench is what the rows share.
type bench struct {
	// binary is flakeboard, and self is this program.
	binary, self string
	// kept holds what is slow to make: Allure, earlier releases, and the year's store.
	kept     string
	fullYear bool
	// against is the revision of the release with which the year is compared.
	against string
}

// failure ends a row. No figure means anything after an error, so check and must raise one, and try reports it.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func try(work func()) (err error) {
	defer func() {
		switch value := recover().(type) {
		case nil:
		case failure:
			err = value
		default:
			panic(value)
		}
	}()
	work()
	return nil
}

func main() {
	work := runRows
	if len(os.Args) > 1 && helpers[os.Args[1]] != nil {
		work = func() { helpers[os.Args[1]](os.Args[2:]) }
	}
	if err := try(work); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func runRows() {
	var names []string
	for _, r := range rows {
		names = append(names, r.name)
	}
	only := flag.String("only", strings.Join(names, ","), "the `rows` to measure")
	fullYear := flag.Bool("year", false, "measure the year at its full size, not at a tenth")
	kept := flag.String("keep", "", "a `folder` in which to keep Allure, earlier releases and the year's store for the next run")
	against := flag.String("against", latestRelease, "the git `revision` of the release with which to compare the year")
	flag.Parse()
	chosen := strings.Split(*only, ",")
	if flag.NArg() > 0 || slices.ContainsFunc(chosen, func(name string) bool { return !slices.Contains(names, name) }) {
		check(fmt.Errorf("choose rows with -only, from %s", strings.Join(names, ", ")))
	}

	scratch := must(os.MkdirTemp("", "flakeboard-bench-"))
	defer os.RemoveAll(scratch)
	b := &bench{
		binary:   filepath.Join(scratch, "flakeboard.exe"), // Windows needs the extension, and no other minds it.
		self:     must(os.Executable()),
		kept:     must(filepath.Abs(cmp.Or(*kept, filepath.Join(scratch, "kept")))),
		fullYear: *fullYear,
		against:  *against,
	}
	output("", "go", "build", "-o", b.binary, "flakeboard/cmd/flakeboard")

	fmt.Printf("%s, %s/%s, %d cores\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	var failed []error
	for _, r := range rows {
		if slices.Contains(chosen, r.name) {
			fmt.Printf("\n%s: %s\n", r.name, r.about)
			if err := try(func() { r.measure(b, filepath.Join(scratch, r.name)) }); err != nil {
				failed = append(failed, fmt.Errorf("%s: %w", r.name, err))
			}
		}
	}
	check(errors.Join(failed...))
}
