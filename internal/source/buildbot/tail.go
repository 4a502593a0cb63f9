package buildbot

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"strings"

	api "flakeboard/internal/format/buildbotjson"
	"flakeboard/internal/format/results"
)

// All of these are numbers of lines.
const (
	// tailLines hold a runner's closing counts, and the few lines that make and Buildbot add.
	tailLines = 24
	// timingLines reach the last result above the list and the histogram of `lit --time-tests`.
	timingLines = 48
	// A log of up to tinyLog lines is always fetched whole. A log of up to shortLog lines is fetched whole if its step
	// failed, or probably ran tests.
	tinyLog  = 64
	shortLog = 256
	// minSearch is how many lines are searched for the end of a run. A long log is searched further.
	minSearch = 150
	// A probe is a few lines from the middle. It finds a run that names its tests.
	probeLines  = 4
	minProbeGap = 100
)

// How many probes a log gets at most, by how likely it is to hold a test.
const fewProbes, manyProbes = 3, 12

// testStepName matches steps that probably run tests, whose logs are searched more. Other steps may run tests too.
var testStepName = regexp.MustCompile(`(?i)test|check(?:[^o]|$)|\blit\b`)

// tailStart is the first line of the first request.
func tailStart(l api.Log) int {
	if l.Lines <= tinyLog {
		return 0
	}
	return l.Lines - tailLines
}

// tailReader finds out from a few of a log's lines whether the rest is needed.
type tailReader struct {
	*buildReader
	step api.Step
	log  api.Log
}

func (t tailReader) read(ctx context.Context) (tail logTail, err error) {
	first := tailStart(t.log)
	tail = logTail{log: t.log, content: mustBeRead}
	tail.lines, err = t.chunk(ctx, t.log, first, t.log.Lines-first)
	if err != nil || first == 0 || t.config.WholeLogs {
		return tail, err
	}
	end := t.excerpt(first, tail.lines)
	endsWithTests := end.Format != ""
	likely := endsWithTests || testStepName.MatchString(t.step.Name)
	failed := !t.step.Passed()
	switch {
	case end.Finished && end.Counts.Failed+end.Counts.Retried > 0:
		tail.runs = []results.End{end.End}
	case likely && failed, (likely || failed) && t.log.Lines <= shortLog, endsLikeReport(tail.output()):
		// It is read whole.
	case endsWithTests:
		tail.content, tail.runs, err = t.followRuns(ctx, end)
	case likely || failed:
		// Much may have been printed after the tests, as by a build that goes on past a failure.
		if end, err = t.extend(ctx, end, t.searchLines()); err == nil {
			tail.content, tail.runs, err = t.followRuns(ctx, end)
		}
		if failed && tail.content == onlyCleanRuns {
			tail.content = mustBeRead
		}
	default:
		tail.content, err = t.probe(ctx, first, fewProbes)
	}
	return tail, err
}

// endsLikeReport reports whether a log ends like XML or JSON. Such a log is read whole, because its format shows only
// at the start.
func endsLikeReport(end []byte) bool {
	end = bytes.TrimSpace(end)
	lastLine := end[bytes.LastIndexByte(end, '\n')+1:]
	isXML := bytes.HasSuffix(lastLine, []byte(">")) && bytes.Contains(lastLine, []byte("</"))
	return isXML || bytes.HasSuffix(bytes.TrimSuffix(lastLine, []byte(");")), []byte("}"))
}

// followRuns walks backwards through a log, run by run. It skips the result lines of each clean run.
func (t tailReader) followRuns(ctx context.Context, at excerpt) (logContent, []results.End, error) {
	var runs []results.End
	for at.Format != "" {
		var err error
		if at.Clean && at.Span <= 0 {
			if at, err = t.extend(ctx, at, timingLines); err != nil {
				return mustBeRead, nil, err
			}
		}
		if !at.Clean || at.Span <= 0 {
			return mustBeRead, nil, nil
		}
		runs = slices.Insert(runs, 0, at.End)
		if at, err = t.searchAbove(ctx, at.runStart()); err != nil {
			return mustBeRead, nil, err
		}
	}
	found, err := t.probe(ctx, at.first, manyProbes)
	if found == noTests && len(runs) > 0 {
		return onlyCleanRuns, runs, err
	}
	return found, nil, err
}

// searchAbove returns the lines above a place. It fetches a few lines first, and more unless a clean run ends there.
func (t tailReader) searchAbove(ctx context.Context, place int) (excerpt, error) {
	near, err := t.extend(ctx, excerpt{first: max(0, place)}, tailLines)
	if err != nil || near.Clean {
		return near, err
	}
	return t.extend(ctx, near, t.searchLines())
}

func (t tailReader) searchLines() int { return max(minSearch, t.log.Lines/200) }

// extend adds lines at the top of an excerpt.
func (t tailReader) extend(ctx context.Context, e excerpt, count int) (excerpt, error) {
	if count = min(count, e.first); count == 0 {
		return e, nil
	}
	chunk, err := t.chunk(ctx, t.log, e.first-count, count)
	return t.excerpt(e.first-count, chunk+e.chunk), err
}

// probe looks for tests at even steps through the lines above a place.
func (t tailReader) probe(ctx context.Context, place, probes int) (logContent, error) {
	probes = min(probes, place/minProbeGap)
	for i := range probes {
		first := place * (2*i + 1) / (2 * probes)
		chunk, err := t.chunk(ctx, t.log, first, probeLines)
		if err != nil || t.excerpt(first, chunk).Format != "" {
			return mustBeRead, err
		}
	}
	return noTests, nil
}

// excerpt is some lines of a log, and what they tell of the last run among them.
type excerpt struct {
	results.End
	kind  api.LogType
	first int
	chunk string
}

func (t tailReader) excerpt(first int, chunk string) excerpt {
	return excerpt{t.parser.ReadEnd(t.log.Type.AppendOutput(nil, chunk)), t.log.Type, first, chunk}
}

// runStart turns Span, which counts lines of output, into a line of the log.
func (e excerpt) runStart() int {
	left := e.Span
	for i, line := range slices.Backward(slices.Collect(strings.Lines(e.chunk))) {
		if _, isOutput := e.kind.Text(line); isOutput {
			if left--; left == 0 {
				return e.first + i
			}
		}
	}
	return e.first - left
}
