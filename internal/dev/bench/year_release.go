package main

import (
	"os"
	"path/filepath"
	"strconv"
)

// againstRelease renders the year with an earlier release. That reads only its own
// format, so its own benchmark fills its store.
func (b *bench) againstRelease(scratch, year string, render usage) {
	const what = "render's CPU, against the release's"
	if b.against == "" {
		notMeasured(what, "name one with -against")
		return
	}
	source, binary := filepath.Join(scratch, "source"), filepath.Join(scratch, "flakeboard.exe")
	output("", "git", "clone", "--quiet", "--no-checkout", ".", source)
	output(source, "git", "checkout", "--quiet", b.against)
	// make copies the chart runtime into the theme, and with it each chart costs more.
	if runtime := "themes/default/assets/echarts"; isThere(runtime) {
		check(os.CopyFS(filepath.Join(source, runtime), os.DirFS(runtime)))
	}
	output(source, "go", "build", "-o", binary, "./cmd/flakeboard")
	kept := filepath.Join(b.kept, "release-"+b.against)
	dir := filepath.Join(kept, year)
	if !isFilled(dir) {
		benchmark := "./internal/dev/bench"
		if !isThere(filepath.Join(source, benchmark)) {
			benchmark = "./internal/bench"
		}
		output(source, "go", "run", benchmark, "-only=year", "-year="+strconv.FormatBool(b.fullYear), "-keep", kept)
	}
	released := b.renderAnew(binary, dir)
	note("render by %s: %v; a store of %.0f MB, and a site of %.0f MB", b.against, released,
		sizeOf(dir, storeFile)/megabyte, sizeOf(dir, siteFolder)/megabyte)
	b.judgeYear(atMost, what, "%.2f×", ratio(render.CPU, released.CPU), 0.5)

	// That store is marked as simulated, so only a sample source can collect into it.
	migrated := filepath.Join(scratch, "migrated")
	writeConfig(migrated, "type = 'sample'\nname = 'more'\nbuilders = 1\ndays = 1")
	copyFile(filepath.Join(dir, storeFile), filepath.Join(migrated, storeFile))
	note("collect, migrating its store: %v", b.flakeboard(migrated, "collect"))
	// The simulated farm changes a little from release to release, and only this store has the very same history.
	render = b.renderAnew(b.binary, migrated)
	note("render of the migrated store: %v; a site of %.0f MB", render, sizeOf(migrated, siteFolder)/megabyte)
	b.judgeYear(atMost, "the same, on the migrated store", "%.2f×", ratio(render.CPU, released.CPU), 0.5)
}
