package verdict

import (
	"slices"

	"flakeboard/internal/history"
)

// setConfirmedApart makes a confirmed episode of each failure that a pass at the same revision shows to be a flake.
func (t *testRuns) setConfirmedApart(episodes []episode) []episode {
	result := make([]episode, 0, len(episodes))
	for _, e := range episodes {
		if !t.isConfirmed(&e) {
			result = append(result, e)
			continue
		}
		for i, failure := range e.failures {
			before, after := t.passesAround(t.buildOf(failure))
			single := t.newEpisode(before, e.failures[i:i+1:i+1], after)
			single.confirmed = true
			result = append(result, single)
		}
	}
	return result
}

// isConfirmed reports whether passes at the same revision prove that an episode is a flake.
//
// Such a pass proves nothing by itself, because a dependency can break a test while the revision stays the same. So
// the test must have passed again afterwards. A single failure is then confirmed. Several failures are confirmed only
// if they are few, and a rebuild passed so soon that nothing else is likely to have changed.
func (t *testRuns) isConfirmed(e *episode) bool {
	if len(e.failures) == 1 {
		return e.after != history.NoBuild && (t.sameRevision(e.first, e.after) || t.sameRevision(e.first, e.before))
	}
	if !t.sameRevision(e.first, e.last) {
		return false
	}
	builders := len(t.buildersOf(e.failures))
	areFew := builders == len(e.failures) || builders == 1 && len(e.failures) < minUnconfirmable
	return areFew && !slices.ContainsFunc(e.failures, func(failure int32) bool {
		build := t.buildOf(failure)
		_, after := t.passesAround(build)
		return !t.sameRevision(build, after) ||
			t.Builds[after].Start-t.Builds[build].Start-int64(t.Builds[build].Seconds) > quickRebuildSeconds
	})
}

// confirm decides a failure that passed at the same revision, just after or before a span.
func (c *classifier) confirm(failure int32, s span) {
	pass := s.after
	if !c.sameRevision(c.buildOf(failure), pass) {
		pass = s.before
	}
	c.verdicts.decisions[failure] = decision{kind: passedOnRebuild, index: int32(pass)}
}
