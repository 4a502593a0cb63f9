package view

import (
	"cmp"
	"slices"
	"strings"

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

// changes lists the statuses that were taken on within the block's weeks and still hold, bad news first.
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
		return cmp.Compare(slices.Index(order, a.status()), slices.Index(order, b.status()))
	})
	l := list(rows, "No test is new, worse, better or fixed.",
		text("status", "Status", func(c change) table.Cell { return statusCell(c.status()) }),
		text("test", "Test", func(c change) table.Cell {
			return testCell(c.Test).Over(strings.Join(present(listed(c.FlakyPlatforms(), 1),
				when(len(weeks) > 1, "%s", c.week.Name)), " · "))
		}),
	).as(table.List).fullIn("all flaky tests", testsPath)
	// A list that is cut short would otherwise show only bad news.
	if len(rows) > cmp.Or(q.limit, defaultRows) {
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

func (q *query) untracked() listing {
	return list(q.work().Untracked, "Every recent flake has an issue.",
		text("test", "Test", func(s report.TestCounts) table.Cell {
			cell := testCell(s.Test).Over(plain.Count(s.Flaky, "flaky run") + ", " + plain.Count(s.Red, "red build"))
			if s.Test.Draft != nil {
				cell.Detail = append(cell.Detail, table.Span{Text: " · "},
					table.Span{Text: "report it", Link: "/" + s.Test.Path + issueDraftAnchor})
			}
			return cell
		}),
	).as(table.List).fullIn("all that are untracked", testsPath+"?filter=untracked")
}

// isPast reports whether the block is about an earlier week, which today's figures do not describe.
func (q *query) isPast() bool { return q.week != nil && q.week != q.newestWeek() }

func (q *query) stillFailing() listing {
	return issueList(q.work().StillFailing, "No closed issue still fails.", func(issue *report.Issue) string {
		if q.isPast() {
			return "closed on " + date(issue.FixTime)
		}
		return sentences(Rate(issue.Fix.Since).String(), "since",
			date(issue.FixTime)+when(issue.Fix.Outcome == trend.OutcomeMasked, ", behind retries"))
	})
}

func (q *query) quiet() listing {
	return issueList(q.work().Quiet, "No open issue has gone quiet.", func(issue *report.Issue) string {
		test := issue.Tests[0]
		if q.isPast() || test.Runs == 0 {
			return ""
		}
		if test.Flaky == 0 {
			return "no flake in " + plain.Count(test.Runs, "run")
		}
		return test.Status.String() + ", last seen " + q.dateOf(test.LastSeen)
	})
}

func issueList(issues []*report.Issue, empty string, detail func(*report.Issue) string) listing {
	return list(issues, empty, text("title", "Issue", func(issue *report.Issue) table.Cell {
		return table.Of(linkSpan(Link{issueTitle(issue), "/" + issue.Path})).Over(detail(issue))
	})).as(table.List).fullIn("all issues", issuesPath)
}
