package state

import (
	"math"
	"slices"

	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

// Streak is failures of one test in a row, on one builder and one branch. Only a pass ends a streak.
type Streak struct {
	Test    history.TestID
	Builder history.BuilderID
	// First and Last are the builds of the first and the last failure. Pass ended the streak, or is history.NoBuild.
	First, Last, Pass history.BuildID
	// Length counts the failures.
	Length int32
	// Signature is that of the last failure. Cause is set if the test also flakes with that signature on this builder.
	Signature history.SignatureID
	Cause     CauseID
	// Verdict is Regression if any failure is a regression, and otherwise the verdict on the last failure.
	Verdict verdict.Verdict
	// SideBranch marks a branch that is not a main line. Its failures get no verdicts.
	SideBranch bool
	// Stale marks a streak that has not ended, although its builder has stopped running the test or has gone silent.
	Stale bool
	// Regression is set if Verdict is Regression, unless a [[verdict]] table gave that verdict outside a main line.
	Regression *verdict.RegressionRecord
}

// Caution says how much evidence IsBroken needs.
type Caution uint8

const (
	// Proven needs the verdict "regression". Pages and exports use it.
	Proven Caution = iota
	// Suspected also accepts failures that still wait for a verdict. A gate uses it, because it must stop when in doubt.
	Suspected
)

// IsBroken decides whether a streak means that the test is broken now. A stale break is still a break.
func (k *Streak) IsBroken(caution Caution) bool {
	switch {
	case k.Pass != history.NoBuild:
		return false
	case k.Verdict == verdict.Regression:
		return true
	case caution == Proven:
		return false
	case k.SideBranch:
		return k.Length >= sideBranchStreak
	}
	return k.Verdict == verdict.Undecided
}

// Onset is the window in which the streak's regression began. Without a regression, only its first failure is known.
func (k *Streak) Onset() trend.Window {
	if k.Regression == nil {
		return trend.Window{After: history.NoBuild, By: k.First}
	}
	return trend.Window{After: k.Regression.LastGood, By: k.Regression.FirstBad}
}

// WasBroken is IsBroken(Proven) at an earlier time, in Unix seconds.
func (s *State) WasBroken(k *Streak, time int64) bool {
	return k.Verdict == verdict.Regression && s.Order.Starts[k.First] <= time &&
		(k.Pass == history.NoBuild || time < s.Order.Starts[k.Pass])
}

// findStreaks goes through a test's failures on one builder, with first <= index < end.
func (s *State) findStreaks(record *Record, first, end int) (streaks []Streak) {
	// open holds, for each branch, the index of its latest streak.
	open := map[string]int{}
	for i := first; i < end; i++ {
		failure := &s.Snapshot.Failures[i]
		build := &s.Snapshot.Builds[failure.Build]
		// A change that has not landed breaks nothing, and an outage says nothing about the test.
		if failure.Retried || build.Change != "" || s.Of(i) == verdict.Infra {
			continue
		}
		n, found := open[build.Branch]
		if !found || streaks[n].Pass != history.NoBuild && streaks[n].Pass < failure.Build {
			n = len(streaks)
			open[build.Branch] = n
			streaks = append(streaks, Streak{
				Test: record.Test, Builder: record.Builder, First: failure.Build, Pass: s.nextPass(record.Test, failure.Build),
				SideBranch: build.Try && s.OverruleOf(i) == nil,
			})
		}
		s.extend(&streaks[n], i)
	}
	streaks = slices.DeleteFunc(streaks, func(k Streak) bool {
		return k.Pass != history.NoBuild && k.Verdict != verdict.Regression
	})
	for i := range streaks {
		k := &streaks[i]
		k.Cause = s.causeWith(record, k.Signature)
		k.Stale = k.Pass == history.NoBuild && s.IsSilentSince(k.Last, s.Snapshot.End.Unix())
	}
	return streaks
}

func (s *State) extend(k *Streak, failure int) {
	f := &s.Snapshot.Failures[failure]
	if regression := s.RegressionOf(failure); regression != nil && k.Regression == nil {
		k.First, k.Length, k.Regression = f.Build, 0, regression
	}
	if k.Verdict = s.Of(failure); k.Regression != nil {
		k.Verdict = verdict.Regression
	}
	k.Last, k.Signature = f.Build, f.Signature
	k.Length++
}

// causeWith returns the cause of the record's flakes that have a signature, or NoCause.
func (s *State) causeWith(record *Record, signature history.SignatureID) CauseID {
	hasSignature := func(i int32) bool { return s.Snapshot.Failures[i].Signature == signature }
	for _, flake := range record.Flakes {
		if slices.ContainsFunc(flake.Failures, hasSignature) {
			return flake.Cause
		}
	}
	return NoCause
}

// nextPass returns the first pass of a test after a failed build, on the same builder and branch, or history.NoBuild.
func (s *State) nextPass(test history.TestID, failed history.BuildID) history.BuildID {
	for build := s.nextOnBranch[failed]; build != history.NoBuild; build = s.nextOnBranch[build] {
		failure, hasFailed := s.Snapshot.FailureIn(test, build)
		passed := hasFailed && s.Snapshot.Failures[failure].Retried || !hasFailed && s.Snapshot.Ran(test, build)
		if passed && !s.isOlderCode(build, failed) {
			return build
		}
		if !hasFailed && !s.Snapshot.MayRunFrom(test, build) {
			break // Otherwise each test that is gone would walk through all the later builds.
		}
	}
	return history.NoBuild
}

// isOlderCode reports whether a build that started later tested older code, so that its pass repairs nothing.
// Someone may have rebuilt an old commit. Or an old build has a wrong date, and so seems to be the newest.
func (s *State) isOlderCode(later, failed history.BuildID) bool {
	a, b := &s.Snapshot.Builds[later], &s.Snapshot.Builds[failed]
	if a.Source != b.Source {
		return false
	}
	if a.Position != 0 && b.Position != 0 {
		return a.Position < b.Position
	}
	return s.nextOnBranch[later] == history.NoBuild && history.NumberIsLower(a.Number, b.Number)
}

// linkBranches gives each build of landed code the next such build of the same builder and branch.
func linkBranches(s *history.Snapshot) []history.BuildID {
	next := make([]history.BuildID, len(s.Builds))
	for _, builder := range s.Builders {
		following := map[string]history.BuildID{}
		for id := builder.End - 1; id >= builder.First; id-- {
			build := &s.Builds[id]
			next[id] = history.NoBuild
			if later, found := following[build.Branch]; found {
				next[id] = later
			}
			if build.Change == "" {
				following[build.Branch] = id
			}
		}
	}
	return next
}

// IsSilentSince reports whether the time from a build until now is much longer than its builder usually pauses.
func (s *State) IsSilentSince(build history.BuildID, now int64) bool {
	last := &s.Snapshot.Builds[build]
	longestPause := int64(last.Seconds)
	for id := max(s.Snapshot.Builders[last.Builder].First, build-pauseBuilds+1); id < build; id++ {
		longestPause = max(longestPause, s.Order.Starts[id+1]-s.Order.Starts[id])
	}
	return now-last.Start-int64(last.Seconds) > max(leastSilence, 2*longestPause)
}

// IsSilent reports whether a builder has stopped reporting.
func (s *State) IsSilent(builder history.BuilderID) bool {
	return s.IsSilentSince(s.Snapshot.Builders[builder].End-1, s.Snapshot.End.Unix())
}

// never is a time after every build.
const never = math.MaxInt64
