package buildbot

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strconv"

	api "flakeboard/internal/format/buildbotjson"
	"flakeboard/internal/format/results"
	"flakeboard/internal/history"
	"flakeboard/internal/source/httpclient"
	"flakeboard/internal/text/plain"
)

// buildReader reads one build. Like its parser, it is not safe for concurrent use.
type buildReader struct {
	*collector
	parser *results.Reader
	build  *finishedBuild
	sets   []api.ResultSet
	// unreachable is an earlier build that could not be fetched for comparison. A log was therefore read whole, perhaps
	// needlessly. The results are right, but a later reading may name different passes.
	unreachable *finishedBuild
}

// read returns the build with its test results. If a request fails, it returns no partial build.
func (r *buildReader) read(ctx context.Context) (*history.Build, error) {
	build, err := r.readProperties(ctx)
	if err != nil {
		return nil, err
	}
	steps, err := r.scan(ctx, r.build)
	if err != nil {
		return nil, err
	}
	path := fmt.Sprintf("builds/%d/test_result_sets", r.build.ID)
	r.sets, err = list(ctx, r.client, path, nil, func(r *api.Reply) []api.ResultSet { return r.ResultSets })
	if err != nil && !httpclient.IsPermanent(err) { // They came with Buildbot 2.8.
		return nil, err
	}
	// Last step first, so that children are known by the time that their parent comes.
	var later []stepRuns
	for _, step := range slices.Backward(steps) {
		if !r.config.WholeLogs && onlyRepeatsChildren(step, later) {
			continue
		}
		runs, err := r.readStep(ctx, step)
		if err != nil {
			return nil, err
		}
		later = slices.Insert(later, 0, stepRuns{step, withoutDuplicates(step, runs, later)})
	}
	for _, step := range later {
		build.Steps = append(build.Steps, step.runs...)
	}
	return build, nil
}

// readProperties returns the build in the store's terms, without its steps.
func (r *buildReader) readProperties(ctx context.Context) (*history.Build, error) {
	listed := r.build
	builder := listed.builder
	// Properties cost the master a query a build, so lists are asked for without them.
	query := url.Values{"property": api.UsedProperties()}
	pick := func(r *api.Reply) []api.Build { return r.Builds }
	builds, err := list(ctx, r.client, fmt.Sprintf("builds/%d", listed.ID), query, pick)
	if isMissing(err) {
		query.Set("number__gt", strconv.Itoa(listed.Number-1))
		query.Set("order", "number")
		query.Set("limit", "1")
		builds, err = list(ctx, r.client, fmt.Sprintf("builders/%d/builds", builder.ID), query, pick)
	}
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(builds, func(b api.Build) bool {
		return b.BuilderID == listed.BuilderID && b.Key(builder.Name) == listed.Key(builder.Name)
	})
	if at < 0 {
		return nil, errors.New("the master now has another build under its id")
	}
	return r.record(builder, builds[at]), nil
}

func (c *client) record(builder api.Builder, described api.Build) *history.Build {
	build := described.Record(builder.Name)
	build.URL = fmt.Sprintf("%s%sbuilders/%d/builds/%d", c.base, c.linkPrefix, builder.ID, described.Number)
	if slices.Contains(builder.Tags, "PullRequest") { // CPython, among others, tags its try builders so.
		build.Change = cmp.Or(build.Change, build.Branch, build.Revision, "build "+build.Number)
	}
	return &build
}

// readStep reads a step's runs from the first place that has any: the standard output, the other logs, or the result
// sets. The later places only repeat the runs.
func (r *buildReader) readStep(ctx context.Context, step scannedStep) ([]history.Step, error) {
	var runs []history.Step
	wasPruned := false
	for _, tail := range step.logs {
		found, err := r.readLog(ctx, step.Name, tail)
		if errors.Is(err, errPruned) {
			wasPruned = true
		} else if err != nil {
			return nil, err
		}
		runs = append(runs, label(found, step.Name, tail.log.Name)...)
		if len(found) > 0 && tail.log.Name == mainLog {
			break
		}
	}
	if len(runs) > 0 {
		return runs, nil
	}
	runs, err := r.readResultSets(ctx, step.ID)
	if len(runs) == 0 && wasPruned {
		return label([]history.Step{{Coverage: history.Pruned}}, step.Name, mainLog), err
	}
	return label(runs, step.Name, "results"), err
}

func label(runs []history.Step, stepName, part string) []history.Step {
	name := plain.Line(stepName)
	origin := name + "/" + plain.Line(part)
	if part != mainLog {
		name = origin
	}
	for i := range runs {
		runs[i].Name = name
		runs[i].Origin = origin
	}
	return runs
}

func (r *buildReader) readLog(ctx context.Context, stepName string, tail logTail) (runs []history.Step, err error) {
	switch {
	case tail.content == noTests:
		return nil, nil
	case tail.content == pruned:
		return nil, errPruned
	// The passes of an interrupted build count for nothing, so they need no names.
	case tail.content == onlyCleanRuns && (r.build.Result().Interrupted() || r.namedEarlier(ctx, stepName, tail)):
		for _, run := range tail.runs {
			runs = append(runs, history.Step{
				Format: run.Format, Coverage: history.Assumed, Counts: run.Counts, Durations: run.Durations,
			})
		}
		return runs, nil
	}
	above := r.openLog(ctx, tail.log)
	file, err := r.parser.Read(io.MultiReader(above, bytes.NewReader(tail.output())))
	_, isCutOff := errors.AsType[*results.DamageError](err)
	switch {
	case above.err != nil:
		return nil, above.err
	// A log that is cut off is not an error. The step was killed, and its runs are marked Incomplete.
	case err == nil, isCutOff, errors.Is(err, results.ErrUnknownFormat):
		return slices.DeleteFunc(file.Steps, func(s history.Step) bool { return s.Coverage == history.NoTests }), nil
	}
	// The log is past a limit of the parser.
	reason := fmt.Sprintf("log %q of step %q: %v", tail.log.Name, stepName, err)
	r.sink.Omit(history.Omission{Subject: r.build.String(), Reason: reason})
	return []history.Step{{Coverage: history.Incomplete}}, nil
}

// readResultSets returns a run for each of a step's sets that holds tests.
func (r *buildReader) readResultSets(ctx context.Context, stepID int) (runs []history.Step, err error) {
	for _, set := range r.sets {
		if set.StepID != stepID || !set.HoldsTests() {
			continue
		}
		// Request the whole set at once, because the master would load the whole set again for each sorted page.
		path := fmt.Sprintf("test_result_sets/%d/results", set.ID)
		rows, err := list(ctx, r.client, path, nil, func(r *api.Reply) []api.TestResult { return r.Results })
		if err != nil {
			return nil, err
		}
		if run, ranTests := set.Run(r.parser.Names(), rows); ranTests {
			runs = append(runs, run)
		}
	}
	return runs, nil
}
