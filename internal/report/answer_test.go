package report

import (
	"testing"

	"flakeboard/internal/analysis/trend"
)

func TestEveryStateOfAnIssueAndItsFlakeHasItsAnswer(t *testing.T) {
	for _, c := range []struct {
		state        FlakeState
		fix          trend.Outcome
		open, closed string
	}{
		{NoRuns, trend.OutcomeUnknown, "no runs", "not seen"},
		{NoFlakes, trend.OutcomeUnknown, "not seen", "not seen"},
		{Flaking, trend.OutcomeTooEarly, "still flaky", "too early"},
		{Flaking, trend.OutcomeStillFailing, "still flaky", "still failing"},
		{Flaking, trend.OutcomeMasked, "still flaky", "masked"},
		{Stopped, trend.OutcomeHeld, "gone quiet", "held"},
		{Stopped, trend.OutcomeTooEarly, "gone quiet", "too early"},
		{Stopped, trend.OutcomeStillFailing, "gone quiet", "still failing"},
		{Disabled, trend.OutcomeHeld, "disabled", "disabled"},
		{Disabled, trend.OutcomeStillFailing, "disabled", "disabled"},
		{Disabled, trend.OutcomeDisabled, "disabled", "disabled"},
		{Broken, trend.OutcomeUnknown, "broken", "broken"},
		{Broken, trend.OutcomeHeld, "broken", "broken"},
		{Broken, trend.OutcomeStillFailing, "broken", "broken"},
	} {
		wants := map[IssueKind]string{StillOpen: c.open, ClosedAsFixed: c.closed}
		for kind := NotAFlake; kind <= ClosedBeforeHistory; kind++ {
			if got := answerFor(kind, c.state, c.fix).String(); got != wants[kind] {
				t.Errorf("issue %d, flake %d, fix %v: got %q, want %q", kind, c.state, c.fix, got, wants[kind])
			}
		}
	}
}
