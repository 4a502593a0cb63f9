package report

import (
	"cmp"
	"slices"
	"time"

	"flakeboard/internal/analysis/clue"
	"flakeboard/internal/analysis/parallel"
	"flakeboard/internal/analysis/state"
	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/history"
)

// Stats is the state of some records, and their figures over the whole history.
type Stats struct {
	state.Summary
	Counts
	// QuietRuns have passed since the last flake, on the builders where it flaked and on those that took the test over.
	QuietRuns int
	// Unproven counts the other passes since then, which are only assumed and may have been skips.
	Unproven int

	// builders are those with a flake that counts towards a rate, the builder with most flakes first.
	builders []*Builder
}

// Flake is how a test, or a cause, has failed. In a Core, only Summary and FlakyBuilders are set.
type Flake struct {
	// Stats covers every platform.
	Stats
	// Headline is the one rate by which the flake is known.
	Headline Headline
	// Before and Since are the rates on either side of the change that began the present status.
	Before, Since stats.Rate
	// Try is the part of the runs that were in try builds, before the merge.
	Try   stats.Rate
	Where trend.Where
	Clues []clue.Clue
	// Platforms are those on which it ran, the most harmed first.
	Platforms []TestPlatform
	// Weeks cover the builders where it flakes. They are nil for a test that has not flaked.
	Weeks []Counts

	trackers []tracker
}

// Headline is a rate on the builders where a flake occurs, with its period.
type Headline struct {
	Counts
	From, To time.Time
}

// TestPlatform is a flake on one platform.
type TestPlatform struct {
	Platform *Platform
	Stats
}

// summarise returns the Stats of some records, without any counts.
func (p *Places) summarise(records state.Set) Stats {
	m := Stats{Summary: records.Summary()}
	flakes := map[*Builder]int{}
	for _, flake := range records.Flakes {
		if builder := p.Builders[flake.Record.Builder]; len(flake.Phases) > 0 {
			if flakes[builder] == 0 {
				m.builders = append(m.builders, builder)
			}
			flakes[builder] += len(flake.Failures)
		}
	}
	slices.SortStableFunc(m.builders, func(a, b *Builder) int { return cmp.Compare(flakes[b], flakes[a]) })
	return m
}

// StatsOn returns the state and the figures of a flake on some builders.
func (p *Places) StatsOn(runs *Runs, builders ...*Builder) Stats {
	return p.statsOf(runs, runs.records.On(isAmong(builders)), builders)
}

func (p *Places) statsOf(runs *Runs, records state.Set, builders []*Builder) Stats {
	m := p.summarise(records)
	m.Counts = runs.On(builders...)
	if m.Flaky == 0 {
		return m
	}
	afterLast, witnesses := runs.past.TimeOf(m.LastSeen).Add(time.Second), slices.Clone(m.builders)
	for _, flake := range records.Flakes {
		m.Unproven = max(m.Unproven, flake.Record.Unproven)
		for _, id := range flake.Record.StandIns {
			if !slices.Contains(witnesses, p.Builders[id]) {
				witnesses = append(witnesses, p.Builders[id])
			}
		}
	}
	m.QuietRuns = max(0, runs.Between(afterLast, time.Time{}, witnesses...).Runs-m.Unproven)
	return m
}

// StatsSince is StatsOn for the builds from a moment on. The status still rests on all builds.
func (p *Places) StatsSince(runs *Runs, since time.Time, builders ...*Builder) Stats {
	m := p.StatsOn(runs, builders...)
	m.Counts = runs.Between(since, time.Time{}, builders...)
	failures := filter(m.Records.Failures(), func(i int32) bool {
		return !runs.past.TimeOf(runs.past.History.Failures[i].Build).Before(since)
	})
	if runs.past.SortNewestFirst(failures); len(failures) > 0 {
		m.FirstSeen = runs.past.History.Failures[failures[len(failures)-1]].Build
	} else {
		m.FirstSeen, m.LastSeen = history.NoBuild, history.NoBuild
	}
	return m
}

// HeadlineOf returns a flake's rate on its CurrentBuilders, over the recent weeks.
// If those hold too few flakes, it covers the time since
// the rate last fell or the flake came back. For a flake that is over, it ends at the last flake.
func (c *Calendar) HeadlineOf(runs *Runs, m *Stats) Headline {
	from, to := c.past.Start, c.past.End
	if m.Flaky == 0 {
		return Headline{m.Counts, from, to}
	}
	for _, phase := range m.Phases {
		if phase.Status == state.Better {
			from = c.past.TimeOf(phase.Change.Start)
		}
	}
	recent, _ := c.Covered(c.Recent())
	builders := m.CurrentBuilders()
	// The period ends with the newest run, so that the builds of other builders do not change the rate's page.
	to = runs.NewestOn(builders)
	if m.Phase().Status.Over() {
		from, to = latest(from, c.past.TimeOf(m.Onset().After)), c.past.TimeOf(m.LastSeen)
	} else if runs.Between(recent, time.Time{}, builders...).Flaky >= minRecentFlakes {
		from = recent
	}
	if counts := runs.Between(from, to.Add(time.Second), builders...); counts.Flaky > 0 {
		return Headline{counts, from, to}
	}
	return Headline{runs.Between(c.past.Start, to.Add(time.Second), builders...), c.past.Start, to}
}

