package report

import (
	"slices"
	"time"

	"flakeboard/internal/analysis/state"
	"flakeboard/internal/history"
)

// IsFixed reports whether the test is safe to release.
func (e *QuarantineEntry) IsFixed() bool { return e.There.Status == state.Fixed }

// candidate is a flaky test that may belong on a quarantine list.
type candidate struct {
	*Catalog
	runs    *Runs
	minRate float64
}

// quarantineEntry returns nil for a test that is neither listed nor releasable.
func quarantineEntry(c *Catalog, test *Test, options QuarantineOptions) *QuarantineEntry {
	rule := test.Rule.Quarantine
	if test.IsSummary || rule != nil && !*rule || rule == nil && len(test.builders) == 0 {
		return nil
	}
	e := &QuarantineEntry{Test: test, There: test.Stats, Pinned: rule != nil, Issue: test.Tracker()}
	if test.ID == history.NoTest {
		return e
	}
	x := candidate{c, c.past.RunsOf(test.ID), options.MinRate}
	platform := c.places.Builders
	if len(options.Builders) > 0 {
		platform = filter(platform, func(b *Builder) bool {
			return slices.ContainsFunc(options.Builders, func(own *Builder) bool { return own.Platform == b.Platform })
		})
		e.Issue = test.TrackerOn(platform...)
	}
	e.There = c.places.StatsOn(x.runs, platform...)
	// Once a test is skipped, no run would show that it is broken. Two failures without a verdict are enough to wait.
	mayBeBroken := slices.ContainsFunc(e.There.Records.Broken(state.Suspected), func(k *state.Streak) bool {
		return k.IsBroken(state.Proven) || k.Length >= 2 && !k.Stale
	})
	if x.differsFromPlatform(options.Builders, &e.There) {
		e.There = c.places.StatsOn(x.runs, options.Builders...)
	}
	e.Rate = c.calendar.HeadlineOf(x.runs, &e.There)
	x.qualify(e)
	if !e.Pinned && (e.Since.IsZero() || mayBeBroken) {
		return nil
	}
	return e
}

// differsFromPlatform reports whether some builders had a clearly different rate from the rest of their platform.
func (x candidate) differsFromPlatform(own []*Builder, platform *Stats) bool {
	from, to := x.past.TimeOf(platform.FirstSeen), x.past.TimeOf(platform.LastSeen).Add(time.Second)
	others := filter(platform.builders, func(b *Builder) bool { return !slices.Contains(own, b) })
	return x.runs.Between(from, to, own...).Differs(x.runs.Between(from, to, others...).Rate)
}

// qualify sets Since if the test is harmful now, or was harmful when it was skipped or recently fixed.
func (x candidate) qualify(e *QuarantineEntry) {
	isBuilding := func(b *Builder) bool { return !b.Silent }
	active := e.There.activeBuilders(time.Time{})
	wasFixedRecently := e.IsFixed() && (e.Pinned || e.There.Phase().From >= x.calendar.Recent()[0].Start.Unix())
	if slices.ContainsFunc(active, isBuilding) || wasFixedRecently {
		e.Since = x.harmfulSince(&e.There)
	}

	var since, lastRun time.Time
	for _, flake := range e.There.Records.Flakes {
		builder, gap := x.places.Builders[flake.Record.Builder], flake.Record.Gap()
		if gap == nil || slices.Contains(e.SkippedOn, builder) || !slices.ContainsFunc(builder.Platform.Builders, isBuilding) {
			continue
		}
		if state.PhaseAt(flake.Phases, x.past.StartOf(gap.By)).Status == state.Disabled {
			e.SkippedOn, lastRun = append(e.SkippedOn, builder), latest(lastRun, x.past.TimeOf(gap.After))
			if since.IsZero() || x.past.TimeOf(gap.By).Before(since) {
				since = x.past.TimeOf(gap.By)
			}
		}
	}
	skipped := x.places.StatsOn(x.runs, e.SkippedOn...)
	harmfulThen := x.harmfulSince(&skipped)
	// A test that only a minor builder has dropped is not in quarantine.
	if harmfulThen.IsZero() || 2*skipped.Flaky < x.runs.Between(time.Time{}, since, e.There.builders...).Flaky {
		return
	}
	runsElsewhere := slices.ContainsFunc(e.SkippedOn, func(b *Builder) bool {
		return x.runs.Between(lastRun.Add(time.Second), time.Time{}, b.Platform.Builders...).Runs > 0
	})
	if e.SkippedSince = since; !runsElsewhere && len(active) == 0 {
		e.AssumedUntil = lastRun.Add(absentFor)
	}
	if isExpired := lastRun.Add(absentFor).Before(x.past.End); e.Since.IsZero() && (len(active) == 0 || !isExpired) {
		e.Since = harmfulThen
	}
}

// harmfulSince returns when a flake failed a build for the second time since it was last fixed. It returns zero
// unless the flake is harmful now or, for a flake that is over, was harmful at its last failure.
func (x candidate) harmfulSince(there *Stats) time.Time {
	rate := x.calendar.HeadlineOf(x.runs, there)
	if there.Flaky == 0 || rate.Value() < x.minRate || state.PhaseAt(there.Phases, rate.To.Unix()).Status == state.Masked {
		return time.Time{}
	}
	var began time.Time
	for _, phase := range there.Phases {
		if phase.Status == state.Returned {
			began = time.Unix(phase.From, 0)
		}
	}
	recent := rate.To.Add(-max(sightingsWithin, time.Duration(x.calendar.RecentWeeks)*week))
	if x.secondSighting(there, latest(began, recent, rate.From)).IsZero() {
		return time.Time{}
	}
	return x.secondSighting(there, began)
}

// secondSighting returns when the flake failed a build for the second time after a moment, or zero.
// One revision on several builders is one sighting, and so are failures on one builder with no pass between them.
func (x candidate) secondSighting(there *Stats, from time.Time) time.Time {
	failures := there.Records.Failures()
	x.past.SortNewestFirst(failures)
	var seen []history.BuildID
	for _, i := range slices.Backward(failures) {
		f := &x.past.History.Failures[i]
		build := x.past.Build(f.Build)
		failedTheJob := f.FailedTheJob() && x.runs.runs.Flaky.Test(uint(f.Build))
		if !failedTheJob || build.Time().Before(from) {
			continue
		}
		isSame := func(earlier history.BuildID) bool {
			if other := x.past.Build(earlier); other.Builder != build.Builder {
				return build.Revision != "" && other.Revision == build.Revision
			}
			return !f.Retried && x.runs.runs.Rate(earlier+1, f.Build).Runs == 0
		}
		if len(seen) > 0 && !slices.ContainsFunc(seen, isSame) {
			return build.Time()
		}
		seen = append(seen, f.Build)
	}
	return time.Time{}
}
