package view

import (
	"fmt"
	"strings"
	"time"

	"flakeboard/internal/analysis/state"
	"flakeboard/internal/report"
	"flakeboard/internal/site/table"
	"flakeboard/internal/text/plain"
)

// maxQuietRows is how many places without a flake are worth a row each.
const maxQuietRows = 6

func (q *query) testPlatforms(subject flakeSubject) listing {
	type row = report.TestPlatform
	runs := subject.runs(q.View)
	lastDays := func(days int) column[row] {
		return figure(fmt.Sprintf("days_%d", days), fmt.Sprintf("%d days to %s", days, q.End.UTC().Format("2 Jan")), func(r row) table.Cell {
			return intervalCell(runs.LastDays(days, r.Platform.Builders...).Rate)
		})
	}
	rows, headline := q.flake().Platforms, q.flake().Headline
	quiet := keep(rows, func(r row) bool { return r.Status == state.None })
	var legend []table.Span
	if len(quiet) > maxQuietRows && len(quiet) < len(rows) {
		rows = keep(rows, func(r row) bool { return r.Status != state.None })
		passes := 0
		for _, r := range quiet {
			passes += r.Runs
		}
		legend = []table.Span{{Text: fmt.Sprintf("No flake in %s on %s. ", plain.Count(passes, "run"),
			plain.Count(len(quiet), "other platform"))}}
	}
	l := list(rows, "No build has run it.",
		text("platform", "Platform", func(r row) table.Cell { return table.Of(placeSpan(&r.Platform.Place)) }),
		text("status", "Status", func(r row) table.Cell { return statusCell(r.Status) }),
		figure("recent", "Rate, "+days(headline.From, headline.To), func(r row) table.Cell {
			return intervalCell(runs.Between(headline.From, headline.To.Add(time.Second), r.Platform.Builders...).Rate)
		}),
		lastDays(7), lastDays(30), lastDays(90),
		figure("rate", "Rate, all time", func(r row) table.Cell { return intervalCell(r.Rate) }),
		figure("harm", q.harmTitle(), func(r row) table.Cell { return numberCell(r.Harm) }),
		figure("red", "Red builds", func(r row) table.Cell { return numberCell(r.Red) }),
		text("last_seen", "Last seen", func(r row) table.Cell { return q.seenCell(r.LastSeen) }),
	).hiding("red", "harm", "days_7", "days_30", "days_90", when(headline.From.Equal(q.Start), "recent")).titled("Platforms", "")
	l.legend = legend
	return l
}

// exportCommand quotes a test's name for a shell.
func exportCommand(table string, test *report.Test) string {
	if len(test.Name) > maxName {
		return "flakeboard export " + table
	}
	return "flakeboard export " + table + " --test '" + strings.ReplaceAll(test.Name, "'", `'\''`) + "'"
}
