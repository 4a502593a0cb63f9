package view

import (
	"cmp"
	"time"

	"flakeboard/internal/analysis/state"
	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/site/chart"
	"flakeboard/internal/site/table"
	"flakeboard/internal/text/plain"
)

// The kinds of label, which the style sheet colours.
const (
	labelPlain   = "plain"
	labelGood    = "good"
	labelWarning = "warning"
	labelBad     = "bad"
	labelInfra   = "infra"
)

func statusLabel(status state.Status) string {
	switch status {
	case state.New, state.Worse, state.Returned, state.Broken:
		return labelBad
	case state.Better, state.Fixed:
		return labelGood
	case state.Disabled, state.Masked:
		return labelWarning
	}
	return labelPlain
}

func answerLabel(answer report.Answer) string {
	switch answer {
	case report.AnswerHeld, report.AnswerQuiet:
		return labelGood
	case report.AnswerStillFailing, report.AnswerBroken:
		return labelBad
	case report.AnswerDisabled, report.AnswerMasked:
		return labelWarning
	default:
		return labelPlain
	}
}

// shownVerdicts lists the verdicts in the order in which pages give them.
func shownVerdicts() []verdict.Verdict {
	return []verdict.Verdict{verdict.Flaky, verdict.Regression, verdict.Infra, verdict.Undecided}
}

// verdictLooks are how each verdict is shown, in a table, a grid and a chart.
var verdictLooks = map[verdict.Verdict]struct {
	word, letter, label string
	tone                chart.Tone
}{
	verdict.Flaky:      {"flaky", "F", labelWarning, chart.Flaky},
	verdict.Regression: {"broken", "B", labelBad, chart.Regression},
	verdict.Infra:      {"machine fault", "M", labelInfra, chart.Infra},
	verdict.Undecided:  {"undecided", "?", labelPlain, chart.Undecided},
}

// nothing fills a cell for which there is no figure, which is not the same as zero.
const nothing = "–"

func labelCell(text, label string) table.Cell {
	if text == "" {
		return table.Text(nothing)
	}
	return table.Of(table.Span{Text: text, Label: label})
}

func statusCell(status state.Status) table.Cell {
	return labelCell(status.String(), statusLabel(status))
}

func answerCell(link *report.IssueTest) table.Cell {
	if link == nil {
		return table.Text(nothing)
	}
	return labelCell(link.Answer.String(), answerLabel(link.Answer)).Over(
		when(link.Answer == report.AnswerTooEarly && link.There.RunsToFixed > 0, "needs %s", plain.Count(link.There.RunsToFixed, "more passing run")))
}

func nameSpan(name, page string) table.Span {
	span := table.Span{Text: shortName(name), Link: when(page != "", "/%s", page), Name: true}
	if span.Text != name {
		span.Whole = name
	}
	return span
}

func linkSpan(link Link) table.Span { return table.Span{Text: link.Name, Link: link.Path} }

func testCell(test *report.Test) table.Cell { return table.Of(nameSpan(test.Name, test.Path)) }

func placeSpan(place *report.Place) table.Span { return linkSpan(linkTo(place.Name, place.Path)) }

func issueSpan(issue *report.Issue) table.Span { return linkSpan(linkTo(issueName(issue), issue.Path)) }

// trackerCell is the issue of a flake, as of a moment that is zero for the present.
func trackerCell(flake *report.Flake, draft *report.Draft, moment time.Time) table.Cell {
	tracker := flake.TrackerAt(moment)
	switch {
	case tracker != nil:
		return table.Of(issueSpan(tracker)).Over(when(tracker.ClosedAt(moment), "closed"))
	case draft != nil:
		return table.Of(table.Span{Text: "no issue", Link: draftLink(draft)})
	}
	return table.Text(nothing)
}

func testTrackerCell(test *report.Test) table.Cell {
	return trackerCell(&test.Flake, test.Draft, time.Time{})
}

// tracking is what a trackerCell says, as the value of a filter.
func (v *View) tracking(flake *report.Flake, draft *report.Draft, moment time.Time) []string {
	tracked := flake.TrackerAt(moment) != nil
	return []string{cmp.Or(when(tracked, "tracked"), when(draft != nil && v.HasIssues(), "untracked"))}
}

func draftLink(draft *report.Draft) string { return "/" + draft.Cause.Path + issueDraftAnchor }

// issueDraftAnchor is the heading of the issue draft on the page of a cause or a test.
const issueDraftAnchor = "#report-it"

func numberCell(n int) table.Cell { return table.Text(plain.Number(n)).SortedBy(float64(n)) }

func hoursCell(t report.Counts) table.Cell {
	if t.Red > 0 && t.Seconds == 0 {
		return table.Text(nothing)
	}
	return table.Text(hours(t.Hours())).SortedBy(t.Hours())
}

func rateCell(rate stats.Rate) table.Cell {
	if rate.Runs == 0 {
		return table.Text(nothing)
	}
	return table.Text(Rate(rate).Percent()).Over(Rate(rate).Counts()).SortedBy(rate.Value())
}

// headlineCell gives its period, unless that is the table's.
func headlineCell(h report.Headline, period string) table.Cell {
	own := during(h.From, h.To) != period && h.Runs > 0
	return rateCell(h.Rate).Over(when(own, "%s, %s", Rate(h.Rate).Counts(), days(h.From, h.To)))
}

// intervalCell is a rateCell that also gives the interval.
func intervalCell(rate stats.Rate) table.Cell {
	return rateCell(rate).Over(when(rate.Runs > 0, "%s · %s", Rate(rate).Counts(), Rate(rate).Interval()))
}

func dateCell(t time.Time) table.Cell {
	if t.IsZero() {
		return table.Text(nothing)
	}
	return table.Text(date(t)).SortedBy(float64(t.Unix()))
}

// seenCell is the day of a build, linked to it.
func (v *View) seenCell(build history.BuildID) table.Cell {
	if build == history.NoBuild {
		return table.Text(nothing)
	}
	cell := dateCell(v.Build(build).Time())
	cell.Spans[0].Link = v.buildLink(build).Path
	return cell
}

// momentCell is a seenCell with the time of day.
func (v *View) momentCell(build history.BuildID) table.Cell {
	cell := v.seenCell(build)
	if build != history.NoBuild {
		cell.Spans[0].Text = moment(v.Build(build).Time())
	}
	return cell
}

// trendWeeks is how many weeks a sparkline shows.
const trendWeeks = 12

// trendCell is a sparkline of the last of these weeks.
func trendCell(weeks []*report.Week, top float64, rateIn func(*report.Week) stats.Rate) table.Cell {
	points := transform(last(weeks, trendWeeks), func(week *report.Week) chart.Point {
		return pointOf(rateIn(week), week.InProgress)
	})
	words := transform(points, func(point chart.Point) string {
		if !point.Known {
			return "no runs"
		}
		return plain.Percent(point.Rate)
	})
	return table.Of(smallSpan(chart.Sparkline(points, top, "By week: "+listed(words, len(words)))))
}

func smallSpan(small chart.Small) table.Span {
	return table.Span{Text: small.Text, SVG: small.SVG, Name: true}
}

func pointOf(rate stats.Rate, partial bool) chart.Point {
	low, high := rate.Interval()
	if rate.Runs == 0 {
		return chart.Point{}
	}
	return chart.Point{Rate: rate.Value(), Low: low, High: high, Known: true, Partial: partial}
}
