package view

import (
	"cmp"
	"slices"

	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/report"
	"flakeboard/internal/site/table"
	"flakeboard/internal/text/plain"
)

// change is a test, and the week in which it took on a status.
type change struct {
	*report.Test
	week *report.Week
}

func (c change) status() trend.Status { return c.Weeks[c.week.Index].Status }

// changes lists the statuses that were taken on within the block's weeks and still hold: the newest first, and bad news before good.
func (q *query) changes() listing {
	var rows []change
	weeks := q.weeks(true)
	seen := map[*report.Test]bool{}
	for _, week := range slices.Backward(weeks) {
		for _, test := range week.Changed {
			if c := (change{test, week}); !seen[test] && c.status() == test.Weeks[weeks[len(weeks)-1].Index].Status {
				rows = append(rows, c)
			}
			seen[test] = true
		}
	}
	order := []trend.Status{
		trend.StatusWorse, trend.StatusReturned, trend.StatusNew, trend.StatusBroken,
		trend.StatusFixed, trend.StatusMasked, trend.StatusDisabled, trend.StatusBetter,
	}
	slices.SortStableFunc(rows, func(a, b change) int {
		return cmp.Or(cmp.Compare(b.week.Index, a.week.Index),
			cmp.Compare(slices.Index(order, a.status()), slices.Index(order, b.status())))
	})
	l := list(rows, "No test became new, worse, better or fixed.",
		text("status", "Status", func(c change) table.Cell { return statusCell(c.status()) }),
		text("test", "Test", func(c change) table.Cell {
			return testCell(c.Test).Over(details(listed(c.FlakyPlatformsBy(q.moment()), 1), when(len(weeks) > 1, "%s", c.week.Name)))
		}),
		filter("platform", "Platform", func(c change) []string { return c.FlakyPlatformsBy(q.moment()) }),
		filter("status", "Status", func(c change) []string { return []string{c.status().String()} }),
	).as(table.List).titled("What changed", q.period())
	// A list that is cut very short would otherwise show only bad news.
	if len(rows) > 2*cmp.Or(q.limit, defaultRows) {
		counts := present(transform(order, func(status trend.Status) string {
			n := len(keep(rows, func(c change) bool { return c.status() == status }))
			return when(n > 0, "%s %s", plain.Number(n), status)
		})...)
		l.legend = []table.Span{{Text: "In all, " + listed(counts, len(counts)) + ". "}}
	}
	return l
}

func (q *query) work() report.Work {
	if week := cmp.Or(q.week, q.newestWeek()); week != nil {
		return week.Work
	}
	return report.Work{}
}

// recentPeriod is that of the work lists.
func (q *query) recentPeriod() string { return q.periodOf(q.RecentTo(len(q.weeksSoFar()) - 1)) }

func (q *query) untracked() listing {
	type row = report.RankedCause
	empty := cmp.Or(when(q.HasIssues(), "An issue tracks every flake that went on"), "No flake went on")
	return list(q.work().Untracked, empty,
		text("test", "Cause", func(r row) table.Cell {
			cell := q.causeCell(r.Cause, "hit "+plain.Count(r.Within.Flaky, "build"), q.harmCount(r.Within))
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
	return issueList(q.work().StillFailing, "No closed issue was still failing.", func(issue *report.Issue) string {
		link := issue.Decisive()
		switch {
		case !q.moment().IsZero():
			return "closed on " + date(issue.FixTime)
		case link.Answer == report.AnswerBroken:
			return "broken since " + q.dateOf(link.There.Change.By)
		}
		return details(when(len(issue.Tests) > 1, "%s", shortName(link.Name)),
			Rate(link.Fix.Since).String()+" since "+date(issue.FixTime), when(link.Answer == report.AnswerMasked, "behind retries"))
	}).titled("Closed, but still failing", when(len(q.work().StillFailing) == 0, "%s", q.asOf()))
}

func (q *query) quiet() listing {
	return issueList(q.work().Quiet, "No open issue had gone quiet.", func(issue *report.Issue) string {
		there := issue.Decisive().There
		return when(q.moment().IsZero(), "no flake in %s since %s", plain.Count(there.QuietRuns, "run"), q.dateOf(there.LastSeen))
	}).titled("Open, but gone quiet", when(len(q.work().Quiet) == 0, "%s", q.asOf()))
}

func issueList(issues []*report.Issue, empty string, detail func(*report.Issue) string) listing {
	return list(issues, empty, text("title", "Issue", func(issue *report.Issue) table.Cell {
		return table.Of(linkSpan(Link{issueTitle(issue), "/" + issue.Path})).Over(detail(issue))
	})).as(table.List)
}
