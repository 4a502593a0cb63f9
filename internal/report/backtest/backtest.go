// Package backtest replays a site's history through check, to show how far the gate can be trusted.
//
// Each red build is rebuilt from the store (recording.go), and checked against a history that ends before the build
// started (schedule.go). The answer is then compared with the verdicts of the whole history (hindsight.go).
package backtest

import (
	"errors"
	"slices"
	"time"

	"flakeboard/internal/config"
	"flakeboard/internal/report"
	"flakeboard/internal/report/check"
	"flakeboard/internal/store"
	"flakeboard/internal/text/progress"
)

// Result is what check would have done. The JSON names are promised.
type Result struct {
	Simulated bool `json:"simulated"`
	// RedBuilds failed on their first attempt. Check would have exited with 0 for Passed of them.
	RedBuilds int `json:"red_builds"`
	Passed    int `json:"passed"`
	// BrokenBuilds are the red builds with a break, by the verdicts of the whole history. Check passed WronglyPassed.
	BrokenBuilds  int `json:"broken_builds"`
	WronglyPassed int `json:"wrongly_passed"`
	// Breaks counts the starts of breaks: one break may fail many builds, and may fail many tests.
	Breaks int `json:"breaks"`
	// FlakyBuilds are the red builds that flakes alone explain. Check stopped FlakyStopped.
	FlakyBuilds  int `json:"flaky_builds"`
	FlakyStopped int `json:"flaky_stopped"`
	// Refreshes counts the histories that were used. MaxAgeHours is the most that one was behind a build, rounded up.
	Refreshes   int `json:"refreshes"`
	MaxAgeHours int `json:"max_history_age_hours"`
	// Failures counts the failures that were replayed. The store did not have the own output of InexactFailures.
	Failures        int `json:"failures"`
	InexactFailures int `json:"inexact_failures"`
	// MissedBreaks are the builds that WronglyPassed counts, oldest first.
	MissedBreaks []MissedBreak `json:"missed_breaks"`
}

// MissedBreak is a build that check would have passed, although it had a break.
type MissedBreak struct {
	Builder string       `json:"builder"`
	Build   string       `json:"build"`
	Date    string       `json:"date"`
	Tests   []BrokenTest `json:"tests"`
}

// BrokenTest is a test whose failure proved to be a break.
type BrokenTest struct {
	Test string `json:"test"`
	// Page is the address of the test's page or, without a base_url, its path under the site. It may be empty.
	Page string `json:"page"`
}

// Run replays a site's store, which it never changes. It refreshes the history at most maxRefreshes times.
func Run(site *config.Config, maxRefreshes int, reporter *progress.Reporter) (result Result, err error) {
	builds, err := findRedBuilds(site)
	if errors.Is(err, store.ErrMissing) {
		return Result{MissedBreaks: []MissedBreak{}}, nil // A collection that finds no build leaves no store.
	} else if err != nil {
		return Result{}, err
	}
	recorded, err := openRecording(site)
	if err != nil {
		return Result{}, err
	}
	defer func() { err = errors.Join(err, recorded.Close()) }()

	result = Result{Simulated: recorded.Snapshot.Simulated, Breaks: countBreaks(builds), MissedBreaks: []MissedBreak{}}
	task := reporter.Start("Replaying red builds", len(builds))
	defer task.Done()
	uncorrected := withoutCorrections(site)
	for _, s := range schedule(builds, maxRefreshes) {
		if err := result.replay(uncorrected, recorded, s); err != nil {
			return Result{}, err
		}
		task.Add(len(s.builds))
	}
	return result, nil
}

// withoutCorrections leaves out the verdicts and renames in site.toml, because people write those in hindsight.
func withoutCorrections(site *config.Config) *config.Config {
	uncorrected := *site
	uncorrected.Verdicts, uncorrected.Tests = nil, slices.Clone(site.Tests)
	for i := range uncorrected.Tests {
		if rule := &uncorrected.Tests[i]; len(rule.Was) > 0 {
			rule.Was = nil
		}
	}
	return &uncorrected
}

// replay checks the builds of a stretch, and adds the answers to the result.
func (r *Result) replay(site *config.Config, recorded *recording, s stretch) error {
	gate, err := check.OpenAsOf(site, report.Options{AsOf: s.start.Add(-day), RerunDelay: rerunDelay})
	if err != nil {
		return err
	}
	defer gate.Close()
	r.Refreshes++
	for _, build := range s.builds {
		run, inexact, err := recorded.runOf(build.id)
		if err != nil {
			return err
		}
		r.Failures += len(run.Failures)
		r.InexactFailures += inexact
		answer, err := gate.Check([]check.Run{run}, build.origin, build.start)
		if err != nil {
			return err
		}
		r.MaxAgeHours = max(r.MaxAgeHours, int(build.start.Sub(s.start)/time.Hour)+1)
		r.count(build, answer.OK)
	}
	return nil
}

func (r *Result) count(build redBuild, passed bool) {
	r.RedBuilds++
	if passed {
		r.Passed++
	}
	switch {
	case len(build.broken) > 0:
		r.BrokenBuilds++
		if passed {
			r.WronglyPassed++
			r.MissedBreaks = append(r.MissedBreaks, MissedBreak{
				Builder: build.origin.Builder, Build: build.number, Date: build.start.Format(time.DateOnly), Tests: build.broken,
			})
		}
	case build.onlyFlakes:
		r.FlakyBuilds++
		if !passed {
			r.FlakyStopped++
		}
	}
}
