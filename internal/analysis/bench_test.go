package analysis_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/analysis/cause"
	"flakeboard/internal/analysis/state"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

const (
	bigBuilders = 200
	bigTests    = 100_000
	bigFlakes   = 2000
	// bigPace is the seconds from one build of a builder to the next.
	bigPace = 9000
)

// bigFarm makes some days of a farm of LLVM's size. The first bigFlakes tests flake.
func bigFarm(days int) *history.Snapshot {
	random, each := seeded(8), days*24*hour/bigPace
	s := &history.Snapshot{End: at(days * 24), Variants: []history.Variant{{}}, Tests: make([]string, bigTests)}
	s.Edges = slices.Repeat([][]history.BuildID{{0}}, bigTests)
	for id := range history.BuilderID(bigBuilders) {
		os, arch := fmt.Sprint("os", id%4), fmt.Sprint("arch", id%5)
		first := history.BuildID(len(s.Builds))
		s.Builders = append(s.Builders, history.BuilderRecord{
			Builder: history.Builder{Name: fmt.Sprint("builder", id)}, First: first, End: first + history.BuildID(each),
			RunsOn: history.Platform{Name: os + "-" + arch, OS: os, Arch: arch},
		})
		for n := range each {
			start := int64(n*bigPace + random.IntN(bigPace))
			s.Builds = append(s.Builds, history.BuildRecord{
				Builder: id, Start: monday + start, Revision: strconv.FormatInt(start/600, 10), Position: start/600 + 1,
				Labels: &history.Labels{Worker: s.Builders[id].Name},
			})
		}
	}
	s.Tested = bitset.New(uint(len(s.Builds))).Complement()
	addBigFailures(s, random, each, days)
	compare := func(a, b history.FailureRecord) int { return cmp.Or(int(a.Test-b.Test), int(a.Build-b.Build)) }
	slices.SortFunc(s.Failures, compare)
	s.Failures = slices.CompactFunc(s.Failures, func(a, b history.FailureRecord) bool { return compare(a, b) == 0 })
	return s
}

func addBigFailures(s *history.Snapshot, random *rand.Rand, each, days int) {
	order := history.NewTimeOrder(s)
	fail := func(test, build int) {
		s.Failures = append(s.Failures, history.FailureRecord{
			Test: history.TestID(test), Build: history.BuildID(build),
			Signature: history.SignatureID(len(s.Signatures) - 1),
		})
	}
	// A cause reaches every builder, an os, a platform or one builder.
	newCause := func() (first, step int) {
		s.Signatures = append(s.Signatures, history.LearnedSignature{})
		step = []int{1, 4, 20, bigBuilders}[random.IntN(4)]
		return random.IntN(step), step
	}
	for test := range bigFlakes {
		builder, step := newCause()
		for rate := 0.0002 * math.Pow(100, random.Float64()); builder < bigBuilders; builder += step {
			for n := random.ExpFloat64() / rate; n < float64(each); n += 1 + random.ExpFloat64()/rate {
				fail(test, builder*each+int(n))
			}
		}
	}
	for range days * 14 {
		builder, step := newCause()
		from := monday + random.Int64N(int64(days)*24*hour)/600*600
		to := from + 600 + int64(random.ExpFloat64()*8*hour)/600*600
		for tests := random.Perm(1 + random.IntN(4)); builder < bigBuilders; builder += step {
			for build, end := order.Between(history.BuilderID(builder), from, to); build < end; build++ {
				for _, n := range tests {
					fail((int(from/600)*7919+n)%bigTests, int(build))
				}
			}
		}
	}
	for range len(s.Builds) / 100 {
		newCause()
		build := random.IntN(len(s.Builds))
		for range 25 + random.IntN(225) {
			fail(random.IntN(bigTests), build)
		}
	}
}

func BenchmarkClassify(b *testing.B) {
	for _, days := range []int{36, 365} {
		b.Run(fmt.Sprint(days, "days"), func(b *testing.B) {
			s := bigFarm(days)
			for b.Loop() {
				verdict.Classify(s)
			}
			b.ReportMetric(float64(len(s.Failures)), "failures")
		})
	}
}

func BenchmarkState(b *testing.B) {
	v := verdict.Classify(bigFarm(365))
	causes := cause.Find(v, nil, nil)
	for b.Loop() {
		state.Build(v, causes)
	}
}
