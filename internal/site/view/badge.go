package view

import (
	"flakeboard/internal/site/chart"
)

// Badge returns a subject's badge as SVG. If the subject is nil, the badge says that the page has moved.
func (v *View) Badge(s Subject) []byte {
	label, message, tone := "flakeboard", "this page has moved", chart.Undecided
	if badged, ok := s.(badgeSubject); ok {
		label, message, tone = badged.badge(v)
	}
	return chart.Badge(label+when(v.Site.Simulated, " (simulated)"), message, tone)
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
