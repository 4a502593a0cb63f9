package buildbot

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"flakeboard/internal/format/results"
	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// Reading is a build with its test results.
type Reading struct {
	Build history.Build
	// Refused has an error for each log that is past a limit of the readers. Its step is Incomplete.
	Refused []error
	// Unreachable, if set, made a log be read whole that may not need it. The
	// results are right, but a later reading may differ in which passes it names.
	Unreachable *Unreachable
}

// Read fetches one of the day's Builds, once. If a request fails, nothing of the build is returned.
func (d *Day) Read(ctx context.Context, reader *results.Reader, index int) (Reading, error) {
	build, err := d.client.describe(ctx, d.builder, d.Builds[index])
	if err != nil {
		return Reading{}, err
	}
	survey := d.survey(ctx, reader, index)
	if survey.err != nil {
		return Reading{}, survey.err
	}
	// The ends of the logs are let go with this call, and not only with the day.
	steps := survey.steps
	survey.steps = nil
	r := buildReader{day: d, index: index, reader: reader, Reading: Reading{Build: build}}
	if r.sets, err = d.client.resultSets(ctx, d.Builds[index]); err != nil {
		return Reading{}, err
	}
	// Last step first, so that children are known by the time that their parent comes.
	var later []stepRuns
	for _, s := range slices.Backward(steps) {
		if !d.wholeLogs && isEchoOnly(s, later) {
			continue
		}
		runs, err := r.readStep(ctx, s)
		if err != nil {
			return Reading{}, err
		}
		later = slices.Insert(later, 0, stepRuns{s, withoutEchoes(s, runs, later)})
	}
	for _, s := range later {
		r.Build.Steps = append(r.Build.Steps, s.runs...)
	}
	return r.Reading, nil
}

// buildReader is the state of one call to Read.
type buildReader struct {
	Reading
	day    *Day
	index  int
	reader *results.Reader
	sets   []resultSet
}

// readStep takes a step's runs from one place, since the others repeat them: its
// standard output, or else its other logs, or else its result sets.
func (r *buildReader) readStep(ctx context.Context, s surveyedStep) ([]history.Step, error) {
	var runs []history.Step
	wasPruned := false
	for _, seen := range s.logs {
		found, err := r.readLog(ctx, s.step, seen)
		if errors.Is(err, errPruned) {
			wasPruned = true
		} else if err != nil {
			return nil, err
		}
		runs = append(runs, label(found, s.step, seen.log.Name)...)
		if len(found) > 0 && seen.log.Name == mainLog {
			break
		}
	}
	if len(runs) > 0 {
		return runs, nil
	}
	runs, err := r.day.client.readResultSets(ctx, r.reader.Names(), r.sets, s.step)
	if len(runs) == 0 && wasPruned {
		return label([]history.Step{{Coverage: history.Pruned}}, s.step, mainLog), err
	}
	return label(runs, s.step, "results"), err
}

func label(runs []history.Step, s step, part string) []history.Step {
	name := plain.Line(s.Name)
	origin := name + "/" + plain.Line(part)
	if part != mainLog {
		name = origin
	}
	for i := range runs {
		runs[i].Name, runs[i].Origin = name, origin
	}
	return runs
}

func (r *buildReader) readLog(ctx context.Context, s step, seen sighting) ([]history.Step, error) {
	switch seen.finding {
	case noTests:
		return nil, nil
	case pruned:
		return nil, errPruned
	case onlyCleanRuns:
		if r.endSuffices(ctx, s, seen) {
			return assumedSteps(seen.runs), nil
		}
	case mustBeRead:
	}
	return r.readWhole(ctx, s, seen)
}

func (r *buildReader) endSuffices(ctx context.Context, s step, seen sighting) bool {
	if r.Build.Result.Interrupted() {
		return true // Its passes count for nothing.
	}
	hasRoster, unreachable := r.day.hasRoster(ctx, r.reader, r.index, s.Name, seen)
	if unreachable != nil {
		r.Unreachable = unreachable
	}
	return hasRoster
}

func assumedSteps(runs []results.End) []history.Step {
	steps := make([]history.Step, len(runs))
	for i, run := range runs {
		steps[i] = history.Step{Format: run.Format, Coverage: history.Assumed, Counts: run.Counts}
	}
	return steps
}

func (r *buildReader) readWhole(ctx context.Context, s step, seen sighting) ([]history.Step, error) {
	source := r.day.client.openLog(ctx, seen.log)
	file, err := r.reader.Read(io.MultiReader(source, bytes.NewReader(seen.endOutput())))
	_, isCutOff := errors.AsType[*results.DamageError](err)
	switch {
	case source.err != nil:
		return nil, source.err
	// A log that stops short is no fault of ours: the step was killed, and its runs are marked Incomplete.
	case err == nil, isCutOff, errors.Is(err, results.ErrUnknownFormat):
		return slices.DeleteFunc(file.Steps, func(run history.Step) bool { return run.Coverage == history.NoTests }), nil
	}
	r.Refused = append(r.Refused, fmt.Errorf("log %q of step %q: %w", seen.log.Name, s.Name, err))
	return []history.Step{{Coverage: history.Incomplete}}, nil
}
