package view

import (
	"cmp"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/report"
	"flakeboard/internal/site/chart"
)

// Badge returns the SVG badge of a test, a place or an issue, and nil for any other subject.
func (v *View) Badge(s Subject) []byte {
	var label, message string
	var tone chart.Tone
	switch {
	case s.test != nil:
		label = "flaky test"
		message, tone = v.testBadge(s.test)
	case s.issue != nil:
		label = sentences("issue", when(s.issue.Number > 0, "#%d", s.issue.Number))
		message, tone = issueBadge(s.issue)
	case s.place() != nil:
		label = "builds hit by flakes"
		message, tone = v.placeBadge(s.place())
	default:
		return nil
	}
	return chart.Badge(label+when(v.Site.Simulated, " (simulated)"), message, tone)
}

func (v *View) testBadge(t *report.Test) (string, chart.Tone) {
	tone := badgeTone(statusLabel(t.Status))
	switch {
	case t.Status == trend.StatusFixed || t.Status == trend.StatusDisabled || t.Status == trend.StatusBroken:
		return t.Status.String(), tone
	case t.Flaky > 0:
		recent := Rate(v.RunsOf(t.ID).LastDays(30, t.FlakyBuilders()...).Rate)
		return t.Status.String() + ", " + recent.String() + " in 30 days", tone
	case t.Try.Flaky > 0:
		return Rate(t.Try).String() + " in try builds", chart.Flaky
	case t.Runs > 0:
		return Rate(t.Rate).String(), chart.Undecided
	}
	return "no runs on record", chart.Undecided
}

func issueBadge(i *report.Issue) (string, chart.Tone) {
	switch {
	case i.Fix.Outcome == trend.OutcomeHeld:
		return "fix held", chart.Good
	case i.Fix.Outcome != trend.OutcomeUnknown:
		return i.Fix.Outcome.String(), badgeTone(fixLabel(i.Fix.Outcome))
	case !i.Flaky:
		return "not a flake", chart.Undecided
	}
	return "flake, " + cmp.Or(stateName(i), "reported"), chart.Flaky
}

func (v *View) placeBadge(p *report.Place) (string, chart.Tone) {
	var recent stats.Rate
	for _, week := range last(p.Weeks, report.RecentWeeks) {
		recent = recent.Plus(week.Rate)
	}
	tone := chart.Flaky
	switch {
	case recent.Runs == 0:
		tone = chart.Undecided
	case recent.Flaky == 0:
		tone = chart.Good
	}
	return Rate(recent).String() + " in 4 weeks", tone
}

func badgeTone(label string) chart.Tone {
	switch label {
	case labelGood:
		return chart.Good
	case labelBad:
		return chart.Regression
	}
	return chart.Flaky
}
