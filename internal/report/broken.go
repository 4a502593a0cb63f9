package report

import (
	"slices"
	"time"

	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

// isBroken is the one definition of "still broken": by the moment, the regression had begun, no
// pass had followed it, and one of its builders was still building and still running the test.
func (r *Runs) isBroken(regression *verdict.RegressionRecord, moment time.Time) bool {
	if !r.report.isOpen(regression, moment) {
		return false
	}
	if r.report.StartOf(regression.LastBad) > moment.Unix() {
		return true
	}
	return slices.ContainsFunc(regression.Builders, func(builder history.BuilderID) bool {
		_, dropped := r.runs.DroppedFrom(builder, moment.Unix())
		return !dropped && !r.report.isSilent(builder, moment)
	})
}

func (r *Report) isOpen(regression *verdict.RegressionRecord, moment time.Time) bool {
	return r.StartOf(regression.FirstBad) <= moment.Unix() &&
		(!regression.Ended() || r.StartOf(regression.FirstGood) > moment.Unix())
}

// BrokenAt returns the regressions in which the test was still broken at a moment, newest first.
func (r *Runs) BrokenAt(moment time.Time) []*verdict.RegressionRecord {
	var broken []*verdict.RegressionRecord
	for _, regression := range r.regressions {
		if r.isBroken(regression, moment) {
			broken = append(broken, regression)
		}
	}
	return broken
}

// brokenOn returns the newest of them on any of these builders, or nil.
func (r *Runs) brokenOn(builders []*Builder, moment time.Time) *verdict.RegressionRecord {
	for _, regression := range r.BrokenAt(moment) {
		if slices.ContainsFunc(builders, func(b *Builder) bool { return slices.Contains(regression.Builders, b.ID) }) {
			return regression
		}
	}
	return nil
}

// addBroken lists in each week the regressions in which some test was still broken at its end.
func (r *Report) addBroken(regressions []verdict.RegressionRecord) {
	for i := range slices.Backward(regressions) {
		regression := &regressions[i]
		for _, w := range r.Weeks[r.WeekOf(regression.FirstBad).Index:] {
			end := r.lastMoment(w)
			isBroken := func(test history.TestID) bool { return r.RunsOf(test).isBroken(regression, end) }
			if !r.isOpen(regression, end) || !slices.ContainsFunc(regression.Tests, isBroken) {
				break
			}
			w.Broken = append(w.Broken, *regression)
		}
	}
}
