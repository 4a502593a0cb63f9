package view

import (
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/report"
	"flakeboard/internal/site/table"
	"flakeboard/internal/text/plain"
)

func (q *query) signatureTable() listing {
	if q.test != nil {
		return q.testSignatures()
	}
	type row = *report.Signature
	return list(q.Signatures, "No flake has left any output.",
		text("signature", "Signature", func(s row) table.Cell {
			return table.Of(linkSpan(q.signatureLink(s.Signature))).Over(
				details(listed(platformNames(s.Platforms), 3), when(s.Weak, "weak")))
		}),
		text("tests", "Tests", func(s row) table.Cell {
			return table.Of(table.Join(transform(s.Tests, func(test report.Counted[*report.Test]) table.Span {
				return nameSpan(test.Item.Name, test.Item.Path)
			}), 1)...).SortedBy(float64(len(s.Tests)))
		}),
		figure("failures", "Flaky failures", func(s row) table.Cell { return numberCell(len(s.Failures)) }),
		text("last_seen", "Last seen", func(s row) table.Cell { return q.seenCell(q.History.Failures[s.Failures[0]].Build) }),
		filter("platform", "Platform", func(s row) []string { return platformNames(s.Platforms) }),
	).titled("Signatures", q.periodOf(q.Weeks))
}

// testSignatures lists every way in which a test has failed, whatever the verdicts.
func (q *query) testSignatures() listing {
	type row = *report.FailureGroup
	groups, _ := q.FailureGroups(q.test.ID, 0) // It reads nothing.
	return list(groups, "No failure is on record.",
		text("signature", "Signature", func(g row) table.Cell {
			return table.Of(linkSpan(q.signatureLink(g.Signature))).Over(listed(platformNames(g.Platforms), 3))
		}),
		figure("tests", "Tests", func(row) table.Cell { return numberCell(1) }),
		figure("failures", "Failures", func(g row) table.Cell { return numberCell(len(g.Failures)).Over(verdictCounts(g.Counts)) }),
		text("last_seen", "Last seen", func(g row) table.Cell { return q.seenCell(q.History.Failures[g.Failures[0]].Build) }),
	).hiding("tests").titled("Signatures", q.periodOf(q.Weeks))
}

// alike lists the tests that flake with one signature, or through one cause.
func (q *query) alike() listing {
	type row = report.Counted[*report.Test]
	var rows []row
	if q.cause != nil {
		rows = q.cause.Tests
	} else {
		rows = q.signature.Tests
	}
	return list(rows, "",
		text("test", "Test", func(r row) table.Cell { return testCell(r.Item).Over(listed(r.Item.FlakyPlatforms(), 2)) }),
		text("status", "Status", func(r row) table.Cell {
			if q.cause != nil {
				return statusCell(q.cause.StatusOf(r.Item))
			}
			return statusCell(r.Item.Status)
		}),
		figure("failures", "Flakes this way", func(r row) table.Cell {
			return numberCell(r.Failures).Over("of " + plain.Number(q.TestSummary(r.Item.ID).Failures[verdict.Flaky]) + " in any way")
		}),
		figure("rate", "Rate, in any way", func(r row) table.Cell { return headlineCell(r.Item.Headline, "") }),
		text("issue", "Issue", func(r row) table.Cell { return testTrackerCell(r.Item) }),
	).titled("Tests", q.periodOf(q.Weeks))
}
