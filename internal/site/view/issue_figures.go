package view

import (
	"cmp"
	"slices"

	"flakeboard/internal/analysis/state"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/site/table"
	"flakeboard/internal/text/plain"
)

// issueFigure is a labelled figure behind an issue's answer. A page shows the cell, and a comment shows the text.
type issueFigure struct {
	key, label string
	cell       table.Cell
	// text is empty if the figure does not apply to the issue.
	text string
}

// figureSentences are like "Last flake: 15 Mar 2026."
func (v *View) figureSentences(link *report.IssueTest) string {
	return inSentences(facts(transform(v.issueFigures(link), func(f issueFigure) Fact { return newFact(f.label, f.text) })...))
}

// issueFigures returns the figures of one of an issue's tests. The link is nil if the issue names no test.
func (v *View) issueFigures(link *report.IssueTest) []issueFigure {
	link = cmp.Or(link, &report.IssueTest{Test: &report.Test{}})
	fix, there, rate := link.Fix, &link.There, link.Rate
	isFailing := link.Answer == report.AnswerStillFailing || link.Answer == report.AnswerMasked
	isFixChecked := isFailing || link.Answer == report.AnswerHeld || link.Answer == report.AnswerTooEarly
	isFlaky := there.Flaky > 0 && !there.Status.Over() && there.Status != state.Broken
	lastSeen := history.NoBuild
	if there.Flaky > 0 {
		lastSeen = there.LastSeen
	}
	return []issueFigure{
		{"rate", issueRateTitle(*link), headlineCell(rate, ""),
			when(isFlaky && !isFixChecked, "%s, %s", Rate(rate.Rate), days(rate.From, rate.To))},
		{"before", "Rate before closing", rateCell(fix.Before), when(isFixChecked && fix.Before.Flaky > 0, "%s", Rate(fix.Before))},
		{"since", sinceTitle(*link), rateCell(fix.Since), when(isFailing, "%s", Rate(fix.Since))},
		{"runs", "Passes still needed", numberCell(there.RunsToFixed),
			when(link.Answer == report.AnswerTooEarly && there.RunsToFixed > 0, "%s", plain.Number(there.RunsToFixed))},
		{"last_seen", "Last flake", v.seenCell(lastSeen), when(there.Flaky > 0 && (isFixChecked || !isFlaky), "%s", v.dateOf(lastSeen))},
	}
}

// issueRateTitle marks the rate as a breakdown if the issue covers only some platforms or causes of a test.
func issueRateTitle(links ...report.IssueTest) string {
	isPart := func(link report.IssueTest) bool { return link.Rate.Rate != link.Headline.Rate }
	return cmp.Or(when(slices.ContainsFunc(links, isPart), "Rate for this issue"), "Rate")
}

// sinceTitle names the period of the tests' rates after the fix.
func sinceTitle(links ...report.IssueTest) string {
	switch len(keep(links, func(link report.IssueTest) bool { return link.Fix.Returned != history.NoBuild })) {
	case 0:
		return "Rate since closing"
	case len(links):
		return "Rate since it came back"
	}
	return "Rate since closing or coming back"
}

func (q *query) issueSummary(i issueSubject) listing {
	figures := append(q.issueFigures(i.Decisive()),
		issueFigure{"opened", "Opened", dateCell(i.Opened), date(i.Opened)},
		issueFigure{"closed", "Closed", dateCell(i.FixTime), date(i.FixTime)})
	l := tiles(transform(figures, func(f issueFigure) column[struct{}] { return tile(f.key, f.label, f.cell) })...)
	for _, f := range figures {
		if f.text == "" {
			l = l.hiding(f.key)
		}
	}
	if len(l.hidden) == len(figures) {
		l.rows = 0
	}
	return l
}
