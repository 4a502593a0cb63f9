package main

import (
	"path/filepath"
	"strings"

	"flakeboard/internal/source/sample"
)

var scaledCommands = [][]string{{"collect"}, {"render"}, {"export", "failures"}}

func (b *bench) scaling(dir string) {
	base := sample.Options{Builders: 6, Tests: 2000, Days: 35, Seed: 1, Flakes: 30, Regressions: 60, OutageShare: 0.005}
	// More builds come as more weeks, so that the weekly pages grow too.
	moreBuilds, moreTests := base, base
	moreBuilds.Days *= 10
	moreBuilds.Regressions *= 10
	moreTests.Tests *= 10

	before := b.measureFarm(filepath.Join(dir, "base"), base)
	for _, larger := range []struct {
		what    string
		options sample.Options
	}{{"builds", moreBuilds}, {"tests", moreTests}, {"failures", withMoreFailures(base, 10)}} {
		after := b.measureFarm(filepath.Join(dir, larger.what), larger.options)
		for i, command := range scaledCommands {
			linear("10× "+larger.what+": "+strings.Join(command, " "), before[i], after[i])
		}
	}
}

// withMoreFailures adds random flakes, regressions and outages until the farm has so many times the failures.
func withMoreFailures(base sample.Options, times int) sample.Options {
	_, before := countFarm(sample.New(base))
	for more := base; ; {
		more.Flakes += base.Flakes / 4
		more.Regressions += base.Regressions / 4
		more.OutageShare += base.OutageShare / 4
		if _, after := countFarm(sample.New(more)); after >= times*before {
			return more
		}
	}
}

func countFarm(farm *sample.Farm) (builds, failures int) {
	for build := range farm.Builds() {
		builds++
		for _, step := range build.Steps {
			failures += len(step.Failures)
		}
	}
	return builds, failures
}

// measureFarm returns the usage of each of scaledCommands.
func (b *bench) measureFarm(dir string, options sample.Options) []usage {
	s := serve(options)
	defer s.Close()
	writeConfig(dir, s.source())
	builds, failures := countFarm(s.farm)
	note("%d builds, %d tests, %d failures", builds, options.Tests, failures)
	var usages []usage
	for _, command := range scaledCommands {
		u := b.flakeboard(dir, command...)
		note("  %s: %v", command[0], u)
		usages = append(usages, u)
	}
	b.expectBuilds(dir, builds)
	return usages
}
