package buildbot

import (
	"bytes"
	"slices"

	"flakeboard/internal/history"
)

// If a script announces its own steps, Buildbot keeps the output twice: whole in the script's step (the parent), and in
// pieces in the announced steps (the children). The parent's copy is a duplicate, not a retry. A two-stage build also
// runs the same tests twice, but its stages do not overlap, and their outputs have different times.

// stepRuns is a step that has been read.
type stepRuns struct {
	scannedStep
	runs []history.Step
}

// encloses reports whether a later step ran within this one.
func (s scannedStep) encloses(later stepRuns) bool {
	return later.StartedAt > 0 && later.StartedAt < s.CompleteAt
}

// onlyRepeatsChildren reports whether a step is certainly the parent of steps that ran tests. Such a step need not be
// read.
func onlyRepeatsChildren(s scannedStep, later []stepRuns) bool {
	var sameEnd, hasRuns, hasFailure bool
	for _, child := range later {
		if s.encloses(child) {
			sameEnd = sameEnd || endsAlike(s, child.scannedStep)
			hasRuns = hasRuns || len(child.runs) > 0
			hasFailure = hasFailure || !child.Passed()
		}
	}
	return sameEnd && hasRuns && (s.Passed() || hasFailure)
}

// withoutDuplicates drops the runs of a parent that its children hold too.
func withoutDuplicates(s scannedStep, runs []history.Step, later []stepRuns) []history.Step {
	var children []history.Step
	// Times are whole seconds, so they can miss a child. In that case, the last child is the step whose output ends
	// like the parent's output.
	isChild := false
	for _, other := range slices.Backward(later) {
		isChild = isChild || s.encloses(other) || len(other.runs) > 0 && endsAlike(s, other.scannedStep)
		if isChild {
			children = append(children, other.runs...)
		}
	}
	return slices.DeleteFunc(runs, func(run history.Step) bool {
		same := slices.IndexFunc(children, func(child history.Step) bool { return sameResults(run, child) })
		if same >= 0 {
			children = slices.Delete(children, same, same+1)
		}
		return same >= 0
	})
}

func sameResults(a, b history.Step) bool {
	sameFailure := func(x, y history.Failure) bool { return x.Test == y.Test && x.Output == y.Output }
	return a.Format == b.Format && a.Counts == b.Counts && a.Coverage.Finished() == b.Coverage.Finished() &&
		slices.EqualFunc(a.Failures, b.Failures, sameFailure)
}

// endsAlike reports whether the last lines that one step printed are among the last of its parent.
func endsAlike(parent, child scannedStep) bool {
	const compared = 16
	if len(parent.logs) == 0 || len(child.logs) == 0 {
		return false
	}
	lines := bytes.Split(bytes.TrimSpace(child.logs[0].output()), []byte("\n"))
	last := bytes.Join(lines[max(0, len(lines)-compared):], []byte("\n"))
	return len(last) > 0 && bytes.Contains(parent.logs[0].output(), last)
}
