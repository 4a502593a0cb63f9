package buildbot

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"flakeboard/internal/format/results"
	"flakeboard/internal/history"
)

// step is one of a build's steps.
type step struct {
	ID         int     `json:"stepid"`
	BuildID    int     `json:"buildid"`
	Number     int     `json:"number"`
	Name       string  `json:"name"`
	Results    *int    `json:"results"`
	StartedAt  Seconds `json:"started_at"`
	CompleteAt Seconds `json:"complete_at"`
}

func (s step) path() string { return fmt.Sprintf("builds/%d/steps/%d", s.BuildID, s.Number) }

// passed takes warnings for a pass: a compiler's are enough to give them.
func (s step) passed() bool {
	result := resultOf(s.Results)
	return result == history.ResultSuccess || result == history.ResultWarnings
}

// encloses reports whether a later step ran within this one, as the children of an annotated script do.
func (s step) encloses(later step) bool {
	return later.StartedAt > 0 && later.StartedAt < s.CompleteAt
}

// surveyedStep is a step, and what a first look at each of its logs showed.
type surveyedStep struct {
	step
	logs []sighting
}

// sighting is what a first look at a log showed.
type sighting struct {
	log     log
	finding finding
	// end is the last lines, with their marks.
	end string
	// runs are all those of a log with onlyCleanRuns. Of another, they are its last if that finished with a failure or a retry.
	runs []results.End
}

func (s sighting) endOutput() []byte { return appendOutput(nil, s.log.Type, s.end) }

type finding uint8

const (
	noTests finding = iota
	onlyCleanRuns
	mustBeRead
	pruned
)

// surveyor belongs to one goroutine, as its reader does.
type surveyor struct {
	client    *Client
	reader    *results.Reader
	wholeLogs bool
}

// survey looks at the end of each of a build's logs. What it finds depends on that build alone.
func (v surveyor) survey(ctx context.Context, build Build) ([]surveyedStep, error) {
	steps, err := list(ctx, v.client, fmt.Sprintf("builds/%d/steps", build.ID), nil, func(r *reply) []step {
		return ownedBy(build.ID, r.Steps, func(s step) int { return s.BuildID })
	})
	if err != nil {
		return nil, err
	}
	var surveyed []surveyedStep
	for _, s := range steps {
		if resultOf(s.Results) == history.ResultSkipped {
			continue
		}
		s.BuildID = build.ID
		sightings, err := v.surveyLogs(ctx, s)
		if err != nil {
			return nil, err
		}
		surveyed = append(surveyed, surveyedStep{s, sightings})
	}
	return surveyed, nil
}

// perTestLog matches the logs that LLVM's steps add for the first 20 failures, under shortened names.
var perTestLog = regexp.MustCompile(`^[A-Z_]+: `)

func (v surveyor) surveyLogs(ctx context.Context, s step) ([]sighting, error) {
	pick := func(r *reply) []log { return ownedBy(s.ID, r.Logs, func(l log) int { return l.StepID }) }
	logs, err := list(ctx, v.client, fmt.Sprintf("steps/%d/logs", s.ID), nil, pick)
	if isMissing(err) {
		logs, err = list(ctx, v.client, s.path()+"/logs", nil, pick)
	}
	if err != nil {
		return nil, err
	}
	var sightings []sighting
	for _, l := range logs {
		if perTestLog.MatchString(l.Name) || l.Type == htmlLog || l.Lines == 0 && l.Type != deletedLog {
			continue
		}
		seen, err := v.look(ctx, s, l)
		if errors.Is(err, errPruned) {
			seen.finding = pruned
		} else if err != nil {
			return nil, err
		}
		if l.Name == mainLog {
			sightings = slices.Insert(sightings, 0, seen)
		} else {
			sightings = append(sightings, seen)
		}
	}
	return sightings, nil
}

func (v surveyor) look(ctx context.Context, s step, l log) (sighting, error) {
	if l.Type == deletedLog {
		return sighting{log: l}, errPruned
	}
	if l.Lines > 0 && (l.Type == streamLog || l.Type == textLog) {
		if seen, err := (scout{v, s, l}).look(ctx); !isMissing(err) {
			return seen, err
		}
	}
	return v.client.rawSighting(ctx, s, l)
}
