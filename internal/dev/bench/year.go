package main

import (
	"fmt"
	"os"
	"path/filepath"

	"flakeboard/internal/source/sample"
)

const (
	yearSource = "sample"
	// yearKeys make the year's source a folder, so that a collection can add to the filled store.
	yearKeys = "type = 'files'\nname = '" + yearSource + "'\npaths = ['" + resultsFolder + "']"
	// freshLog is a red build's log for check. It is written last, so it also marks a store as full.
	freshLog = "fresh.log"
	// freshBuilder is the place of that build's builder among the farm's.
	freshBuilder = 1
)

func (b *bench) year(scratch string) {
	divisor := 10
	if b.fullYear {
		divisor = 1
	} else {
		note("a tenth of the builders, tests, flakes and regressions; -year gives the whole, and judges it")
	}
	farm := sample.New(sample.Options{
		Builders: 200 / divisor, Tests: 100_000 / divisor, Days: 365, BuildsPerDay: 9.6, Seed: 1,
		Flakes: 2000 / divisor, Regressions: 5000 / divisor, OutageShare: 0.01, OutputBytes: 3100,
	})
	name := fmt.Sprintf("year-%d-builders", len(farm.Builders()))
	dir := filepath.Join(b.kept, name)
	if isFilled(dir) {
		note("reusing the store in %s", dir)
	} else {
		makeYear(dir, farm)
	}
	check(os.RemoveAll(filepath.Join(dir, siteFolder)))
	render := b.flakeboard(dir, "render")
	note("render: %v", render)
	b.judgeYear(atMost, "store", "%.0f MB", sizeOf(dir, storeFile)/megabyte, 1000)
	b.judgeYear(atMost, "site", "%.0f MB", sizeOf(dir, siteFolder)/megabyte, 500)
	b.judgeYear(atMost, "front page", "%.0f KB", sizeOf(dir, siteFolder+"/index.html")/kilobyte, 300)
	if render.Memory > 0 {
		b.judgeYear(atMost, "render's memory", "%.0f MiB", float64(render.Memory)/mebibyte, 1024)
	}
	searchBytes(dir)
	b.buildYear(scratch, dir, farm, render)
}

func isFilled(dir string) bool { return isThere(filepath.Join(dir, freshLog)) }

func isThere(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// judgeYear holds only the whole year to a limit, since little shrinks in proportion.
func (b *bench) judgeYear(hold func(string, string, float64, float64), what, format string, figure, limit float64) {
	if b.fullYear {
		hold(what, format, figure, limit)
	} else {
		printFigure("-", what, fmt.Sprintf(format, figure), "")
	}
}
