package main

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/history"
	"flakeboard/internal/source/sample"
	"flakeboard/internal/store"
)

// makeYear fills a store through its own API: the year's logs would be terabytes.
func makeYear(dir string, farm *sample.Farm) {
	check(os.RemoveAll(dir))
	writeConfig(dir, yearKeys)
	writer := must(store.OpenWriter(context.Background(), filepath.Join(dir, storeFile), false, func() {}))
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
