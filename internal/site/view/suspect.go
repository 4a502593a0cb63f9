package view

import (
	"cmp"
	"slices"

	"flakeboard/internal/analysis/state"
	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/report"
	"flakeboard/internal/site/table"
	"flakeboard/internal/text/plain"
)

// Suspects are the commits among which a test broke, or its flake began or grew.
type Suspects struct {
	// Summary is a sentence on what happened, and when.
	Summary string
	// Range is in git's notation. It leads to the repository's comparison, if that is known.
	Range Link
	// Count is zero where the source does not describe commits.
	Count int
}

// suspectsData is nil where there is neither a link nor a list to offer.
func (v *View) suspectsData(t *report.Flake) *Suspects {
	window := t.SuspectWindow()
	s := v.SuspectsIn(window, 0)
	if s.URL == "" && s.Count == 0 {
		return nil
	}
	event := cmp.Or(when(t.Status == state.Broken, "The test broke"),
		when(t.Status == state.Worse, "The flake probably got worse"),
		when(t.Status == state.Returned, "The flake probably came back"), "The flake probably began")
	return &Suspects{Range: rangeLink(s), Count: s.Count, Summary: event + " between the builds of " +
		moment(v.TimeOf(window.After)) + " and " + moment(v.TimeOf(window.By)) + " UTC."}
}

func rangeLink(s report.Suspects) Link {
	return Link{shortRevision(s.From) + ".." + shortRevision(s.To), s.URL}
}

func (v *View) suspectsOf(r report.Regression, most int) report.Suspects {
	return v.SuspectsIn(trend.Window{After: r.LastGood, By: r.FirstBad}, most, r.Tests...)
}

// rangeCell gives the range in which a regression began, over a link to its commits if they are known.
func (v *View) rangeCell(r report.Regression) table.Cell {
	if r.SameCode {
		return table.Text("Same code").Over("look at dependencies, images and machines")
	}
	s := v.suspectsOf(r, 0)
	if s.To == "" {
		return table.Text(cmp.Or(shortRevision(v.Build(r.FirstBad).Revision), nothing)).Over(shortName(r.Branch))
	}
	cell := table.Of(linkSpan(rangeLink(s))).Over(shortName(r.Branch))
	if s.Count > 0 {
		if len(cell.Detail) > 0 {
			cell.Detail = append(cell.Detail, table.Span{Text: " · "})
		}
		cell.Detail = append(cell.Detail, table.Span{
			Text: plain.Count(s.Count, "commit"), Link: "/" + v.WeekOf(r.FirstBad).Path + "#suspect-commits",
		})
	}
	return cell
}

// suspect is a commit in the table of suspects. In a week's table, tests names the regression that it may have caused.
type suspect struct {
	report.Suspect
	among report.Suspects
	tests table.Cell
}

// suspectsOfRegression is how many commits a week's table lists for each regression.
const suspectsOfRegression = 5

func (q *query) suspects() listing {
	if subject, ok := q.subject.(flakeSubject); ok {
		s := q.SuspectsIn(q.flake().SuspectWindow(), cmp.Or(q.limit, defaultRows), subject.testIDs()...)
		_, name, page := identify(q.subject)
		l := suspectList(suspectRows(s, table.Of(nameSpan(name, page)))).hiding("tests")
		// The rows past the limit are counted, and never drawn.
		l.rows = s.Count
		l.elsewhere = Link{"the whole range", s.URL}
		return l
	}
	var rows []suspect
	for _, r := range slices.Backward(q.RegressionsIn(q.weeks(true))) {
		s := q.suspectsOf(r, suspectsOfRegression)
		others := table.Span{Text: when(len(r.Tests) > 1, " and %s more", plain.Number(len(r.Tests)-1))}
		tests := table.Of(q.anyTestSpan(r.Tests[0]), others)
		own := suspectRows(s, tests)
		if len(own) == 0 {
			continue
		}
		own[0].tests.Detail = []table.Span{
			{Text: when(len(s.Commits) < s.Count, "%d of ", len(s.Commits)) + plain.Count(s.Count, "commit") + " in "},
			linkSpan(rangeLink(s)),
		}
		rows = append(rows, own...)
	}
	return suspectList(rows).titled("Suspect commits", "")
}

func suspectRows(s report.Suspects, tests table.Cell) []suspect {
	return transform(s.Commits, func(commit report.Suspect) suspect { return suspect{commit, s, tests} })
}

func suspectList(rows []suspect) listing {
	l := list(rows, "No commits are known for this period.",
		text("tests", "Broken test", func(s suspect) table.Cell { return s.tests }),
		text("commit", "Commit", func(s suspect) table.Cell {
			return table.Of(table.Span{Text: shortRevision(s.Revision), Link: s.URL, Name: true})
		}),
		text("subject", "Subject", func(s suspect) table.Cell { return table.Text(cmp.Or(s.Subject, nothing)) }),
		text("touches", "Changes", func(s suspect) table.Cell {
			return labelCell([...]string{"", "the test's folder", "the test's file"}[s.Touches], labelWarning)
		}),
	)
	doubts := sentences(
		when(slices.ContainsFunc(rows, func(s suspect) bool { return !s.among.Whole }),
			"Some commits may be missing from this list."),
		when(slices.ContainsFunc(rows, func(s suspect) bool { return s.among.OtherBranches }),
			"Some commits may be from another branch."))
	if doubts != "" {
		l.legend = []table.Span{{Text: doubts + " "}}
	}
	return l
}

// countSuspects counts the week's regressions whose commits are known.
func (v *View) countSuspects(w *report.Week) int {
	return len(keep(v.RegressionsIn([]*report.Week{w}), func(r report.Regression) bool {
		return v.SuspectsIn(trend.Window{After: r.LastGood, By: r.FirstBad}, 0).Count > 0
	}))
}
