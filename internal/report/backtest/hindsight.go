package backtest

import (
	"time"

	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/config"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/report/check"
)

// redBuild is a build that failed on its first attempt, with what the whole history says of its failures.
type redBuild struct {
	id         history.BuildID
	number     string
	start      time.Time
	origin     check.Origin
	broken     []BrokenTest
	onlyFlakes bool
	// breakStarts holds the first bad build of each break in this build.
	breakStarts []history.BuildID
}

// findRedBuilds returns the red builds of the whole history, oldest first.
func findRedBuilds(site *config.Config) ([]redBuild, error) {
	whole, err := report.OpenCore(site, report.Options{})
	if err != nil {
		return nil, err
	}
	failures := failuresByBuild(whole.History)
	isMainLine := map[string]bool{}
	for i := range whole.History.Builds {
		if build := &whole.History.Builds[i]; !build.Try {
			isMainLine[build.Branch] = true
		}
	}
	var builds []redBuild
	for _, id := range whole.Verdicts.Order.Builds {
		build := whole.Build(id)
		if !report.HasFailed(build) && (len(failures[id]) == 0 || build.Result.Interrupted()) {
			continue
		}
		red := redBuild{id: id, number: build.Number, start: whole.TimeOf(id)}
		// A replayed run does not list its passes, so the gate must not look for missing tests.
		red.origin = check.Origin{Builder: whole.History.Builders[build.Builder].Name, Partial: true}
		// The gate wants the branch that a pull request is based on, not the pull request's own branch.
		if build.Change == "" || isMainLine[build.Branch] {
			red.origin.Branch = build.Branch
		}
		red.judge(whole, failures[id])
		builds = append(builds, red)
	}
	return builds, whole.Close()
}

// judge takes the failures that failed the job, as indexes into History.Failures.
func (b *redBuild) judge(whole *report.Core, failures []int) {
	build := whole.Build(b.id)
	flaky, unnamed := 0, build.Counts.Failed
	for _, i := range failures {
		f := &whole.History.Failures[i]
		if f.StayedFailed() {
			unnamed--
		}
		switch whole.Verdicts.Of(i) {
		case verdict.Flaky:
			flaky++
		case verdict.Regression:
			broken := BrokenTest{Test: whole.History.Tests[f.Test]}
			if test := whole.TestOf(f.Test); test != nil {
				broken.Page = whole.Config.BaseURL + test.Path
			}
			b.broken = append(b.broken, broken)
			if regression := whole.Verdicts.RegressionOf(i); regression != nil {
				b.breakStarts = append(b.breakStarts, regression.FirstBad)
			}
		}
	}
	b.onlyFlakes = flaky > 0 && flaky == len(failures) && unnamed <= 0 && isWhole(build)
}

// countBreaks counts as one break all the regressions that began in the same build.
func countBreaks(builds []redBuild) int {
	starts := map[history.BuildID]bool{}
	for _, build := range builds {
		for _, start := range build.breakStarts {
			starts[start] = true
		}
	}
	return len(starts)
}

// failuresByBuild lists the failures that failed their job, as indexes into Failures.
func failuresByBuild(s *history.Snapshot) map[history.BuildID][]int {
	failures := map[history.BuildID][]int{}
	for i := range s.Failures {
		if f := &s.Failures[i]; f.FailedTheJob() || s.RepetitionsOf(f).Failed > 0 {
			failures[f.Build] = append(failures[f.Build], i)
		}
	}
	return failures
}

// isWhole reports whether a build ran its tests to the end.
func isWhole(build *history.BuildRecord) bool {
	return build.Coverage.Finished() && !build.Partial && build.Result != history.ResultException && !build.Result.Interrupted()
}
