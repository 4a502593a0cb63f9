package report

import (
	"cmp"
	"slices"
	"time"

	"flakeboard/internal/analysis/flake"
	"flakeboard/internal/history"
)

// NoTest is the ID of a test that only an issue names.
const NoTest history.TestID = -1

// Test is a test that has a page.
type Test struct {
	ID         history.TestID
	Name, Path string
	// Aliases are the paths that the test had, or would have had, while only issues named it.
	Aliases []string
	// Measure covers every platform. Without runs, nothing is known of its rate.
	Measure
	// Here covers only the builders on which it has flaked.
	Here Tally
	// Try is its confirmed flakes among try runs, which enter no other figure.
	Try   flake.Rate
	Where flake.Where
	// Platforms are those on which it ran, the most harmed first.
	Platforms []TestPlatform
	Weeks     []TestWeek
	// Signature is the way in which it flakes most often, or nil.
	Signature *Signature
	// Issues are linked to it, the one that best tracks it first.
	Issues []*Issue
	// Group is set on a flake that no issue tracks.
	Group *Group

	// builders are those on which it has flaked.
	builders []builderShare
}

// Measure is a test's record on some builders, over the whole history.
type Measure struct {
	Tally
	// State is at the end of the history.
	flake.State
	// FirstSeen and LastSeen are its first and last flaky runs, or flake.NoBuild.
	FirstSeen, LastSeen history.BuildID
}

// TestPlatform is a test on one platform.
type TestPlatform struct {
	Platform *Platform
	Measure
}

// TestWeek is a test in one week. Its Tally covers every platform, and Here the builders on which the test flakes.
type TestWeek struct {
	Tally
	Here flake.Rate
	// Status is at the week's end.
	Status flake.Status
}

type builderShare struct {
	builder *Builder
	Tally
}

func noMeasure() Measure {
	none := flake.Window{After: flake.NoBuild, By: flake.NoBuild}
	return Measure{State: flake.State{Change: none, Onset: none, End: none}, FirstSeen: flake.NoBuild, LastSeen: flake.NoBuild}
}

// addTests gives a page to each test that has flaked or, in a focused report, to those of them in focus.
func (r *Report) addTests(focused bool) {
	r.tests = make([]*Test, len(r.History.Tests))
	for i, f := range r.History.Failures {
		if _, inFocus := slices.BinarySearch(r.store.Focused, f.Test); (inFocus || !focused) && r.Judgement.Verdict(i) == flake.VerdictFlaky {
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
	test := &Test{ID: id, Name: name, Path: pagePath("tests", name), Measure: noMeasure(), Weeks: make([]TestWeek, len(r.Weeks))}
	r.Tests = append(r.Tests, test)
	return test
}

func (r *Report) measureTests() {
	inParallel(len(r.Tests), func(i int) {
		if r.Tests[i].ID != NoTest {
			r.measure(r.Tests[i])
		}
	})
}

func (r *Report) measure(test *Test) {
	runs := r.RunsOf(test.ID)
	test.Try, test.Where = runs.record.TryRate(), runs.record.Where()
	for _, platform := range r.Platforms {
		if on := runs.Measure(time.Time{}, platform.Builders...); on.Runs > 0 || on.Status != flake.StatusNone {
			test.Platforms = append(test.Platforms, TestPlatform{platform, on})
			test.Tally = test.Plus(on.Tally)
			r.widen(&test.Measure, on.FirstSeen, on.LastSeen)
		}
	}
	slices.SortStableFunc(test.Platforms, func(a, b TestPlatform) int { return CompareHarm(a.Tally, b.Tally) })
	for _, builder := range r.Builders {
		record := &r.History.Builders[builder.ID]
		if tally := runs.tally(record.First, record.End); tally.Flaky > 0 {
			test.Here, test.builders = test.Here.Plus(tally), append(test.builders, builderShare{builder, tally})
		}
	}
	course, here := runs.record.Course(), test.FlakyBuilders()
	test.State = course.At(r.End)
	for i, w := range slices.Backward(r.Weeks) {
		tally, state := runs.InWeek(i, r.Builders...), course.At(r.lastMoment(w))
		// With hindsight, a lull between one week's flakes and the next week's was no fix.
		if state.Status == flake.StatusFixed && tally.Flaky > 0 && i+1 < len(r.Weeks) && test.Weeks[i+1].Flaky > 0 {
			state = course.At(r.Build(state.End.After).Time())
		}
		test.Weeks[i] = TestWeek{Tally: tally, Here: runs.InWeek(i, here...).Rate, Status: state.Status}
	}
}

// widen makes a measure's first and last sightings cover two more.
func (r *Report) widen(m *Measure, first, last history.BuildID) {
	if first == flake.NoBuild {
		return
	}
	if m.FirstSeen == flake.NoBuild || r.Build(first).Start < r.Build(m.FirstSeen).Start {
		m.FirstSeen = first
	}
	if m.LastSeen == flake.NoBuild || r.Build(last).Start > r.Build(m.LastSeen).Start {
		m.LastSeen = last
	}
}

// rankTests orders the tests by harm, and gives each place its own ranking.
func (r *Report) rankTests() {
	slices.SortFunc(r.Tests, func(a, b *Test) int { return cmp.Or(CompareHarm(a.Tally, b.Tally), cmp.Compare(a.Name, b.Name)) })
	for _, test := range r.Tests {
		for _, on := range test.Platforms {
			if on.Flaky > 0 {
				on.Platform.Flakes = append(on.Platform.Flakes, Share{test, on.Tally})
			}
		}
		for _, on := range test.builders {
			on.builder.Flakes = append(on.builder.Flakes, Share{test, on.Tally})
		}
	}
	for _, platform := range r.Platforms {
		sortShares(platform.Flakes)
	}
	for _, builder := range r.Builders {
		sortShares(builder.Flakes)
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
	shares := slices.SortedStableFunc(slices.Values(t.builders), func(a, b builderShare) int { return CompareHarm(a.Tally, b.Tally) })
	builders := make([]*Builder, len(shares))
	for i, share := range shares {
		builders[i] = share.builder
	}
	return builders
}

// Recent sums the week of that index and those before it, so many in all.
func (t *Test) Recent(week, weeks int) Tally {
	var sum Tally
	for _, w := range t.Weeks[max(0, week+1-weeks) : week+1] {
		sum = sum.Plus(w.Tally)
	}
	return sum
}
