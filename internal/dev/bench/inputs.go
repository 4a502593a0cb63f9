package main

import (
	"encoding/xml"
	"fmt"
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

func writeFile(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o644)
}

// writeConfig makes a site with one source, given by its keys.
func writeConfig(dir, source string) error {
	return writeFile(filepath.Join(dir, "site.toml"), "title = 'Benchmark'\n[[source]]\n"+source+"\n")
}

// filesSite makes a site whose source is one result file for each of so many
// builds of a Linux builder that runs every suite. It returns the files, oldest first.
func filesSite(dir string, tests, builds int, name string, content func(*sample.Farm, *history.Build) string) (files []string, err error) {
	farm := sample.New(sample.Options{Builders: 2, Tests: tests, Days: 1 + builds/10, Seed: 1, Flakes: 5})
	builder := farm.Builders()[1].Name
	for build := range farm.Builds() {
		if build.Builder != builder || len(build.Steps) == 0 {
			continue
		}
		file := filepath.Join(dir, resultsFolder, builder, build.Number, name)
		if err := writeFile(file, content(farm, build)); err != nil {
			return nil, err
		}
		if err := os.Chtimes(file, build.Start, build.Start); err != nil {
			return nil, err
		}
		if files = append(files, file); len(files) == builds {
			return files, writeConfig(dir, "type = 'files'\npaths = ['"+resultsFolder+"']")
		}
	}
	return nil, fmt.Errorf("the farm has only %d of %d builds", len(files), builds)
}

func litLog(farm *sample.Farm, build *history.Build) string {
	return farm.TestLog(build.Builder, build.Number)
}

func junitReport(_ *sample.Farm, build *history.Build) string {
	step := build.Steps[0]
	var report strings.Builder
	fmt.Fprintf(&report, "%s<testsuites>\n<testsuite name=\"kiln\" tests=\"%d\" failures=\"%d\" skipped=\"%d\" timestamp=\"%s\">\n",
		xml.Header, step.Counts.Tests, len(step.Failures), step.Counts.Skipped, build.Start.Format("2006-01-02T15:04:05"))
	testCase := func(test, ending string) {
		class, name, _ := strings.Cut(test, " :: ")
		fmt.Fprintf(&report, "  <testcase classname=\"kiln.%s\" name=\"%s\" time=\"0.%03d\"%s\n", class, name, report.Len()%1000, ending)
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
func sizeOf(path string) (bytes float64, err error) {
	err = filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			bytes += float64(info.Size())
		}
		return err
	})
	return bytes, err
}
