package buildbot

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"strings"

	"flakeboard/internal/format/results"
)

// All of these are numbers of lines.
const (
	// endLines hold a runner's closing counts, and the few lines that make and Buildbot add.
	endLines = 24
	// A tinyLog is fetched whole by the first request, and a shortLog if there is any reason to.
	tinyLog, shortLog = 64, 256
	// minSearch is how far above a known place the end of a run is looked for; a long log is searched further.
	minSearch = 150
	// A probe is a few lines from the middle. It finds a run that names its tests.
	probeLines, minProbeGap = 4, 100
)

// How many probes a log gets at most, by how likely it is to hold a test.
const fewProbes, manyProbes = 3, 12

// testStepName is only a reason to look harder. A step of any name may run tests.
var testStepName = regexp.MustCompile(`(?i)test|check(?:[^o]|$)|\blit\b`)

// endStart is the first line of the first request.
func (l log) endStart() int {
	if l.Lines <= tinyLog {
		return 0
	}
	return l.Lines - endLines
}

// scout finds out from a few of a log's lines whether the rest is needed.
type scout struct {
	surveyor
	step step
	log  log
}

func (s scout) look(ctx context.Context) (seen sighting, err error) {
	first := s.log.endStart()
	seen = sighting{log: s.log, finding: mustBeRead}
	seen.end, err = s.client.chunk(ctx, s.log, first, s.log.Lines-first)
	if err != nil || first == 0 || s.wholeLogs {
		return seen, err
	}
	end := s.excerpt(first, seen.end)
	endsWithTests, namedForTests := end.Format != "", testStepName.MatchString(s.step.Name)
	switch likely := endsWithTests || namedForTests; {
	case end.Finished && end.Counts.Failed+end.Counts.Retried > 0:
		seen.runs = []results.End{end.End}
	case likely && !s.step.passed(), (likely || !s.step.passed()) && s.log.Lines <= shortLog:
	case endsLikeReport(seen.endOutput()):
	case endsWithTests:
		seen.finding, seen.runs, err = s.followRuns(ctx, end)
	case likely || !s.step.passed():
		// Much may have been printed after the tests, as by a build that goes on past a failure.
		if end, err = s.extend(ctx, end, s.searchLines()); err == nil {
			seen.finding, seen.runs, err = s.followRuns(ctx, end)
		}
		if !s.step.passed() && seen.finding == onlyCleanRuns {
			seen.finding = mustBeRead
		}
	default:
		seen.finding, err = s.probe(ctx, first, fewProbes)
	}
	return seen, err
}

// endsLikeReport knows the end of an XML or JSON document, whose format only its start tells.
func endsLikeReport(end []byte) bool {
	end = bytes.TrimSpace(end)
	lastLine := end[bytes.LastIndexByte(end, '\n')+1:]
	return bytes.HasSuffix(lastLine, []byte(">")) && bytes.Contains(lastLine, []byte("</")) || bytes.HasSuffix(lastLine, []byte("}"))
}

// followRuns goes up a log from run to run, and leaps over the results of each that is clean.
func (s scout) followRuns(ctx context.Context, at excerpt) (finding, []results.End, error) {
	var runs []results.End
	for at.Format != "" {
		if !at.Clean || at.Span <= 0 {
			return mustBeRead, nil, nil
		}
		runs = slices.Insert(runs, 0, at.End)
		var err error
		if at, err = s.searchAbove(ctx, at.runStart()); err != nil {
			return mustBeRead, nil, err
		}
	}
	found, err := s.probe(ctx, at.first, manyProbes)
	if found == noTests && len(runs) > 0 {
		return onlyCleanRuns, runs, err
	}
	return found, nil, err
}

// searchAbove returns the lines above a place: few if a clean run ends there, else more.
func (s scout) searchAbove(ctx context.Context, place int) (excerpt, error) {
	near, err := s.extend(ctx, excerpt{first: max(0, place)}, endLines)
	if err != nil || near.Clean {
		return near, err
	}
	return s.extend(ctx, near, s.searchLines())
}

func (s scout) searchLines() int { return max(minSearch, s.log.Lines/200) }

// extend adds lines at the top of an excerpt.
func (s scout) extend(ctx context.Context, e excerpt, count int) (excerpt, error) {
	if count = min(count, e.first); count == 0 {
		return e, nil
	}
	chunk, err := s.client.chunk(ctx, s.log, e.first-count, count)
	return s.excerpt(e.first-count, chunk+e.chunk), err
}

// probe looks for tests at even steps through the lines above a place.
func (s scout) probe(ctx context.Context, place, probes int) (finding, error) {
	probes = min(probes, place/minProbeGap)
	for i := range probes {
		first := place * (2*i + 1) / (2 * probes)
		chunk, err := s.client.chunk(ctx, s.log, first, probeLines)
		if err != nil || s.excerpt(first, chunk).Format != "" {
			return mustBeRead, err
		}
	}
	return noTests, nil
}

// excerpt is some lines of a log, and what they tell of the last run among them.
type excerpt struct {
	results.End
	kind  logType
	first int
	chunk string
}

func (s scout) excerpt(first int, chunk string) excerpt {
	return excerpt{s.reader.ReadEnd(appendOutput(nil, s.log.Type, chunk)), s.log.Type, first, chunk}
}

// runStart turns Span, which counts lines of output, into a line of the log.
func (e excerpt) runStart() int {
	left := e.Span
	for i, line := range slices.Backward(slices.Collect(strings.Lines(e.chunk))) {
		if _, isOutput := e.kind.unmark(line); isOutput {
			if left--; left == 0 {
				return e.first + i
			}
		}
	}
	return e.first - left
}