// measureFlakes gives every test and cause its figures, and ranks them.
func measureFlakes(c *Catalog) error {
	clues, err := clue.NewFinder(c.past.Verdicts, c.past.summaries, c.past.store.EachDuration)
	if err != nil {
		return err
	}
	parallel.Each(len(c.Tests), func(i int) {
		if test := c.Tests[i]; test.ID != history.NoTest {
			c.measure(&test.Flake, c.past.RunsOf(test.ID), clues)
		}
	})
	parallel.Each(len(c.Causes), func(i int) {
		if cause := c.Causes[i]; cause.HasPage() {
			c.measure(cause.Flake, c.past.RunsOfCause(cause), clues)
		}
	})
	parallel.Each(len(c.past.Issues), func(i int) { answerIssue(c, c.past.Issues[i]) })
	c.rank()
	c.addDrafts()
	return nil
}

func (c *Catalog) measure(f *Flake, runs *Runs, clues *clue.Finder) {
	f.Stats = c.places.statsOf(runs, f.Records, c.places.Builders)
	f.Headline, f.Try = c.calendar.HeadlineOf(runs, &f.Stats), runs.inTryBuilds()
	for _, platform := range c.places.Platforms {
		records := f.Records.On(func(id history.BuilderID) bool { return c.places.Builders[id].Platform == platform })
		if on := c.places.statsOf(runs, records, platform.Builders); on.Runs > 0 || on.Status != state.None {
			f.Platforms = append(f.Platforms, TestPlatform{platform, on})
		}
	}
	f.Platforms = slices.Clone(f.Platforms) // Spare capacity adds up over ten thousand tests.
	slices.SortStableFunc(f.Platforms, func(a, b TestPlatform) int { return CompareHarm(a.Counts, b.Counts) })
	if f.Flaky == 0 {
		return
	}
	f.Weeks = make([]Counts, len(c.calendar.Weeks))
	for i := range f.Weeks {
		f.Weeks[i] = runs.InWeek(i, f.builders...)
	}
	if change := f.Phase().Change; change != nil {
		start := c.past.TimeOf(change.Start)
		f.Before = runs.Between(c.past.TimeOf(change.Previous), start, f.builders...).Rate
		f.Since = runs.Between(start, time.Time{}, f.builders...).Rate
	}
	f.Where = runs.runs.Where()
	f.Clues = clues.Find(clue.Flake{Tests: runs.tests, Runs: runs.runs.Runs, Flaky: runs.runs.Flaky})
	for _, found := range f.Clues {
		if workers := found.Marked(); found.Kind == clue.Worker && len(workers) == 1 {
			f.Where = runs.runs.OnWorker(f.Where, workers[0].Name)
		}
	}
}

// FlakyBuilders returns the builders on which it has flaked, the builder with most flakes first.
func (m *Stats) FlakyBuilders() []*Builder { return slices.Clone(m.builders) }

// CurrentBuilders are the FlakyBuilders on which the flake is active or, if it is over everywhere, all of them.
func (m *Stats) CurrentBuilders() []*Builder {
	if active := m.activeBuilders(time.Time{}); len(active) > 0 {
		return active
	}
	return m.FlakyBuilders()
}

// FlakyPlatforms names the platforms on which it has flaked, the most harmed first.
func (f *Flake) FlakyPlatforms() []string { return f.FlakyPlatformsBy(time.Time{}) }

// FlakyPlatformsBy names the platforms on which it had flaked by a moment, which is zero for the present.
func (f *Flake) FlakyPlatformsBy(moment time.Time) (names []string) {
	for _, on := range f.Platforms {
		if state.PhaseAt(on.Phases, unix(moment)).Status != state.None {
			names = append(names, on.Platform.Name)
		}
	}
	return names
}

// In sums some weeks, on the builders where it flakes.
func (f *Flake) In(weeks []*Week) (sum Counts) {
	for i := 0; i < len(weeks) && f.Weeks != nil; i++ {
		sum = sum.Plus(f.Weeks[weeks[i].Index])
	}
	return sum
}

// MainLine is the part of the runs that were not in try builds.
func (f *Flake) MainLine() stats.Rate {
	return stats.Rate{Flaky: f.Flaky - f.Try.Flaky, Runs: f.Runs - f.Try.Runs}
}

// DiffersBeforeMerge reports whether the rate in try builds clearly differs from the rate on the main lines.
func (f *Flake) DiffersBeforeMerge() bool {
	return f.Try.Flaky > 0 && f.MainLine().Runs > 0 && f.Try.Differs(f.MainLine())
}
