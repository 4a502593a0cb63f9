package buildbot

import (
	"context"
	"slices"
	"sync"
	"time"

	"flakeboard/internal/format/results"
)

// Day reads the builds that one builder began on one day (UTC). It is safe for concurrent use.
//
// The day's first finished log of each step is read whole, for the names of its
// tests. A later clean one is needed only if tests seem to have stopped running
// since the one before it. That rests on nothing but the day's builds, so the
// choice is the same in whatever order, and over however many collections, they are read.
type Day struct {
	client    *Client
	builder   Builder
	wholeLogs bool
	// Builds are the finished ones, newest first.
	Builds  []Build
	surveys []lazySurvey
}

// lazySurvey is made once, for its own build or for a later one that is compared with it.
type lazySurvey struct {
	once  sync.Once
	steps []surveyedStep
	runs  map[logKey][]results.End
	err   error
}

// logKey is what makes a log the same one from build to build.
type logKey struct{ step, log string }

// DayOf returns the start of a time's day.
func DayOf(t time.Time) time.Time { return t.UTC().Truncate(24 * time.Hour) }

// Days groups what Builds returned. With wholeLogs, every log is read from its start.
func (c *Client) Days(builder Builder, builds []Build, wholeLogs bool) []*Day {
	var days []*Day
	byDate := map[time.Time]*Day{}
	for _, build := range builds {
		if build.Running() {
			continue
		}
		date := DayOf(build.StartedAt.Time())
		if byDate[date] == nil {
			byDate[date] = &Day{client: c, builder: builder, wholeLogs: wholeLogs}
			days = append(days, byDate[date])
		}
		byDate[date].Builds = append(byDate[date].Builds, build)
	}
	for _, day := range days {
		day.surveys = make([]lazySurvey, len(day.Builds))
	}
	return days
}

func (d *Day) survey(ctx context.Context, reader *results.Reader, index int) *lazySurvey {
	s := &d.surveys[index]
	s.once.Do(func() {
		s.steps, s.err = surveyor{d.client, reader, d.wholeLogs}.survey(ctx, d.Builds[index])
		s.runs = map[logKey][]results.End{}
		for _, step := range slices.Backward(s.steps) {
			for _, seen := range step.logs {
				s.runs[logKey{step.Name, seen.log.Name}] = seen.runs
			}
		}
	})
	return s
}

// Unreachable is an earlier build that another could not be compared with.
type Unreachable struct {
	Build Build
	Err   error
}

// hasRoster reports whether an earlier log of the day names the tests that a clean one ran.
func (d *Day) hasRoster(ctx context.Context, reader *results.Reader, index int, stepName string, clean sighting) (bool, *Unreachable) {
	for earlier := index + 1; earlier < len(d.Builds); earlier++ {
		if d.Builds[earlier].Result().Interrupted() {
			continue
		}
		before := d.survey(ctx, reader, earlier)
		if before.err != nil {
			return false, &Unreachable{d.Builds[earlier], before.err}
		}
		// Of a log with a failure only the last run is known, which may be too little to compare.
		if runs := before.runs[logKey{stepName, clean.log.Name}]; len(runs) > 0 && (runs[0].Clean || len(clean.runs) == 1) {
			return slices.EqualFunc(runs, clean.runs, stillRunsAll), nil
		}
	}
	return false, nil
}

// stillRunsAll reports whether the counts give no sign that a test has stopped
// running. One sign alone is the usual coming and going of tests, since many a
// new one is skipped; but right after a failure it may be the failing test.
func stillRunsAll(before, after results.End) bool {
	idle := func(e results.End) int { return int(e.Counts.Skipped) + e.ExpectedFailures }
	moreIdle := idle(after) > idle(before)
	fewerRun := int(after.Counts.Tests)-idle(after) < int(before.Counts.Tests)-idle(before)
	if before.Clean {
		return after.Format == before.Format && (!moreIdle || !fewerRun)
	}
	return after.Format == before.Format && !moreIdle && !fewerRun
}
