package report

import (
	"cmp"
	"slices"
	"time"

	"flakeboard/internal/analysis/clue"
	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/history"
)

// minRecentFlakes are enough for a rate over the recent weeks alone.
const minRecentFlakes = 3

// Flake is how a test, or a cause, has flaked.
type Flake struct {
	// Stats covers every platform. Without runs, nothing is known of its rate.
	Stats
	// Here covers only the builders on which it has flaked.
	Here Counts
	// Headline is the one rate by which it is known.
	Headline Headline
	// Try is its confirmed flakes among try runs, which enter no other figure.
	Try   stats.Rate
	Where trend.Where
	// Clues are what goes with it more often than chance explains.
	Clues []clue.Clue
	// Platforms are those on which it ran, the most harmed first.
	Platforms []TestPlatform
	Weeks     []TestWeek
	// RunsBeforeFirst passed on its builders before it first struck. It is zero unless they are too many for its rate.
	RunsBeforeFirst int
	// BrokenOn are the builders on which it is broken at the end of the history.
	BrokenOn []history.BuilderID

	// builders are those on which it has flaked, the most harmed first.
	builders []builderStats
	trackers []tracker
}

// Headline is a rate on the builders where a flake occurs: over the recent weeks or, where it has seldom
// struck in those, the whole history. For a flake that is over, it covers the time in which it struck.
type Headline struct {
	Counts
	From, To time.Time
}

// Stats is a flake's record on some builders, over the whole history.
type Stats struct {
	Counts
	// State is at the end of the history.
	trend.State
	// FirstSeen and LastSeen are its first and last flaky runs, or history.NoBuild.
	FirstSeen, LastSeen history.BuildID
}

// TestPlatform is a flake on one platform.
type TestPlatform struct {
	Platform *Platform
	Stats
}

// TestWeek is a flake in one week. Its Counts covers every platform, and Here the builders on which it occurs.
type TestWeek struct {
	Counts
	Here stats.Rate
	// Status is at the week's end.
	Status trend.Status
}

type builderStats struct {
	builder *Builder
	Counts
	status      trend.Status
	first, last time.Time
}

func noStats() Stats {
	none := trend.Window{After: history.NoBuild, By: history.NoBuild}
	state := trend.State{Change: none, Onset: none, End: none}
	return Stats{State: state, FirstSeen: history.NoBuild, LastSeen: history.NoBuild}
}

func (r *Report) newFlake() Flake {
	return Flake{Stats: noStats(), Weeks: make([]TestWeek, len(r.Weeks))}
}

// measure returns the timeline that it used, which is costly to make.
func (r *Report) measure(f *Flake, runs *Runs) *trend.Timeline {
	f.Try = runs.runs.Try
	f.Where = runs.runs.Where()
	r.findClues(f, runs)
	for _, platform := range r.Platforms {
		if on := runs.Stats(time.Time{}, platform.Builders...); on.Runs > 0 || on.Status != trend.StatusNone {
			f.Platforms = append(f.Platforms, TestPlatform{platform, on})
			f.Counts = f.Plus(on.Counts)
			r.widen(&f.Stats, on.FirstSeen, on.LastSeen)
		}
	}
	slices.SortStableFunc(f.Platforms, func(a, b TestPlatform) int { return CompareHarm(a.Counts, b.Counts) })
	for _, builder := range r.Builders {
		if runs.On(builder).Flaky > 0 {
			on := runs.Stats(time.Time{}, builder)
			f.Here = f.Here.Plus(on.Counts)
			f.builders = append(f.builders, builderStats{builder, on.Counts, on.Status, r.TimeOf(on.FirstSeen), r.TimeOf(on.LastSeen)})
		}
	}
	slices.SortStableFunc(f.builders, func(a, b builderStats) int { return CompareHarm(a.Counts, b.Counts) })
	timeline := runs.runs.Timeline()
	f.State = runs.stateAt(timeline, r.Builders, r.End)
	r.measureWeeks(f, runs, timeline)
	r.chooseHeadline(f, runs)
	if f.Flaky > 0 {
		const expectedFlakes = 3 // Luck gives none in their place once in 20.
		before := runs.Between(r.Start, r.TimeOf(f.FirstSeen), f.FlakyBuilders()...).Runs
		if before*(f.Here.Flaky-1) >= expectedFlakes*(f.Here.Runs-before) {
			f.RunsBeforeFirst = before
		}
	}
	for _, regression := range runs.BrokenAt(r.End) {
		f.BrokenOn = append(f.BrokenOn, regression.Builders...)
	}
	slices.Sort(f.BrokenOn)
	f.BrokenOn = slices.Compact(f.BrokenOn)
	return timeline
}

