package jenkinsdata

import (
	"slices"

	"flakeboard/internal/history"
)

// Stage is the tests that one stage of a pipeline reported. Its name includes the stages around it, as in "Test / linux".
type Stage struct {
	Name   string
	Tests  map[string]bool
	Failed bool
}

// Placement is the builder that a stage's results go to, and the result of the build there.
type Placement struct {
	Builder string
	Result  history.Result
}

// Place returns a placement for each stage of a build. Stages that run mostly the same tests stand for platforms, so
// each becomes a builder, such as "shop / Test / linux". A stage that isBuilder already stays a builder when it runs alone.
func Place(build history.Build, stages []Stage, isBuilder func(name string) bool) []Placement {
	stagesWith := map[string]int{}
	for _, stage := range stages {
		for test := range stage.Tests {
			stagesWith[test]++
		}
	}
	repeats := make([]bool, len(stages))
	repeating := 0
	for i, stage := range stages {
		shared := 0
		for test := range stage.Tests {
			shared += min(stagesWith[test]-1, 1)
		}
		if repeats[i] = 2*shared > len(stage.Tests); repeats[i] {
			repeating++
		}
	}
	placements := make([]Placement, len(stages))
	failed := map[string]bool{}
	for i, stage := range stages {
		placements[i] = Placement{build.Builder, build.Result}
		// A single stage that repeats tests is no platform: it retries some tests of a larger stage.
		if own := build.Builder + " / " + stage.Name; stage.Name != "" && (repeats[i] && repeating > 1 || isBuilder(own)) {
			placements[i].Builder = own
		}
		failed[placements[i].Builder] = failed[placements[i].Builder] || stage.Failed
	}
	if build.Result == history.ResultFailure && slices.ContainsFunc(stages, func(s Stage) bool { return s.Failed }) {
		for i := range placements {
			if !failed[placements[i].Builder] {
				placements[i].Result = history.ResultSuccess
			}
		}
	}
	return placements
}

// StageOf describes a step of a junitResult.xml.
func StageOf(step history.Step) Stage {
	stage := Stage{Name: step.Name, Tests: map[string]bool{}, Failed: step.Counts.Failed > 0}
	for _, tests := range []history.TestSet{step.Passed, step.Skipped} {
		for test := range tests.All() {
			stage.Tests[test] = true
		}
	}
	for _, failure := range step.Failures {
		stage.Tests[failure.Test] = true
	}
	return stage
}
