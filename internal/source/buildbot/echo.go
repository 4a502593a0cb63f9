package buildbot

import (
	"bytes"
	"slices"

	"flakeboard/internal/history"
)

// A script that announces its own steps has its output kept twice: in its own
// step, the parent, and piece by piece in the later ones. The parent's copy is
// an echo, not a retry. The stages of a two-stage build run the same tests too,
// but one after the other, and with other times in their output.

// stepRuns is a step that has been read.
type stepRuns struct {
	surveyedStep
	runs []history.Step
}

// isEchoOnly reports whether a step is beyond doubt the parent of steps that ran tests, so that it need not be read.
func isEchoOnly(s surveyedStep, later []stepRuns) bool {
	var sameEnd, hasRuns, hasFailure bool
	for _, child := range later {
		if s.encloses(child.step) {
			sameEnd = sameEnd || endsAlike(s, child.surveyedStep)
			hasRuns = hasRuns || len(child.runs) > 0
			hasFailure = hasFailure || !child.passed()
		}
	}
	return sameEnd && hasRuns && (s.passed() || hasFailure)
}

// withoutEchoes drops the runs of a parent that its children hold too.
func withoutEchoes(s surveyedStep, runs []history.Step, later []stepRuns) []history.Step {
	var children []history.Step
	// Times are whole seconds, and do not show every parent. Then its children reach to the one that ends as it does.
	isChild := false
	for _, other := range slices.Backward(later) {
		isChild = isChild || s.encloses(other.step) || len(other.runs) > 0 && endsAlike(s, other.surveyedStep)
		if isChild {
			children = append(children, other.runs...)
		}
	}
	return slices.DeleteFunc(runs, func(run history.Step) bool {
		twin := slices.IndexFunc(children, func(child history.Step) bool { return sameResults(run, child) })
		if twin >= 0 {
			children = slices.Delete(children, twin, twin+1)
		}
		return twin >= 0
	})
}

func sameResults(a, b history.Step) bool {
	return a.Format == b.Format && a.Counts == b.Counts && a.Coverage.Finished() == b.Coverage.Finished() &&
		slices.EqualFunc(a.Failures, b.Failures, func(x, y history.Failure) bool { return x.Test == y.Test && x.Output == y.Output })
}

// endsAlike reports whether the last lines that one step printed are among the last of its parent.
func endsAlike(parent, child surveyedStep) bool {
	const compared = 16
	if len(parent.logs) == 0 || len(child.logs) == 0 {
		return false
	}
	lines := bytes.Split(bytes.TrimSpace(child.logs[0].endOutput()), []byte("\n"))
	last := bytes.Join(lines[max(0, len(lines)-compared):], []byte("\n"))
	return len(last) > 0 && bytes.Contains(parent.logs[0].endOutput(), last)
}
