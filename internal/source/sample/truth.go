package sample

import (
	"iter"
	"slices"
	"strconv"
	"time"

	"flakeboard/internal/history"
)

// Builders describes the builders as their Buildbot does.
func (f *Farm) Builders() []history.Builder {
	builders := make([]history.Builder, len(f.builders))
	for i, b := range f.builders {
		builders[i] = history.Builder{Name: b.name, Tags: b.tags(), Host: b.host}
	}
	return builders
}

// Builds yields the finished builds, oldest first, with what their whole logs
// tell, but without the cost of writing and reading those. Failures are not
// signed, and a cancelled build has no steps.
func (f *Farm) Builds() iter.Seq[*history.Build] {
	return func(yield func(*history.Build) bool) {
		names := history.NewNames()
		for _, t := range f.tests.all {
			names.Number([]byte(t.name))
		}
		for i := range f.builds {
			if b := &f.builds[i]; b.status != running && !yield(f.record(b, names)) {
				return
			}
		}
	}
}

func (f *Farm) record(b *build, names *history.Names) *history.Build {
	record := &history.Build{
		BuildKey: history.BuildKey{Builder: b.builder.name, Number: strconv.Itoa(b.number), Epoch: b.start},
		Start:    time.Unix(b.start, 0).UTC(), Duration: b.duration(), Result: b.result(false),
		Branch: b.branch(), Revision: f.revisionOf(b), Worker: b.workerName(), URL: b.url(),
	}
	if b.pull != 0 {
		record.Change = strconv.Itoa(b.pull)
	}
	if b.hasTests() && b.status != cancelled {
		run := f.run(b)
		record.Result = b.result(run.red())
		record.Steps = []history.Step{f.recordStep(b, run, names)}
	}
	return record
}

func (f *Farm) recordStep(b *build, run testRun, names *history.Names) history.Step {
	recorded := history.Step{Origin: testStep, Name: testStep, Coverage: history.Pruned}
	if b.status == logsPruned {
		return recorded
	}
	recorded.Format = "lit"
	recorded.Coverage = history.Assumed
	recorded.Counts, recorded.Durations = run.counts(), f.slowestTests(b, run)
	for _, x := range run.failures {
		run.ran.Clear(x.test)
		if !x.retried || !b.builder.succinct {
			recorded.Failures = append(recorded.Failures, history.Failure{
				Test: f.tests.all[x.test].name, Kind: x.mode.kind(), Retried: x.retried, Output: f.output(b, x),
			})
		}
	}
	if !b.builder.succinct {
		recorded.Coverage = history.Named
		recorded.Passed = history.TestSet{Names: names, Bits: run.ran}
		recorded.Skipped = history.TestSet{Names: names, Bits: run.skipped}
	}
	return recorded
}

// Cause returns why a test failed in a build, or nothing if it did not.
func (f *Farm) Cause(builder, number, test string) Cause {
	if b := f.findTested(builder, number); b != nil {
		for _, x := range f.run(b).failures {
			if f.tests.all[x.test].name == test {
				return x.cause
			}
		}
	}
	return ""
}

// TestLog returns lit's output in a build, or nothing if it ran no tests.
func (f *Farm) TestLog(builder, number string) string {
	if b := f.findTested(builder, number); b != nil {
		return f.litLog(b)
	}
	return ""
}

func (f *Farm) findTested(name, number string) *build {
	at := slices.IndexFunc(f.builders, func(b *builder) bool { return b.name == name })
	n, err := strconv.Atoi(number)
	if at < 0 || err != nil || n < 1 || n > len(f.builders[at].builds) {
		return nil
	}
	if b := &f.builds[f.builders[at].builds[n-1]]; b.hasTests() {
		return b
	}
	return nil
}
