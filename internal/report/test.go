package report

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/config"
	"flakeboard/internal/history"
)

// Test is a test that has a page.
type Test struct {
	ID         history.TestID
	Name, Path string
	// Aliases are the paths that the test had under its FormerNames, or while only issues named it.
	Aliases, FormerNames []string
	// NewName is that of a like test which appeared as this one vanished, or empty.
	NewName string
	// Rule joins what the [[test]] tables say of it. For each key the first counts.
	Rule config.TestRule
	// Owners are those of its Rule, or else of CODEOWNERS.
	Owners []string
	// Stats covers every platform. Without runs, nothing is known of its rate.
	Stats
	// Here covers only the builders on which it has flaked.
	Here Counts
	// Try is its confirmed flakes among try runs, which enter no other figure.
	Try   stats.Rate
	Where trend.Where
	// Platforms are those on which it ran, the most harmed first.
	Platforms []TestPlatform
	Weeks     []TestWeek
	// Signature is the way in which it flakes most often, or nil.
	Signature *Signature
	// Issues are linked to it, the one that best tracks it first.
	Issues []*Issue
	// Draft is set on a flake that no issue tracks.
	Draft *Draft

	// builders are those on which it has flaked.
	builders    []builderCounts
	quarters    []testQuarter
	flakyGroups func() ([]*FailureGroup, error)
}

// Stats is a test's record on some builders, over the whole history.
type Stats struct {
	Counts
	// State is at the end of the history.
	trend.State
	// FirstSeen and LastSeen are its first and last flaky runs, or history.NoBuild.
	FirstSeen, LastSeen history.BuildID
}

// TestPlatform is a test on one platform.
type TestPlatform struct {
	Platform *Platform
	Stats
}

// TestWeek is a test in one week. Its Counts covers every platform, and Here the builders on which the test flakes.
type TestWeek struct {
	Counts
	Here stats.Rate
	// Status is at the week's end.
	Status trend.Status
}

type builderCounts struct {
	builder *Builder
	Counts
}

func noStats() Stats {
	none := trend.Window{After: history.NoBuild, By: history.NoBuild}
	state := trend.State{Change: none, Onset: none, End: none}
	return Stats{State: state, FirstSeen: history.NoBuild, LastSeen: history.NoBuild}
}

// addTests gives a page to each test that has flaked.
func (r *Report) addTests() {
	r.tests = make([]*Test, len(r.History.Tests))
	for i, f := range r.History.Failures {
		if r.Verdicts.Of(i) == verdict.Flaky {
			r.knownTest(f.Test)
		}
	}
}

// knownTest returns a test of the history, and gives it a page if it has none.
func (r *Report) knownTest(id history.TestID) *Test {
	if r.tests[id] == nil {
		r.tests[id] = r.newTest(id, r.History.Tests[id])
	}
	return r.tests[id]
}

func (r *Report) newTest(id history.TestID, name string) *Test {
	test := &Test{ID: id, Name: name, Path: pagePath("tests", name), Stats: noStats()}
	test.Weeks = make([]TestWeek, len(r.Weeks))
	test.flakyGroups = sync.OnceValues(func() ([]*FailureGroup, error) { return r.readFlakyGroups(id) })
	r.Tests = append(r.Tests, test)
	return test
}

func (r *Report) measureTests() {
	inParallel(len(r.Tests), func(i int) {
		if r.Tests[i].ID != history.NoTest {
			r.measure(r.Tests[i])
		}
	})
}

