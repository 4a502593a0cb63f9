package main

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"flakeboard/internal/history"
	"flakeboard/internal/source/sample"
)

const (
	resultsFolder = "results"
	storeFile     = "history.db"
	siteFolder    = "public"
)

func writeFile(path, content string) {
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	check(os.WriteFile(path, []byte(content), 0o644))
}

// writeConfig makes a site with one source, given by its keys.
func writeConfig(dir, source string) {
	writeFile(filepath.Join(dir, "site.toml"), "title = 'Benchmark'\n[[source]]\n"+source+"\n")
}

// filesSite makes a site whose source is one result file for each of so many
// builds of a Linux builder that runs every suite. It returns the files, oldest first.
func filesSite(dir string, tests, builds int, name string, content func(*sample.Farm, *history.Build) string) []string {
	writeConfig(dir, "type = 'files'\npaths = ['"+resultsFolder+"']")
	farm := sample.New(sample.Options{Builders: 2, Tests: tests, Days: 1 + builds/10, Seed: 1, Flakes: 5})
	builder := farm.Builders()[1].Name
	var files []string
	for build := range farm.Builds() {
		if build.Builder != builder || len(build.Steps) == 0 {
			continue
		}
		file := filepath.Join(dir, resultsFolder, builder, build.Number, name)
		writeFile(file, content(farm, build))
		check(os.Chtimes(file, build.Start, build.Start))
		if files = append(files, file); len(files) == builds {
			return files
		}
	}
	panic(failure{fmt.Errorf("the farm has only %d of %d builds", len(files), builds)})
}

func litLog(farm *sample.Farm, build *history.Build) string {
	return farm.TestLog(build.Builder, build.Number)
}

func junitReport(_ *sample.Farm, build *history.Build) string {
	step := build.Steps[0]
	var report strings.Builder
	report.WriteString(xml.Header + "<testsuites>\n")
	fmt.Fprintf(&report, `<testsuite name="kiln" tests="%d" failures="%d" skipped="%d" timestamp="%s">`+"\n",
		step.Counts.Tests, len(step.Failures), step.Counts.Skipped, build.Start.Format("2006-01-02T15:04:05"))
	testCase := func(test, ending string) {
		class, name, _ := strings.Cut(test, " :: ")
		fmt.Fprintf(&report, `  <testcase classname="kiln.%s" name="%s" time="0.%03d"%s`+"\n",
			class, name, report.Len()%1000, ending)
	}
	for test := range step.Passed.All() {
		testCase(test, "/>")
	}
	for test := range step.Skipped.All() {
		testCase(test, "><skipped/></testcase>")
	}
	for _, failure := range step.Failures {
		testCase(failure.Test, "><failure><![CDATA["+failure.Output+"]]></failure></testcase>")
	}
	return report.String() + "</testsuite>\n</testsuites>\n"
}

// sizeOf adds up the bytes of a file, or of all the files in a folder.
func sizeOf(dir, name string) float64 {
	_, bytes := contentsOf(dir, name)
	return bytes
}

func contentsOf(dir, name string) (files int, bytes float64) {
	check(filepath.Walk(filepath.Join(dir, name), func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			files++
			bytes += float64(info.Size())
		}
		return err
	}))
	return files, bytes
}

func copyFile(from, to string) {
	check(os.MkdirAll(filepath.Dir(to), 0o755))
	in, out := must(os.Open(from)), must(os.Create(to))
	must(io.Copy(out, in))
	check(errors.Join(in.Close(), out.Close()))
}

// failingPrograms gives each test a GoogleTest program of its own, which fails.
func failingPrograms(_ *sample.Farm, build *history.Build) string {
	var log strings.Builder
	for n := range build.Steps[0].Counts.Tests {
		fmt.Fprintf(&log, `[==========] Running 1 test from 1 test suite.
[ RUN      ] Program%[1]d.Starts
start.cc:9: Failure
cannot open the library
[  FAILED  ] Program%[1]d.Starts (3 ms)
[==========] 1 test from 1 test suite ran. (3 ms total)
[  PASSED  ] 0 tests.
[  FAILED  ] 1 test, listed below:
[  FAILED  ] Program%[1]d.Starts
`, n)
	}
	return log.String()
}
