package view

import (
	"cmp"
	"fmt"

	"flakeboard/internal/analysis/state"
	"flakeboard/internal/report"
	"flakeboard/internal/site/chart"
	"flakeboard/internal/text/plain"
)

// Badge returns the SVG badge of a test, a place or an issue. Without a subject, the page has moved.
func (v *View) Badge(s Subject) []byte {
	var label, message string
	var tone chart.Tone
	switch {
	case s.test != nil:
		label = cmp.Or(when(len(s.test.Causes) > 0 && s.test.Status != state.Broken, "flaky test"), "test")
		message, tone = v.testBadge(s.test)
	case s.issue != nil:
		label = sentences("issue", when(s.issue.Number > 0, "#%d", s.issue.Number))
		message, tone = issueBadge(s.issue)
	case s.place() != nil:
		label = "builds hit by flakes"
		message, tone = v.placeBadge(s.place())
	default:
		label, message, tone = "flakeboard", "this page has moved", chart.Undecided
	}
	return chart.Badge(label+when(v.Site.Simulated, " (simulated)"), message, tone)
}

func (v *View) testBadge(t *report.Test) (string, chart.Tone) {
	tone := badgeTone(statusLabel(t.Status))
	switch {
	case t.Status == state.Fixed || t.Status == state.Disabled || t.Status == state.Broken:
		return t.Status.String(), tone
	case t.Flaky > 0:
		return fmt.Sprintf("%s, %s, %s", t.Status, Rate(t.Headline.Rate), days(t.Headline.From, t.Headline.To)), tone
	case t.Try.Flaky > 0:
		return Rate(t.Try).String() + " in try builds", chart.Flaky
	case t.Runs > 0:
		return "no flake in " + plain.Count(t.Runs, "run"), chart.Undecided
	}
	return "no runs on record", chart.Undecided
}

func issueBadge(i *report.Issue) (string, chart.Tone) {
	switch {
	case i.Answer == report.AnswerHeld:
		return "fix held", chart.Good
	case i.Answer > report.AnswerNeverSeen && i.Answer != report.AnswerUnmeasured:
		return i.Answer.String(), badgeTone(answerLabel(i.Answer))
	case closingOf(i) != "":
		return "closed, " + closingOf(i), chart.Undecided
	case !i.Flaky:
		return "not a flake", chart.Undecided
	}
	return "flake, " + cmp.Or(stateName(i), "reported"), chart.Flaky
}

func (v *View) placeBadge(p *report.Place) (string, chart.Tone) {
	weeks := v.Recent()
	recent := p.In(weeks).Rate
	tone := chart.Flaky
	switch {
	case recent.Runs == 0:
		tone = chart.Undecided
	case recent.Flaky == 0:
		tone = chart.Good
	}
	return Rate(recent).String() + ", " + days(v.Covered(weeks)), tone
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
