package backtest

import (
	"time"

	"flakeboard/internal/analysis/prepare"
	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/config"
	"flakeboard/internal/history"
	"flakeboard/internal/report/check"
	"flakeboard/internal/store"
)

// recording is the builds as they were collected, so each test has the name that it had at the time.
type recording struct {
	*store.Reader
	failures map[history.BuildID][]int
}

func openRecording(site *config.Config) (*recording, error) {
	signer := &store.Signer{Version: signature.Version, Sign: prepare.Signer(site.Masker())}
	reader, err := store.Open(site.Store, store.Filter{Signer: signer, Repair: prepare.Builds(site)})
	if err != nil {
		return nil, err
	}
	return &recording{reader, failuresByBuild(reader.Snapshot)}, nil
}

// runOf rebuilds a red build's test run, as if the job had not been run again.
// It also counts the failures whose own output the store does not have.
func (r *recording) runOf(id history.BuildID) (run check.Run, inexact int, err error) {
	s := r.Snapshot
	build := &s.Builds[id]
	run = check.Run{File: "build " + build.Number, Step: history.Step{
		Coverage: build.Coverage, Counts: build.Counts, Repetitions: map[string]history.Repetitions{},
	}}
	if !isWhole(build) {
		run.Coverage = history.Incomplete
	}
	if len(r.failures[id]) == 0 {
		run.Problems = []string{"the build failed, but no test did"}
	}
	for _, i := range r.failures[id] {
		stored := &s.Failures[i]
		failure := history.Failure{Test: s.Tests[stored.Test], Kind: stored.Kind}
		if repetitions := s.RepetitionsOf(stored); repetitions.Failed > 0 {
			run.Repetitions[failure.Test] = repetitions
		}
		if stored.Rerun {
			run.Counts.Failed++ // The build's counts are those after the rerun.
		}
		var isOwn bool
		if failure.Output, isOwn, err = r.outputOf(stored); err != nil {
			return check.Run{}, 0, err
		}
		if !isOwn {
			inexact++
		}
		run.Failures = append(run.Failures, failure)
	}
	return run, inexact, nil
}

// outputOf returns a failure's own output if the store kept it. Otherwise it returns the output of the same test and
// error that is nearest in time or, if there is none, the error lines that the store has for every failure.
func (r *recording) outputOf(f *history.FailureRecord) (output string, isOwn bool, err error) {
	s := r.Snapshot
	variant := &s.Variants[f.Variant]
	if signature.IsUnrecorded(variant.Signature) {
		return "", true, nil
	}
	distance := func(build history.BuildID) time.Duration {
		return s.Builds[build].Time().Sub(s.Builds[f.Build].Time()).Abs()
	}
	nearest := history.NoBuild
	err = r.EachOutput(f.Test, func(build history.BuildID, v history.VariantID) bool {
		if v == f.Variant && (nearest == history.NoBuild || build == f.Build || distance(build) < distance(nearest)) {
			nearest = build
		}
		return false
	}, nil)
	output = signature.WithValues(variant.Lines)
	if err != nil || nearest == history.NoBuild {
		return output, false, err
	}
	err = r.EachOutput(f.Test,
		func(build history.BuildID, v history.VariantID) bool { return build == nearest && v == f.Variant },
		func(_ history.BuildID, kept string) { output = kept })
	return output, nearest == f.Build, err
}