func (r *Report) measureWeeks(f *Flake, runs *Runs, timeline *trend.Timeline) {
	here := f.FlakyBuilders()
	elsewhere := where(r.Builders, func(b *Builder) bool { on := runs.On(b); return on.Runs > 0 && on.Flaky == 0 })
	for i, w := range slices.Backward(r.Weeks) {
		counts := runs.InWeek(i, here...)
		rateHere := counts.Rate
		for _, builder := range elsewhere {
			first, end := builder.buildsIn(i)
			counts.Runs += history.Count(runs.runs.Runs, first, end)
		}
		state := runs.stateAt(timeline, r.Builders, r.lastMoment(w))
		// With hindsight, a lull between one week's flakes and the next week's was no fix.
		if state.Status == trend.StatusFixed && counts.Flaky > 0 && i+1 < len(r.Weeks) && f.Weeks[i+1].Flaky > 0 {
			state = runs.stateAt(timeline, r.Builders, r.TimeOf(state.End.After))
		}
		f.Weeks[i] = TestWeek{Counts: counts, Here: rateHere, Status: state.Status}
	}
}

func (r *Report) chooseHeadline(f *Flake, runs *Runs) {
	from, to := r.Start, r.End
	recent := r.RecentTo(len(r.Weeks) - 1)
	switch {
	case f.Flaky == 0:
		f.Headline = Headline{f.Counts, from, to}
		return
	case f.Status.Over():
		from, to = cmp.Or(r.TimeOf(f.Onset.After), from), r.TimeOf(f.LastSeen)
	case f.In(recent).Flaky >= minRecentFlakes:
		from, _ = r.Covered(recent)
	}
	f.Headline = Headline{runs.Between(from, to.Add(time.Second), f.FlakyBuilders()...), from, to}
}

// widen makes a measure's first and last sightings cover two more.
func (r *Report) widen(m *Stats, first, last history.BuildID) {
	if first == history.NoBuild {
		return
	}
	if m.FirstSeen == history.NoBuild || r.StartOf(first) < r.StartOf(m.FirstSeen) {
		m.FirstSeen = first
	}
	if m.LastSeen == history.NoBuild || r.StartOf(last) > r.StartOf(m.LastSeen) {
		m.LastSeen = last
	}
}

// FlakyPlatforms names the platforms on which it has flaked, the most harmed first.
func (f *Flake) FlakyPlatforms() []string { return f.FlakyPlatformsBy(time.Time{}) }

// FlakyPlatformsBy names those on which it had flaked by a moment, which is zero for the present.
func (f *Flake) FlakyPlatformsBy(moment time.Time) []string {
	var names []string
	for _, on := range f.Platforms {
		if slices.ContainsFunc(f.builders, func(b builderStats) bool {
			return b.builder.Platform == on.Platform && (moment.IsZero() || !b.first.After(moment))
		}) {
			names = append(names, on.Platform.Name)
		}
	}
	return names
}

// FlakyBuilders returns the builders on which it has flaked, the most harmed first.
func (f *Flake) FlakyBuilders() []*Builder {
	builders := make([]*Builder, len(f.builders))
	for i, on := range f.builders {
		builders[i] = on.builder
	}
	return builders
}

// In sums some weeks, on the builders where it flakes.
func (f *Flake) In(weeks []*Week) (sum Counts) {
	for _, w := range weeks {
		in := f.Weeks[w.Index]
		in.Rate = in.Here
		sum = sum.Plus(in.Counts)
	}
	return sum
}
