package export

import (
	"slices"
	"time"

	"flakeboard/internal/analysis/flake"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
)

func (e *exporter) tests() error {
	for _, test := range e.Tests {
		if !e.hasTest(test) {
			continue
		}
		for _, on := range e.platformsOf(test) {
			if err := e.testRow(test, on); err != nil {
				return err
			}
		}
	}
	return nil
}

// measured is a test on one platform, which may be one that only an issue names.
type measured struct {
	platform string
	builders []*report.Builder
	report.Measure
}

func (e *exporter) platformsOf(test *report.Test) []measured {
	var rows []measured
	if e.narrowsBuilds() {
		if test.ID == report.NoTest {
			return nil
		}
		runs := e.RunsOf(test.ID)
		for _, on := range test.Platforms {
			if m := runs.Measure(e.filter.Since, e.buildersOn(on.Platform)...); m.Runs > 0 {
				rows = append(rows, measured{on.Platform.Name, on.Platform.Builders, m})
			}
		}
		return rows
	}
	for _, on := range test.Platforms {
		rows = append(rows, measured{on.Platform.Name, on.Platform.Builders, on.Measure})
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
		rows = append(rows, measured{platform, nil, test.Measure})
	}
	return rows
}

func (e *exporter) testRow(test *report.Test, on measured) error {
	status := ""
	if on.Status != flake.StatusNone {
		status = on.Status.String()
	}
	e.row.texts(test.Name, on.platform, status)
	e.row.counts(on.Runs, on.Flaky)
	e.row.rate(on.Rate)
	e.row.counts(on.Red)
	e.row.number(on.Hours(), 4)
	e.row.time(e.timeOf(on.FirstSeen))
	e.row.time(e.timeOf(on.LastSeen))
	issue := test.TrackerOn(on.builders...)
	if issue == nil && on.Flaky == 0 && len(test.Issues) > 0 {
		issue = test.Issues[0]
	}
	e.issueRef(issue)
	e.row.texts(test.Path)
	if on.RunsToFixed > 0 {
		e.row.counts(on.RunsToFixed)
	} else {
		e.row.null()
	}
	return e.row.end()
}

func (e *exporter) timeOf(build history.BuildID) time.Time {
	if build == flake.NoBuild {
		return time.Time{}
	}
	return e.Build(build).Time()
}

func (e *exporter) testWeeks() error {
	for _, test := range e.Tests {
		if test.ID == report.NoTest || !e.hasTest(test) {
			continue
		}
		runs := e.RunsOf(test.ID)
		for _, builder := range e.chosenBuilders {
			for _, week := range e.Weeks {
				tally := runs.InWeek(week.Index, builder)
				if tally.Runs == 0 || !e.hasWeek(week) {
					continue
				}
				e.row.texts(test.Name, builder.Name, builder.Platform.Name, week.Name)
				e.row.counts(tally.Runs, tally.Flaky)
				if err := e.row.end(); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// platforms has no row for a week without tested builds: that is a gap, not a zero.
func (e *exporter) platforms() error {
	for _, platform := range e.Platforms {
		builders := e.buildersOn(platform)
		for _, week := range e.Weeks {
			var tally report.Tally
			for _, builder := range builders {
				tally = tally.Plus(builder.Weeks[week.Index].Tally)
			}
			if tally.Runs == 0 || !e.hasWeek(week) {
				continue
			}
			e.row.texts(platform.Name, week.Name)
			e.row.counts(tally.Runs, tally.Flaky, tally.Red)
			e.row.rate(tally.Rate)
			e.row.number(tally.Hours(), 4)
			if err := e.row.end(); err != nil {
				return err
			}
		}
	}
	return nil
}
