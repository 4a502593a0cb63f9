package buildbot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"

	api "flakeboard/internal/format/buildbotjson"
	"flakeboard/internal/format/results"
	"flakeboard/internal/history"
)

// mainLog is the name of the log that has a command's output.
const mainLog = "stdio"

// scannedStep is a step with the tail of each of its logs, that of mainLog first.
type scannedStep struct {
	api.Step
	logs []logTail
}

// logTail holds the last lines of a log, and what is known about the rest of the log.
type logTail struct {
	log api.Log
	// lines are as the master keeps them.
	lines   string
	content logContent
	// runs holds every run if the log has onlyCleanRuns. Otherwise it holds the last run, if that run had a failure or
	// a retry.
	runs []results.End
}

func (t logTail) output() []byte { return t.log.Type.AppendOutput(nil, t.lines) }

// logContent decides whether the rest of a log is fetched.
type logContent uint8

const (
	noTests logContent = iota
	onlyCleanRuns
	mustBeRead
	pruned
)

// scan looks at the end of each of a build's logs. What it finds depends on that build alone.
func (r *buildReader) scan(ctx context.Context, build *finishedBuild) ([]scannedStep, error) {
	build.scanOnce.Do(func() { build.steps, build.scanErr = r.scanSteps(ctx, build.ID) })
	return build.steps, build.scanErr
}

func (r *buildReader) scanSteps(ctx context.Context, buildID int) (scanned []scannedStep, err error) {
	steps, err := list(ctx, r.client, fmt.Sprintf("builds/%d/steps", buildID), nil, func(r *api.Reply) []api.Step {
		return ownedBy(buildID, r.Steps, func(s api.Step) int { return s.BuildID })
	})
	for _, step := range steps {
		if step.Result() == history.ResultSkipped {
			continue
		}
		step.BuildID = buildID
		tails, err := r.scanLogs(ctx, step)
		if err != nil {
			return nil, err
		}
		scanned = append(scanned, scannedStep{step, tails})
	}
	return scanned, err
}

// perTestLog matches the logs that LLVM's steps add for the first 20 failures, under shortened names.
var perTestLog = regexp.MustCompile(`^[A-Z_]+: `)

func logsPath(step api.Step) string {
	return fmt.Sprintf("builds/%d/steps/%d/logs", step.BuildID, step.Number)
}

func (r *buildReader) scanLogs(ctx context.Context, step api.Step) (tails []logTail, err error) {
	pick := func(r *api.Reply) []api.Log { return ownedBy(step.ID, r.Logs, func(l api.Log) int { return l.StepID }) }
	logs, err := list(ctx, r.client, fmt.Sprintf("steps/%d/logs", step.ID), nil, pick)
	if isMissing(err) {
		logs, err = list(ctx, r.client, logsPath(step), nil, pick)
	}
	for _, log := range logs {
		if perTestLog.MatchString(log.Name) || log.Type == api.HTMLLog || log.Lines == 0 && log.Type != api.DeletedLog {
			continue
		}
		tail, err := r.scanLog(ctx, step, log)
		if errors.Is(err, errPruned) {
			tail.content = pruned
		} else if err != nil {
			return nil, err
		}
		if log.Name == mainLog {
			tails = slices.Insert(tails, 0, tail)
		} else {
			tails = append(tails, tail)
		}
	}
	return tails, err
}

// webPageStart is stricter than isWebPage, since a log may hold XML.
var webPageStart = regexp.MustCompile(`(?i)\A\s*<(?:!doctype html|html)`)

func (r *buildReader) scanLog(ctx context.Context, step api.Step, log api.Log) (logTail, error) {
	if log.Type == api.DeletedLog {
		return logTail{log: log}, errPruned
	}
	if log.Lines > 0 && (log.Type == api.StreamLog || log.Type == api.TextLog) {
		if tail, err := (tailReader{r, step, log}).read(ctx); !isMissing(err) {
			return tail, err
		}
	}
	// The raw log is the last resort. It must be downloaded whole, and has no prefixes to separate header from output.
	tail := logTail{log: api.Log{Name: log.Name, Type: api.TextLog}, content: mustBeRead}
	path := fmt.Sprintf("api/v2/%s/%s/raw", logsPath(step), url.PathEscape(cmp.Or(log.Slug, log.Name)))
	err := r.get(ctx, path, func(body []byte) error {
		if webPageStart.Match(body) {
			return errWebPage
		}
		api.DropEnvironment(body)
		tail.lines = string(body)
		return nil
	})
	if err == nil && tail.lines == "" {
		err = errPruned
	}
	return tail, err
}
