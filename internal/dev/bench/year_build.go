package main

import (
	"os"
	"path/filepath"
	"strconv"

	"flakeboard/internal/source/sample"
)

// buildYear measures the daily job: `build` in a copy of the year, first with one new build and then with new issues.
func (b *bench) buildYear(scratch, year string, farm *sample.Farm, render usage) {
	dir := filepath.Join(scratch, "today")
	copyWithNewBuild(year, dir, farm)
	build := b.flakeboard(dir, "build")
	note("build, one new build: %v", build)
	b.judgeYear(atMost, "build's CPU, against render's", "%.2f×", ratio(build.CPU, render.CPU), 1.2)
	b.compareBuildWithRelease(filepath.Join(scratch, "release"), filepath.Base(year), farm, build)
	b.measureCheck("check", dir, year, farm, render)

	keys := yearKeys + "\n[[source]]\ntype = 'issues'\npaths = ['issues.json']"
	writeConfig(dir, keys)
	writeFile(filepath.Join(dir, "issues.json"), issuesAbout(farm, 10_000))
	build = b.flakeboard(dir, "build")
	note("build, 10,000 new issues: %v", build)
	if build.Memory > 0 {
		b.judgeYear(atMost, "build's memory, with issues", "%.0f MiB", float64(build.Memory)/mebibyte, 1024)
	}
	b.measureCheck("check with issues", dir, year, farm, render)
	b.compareAnswers(dir, year, farm, keys)
}

// copyWithNewBuild copies a year's store, and puts the log of one more build beside it.
func copyWithNewBuild(year, dir string, farm *sample.Farm) {
	newest := filepath.Join(dir, resultsFolder, farm.Builders()[freshBuilder].Name, "newest", "lit.log")
	writeConfig(dir, yearKeys)
	copyFile(filepath.Join(year, storeFile), filepath.Join(dir, storeFile))
	copyFile(filepath.Join(year, freshLog), newest)
	check(os.Chtimes(newest, sample.Now(), sample.Now()))
}

// compareBuildWithRelease lets the release's own benchmark fill a store, because a release cannot read a newer format.
func (b *bench) compareBuildWithRelease(dir, yearName string, farm *sample.Farm, build usage) {
	source, binary := b.buildRelease(b.against)
	kept := filepath.Dir(source)
	year := filepath.Join(kept, yearName)
	if !isFilled(year) {
		output(source, "go", "run", "./internal/dev/bench", "-only=year", "-year="+strconv.FormatBool(b.fullYear), "-keep", kept)
	}
	copyWithNewBuild(year, dir, farm)
	released := b.run(dir, []string{binary, "build"})
	note("build by %s, one new build: %v", b.against, released)
	b.judgeYear(atMost, "build's CPU, against "+b.against+"'s", "%.2f×", ratio(build.CPU, released.CPU), 0.5)
}
