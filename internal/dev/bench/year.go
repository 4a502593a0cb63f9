package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/history"
	"flakeboard/internal/source/sample"
	"flakeboard/internal/store"
)

const (
	yearSource = "sample"
	// freshLog is a red build's log for check. It is written last, so it also marks a store as full.
	freshLog = "fresh.log"
	// freshBuilder is the place of that build's builder among the farm's.
	freshBuilder = 1
)

func (b *bench) year(string) {
	divisor := 10
	if b.fullYear {
		divisor = 1
	} else {
		note("a tenth of the builders, tests, flakes and regressions, against a tenth of the sizes; " +
			"-year gives the whole")
	}
	farm := sample.New(sample.Options{
		Builders: 200 / divisor, Tests: 100_000 / divisor, Days: 365, BuildsPerDay: 9.6, Seed: 1,
		Flakes: 2000 / divisor, Regressions: 5000 / divisor, OutageShare: 0.01, OutputBytes: 3100,
	})
	dir := filepath.Join(b.kept, fmt.Sprintf("year-%d-builders", len(farm.Builders())))
	if _, err := os.Stat(filepath.Join(dir, freshLog)); err == nil {
		note("reusing the store in %s", dir)
	} else {
		makeYear(dir, farm)
	}
	check(os.RemoveAll(filepath.Join(dir, siteFolder)))
	render := b.flakeboard(dir, "render")
	note("render: %v", render)
	atMost("store", "%.0f MB", sizeOf(dir, storeFile)/megabyte, 1000/float64(divisor))
	atMost("site", "%.0f MB", sizeOf(dir, siteFolder)/megabyte, 500/float64(divisor))
	atMost("front page", "%.0f KB", sizeOf(dir, siteFolder+"/index.html")/kilobyte, 300)

	const unknownFailure = 4
	builder := farm.Builders()[freshBuilder].Name
	checked := b.run(dir, []string{b.binary, "check", freshLog, "--builder", builder}, unknownFailure)
	note("check: %v", checked)
	if !b.fullYear {
		note("render's memory and check's time are judged only with -year, since neither shrinks in proportion")
		return
	}
	if render.Memory > 0 {
		atMost("render's memory", "%.0f MiB", float64(render.Memory)/mebibyte, 1024)
	}
	atLeast("render's CPU, against check's", "%.1f×", ratio(render.CPU, checked.CPU), 20)
}

// makeYear fills a store through its own API: the year's logs would be terabytes.
func makeYear(dir string, farm *sample.Farm) {
	check(os.RemoveAll(dir))
	writeConfig(dir, "type = 'sample'\nname = '"+yearSource+"'")
	writer := must(store.OpenWriter(context.Background(), filepath.Join(dir, storeFile), true, func() {}))
	start := time.Now()
	check(writer.PutBuilders(yearSource, farm.Builders()))
	check(writer.PutCommits(yearSource, farm.Commits()))
	filled := must(fill(writer, farm))
	check(writer.Close())
	note("%d builds with %d failures of %d bytes each, stored in %.0f s of wall time",
		filled.builds, filled.failures, filled.outputBytes/filled.failures, time.Since(start).Seconds())
	writeFile(filepath.Join(dir, freshLog), litLog(farm, filled.newestRed))
}

// contents is what went into a store.
type contents struct {
	builds, failures, outputBytes int
	newestRed                     *history.Build
}

// fill makes and signs builds on one core, and stores them on another.
func fill(writer *store.Writer, farm *sample.Farm) (filled contents, err error) {
	builders := farm.Builders()
	signed := make(chan *history.Build, 256)
	group, ctx := errgroup.WithContext(context.Background())
	group.Go(func() error {
		for build := range signed {
			if _, err := writer.Put(store.Entry{Source: yearSource, Build: build}); err != nil {
				return err
			}
		}
		return nil
	})
	for build := range farm.Builds() {
		if filled.sign(build) > 0 && build.Builder == builders[freshBuilder].Name {
			filled.newestRed = build
		}
		select {
		case signed <- build:
		case <-ctx.Done():
			return filled, group.Wait()
		}
	}
	close(signed)
	return filled, group.Wait()
}

// sign signs and counts a build's failures, and returns how many it has.
func (c *contents) sign(build *history.Build) (failures int) {
	for _, step := range build.Steps {
		for i := range step.Failures {
			f := &step.Failures[i]
			signature.Sign(f)
			c.outputBytes += len(f.Output)
		}
		failures += len(step.Failures)
	}
	c.builds++
	c.failures += failures
	return failures
}
