package clue_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/analysis/clue"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

const (
	hour = 3600
	day  = 24 * hour
	days = 84
	// monday is when every farm starts: 2026-01-05.
	monday = 1767571200
	// steadyTests never fail, and are timed.
	steadyTests = 5
)

// build is what a story may depend on.
type build struct {
	builder, worker int
	// day counts from the start, with its fraction.
	day float64
	// load multiplies the time of all its tests.
	load float64
}

func (b build) hour() int    { return int(b.day*24) % 24 }
func (b build) weekday() int { return (int(b.day) + 1) % 7 }

// result is one run. A test without seconds is not timed.
type result struct {
	failed  bool
	seconds float64
}

// story draws one test's runs. It is called for each builder's builds in order.
type story func(build) result

// farm is three builders with eight builds a day each, on four workers, unless its functions say otherwise.
type farm struct {
	// change may alter a build, or drop it.
	change func(*rand.Rand, *build) bool
	// test makes the story of the nth test.
	test func(r *rand.Rand, n int) story
	// untimed farms know only how long each build took, to which a failure adds its own seconds.
	untimed bool
}

func (f farm) builds(r *rand.Rand) (builds []build) {
	for builder := range 3 {
		slow := false
		for at := r.Float64() / 8; at < days; at += (0.5 + r.Float64()) / 8 {
			// A fifth of the builds are slow, about four at a time.
			slow = r.Float64() < either(slow, 0.75, 0.0625)
			b := build{builder, r.IntN(4), at, either(slow, 1.8, 1) * noise(r, 0.05)}
			if f.change == nil || f.change(r, &b) {
				builds = append(builds, b)
			}
		}
	}
	return builds
}

func either(condition bool, yes, no float64) float64 {
	if condition {
		return yes
	}
	return no
}

func noise(r *rand.Rand, size float64) float64 { return math.Exp(size * r.NormFloat64()) }

// clues returns those of each of so many tests. Every failure is taken for a flake, so that only clues are measured.
func (f farm) clues(t testing.TB, seed uint64, tests int) [][]clue.Clue {
	t.Helper()
	r := rand.New(rand.NewPCG(seed, 0))
	builds := f.builds(r)
	s := &history.Snapshot{Signatures: []history.LearnedSignature{{}}, Variants: []history.Variant{{}}}
	s.Tested = bitset.New(uint(len(builds))).Complement()
	for id, b := range builds {
		if b.builder == len(s.Builders) {
			s.Builders = append(s.Builders, history.BuilderRecord{First: history.BuildID(id)})
		}
		s.Builders[b.builder].End = history.BuildID(id + 1)
		s.Builds = append(s.Builds, history.BuildRecord{
			Builder: history.BuilderID(b.builder), Start: monday + int64(b.day*day), Seconds: int32(1000 * b.load),
			Labels: &history.Labels{Worker: fmt.Sprint("worker", b.worker)}, Coverage: history.Named, Counts: history.Counts{Tests: 1e6},
		})
	}
	seconds := make([][]float64, tests+steadyTests)
	flakes := make([]clue.Flake, len(seconds))
	for n := range seconds {
		run := func(b build) result { return result{seconds: 20 * b.load * noise(r, 0.1)} }
		if n < tests {
			run = f.test(r, n)
		}
		test := history.TestID(n)
		s.Tests, s.Edges = append(s.Tests, fmt.Sprintf("test%04d", n)), append(s.Edges, []history.BuildID{0})
		flakes[n] = clue.Flake{Tests: []history.TestID{test}, Runs: s.Tested, Flaky: bitset.New(uint(len(builds)))}
		for id, b := range builds {
			got := run(b)
			if seconds[n] = append(seconds[n], got.seconds); got.failed {
				failure := history.FailureRecord{Test: test, Build: history.BuildID(id), Retried: true}
				s.Failures = append(s.Failures, failure)
				s.Builds[id].Seconds += int32(got.seconds)
				flakes[n].Flaky.Set(uint(id))
			}
		}
	}
	finder, err := clue.NewFinder(verdict.Classify(s), nil,
		func(visit func(history.TestID, history.BuildID, time.Duration)) error {
			for id := 0; id < len(builds) && !f.untimed; id++ {
				for n := range seconds {
					visit(history.TestID(n), history.BuildID(id), time.Duration(seconds[n][id]*float64(time.Second)))
				}
			}
			return nil
		})
	if err != nil {
		t.Fatal(err)
	}
	found := make([][]clue.Clue, tests)
	for n := range found {
		found[n] = finder.Find(flakes[n])
	}
	return found
}
