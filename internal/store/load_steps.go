package store

import (
	"slices"

	"flakeboard/internal/history"
)

// series is a row of the series table.
type series struct {
	stepKey
	namesPasses bool
}

// stepKey is what makes a step the same one from build to build.
type stepKey struct {
	// name indexes Snapshot.StepNames.
	name, ordinal int32
}

// step is what the loader needs of a row of the steps table.
type step struct {
	series, tested, attempt int32
	coverage                history.Coverage
}

// stepTable holds the steps of every loaded build.
type stepTable struct {
	all []step
	// bounds is indexed by BuildID.
	bounds []struct{ first, end int32 }
}

func (t *stepTable) of(build history.BuildID) []step {
	return t.all[t.bounds[build].first:t.bounds[build].end]
}

func (l *loader) loadSeries() error {
	type row struct {
		id   int
		name string
		series
	}
	rows, err := list(l.db, "SELECT id, name, ordinal, named FROM series ORDER BY name",
		func(r *row) columns { return columns{&r.id, &r.name, &r.ordinal, &r.namesPasses} })
	if err != nil {
		return err
	}
	s := l.snapshot
	l.series = make([]series, len(rows)+1)
	for _, r := range rows {
		if r.id < 0 || r.id >= len(l.series) {
			return damageError("a series of steps is missing")
		}
		if len(s.StepNames) == 0 || s.StepNames[len(s.StepNames)-1] != r.name {
			s.StepNames = append(s.StepNames, r.name)
		}
		r.stepKey.name = int32(len(s.StepNames) - 1)
		l.series[r.id] = r.series
	}
	return nil
}

func (l *loader) loadSteps() error {
	builds := l.snapshot.Builds
	if len(builds) == 0 {
		return nil
	}
	l.steps.all = make([]step, 0, len(builds))
	l.steps.bounds = make([]struct{ first, end int32 }, len(builds))
	var row, series, roster, attempt, coverage int64
	into := columns{&row, &series, &roster, &attempt, &coverage}
	const query = `SELECT build, series, roster, attempt, coverage FROM steps WHERE build BETWEEN ? AND ?
		ORDER BY build, place`
	err := l.db.each(query, into, func() error {
		build := lookUp(l.rows.builds, int(row))
		if build < 0 {
			return nil
		} else if series < 0 || series >= int64(len(l.series)) || coverage < 0 || coverage > int64(history.Named) {
			return damageError("a step refers to something that is missing")
		}
		bounds := &l.steps.bounds[build]
		if bounds.end == 0 {
			bounds.first = int32(len(l.steps.all))
		}
		l.steps.all = append(l.steps.all, step{int32(series), int32(roster), int32(attempt), history.Coverage(coverage)})
		bounds.end = int32(len(l.steps.all))
		return nil
	}, slices.Min(l.rows.buildRows), slices.Max(l.rows.buildRows))
	for id := range builds {
		sumUpSteps(&builds[id], l.steps.of(history.BuildID(id)))
	}
	return err
}

// ranAgain reports whether a later attempt finished a step of the same name, and named its tests.
func (l *loader) ranAgain(steps []step, place int) bool {
	own := steps[place]
	// The steps are in the order of their attempts.
	return steps[len(steps)-1].attempt > own.attempt && slices.ContainsFunc(steps[place+1:], func(later step) bool {
		return later.attempt > own.attempt && later.coverage == history.Named &&
			l.series[later.series].stepKey == l.series[own.series].stepKey
	})
}

func sumUpSteps(build *history.BuildRecord, steps []step) {
	for _, s := range steps {
		build.Coverage = max(build.Coverage, s.coverage)
		build.Partial = build.Partial || s.coverage == history.Pruned || s.coverage == history.Incomplete
	}
	if slices.ContainsFunc(steps, func(s step) bool { return s.coverage == history.Assumed }) {
		build.Coverage = history.Assumed
	}
	// Loading the build's failures, if it has any, takes off the retries that are named.
	build.UnnamedRetries = build.Counts.Retried > 0
	if build.Result != history.ResultUnknown {
		return
	}
	build.ResultFromTests = true
	if build.Counts.Failed > 0 {
		build.Result = history.ResultFailure
	} else if build.Coverage.Finished() && !build.Partial {
		build.Result = history.ResultSuccess
	}
}