func (r *Report) measure(test *Test) {
	runs := r.RunsOf(test.ID)
	test.Try = runs.runs.TryRate()
	test.Where = runs.runs.Where()
	for _, platform := range r.Platforms {
		if on := runs.Stats(time.Time{}, platform.Builders...); on.Runs > 0 || on.Status != trend.StatusNone {
			test.Platforms = append(test.Platforms, TestPlatform{platform, on})
			test.Counts = test.Plus(on.Counts)
			r.widen(&test.Stats, on.FirstSeen, on.LastSeen)
		}
	}
	slices.SortStableFunc(test.Platforms, func(a, b TestPlatform) int { return CompareHarm(a.Counts, b.Counts) })
	for _, builder := range r.Builders {
		if counts := runs.On(builder); counts.Flaky > 0 {
			test.Here = test.Here.Plus(counts)
			test.builders = append(test.builders, builderCounts{builder, counts})
		}
	}
	timeline := runs.runs.Timeline()
	here := test.FlakyBuilders()
	test.State = runs.stateAt(timeline, r.Builders, r.End)
	for i, w := range slices.Backward(r.Weeks) {
		counts := runs.InWeek(i, r.Builders...)
		state := runs.stateAt(timeline, r.Builders, r.lastMoment(w))
		// With hindsight, a lull between one week's flakes and the next week's was no fix.
		if state.Status == trend.StatusFixed && counts.Flaky > 0 && i+1 < len(r.Weeks) && test.Weeks[i+1].Flaky > 0 {
			state = runs.stateAt(timeline, r.Builders, r.TimeOf(state.End.After))
		}
		test.Weeks[i] = TestWeek{Counts: counts, Here: runs.InWeek(i, here...).Rate, Status: state.Status}
	}
	r.measureQuarters(test, runs, timeline)
}

// widen makes a measure's first and last sightings cover two more.
func (r *Report) widen(m *Stats, first, last history.BuildID) {
	if first == history.NoBuild {
		return
	}
	if m.FirstSeen == history.NoBuild || r.Build(first).Start < r.Build(m.FirstSeen).Start {
		m.FirstSeen = first
	}
	if m.LastSeen == history.NoBuild || r.Build(last).Start > r.Build(m.LastSeen).Start {
		m.LastSeen = last
	}
}

// rankTests orders the tests by harm, and gives each place its own ranking.
func (r *Report) rankTests() {
	slices.SortFunc(r.Tests, func(a, b *Test) int {
		return cmp.Or(CompareHarm(a.Counts, b.Counts), cmp.Compare(a.Name, b.Name))
	})
	for _, test := range r.Tests {
		for _, on := range test.Platforms {
			if on.Flaky > 0 {
				on.Platform.Flakes = append(on.Platform.Flakes, TestCounts{test, on.Counts})
			}
		}
		for _, on := range test.builders {
			on.builder.Flakes = append(on.builder.Flakes, TestCounts{test, on.Counts})
		}
	}
	for _, platform := range r.Platforms {
		sortByHarm(platform.Flakes)
	}
	for _, builder := range r.Builders {
		sortByHarm(builder.Flakes)
	}
}

// FlakyPlatforms names the platforms on which the test has flaked, the most harmed first.
func (t *Test) FlakyPlatforms() []string {
	var names []string
	for _, on := range t.Platforms {
		if on.Flaky > 0 {
			names = append(names, on.Platform.Name)
		}
	}
	return names
}

// FlakyBuilders returns the builders on which the test has flaked, the most harmed first.
func (t *Test) FlakyBuilders() []*Builder {
	shares := slices.SortedStableFunc(slices.Values(t.builders), func(a, b builderCounts) int {
		return CompareHarm(a.Counts, b.Counts)
	})
	builders := make([]*Builder, len(shares))
	for i, share := range shares {
		builders[i] = share.builder
	}
	return builders
}

// Recent sums the week of that index and those before it, so many in all.
func (t *Test) Recent(week, weeks int) Counts {
	var sum Counts
	for _, w := range t.Weeks[max(0, week+1-weeks) : week+1] {
		sum = sum.Plus(w.Counts)
	}
	return sum
}

// goesBy reports whether a spelling fits the test's name, or an earlier one.
func (t *Test) goesBy(spelling string) bool {
	fits := func(name string) bool { return testname.Same(name, spelling) }
	return fits(t.Name) || slices.ContainsFunc(t.FormerNames, fits)
}
