package export

import (
	"encoding/json"
	"slices"
	"strings"

	"flakeboard/internal/report"
)

type causeRow struct {
	Cause text `json:"cause"`
	Title text `json:"title"`
	Tests list `json:"tests"`
	// Flaky counts failures, and the figures of builds count each build once.
	Flaky        int          `json:"flaky"`
	RedBuilds    int          `json:"red_builds"`
	FirstSeen    text         `json:"first_seen"`
	LastSeen     text         `json:"last_seen"`
	Issue        id           `json:"issue"`
	Owner        text         `json:"owner"`
	Page         text         `json:"page"`
	Status       text         `json:"status"`
	Platforms    list         `json:"platforms"`
	HitBuilds    int          `json:"hit_builds"`
	FailedBuilds int          `json:"failed_builds"`
	HoursLost    *json.Number `json:"hours_lost"`
	Summary      bool         `json:"summary"`
	OfMachine    bool         `json:"of_machine"`
}

func causeKey(cause *report.Cause) text {
	if cause == nil {
		return ""
	}
	return text(cause.Key)
}

func testsOf(cause *report.Cause) (names list) {
	for _, test := range cause.Tests {
		names = append(names, test.Item.Name)
	}
	return names
}

// hasCause keeps a cause, whole, if the filter keeps any of its failures.
func (e *exporter) hasCause(cause *report.Cause) bool {
	return slices.ContainsFunc(cause.Failures, func(i int32) bool {
		f := &e.History.Failures[i]
		return e.hasTestID(f.Test) && e.hasBuild(e.Build(f.Build))
	})
}

func (e *exporter) causes(yield func(causeRow) bool) {
	for _, c := range e.Causes {
		if e.hasCause(c) && !yield(causeRow{
			Cause: text(c.Key), Title: text(c.Title()), Tests: testsOf(c), Flaky: len(c.Failures), RedBuilds: c.Red,
			FirstSeen: timestamp(e.TimeOf(c.FirstSeen)), LastSeen: timestamp(e.TimeOf(c.LastSeen)), Issue: issueID(c.Tracker()),
			Owner: text(strings.Join(c.Owners(), " ")), Page: text(c.Path), Status: text(c.Status.String()),
			OfMachine: c.OfMachine, Platforms: c.FlakyPlatforms(), HitBuilds: c.InBuilds().Flaky, FailedBuilds: c.Failed, HoursLost: rounded(c.Hours(), 4),
			Summary: c.IsSummary(),
		}) {
			return
		}
	}
}
