package view

import (
	"cmp"
	"slices"

	"flakeboard/internal/analysis/state"
	"flakeboard/internal/report"
	"flakeboard/internal/site/table"
	"flakeboard/internal/text/plain"
)

// changes lists the events of flaky tests within the block's weeks: the newest week first, and bad news before good.
// Breaks of other tests have a list of their own.
func (q *query) changes() listing {
	type row = report.Event
	weeks := q.weeks(true)
	order := []state.EventKind{
		state.GotWorse, state.CameBack, state.Appeared, state.Broke, state.WasFixed, state.WasHidden, state.GotBetter,
	}
	rows := keep(q.EventsIn(report.SpanOf(weeks)), func(e row) bool { return e.Test.Flaky > 0 && slices.Contains(order, e.Kind) })
	weekOf := func(e row) *report.Week { return q.WeekAt(e.Time) }
	slices.SortStableFunc(rows, func(a, b row) int {
		return cmp.Or(weekOf(b).Index-weekOf(a).Index, slices.Index(order, a.Kind)-slices.Index(order, b.Kind),
			report.CompareHarm(a.Test.Counts, b.Test.Counts))
	})
	l := list(rows, "No flaky test changed its status.",
		text("status", "Status", eventCell),
		text("test", "Test", func(e row) table.Cell {
			return testCell(e.Test).Over(details(listed(q.PlatformsOf(e.Builders), 1), when(len(weeks) > 1, "%s", weekOf(e).Name)))
		}),
		filter("platform", "Platform", func(e row) []string { return q.PlatformsOf(e.Builders) }),
		filter("status", "Status", func(e row) []string { return []string{e.Status.String()} }),
	).as(table.List).titled("What changed", q.period())
	// A list that is cut very short would otherwise show only bad news.
	if len(rows) > 2*cmp.Or(q.limit, defaultRows) {
		var counts []string
		for status := state.New; status <= state.Broken; status++ {
			if n := len(keep(rows, func(e row) bool { return e.Status == status })); n > 0 {
				counts = append(counts, plain.Number(n)+" "+status.String())
			}
		}
		l.legend = []table.Span{{Text: "Total: " + listed(counts, len(counts)) + ". "}}
	}
	return l
}

// recentPeriod is that of the work lists.
func (q *query) recentPeriod() string { return q.periodOf(q.RecentTo(len(q.weeksSoFar()) - 1)) }

func (q *query) untracked() listing {
	type row = report.RankedCause
	empty := cmp.Or(when(q.HasIssues(), "Every active flake has an issue"), "No flake was active")
	return list(q.Untracked(q.week), empty,
		text("test", "Cause", func(r row) table.Cell {
			cell := q.causeCell(r.Cause, "in "+plain.Count(r.Within.InBuilds().Flaky, "build"), q.harmCount(r.Within))
			if r.Draft != nil {
				cell.Detail = append(cell.Detail, table.Span{Text: " · "}, table.Span{Text: "report it", Link: draftLink(r.Draft)})
			}
			return cell
		}),
		filter("platform", "Platform", func(r row) []string { return r.FlakyPlatformsBy(q.moment()) }),
	).as(table.List).titled("Flakes with no issue", q.recentPeriod())
}

// asOf dates a list of how things stood at the end of the block's week.
func (q *query) asOf() string {
	if weeks := q.weeksSoFar(); len(weeks) > 0 {
		_, end := q.Covered(weeks)
		return "as of " + date(end)
	}
	return ""
}

func (q *query) stillFailing() listing {
	return issueList(q.StillFailing(q.week), "No closed issue was still failing.", func(issue *report.Issue) string {
		link := issue.Decisive()
		switch {
		case !q.moment().IsZero():
			return "closed on " + date(issue.FixTime)
		case link.Answer == report.AnswerBroken:
			return "broken since " + q.dateOf(link.There.Window().By)
		}
		return details(when(len(issue.Tests) > 1, "%s", shortName(link.Name)),
			Rate(link.Fix.Since).String()+" since "+cmp.Or(q.dateOf(link.Fix.Returned), date(issue.FixTime)), when(link.Answer == report.AnswerMasked, "passes on retry"))
	}).titled("Closed, but still failing", when(len(q.StillFailing(q.week)) == 0, "%s", q.asOf()))
}

func (q *query) quiet() listing {
	return issueList(q.Quiet(q.week), "No open issue had gone quiet.", func(issue *report.Issue) string {
		there := issue.Decisive().There
		return when(q.moment().IsZero(), "%s since the last flake, on %s", plain.Count(there.QuietRuns, "passing run"), q.dateOf(there.LastSeen))
	}).titled("Open, but gone quiet", when(len(q.Quiet(q.week)) == 0, "%s", q.asOf()))
}

func issueList(issues []*report.Issue, empty string, detail func(*report.Issue) string) listing {
	return list(issues, empty, text("title", "Issue", func(issue *report.Issue) table.Cell {
		return table.Of(linkSpan(Link{issueTitle(issue), "/" + issue.Path})).Over(detail(issue))
	})).as(table.List)
}

// eventCell names an event by the status that it gave. A break that has ended must not read as the present status.
func eventCell(e report.Event) table.Cell {
	if e.Status == state.Broken && e.Test.Status != state.Broken {
		return labelCell("was broken", labelPlain)
	}
	return statusCell(e.Status)
}
