package report

import (
	"math"
	"slices"

	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

// skip is a stretch of builds in which a builder left out a test that was flaking there.
type skip struct {
	test history.TestID
	buildRange
}

// skipIndex tells what a builder's rate would be without the tests that it stopped running.
type skipIndex struct {
	report *Report
	// byBuilder is indexed by BuilderID, and each is ordered by test.
	byBuilder [][]skip
	// flakes counts the flaky failures of each build.
	flakes []int32
}

func (r *Report) indexSkips() *skipIndex {
	x := &skipIndex{report: r, byBuilder: make([][]skip, len(r.Builders)), flakes: make([]int32, len(r.History.Builds))}
	for i := range r.History.Failures {
		x.flakes[r.History.Failures[i].Build] += int32(count(r.Verdicts.Of(i) == verdict.Flaky))
	}
	found := make([][]skip, len(r.Tests))
	inParallel(len(r.Tests), func(i int) { found[i] = r.skipsOf(r.Tests[i]) })
	for _, s := range slices.Concat(found...) {
		builder := r.Build(s.first).Builder
		x.byBuilder[builder] = append(x.byBuilder[builder], s)
	}
	return x
}

// skipsOf leaves out a test that seems only to have been renamed, or whose flake had ended before it stopped running.
func (r *Report) skipsOf(test *Test) (skips []skip) {
	if test.Flaky == 0 || test.NewName != "" {
		return nil
	}
	var runs *Runs
	edges := r.History.Edges[test.ID]
	for _, builder := range test.FlakyBuilders() {
		from, _ := slices.BinarySearch(edges, r.History.Builders[builder.ID].First+1)
		// Every second edge is a stop.
		for i := from | 1; i < len(edges) && edges[i] <= builder.Newest; i += 2 {
			gap := buildRange{edges[i], builder.Newest + 1}
			if i+1 < len(edges) {
				gap.end = min(gap.end, edges[i+1])
			}
			if r.wasFixedBefore(test, gap.first) {
				continue
			}
			if runs == nil {
				runs = r.RunsOf(test.ID)
			}
			_, dropped := runs.runs.DroppedFrom(builder.ID, r.StartOf(gap.end-1))
			if dropped && runs.wasFlaking(gap.first) {
				skips = append(skips, skip{test.ID, gap})
			}
		}
	}
	return skips
}

// wasFixedBefore looks at the end of the week before a build's.
func (r *Report) wasFixedBefore(test *Test, build history.BuildID) bool {
	week := r.WeekOf(build).Index
	return week > 0 && test.Weeks[week-1].Status == trend.StatusFixed && test.Weeks[week].Flaky == 0
}

// wasFlaking reports whether the test had flaked on a build's builder before it, so lately that luck explains the rest.
func (r *Runs) wasFlaking(build history.BuildID) bool {
	const luck = 0.001
	first := r.report.History.Builders[r.report.Build(build).Builder].First
	last, ok := r.runs.Flaky.PreviousSet(uint(build - 1))
	if !ok || history.BuildID(last) < first {
		return false
	}
	end := history.BuildID(last + 1)
	return math.Pow(1-r.runs.Rate(first, end).Value(), float64(r.runs.Rate(end, build).Runs)) >= luck
}

// between returns the tests that a builder left out of a greater share of its later builds than of its earlier ones.
func (x *skipIndex) between(builder *Builder, earlier, later buildRange) (tests []history.TestID) {
	r := x.report
	for skips := x.byBuilder[builder.ID]; len(skips) > 0; {
		var own []skip
		test := skips[0].test
		own, skips = splitWhile(skips, func(s *skip) bool { return s.test == test })
		var before, after int
		for _, s := range own {
			before += r.counted(s.within(earlier))
			after += r.counted(s.within(later))
		}
		if after > 0 && after*r.counted(earlier) > before*r.counted(later) {
			tests = append(tests, test)
		}
	}
	return tests
}

// hitOnlyBy counts the builds in which no test flaked but some of these.
func (x *skipIndex) hitOnlyBy(tests []history.TestID, builds buildRange) (hit int) {
	s, verdicts := x.report.History, x.report.Verdicts
	theirs := map[history.BuildID]int32{}
	for _, test := range tests {
		first, _ := s.FailureIn(test, builds.first)
		end, _ := s.FailureIn(test, builds.end)
		for i := first; i < end; i++ {
			if build := s.Failures[i].Build; verdicts.Of(i) == verdict.Flaky && verdicts.Hit.Test(uint(build)) {
				theirs[build]++
				hit += count(theirs[build] == x.flakes[build])
			}
		}
	}
	return hit
}
