package view

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/report"
	"flakeboard/internal/site/chart"
	"flakeboard/internal/site/table"
	"flakeboard/internal/text/plain"
)

// This file shows the lead figure (report/lead.go), and says whether it got better or worse.

func (v *View) leadTitle() string {
	return cmp.Or(when(v.LeadsWithFailures, "Flaky failures per build"), "Builds turned red by flakes")
}

func shareOf(s stats.Sample) stats.Rate { return stats.Rate{Flaky: s.Sum, Runs: s.Builds} }

// leadValue is like "5.1%" or "3.2".
func (v *View) leadValue(s stats.Sample) string {
	switch mean := s.Mean(); {
	case !v.LeadsWithFailures:
		return plain.Percent(mean)
	case mean > 0 && mean < 1:
		return strconv.FormatFloat(max(mean, 0.01), 'f', 2, 64)
	default:
		return strconv.FormatFloat(mean, 'f', 1, 64)
	}
}

// leadCounts is like "20 of 390 builds" or "1,200 in 375 builds".
func (v *View) leadCounts(s stats.Sample) string {
	return plain.Number(s.Sum) + cmp.Or(when(v.LeadsWithFailures, " in "), " of ") + plain.Count(s.Builds, "build")
}

func (v *View) leadText(s stats.Sample) string { return v.leadValue(s) + " (" + v.leadCounts(s) + ")" }

// leadSentence is like "Builds turned red by flakes: 5.1% (20 of 390 builds)."
func (v *View) leadSentence(s stats.Sample) string {
	if s.Builds == 0 {
		return "No build finished its tests."
	}
	return v.leadTitle() + ": " + v.leadText(s) + "."
}

func (v *View) leadCell(s stats.Sample) table.Cell {
	if s.Builds == 0 {
		return table.Text(nothing)
	}
	return table.Text(v.leadValue(s)).Over(v.leadCounts(s)).SortedBy(s.Mean())
}

func (v *View) leadPoint(s stats.Sample, partial bool) chart.Point {
	if !v.LeadsWithFailures || s.Builds == 0 {
		return pointOf(shareOf(s), partial)
	}
	low, high := s.Interval()
	return chart.Point{Rate: s.Mean(), Low: low, High: high, Known: true, Partial: partial}
}

// The four answers to "Is it getting better?".
const (
	better   = "Better"
	worse    = "Worse"
	noChange = "No clear change"
	tooFew   = "Too few builds to tell"
)

// answerTo gives no credit for a drop that came from skipping tests.
func answerTo(c report.Comparison) string {
	switch skipping := c.Skipping(); {
	case c.Direction == report.Incomparable:
		return tooFew
	case c.Direction == report.Up, skipping == report.SkippingHidRise:
		return worse
	case c.Direction == report.Level, skipping != report.SkippingNoPart && c.LikeTests.Direction != report.Down:
		return noChange
	}
	return better
}

// changeCell is the answer as a label.
func changeCell(c report.Comparison) table.Cell {
	answer := answerTo(c)
	label := cmp.Or(when(answer == better, labelGood), when(answer == worse, labelBad), labelPlain)
	if answer == tooFew {
		return table.Text(nothing)
	}
	return labelCell(strings.ToLower(answer), label).Over(when(c.Skipping() != report.SkippingNoPart, "flaky tests were skipped"))
}

// changeSentences give the evidence for an answer. They follow the leadSentence of the later period.
// earlier names the other period, such as "The week before".
func (v *View) changeSentences(c report.Comparison, earlier string) string {
	var change string
	switch {
	case c.Builders == 0:
		return "There are no earlier builds on the same builders to compare with."
	case c.Direction == report.Incomparable:
		return fmt.Sprintf("The builders that ran in both periods had %s before, and %d now. A comparison needs %d in each period.",
			plain.Count(c.Last.Builds, "build"), c.This.Builds, report.BuildsToLevel)
	case c.LeftOut > 0:
		change = fmt.Sprintf("On the %s that ran in both periods, it went from %s to %s.",
			plain.Count(c.Builders, "builder"), v.leadText(c.Last), v.leadText(c.This))
	default:
		change = earlier + ": " + v.leadText(c.Last) + "."
	}
	rise := c.This.Mean() - c.Last.Mean()
	isAtOdds := c.Direction == report.Up && rise <= 0 || c.Direction == report.Down && rise >= 0
	return sentences(change,
		when(isAtOdds, "The totals mislead, because the mix of builders changed. The answer compares each builder with itself."),
		when(c.Skipping() != report.SkippingNoPart, "Skipping %s lowered this figure. For the other tests, it went from %s to %s.",
			plain.Count(c.Skipped, "flaky test"), v.leadValue(c.LikeTests.Last), v.leadValue(c.LikeTests.This)))
}

// weekChange compares a week with the week before, on some builders.
func (v *View) weekChange(builders []*report.Builder, week int) string {
	return v.changeSentences(v.Compare(builders, week), "The week before")
}
