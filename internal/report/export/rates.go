package export

import (
	"encoding/json"
	"slices"
	"strings"

	"flakeboard/internal/analysis/state"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
)

type testRow struct {
	Test     text `json:"test"`
	Platform text `json:"platform"`
	Status   text `json:"status"`
	Runs     int  `json:"runs"`
	Flaky    int  `json:"flaky"`
	interval
	RedBuilds   int          `json:"red_builds"`
	HoursLost   *json.Number `json:"hours_lost"`
	FirstSeen   text         `json:"first_seen"`
	LastSeen    text         `json:"last_seen"`
	Issue       id           `json:"issue"`
	Page        text         `json:"page"`
	RunsToFixed *int         `json:"runs_to_fixed"`
	Owner       text         `json:"owner"`
	Known       bool         `json:"known"`
}

func (e *exporter) tests(yield func(testRow) bool) {
	for _, test := range e.Tests {
		if !e.hasTest(test) {
			continue
		}
		for _, on := range e.platformsOf(test) {
			if !yield(testRow{
				Test: text(test.Name), Platform: text(on.platform), Status: text(on.Status.String()),
				Runs: on.Runs, Flaky: on.Flaky, interval: intervalOf(on.Rate),
				RedBuilds: on.Red, HoursLost: rounded(on.Hours(), 4),
				FirstSeen: timestamp(e.TimeOf(on.FirstSeen)), LastSeen: timestamp(e.TimeOf(on.LastSeen)),
				Issue: issueID(test.IssueOn(on.builders...)), Page: text(test.Path), RunsToFixed: positive(on.RunsToFixed),
				Owner: text(strings.Join(test.Owners, " ")), Known: e.IsKnown(test, on.builders),
			}) {
				return
			}
		}
	}
}

// measured is a test on one platform, which may be one that only an issue names.
type measured struct {
	platform string
	builders []*report.Builder
	report.Stats
}

func (e *exporter) platformsOf(test *report.Test) []measured {
	var rows []measured
	if e.narrowsBuilds() {
		if test.ID == history.NoTest {
			return nil
		}
		runs := e.RunsOf(test.ID)
		for _, on := range test.Platforms {
			if m := e.StatsSince(runs, e.filter.Since, e.buildersOn(on.Platform)...); m.Runs > 0 || m.Status == state.Broken {
				rows = append(rows, measured{on.Platform.Name, on.Platform.Builders, m})
			}
		}
		return rows
	}
	for _, on := range test.Platforms {
		rows = append(rows, measured{on.Platform.Name, on.Platform.Builders, on.Stats})
	}
	if len(rows) > 0 {
		return rows
	}
	var reported []string
	for _, issue := range test.Issues {
		reported = append(reported, issue.Facts.PlatformNames()...)
	}
	if len(reported) == 0 {
		reported = []string{history.Unknown + "-" + history.Unknown}
	}
	slices.Sort(reported)
	for _, platform := range slices.Compact(reported) {
		rows = append(rows, measured{platform, nil, test.Stats})
	}
	return rows
}

type testWeekRow struct {
	Test     text `json:"test"`
	Builder  text `json:"builder"`
	Platform text `json:"platform"`
	Week     text `json:"week"`
	Runs     int  `json:"runs"`
	Flaky    int  `json:"flaky"`
}

func (e *exporter) testWeeks(yield func(testWeekRow) bool) {
	for _, test := range e.Tests {
		if test.ID == history.NoTest || !e.hasTest(test) {
			continue
		}
		runs := e.RunsOf(test.ID)
		for _, builder := range e.chosenBuilders {
			for _, week := range e.Weeks {
				counts := runs.InWeek(week.Index, builder)
				if counts.Runs > 0 && e.hasWeek(week) && !yield(testWeekRow{
					Test: text(test.Name), Builder: text(builder.Name), Platform: text(builder.Platform.Name),
					Week: text(week.Name), Runs: counts.Runs, Flaky: counts.Flaky,
				}) {
					return
				}
			}
		}
	}
}

type platformRow struct {
	Platform text `json:"platform"`
	Week     text `json:"week"`
	Builds   int  `json:"builds"`
	Hit      int  `json:"hit"`
	Red      int  `json:"red"`
	interval
	HoursLost *json.Number `json:"hours_lost"`
}

// platforms has no row for a week without tested builds: that is a gap, not a zero.
func (e *exporter) platforms(yield func(platformRow) bool) {
	for _, platform := range e.Platforms {
		for _, week := range e.Weeks {
			var counts report.Counts
			for _, builder := range e.buildersOn(platform) {
				counts = counts.Plus(builder.Weeks[week.Index].Counts)
			}
			if counts.Runs > 0 && e.hasWeek(week) && !yield(platformRow{
				Platform: text(platform.Name), Week: text(week.Name), Builds: counts.Runs, Hit: counts.Flaky, Red: counts.Red,
				interval: intervalOf(counts.Rate), HoursLost: rounded(counts.Hours(), 4),
			}) {
				return
			}
		}
	}
}
