package clue

import (
	"cmp"
	"slices"
	"time"

	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

// timed is how long a test took in a build.
type timed struct {
	build   history.BuildID
	seconds float32
}

// timing is the durations of a flaky test, one for each build.
type timing struct {
	// passes are from the builder where the test has flaked most. flakes are from any builder.
	builder        *history.BuilderRecord
	passes, flakes []timed
}

// readDurations reads the durations twice, because they do not fit in memory: first for each test's mean, and then
// for each build's pace.
func (f *Finder) readDurations(durations Durations) error {
	s := f.Snapshot
	f.paces, f.timings = make([]float32, len(s.Builds)), make([]*timing, len(s.Tests))
	type record struct {
		failures []history.FailureRecord
		first    int
		sum      time.Duration
		passes   int
	}
	tests := make([]record, len(s.Tests))
	for first := 0; first < len(s.Failures); {
		test := s.Failures[first].Test
		_, end := s.FailuresOf(test)
		tests[test] = record{failures: s.Failures[first:end], first: first}
		f.timings[test], first = f.newTiming(first, end), end
	}
	hasFailure := make([]bool, len(s.Builds))
	for i := range s.Failures {
		hasFailure[s.Failures[i].Build] = true
	}
	find := func(test history.TestID, build history.BuildID) (int, bool) {
		if !hasFailure[build] {
			return 0, false
		}
		compare := func(f history.FailureRecord, b history.BuildID) int { return cmp.Compare(f.Build, b) }
		return slices.BinarySearchFunc(tests[test].failures, build, compare)
	}
	isTimed := false
	err := durations(func(test history.TestID, build history.BuildID, took time.Duration) {
		if took <= 0 || !f.Counted.Test(uint(build)) {
			return
		}
		i, failed := find(test, build)
		if !failed {
			tests[test].sum += took
			tests[test].passes++
			isTimed = true
		}
		if t := f.timings[test]; t != nil && (!failed || f.Of(tests[test].first+i) == verdict.Flaky) {
			t.add(timed{build, float32(took.Seconds())}, failed)
		}
	})
	if err != nil || !isTimed {
		return err
	}
	var ratios []float32
	last := history.NoBuild
	finish := func() {
		if len(ratios) >= fewestPasses {
			f.paces[last] = quantile(ratios, 0.5)
		}
		ratios = ratios[:0]
	}
	defer finish()
	return durations(func(test history.TestID, build history.BuildID, took time.Duration) {
		if build != last {
			finish()
			last = build
		}
		if _, failed := find(test, build); !failed && took > 0 && f.Counted.Test(uint(build)) {
			ratios = append(ratios, float32(took)*float32(tests[test].passes)/float32(tests[test].sum))
		}
	})
}

// newTiming takes the bounds of a test's failures, and returns nil if too few are flakes.
func (f *Finder) newTiming(first, end int) *timing {
	s := f.Snapshot
	if f.company.flakes[s.Failures[first].Test] < fewestFlakes {
		return nil
	}
	var worst, on *history.BuilderRecord
	most, flakes := 0, 0
	for i := first; i < end; i++ {
		build := s.Failures[i].Build
		if f.Of(i) != verdict.Flaky || !f.Counted.Test(uint(build)) {
			continue
		}
		if on == nil || build >= on.End {
			on, flakes = &s.Builders[s.Builds[build].Builder], 0
		}
		if flakes++; flakes > most {
			worst, most = on, flakes
		}
	}
	return &timing{builder: worst}
}

// add records a duration. If the test ran in several steps of a build, the longest duration is kept.
func (t *timing) add(one timed, failed bool) {
	to := &t.flakes
	if !failed {
		if to = &t.passes; one.build < t.builder.First || one.build >= t.builder.End {
			return
		}
	}
	if n := len(*to); n > 0 && (*to)[n-1].build == one.build {
		(*to)[n-1].seconds = max((*to)[n-1].seconds, one.seconds)
	} else {
		*to = append(*to, one)
	}
}
