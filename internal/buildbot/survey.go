package buildbot

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"flakeboard/internal/history"
	"flakeboard/internal/results"
)

// step is one of a build's steps.
type step struct {
	ID         int     `json:"stepid"`
	BuildID    int     `json:"buildid"`
	Name       string  `json:"name"`
	Results    *int    `json:"results"`
	StartedAt  Seconds `json:"started_at"`
	CompleteAt Seconds `json:"complete_at"`
}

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
	logs, err := list(ctx, v.client, fmt.Sprintf("steps/%d/logs", s.ID), nil, func(r *reply) []log {
		return ownedBy(s.ID, r.Logs, func(l log) int { return l.StepID })
	})
	if err != nil {
		return nil, err
	}
	var sightings []sighting
	for _, l := range logs {
		seen := sighting{log: l}
		switch {
		case perTestLog.MatchString(l.Name):
			continue
		case l.Type == deletedLog:
			err = errPruned
		case l.Lines > 0 && (l.Type == streamLog || l.Type == textLog):
			seen, err = scout{v, s, l}.look(ctx)
		default:
			continue
		}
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
