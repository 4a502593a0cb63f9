package main

import (
	"path/filepath"
	"strings"

	"flakeboard/internal/source/sample"
)

var scaledCommands = [][]string{{"collect"}, {"render"}, {"export", "failures"}}

func (b *bench) scaling(dir string) error {
	base := sample.Options{Builders: 6, Tests: 2000, Days: 35, Seed: 1, Flakes: 30, Regressions: 60, OutageShare: 0.005}
	// More builds come as more weeks, so that the weekly pages grow too.
	moreBuilds, moreTests := base, base
	moreBuilds.Days, moreBuilds.Regressions = 10*base.Days, 10*base.Regressions
	moreTests.Tests *= 10

	before, err := b.measureFarm(filepath.Join(dir, "base"), base)
	if err != nil {
		return err
	}
	for _, larger := range []struct {
		what    string
		options sample.Options
	}{{"builds", moreBuilds}, {"tests", moreTests}, {"failures", withMoreFailures(base, 10)}} {
		after, err := b.measureFarm(filepath.Join(dir, larger.what), larger.options)
		if err != nil {
			return err
		}
		for i, command := range scaledCommands {
			what := "10× " + larger.what + ": " + strings.Join(command, " ")
			atMost(what+", CPU", "%.1f×", ratio(after[i].CPU, before[i].CPU), 12)
			if before[i].Memory > 0 {
				atMost(what+", memory", "%.1f×", ratio(after[i].Memory, before[i].Memory), 12)
			}
		}
	}
	return nil
}

// withMoreFailures raises the background until the farm has so many times the failures. The story's stay as they are.
func withMoreFailures(base sample.Options, times int) sample.Options {
	_, before := census(sample.New(base))
	for more := base; ; {
		more.Flakes += base.Flakes / 4
		more.Regressions += base.Regressions / 4
		more.OutageShare += base.OutageShare / 4
		if _, after := census(sample.New(more)); after >= times*before {
			return more
		}
	}
}

func census(farm *sample.Farm) (builds, failures int) {
	for build := range farm.Builds() {
		builds++
		for _, step := range build.Steps {
			failures += len(step.Failures)
		}
	}
	return builds, failures
}

// measureFarm returns the usage of each of scaledCommands.
func (b *bench) measureFarm(dir string, options sample.Options) ([]usage, error) {
	s := serve(options)
	defer s.Close()
	if err := writeConfig(dir, s.source()); err != nil {
		return nil, err
	}
	builds, failures := census(s.farm)
	note("%d builds, %d tests, %d failures", builds, options.Tests, failures)
	var usages []usage
	for _, command := range scaledCommands {
		u, err := b.flakeboard(dir, command...)
		if err != nil {
			return nil, err
		}
		note("  %s: %v", command[0], u)
		usages = append(usages, u)
	}
	return usages, b.expectBuilds(dir, builds)
}
