package view

import (
	"cmp"
	"slices"

	"flakeboard/internal/analysis/issuefacts"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/site/table"
	"flakeboard/internal/text/plain"
)

func (q *query) issueTable() listing {
	type row = *report.Issue
	rows := q.Issues
	if test := q.test(); test != nil {
		rows = test.Issues
	}
	l := list(rows, "No issues.",
		text("title", "Issue", func(i row) table.Cell {
			return table.Of(linkSpan(Link{issueTitle(i), "/" + i.Path})).Over(listed(sightedPlatforms(i),
				3)).SortedBy(float64(i.Number))
		}),
		text("kind", "About a flake", func(i row) table.Cell { return table.Text(cmp.Or(when(i.Flaky, "yes"), "no")) }),
		text("status", "State", func(i row) table.Cell { return labelCell(stateName(i), labelPlain).Over(closingOf(i)) }),
		text("fix", "Result", func(i row) table.Cell { return answerCell(i.Decisive()) }),
		figure("tests", "Tests", func(i row) table.Cell { return numberCell(len(i.Tests)) }),
		text("time", "Opened", func(i row) table.Cell { return dateCell(i.Opened) }),
		filter("platform", "Platform", sightedPlatforms),
		filter("state", "State", func(i row) []string { return []string{stateName(i)} }),
		filter("status", "Result", func(i row) []string { return []string{i.Answer.String()} }),
	).titled("Issues", "")
	if q.Builds == 0 {
		return l.hiding("fix")
	}
	return l
}

// closingOf says why a closed issue has no answer.
func closingOf(issue *report.Issue) string {
	return map[report.IssueKind]string{
		report.ClosedAsDuplicate: "as a duplicate", report.ClosedAsNotPlanned: "as not planned",
		report.ClosedUndated: "date unknown", report.ClosedBeforeHistory: "before the first build",
	}[issue.Kind]
}

// sighting is a test that issues report as flaky on a platform, which may be empty.
type sighting struct {
	platform string
	test     *report.Test
}

// reported lists the tests that issues call flaky. It uses no builds, and so gives no rate.
func (q *query) reported() listing {
	var rows []sighting
	for _, test := range keep(q.Tests, isReportedFlaky) {
		platforms := reportedPlatforms(test)
		if len(platforms) == 0 {
			platforms = []string{""}
		}
		rows = append(rows, transform(platforms, func(platform string) sighting { return sighting{platform, test} })...)
	}
	// Tests without a platform come last.
	slices.SortStableFunc(rows, func(a, b sighting) int {
		return cmp.Compare(cmp.Or(a.platform, "\xff"), cmp.Or(b.platform, "\xff"))
	})
	return list(rows, "No issue reports a flaky test.",
		text("platform", "Platform", func(s sighting) table.Cell { return table.Text(cmp.Or(s.platform, "not stated")) }),
		text("test", "Test", func(s sighting) table.Cell { return testCell(s.test) }),
		text("issue", "Issues", func(s sighting) table.Cell {
			return table.Of(table.Join(transform(s.test.Issues, issueSpan), 3)...)
		}),
		text("status", "State", func(s sighting) table.Cell {
			issue := s.test.Issues[0]
			fixes := transform(issue.Facts.FixedBy, func(fix issuefacts.Mention) string { return changeName(fix.Name) })
			return labelCell(stateName(issue), labelPlain).Over(when(len(fixes) > 0, "fixed by %s", listed(fixes, 2)))
		}),
		filter("platform", "Platform", func(s sighting) []string { return []string{s.platform} }),
	).titled("Reported flaky tests", "")
}

func (q *query) issueTests(issue issueSubject) listing {
	type row = report.IssueTest
	l := list(issue.Tests, "The issue names no test.",
		text("test", "Test", func(t row) table.Cell {
			if t.ID == history.NoTest {
				return testCell(t.Test).Over("not in any build")
			}
			return testCell(t.Test).Over("linked by " + t.How.String())
		}),
		text("status", "Status", func(t row) table.Cell { return statusCell(t.There.Status) }),
		figure("rate", issueRateTitle(issue.Tests...), func(t row) table.Cell { return headlineCell(t.Rate, "") }),
		figure("before", "Rate before closing", func(t row) table.Cell { return rateCell(t.Fix.Before) }),
		figure("since", sinceTitle(issue.Tests...), func(t row) table.Cell { return rateCell(t.Fix.Since) }),
		text("fix", "Result", func(t row) table.Cell { return answerCell(&t) }),
		text("last_seen", "Last flake", func(t row) table.Cell { return q.seenCell(t.There.LastSeen) }),
	).titled("Tests", "")
	if issue.FixOutcome() == "" {
		l = l.hiding("before", "since", "fix")
	} else {
		l = l.hiding("rate")
	}
	if !isMeasured(issue.Issue) {
		l = l.hiding("status", "rate", "last_seen")
	}
	return l
}

func isMeasured(issue *report.Issue) bool {
	return slices.ContainsFunc(issue.Tests, func(test report.IssueTest) bool { return test.Runs > 0 })
}

// fact is something that was read from an issue, and the words that it came from.
type fact struct {
	kind  string
	value table.Span
	quote string
}

func (q *query) facts(i issueSubject) listing {
	rows := []fact{{"About a flake", table.Span{Text: cmp.Or(when(i.Flaky, "yes"), "no")}, i.FlakyQuote}}
	for _, test := range i.Tests {
		rows = append(rows, fact{"Test", nameSpan(test.Name, test.Path), test.Quote})
	}
	for _, seen := range i.Facts.Platforms {
		rows = append(rows, fact{"Platform", table.Span{Text: sightingName(seen)}, seen.Quote})
	}
	for _, builder := range i.Facts.Builders {
		rows = append(rows, fact{"Builder", nameSpan(builder.Name, q.builderPath(builder.Name)), builder.Quote})
	}
	for _, fix := range i.Facts.FixedBy {
		rows = append(rows, fact{"Fixed by", table.Span{Text: changeName(fix.Name)}, fix.Quote})
	}
	for _, build := range i.Facts.Builds {
		rows = append(rows, fact{"Build", table.Span{Text: q.linkedBuildName(i.Issue, build), Link: webAddress(build.URL)},
			build.Quote})
	}
	return list(rows, "",
		text("fact", "Fact", func(f fact) table.Cell { return table.Text(f.kind) }),
		text("name", "Value", func(f fact) table.Cell { return table.Of(f.value) }),
		text("quote", "Words in the issue", func(f fact) table.Cell {
			return table.Text(cmp.Or(when(f.quote != "", "“%s”", plain.Clip(f.quote, 300)), nothing))
		}),
	)
}

// builderPath is empty for a builder that the history lacks.
func (v *View) builderPath(name string) string {
	if i := slices.IndexFunc(v.Builders, func(b *report.Builder) bool { return b.Name == name }); i >= 0 {
		return v.Builders[i].Path
	}
	return ""
}

// linkedBuildName prefers the history's name for the builder, since a link often has only its id.
func (q *query) linkedBuildName(issue *report.Issue, link issuefacts.BuildLink) string {
	namesakes := keep(issue.Facts.Builds, func(other issuefacts.BuildLink) bool {
		return other.Number == link.Number && other.Builder != link.Builder
	})
	for _, id := range issue.Builds {
		if build := q.Build(id); build.URL() == link.URL || build.Number == link.Number && len(namesakes) == 0 {
			return q.buildLink(id).Name
		}
	}
	return shortName("build " + link.Number + when(link.Builder != "", " of builder %s", link.Builder))
}
