package report

import (
	"cmp"
	"slices"
	"sort"
	"sync"
	"time"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

// sightingsWithin bounds the age of the two failures that put a test on the list, unless the recent weeks are longer.
const sightingsWithin = 13 * week

// candidate is a flaky test that is being weighed for a quarantine list.
type candidate struct {
	*Runs
	*Test
	options QuarantineOptions
	// peers are the builders whose runs bear on the list. Of those, it has flaked on flaky, and rated give its rate.
	peers, flaky, rated []*Builder
	// flakes are its flaky runs on the peers, and harmful those on rated that failed a build. Both are oldest first.
	flakes, harmful []history.BuildID
	timeline        func() *trend.Timeline
}

func (r *Report) newCandidate(test *Test, options QuarantineOptions) *candidate {
	c := &candidate{Runs: r.RunsOf(test.ID), Test: test, options: options}
	isPeer := func(b *Builder) bool {
		return len(options.Builders) == 0 ||
			slices.ContainsFunc(options.Builders, func(own *Builder) bool { return c.standsFor(b, own.Platform) })
	}
	c.peers = where(r.Builders, isPeer)
	c.flaky = where(test.FlakyBuilders(), isPeer)
	c.timeline = sync.OnceValue(func() *trend.Timeline { return c.runs.Timeline(builderIDs(c.flaky)...) })
	c.flakes = c.flakesOn(c.flaky, func(history.FailureRecord) bool { return true })
	c.rated = c.flaky
	if own := options.Builders; len(own) > 0 && len(c.flakes) > 0 {
		others := where(c.flaky, func(b *Builder) bool { return !slices.Contains(own, b) })
		if c.whileFlaking(own...).Differs(c.whileFlaking(others...)) {
			c.rated = own
		}
	}
	subtests := r.buildsWithFailedSubtests(test)
	c.harmful = c.flakesOn(c.rated, func(f history.FailureRecord) bool {
		return (!f.Retried || f.Rerun) && !subtests[f.Build]
	})
	return c
}

func where[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}

func (c *candidate) flakesOn(builders []*Builder, wanted func(history.FailureRecord) bool) (builds []history.BuildID) {
	s, position := c.report.History, c.report.Verdicts.Order.Position
	for _, builder := range builders {
		first, _ := s.FailureIn(c.ID, s.Builders[builder.ID].First)
		end, _ := s.FailureIn(c.ID, builder.Newest+1)
		for _, f := range s.Failures[first:end] {
			if c.runs.Flaky.Test(uint(f.Build)) && wanted(f) {
				builds = append(builds, f.Build)
			}
		}
	}
	slices.SortFunc(builds, func(a, b history.BuildID) int { return cmp.Compare(position[a], position[b]) })
	return builds
}

// buildsWithFailedSubtests are those in which a parent failed because a child did. To skip it would skip them all.
func (r *Report) buildsWithFailedSubtests(test *Test) map[history.BuildID]bool {
	s, builds := r.History, map[history.BuildID]bool{}
	prefix := test.Name + " > "
	if _, _, isGo := testname.CutGoPackage(test.Name); isGo {
		prefix = test.Name + "/"
	}
	first, _ := s.FindTest(prefix)
	end, _ := s.FindTest(prefix + "\xff")
	from, _ := s.FailuresOf(first)
	to, _ := s.FailuresOf(end)
	for _, f := range s.Failures[from:to] {
		builds[f.Build] = true
	}
	return builds
}

// whileFlaking is the rate on some builders from the first flake to the last.
func (c *candidate) whileFlaking(builders ...*Builder) stats.Rate {
	first, last := c.flakes[0], c.flakes[len(c.flakes)-1]
	return c.Between(c.report.TimeOf(first), c.report.TimeOf(last).Add(time.Second), builders...).Rate
}

// entry returns nil for a test that is neither listed nor releasable.
func (c *candidate) entry(pinned bool) *QuarantineEntry {
	r := c.report
	if len(c.flakes) == 0 || !pinned && len(c.harmful) < 2 {
		return nil
	}
	e := &QuarantineEntry{Test: c.Test, Pinned: pinned}
	state := c.State
	if len(c.options.Builders) > 0 {
		state = c.stateAt(c.runs.Timeline(builderIDs(c.rated)...), c.rated, r.End)
	}
	e.skippedOn, e.SkippedSince = c.skipped()
	e.Proof = c.proof(state)
	// A flake that is skipped or over is weighed as it was when it last struck there.
	switch {
	case len(e.skippedOn) > 0:
		c.weighAt(e, c.lastFlakeOn(e.skippedOn))
		if last := c.lastRun(r.Builders); last.Before(e.SkippedSince) {
			e.AssumedUntil = last.Add(absentFor)
		}
	case e.Fixed && (pinned || c.wasFixedLately()):
		c.weighAt(e, r.TimeOf(e.LastFlake))
	}
	if e.Since.IsZero() && !e.Fixed && slices.ContainsFunc(c.rated, isBuilding) {
		c.weigh(e, r.End, state)
	}
	if !pinned && e.Since.IsZero() {
		return nil
	}
	isBroken := c.isBroken()
	e.Fixed = e.Fixed && !isBroken
	if !pinned && isBroken {
		return nil
	}
	return e
}

func isBuilding(b *Builder) bool { return !b.Silent }

func (c *candidate) weighAt(e *QuarantineEntry, moment time.Time) {
	c.weigh(e, moment, c.timeline().At(moment))
}

// weigh gives an entry its Rate at a moment, and its Since if the flake was harmful then.
func (c *candidate) weigh(e *QuarantineEntry, moment time.Time, state trend.State) {
	r := c.report
	recent := r.recentStart(moment)
	e.Rate = Headline{c.Between(recent, moment.Add(time.Second), c.rated...), recent, moment}
	if e.Rate.Flaky < minRecentFlakes {
		e.Rate = Headline{c.Between(r.Start, moment.Add(time.Second), c.rated...), r.Start, moment}
	}
	hasFallenBelow := state.Since.Value() < min(state.Before.Value(), c.options.MinRate)
	if e.Rate.Value() < c.options.MinRate || hasFallenBelow || state.Status == trend.StatusMasked {
		return
	}
	// What came before a fix, or before the rate rose past the least, is another story.
	began := r.Start
	if fixed := r.lastFixedWeek(c.Test, c.lastFlakeBy(moment)); fixed != nil {
		began = fixed.End
	}
	if state.Before.Runs > 0 && state.Before.Value() < c.options.MinRate {
		began = latest(began, r.TimeOf(state.Change.After))
	}
	oldest := moment.Add(-sightingsWithin)
	if recent.Before(oldest) {
		oldest = recent
	}
	if !c.secondSighting(latest(began, oldest, e.Rate.From), moment).IsZero() {
		e.Since = c.secondSighting(began, moment)
	}
}

func latest(moments ...time.Time) time.Time { return slices.MaxFunc(moments, time.Time.Compare) }

// secondSighting is when the flake failed a build for the second time between two moments, or zero.
// One revision on several builders is one sighting, and so is a streak on one.
func (c *candidate) secondSighting(from, to time.Time) time.Time {
	r := c.report
	var seen []history.BuildID
	for _, id := range c.harmful {
		build := r.Build(id)
		if build.Time().Before(from) || build.Time().After(to) {
			continue
		}
		isSame := func(earlier history.BuildID) bool {
			if other := r.Build(earlier); other.Builder != build.Builder {
				return build.Revision != "" && other.Revision == build.Revision
			}
			return c.runs.Rate(earlier+1, id).Runs == 0
		}
		if len(seen) > 0 && !slices.ContainsFunc(seen, isSame) {
			return build.Time()
		}
		seen = append(seen, id)
	}
	return time.Time{}
}

// skipped returns the builders that stopped running the test before it was fixed, and when the first did. There are
// none unless they had half of its harmful flakes until then, or the list is for one of them.
func (c *candidate) skipped() (builders []*Builder, since time.Time) {
	r := c.report
	isFixedAt := map[time.Time]bool{}
	for _, builder := range c.rated {
		window, dropped := c.runs.DroppedFrom(builder.ID, r.End.Unix())
		if !dropped || c.On(builder).Flaky == 0 || !slices.ContainsFunc(builder.Platform.Builders, isBuilding) {
			continue
		}
		// Builders tend to stop on the same day.
		at := r.TimeOf(window.By)
		if _, known := isFixedAt[at.Truncate(day)]; !known {
			isFixedAt[at.Truncate(day)] = c.proofAt(at).Fixed
		}
		if !isFixedAt[at.Truncate(day)] {
			builders = append(builders, builder)
			if since.IsZero() || at.Before(since) {
				since = at
			}
		}
	}
	isSkipping := func(b *Builder) bool { return slices.Contains(builders, b) }
	before := where(c.harmful, func(build history.BuildID) bool { return r.TimeOf(build).Before(since) })
	there := where(before, func(build history.BuildID) bool { return isSkipping(r.BuilderOf(build)) })
	if 2*len(there) < len(before) && !slices.ContainsFunc(c.options.Builders, isSkipping) {
		return nil, time.Time{}
	}
	return builders, since
}

func (c *candidate) lastFlakeOn(builders []*Builder) time.Time {
	on := where(c.flakes, func(build history.BuildID) bool { return slices.Contains(builders, c.report.BuilderOf(build)) })
	return c.report.TimeOf(on[len(on)-1])
}

// lastFlakeBy takes a moment that is no earlier than the first flake.
func (c *candidate) lastFlakeBy(moment time.Time) history.BuildID {
	n := sort.Search(len(c.flakes), func(i int) bool { return c.report.TimeOf(c.flakes[i]).After(moment) })
	return c.flakes[n-1]
}

// lastRun is when some builders last ran the test, in any build.
func (c *candidate) lastRun(builders []*Builder) (last time.Time) {
	s := c.report.History
	runs := s.Runs(c.ID)
	for _, builder := range builders {
		if build, ok := runs.PreviousSet(uint(builder.Newest)); ok && s.Builds[build].Builder == builder.ID {
			last = latest(last, s.Builds[build].Time())
		}
	}
	return last
}

// isBroken is also true of a test that was broken when it last ran, or whose last two runs on a builder
// failed and await a verdict: once it is skipped, no run would tell.
func (c *candidate) isBroken() bool {
	r := c.report
	if c.brokenOn(c.peers, c.lastRun(c.peers)) != nil {
		return true
	}
	isUndecided := func(build uint) bool {
		failure, failed := r.History.FailureIn(c.ID, history.BuildID(build))
		return failed && r.Verdicts.Of(failure) == verdict.Undecided
	}
	return slices.ContainsFunc(c.peers, func(b *Builder) bool {
		last, ok := c.runs.Runs.PreviousSet(uint(b.Newest))
		if !ok || last == 0 || b.Silent || !isUndecided(last) {
			return false
		}
		previous, ok := c.runs.Runs.PreviousSet(last - 1)
		return ok && r.BuilderOf(history.BuildID(previous)) == b && isUndecided(previous)
	})
}

// wasFixedLately reports whether a flake that is fixed was not yet so before the recent weeks.
func (c *candidate) wasFixedLately() bool {
	r := c.report
	recent := r.recentStart(r.End)
	if !r.TimeOf(c.flakes[len(c.flakes)-1]).Before(recent) {
		return true
	}
	week := r.WeekOf(r.Verdicts.Order.Builds[r.Verdicts.Order.After(recent.Unix()-1)-1])
	return c.Weeks[week.Index].Status != trend.StatusFixed && !c.proofAt(recent).Fixed
}

// recentStart is the start of the weeks that were recent at a moment.
func (r *Report) recentStart(moment time.Time) time.Time {
	week := sort.Search(len(r.Weeks)-1, func(i int) bool { return r.Weeks[i].End.After(moment) })
	return latest(r.Start, r.RecentTo(week)[0].Start)
}
