package check

import (
	"maps"
	"slices"

	"flakeboard/internal/analysis/state"
	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// A failure that looks like a flake is excused only if the flake occurs here: on this platform and branch, and now.

// flakesHere answers for a failure that matches a flake. likeness is a sentence on how it matches.
func (q *question) flakesHere(flake *flakeRecord, likeness string) bool {
	builders := slices.Sorted(maps.Keys(flake.Statuses))
	here := slices.DeleteFunc(slices.Clone(builders), func(b history.BuilderID) bool { return !q.isPeer(b) })
	if len(here) == 0 {
		return q.say(NewPlatform, "It has flaked this way on %s, but never on %s", q.platformList(builders), q.name)
	}
	if slices.Contains(here, q.builder) {
		here = []history.BuilderID{q.builder}
	}
	known := slices.IndexFunc(here, func(b history.BuilderID) bool { return state.IsKnown(flake.Evidence, flake.Statuses[b], q.minFlakes) })
	builder, rate := here[max(0, known)], q.record.rateOn(here)
	if on := q.record.on(builder); on != nil && rate.Flaky > 0 {
		q.finding.Flake, q.finding.Issue = q.flakeOn(here, on.Status), on.Issue
	}
	if known < 0 {
		return q.notKnown(flake, builder)
	}
	if q.failsInARow(here) || q.isSpared(flake, rate, builder) || q.isOfOtherBranch(flake) {
		return q.finding.Answer == AlreadyBroken
	}
	if flake.OfMachine && q.fresh.failed == 1 {
		return q.say(KnownFlake, "This error is a fault of the machines of %s. %s", q.platformList(here), likeness)
	}
	if !q.fresh.isPlausible(rate) {
		return q.say(NewWay, "It flakes in %s of runs, which does not explain %d failures in these %d runs",
			plain.Percent(rate.Value()), q.fresh.failed, q.fresh.runs)
	}
	return q.say(KnownFlake, "Its flake rate on %s is %s. %s", q.platformList(here), plain.Rate(rate.Flaky, rate.Runs), likeness)
}

// notKnown says why a flake that has occurred on a builder does not excuse a failure.
func (q *question) notKnown(flake *flakeRecord, builder history.BuilderID) bool {
	switch {
	case flake.Statuses[builder] == state.Fixed:
		q.wasRuledOut = true
		return q.say(NewWay, "It used to flake this way, but that was fixed")
	case flake.Statuses[builder] == state.Broken:
		return q.say(NewWay, "It has flaked this way, but it is broken on %s", q.Builders[builder].Name)
	case flake.Separate == 0:
		return q.say(NewWay, "It has flaked this way in too few unrelated changes. Those changes may have caused the failures")
	}
	return q.say(NewWay, "It has failed like this only %s before. That is too few to call it a known flake", times(flake.Separate))
}

func (q *question) failsInARow(here []history.BuilderID) bool {
	for _, on := range q.record.Builders {
		if on.Streak > 0 && slices.Contains(here, on.Builder) {
			return q.say(AlreadyBroken, "It is flaky, but it failed its last %d runs on %s, so it may be broken", on.Streak, q.Builders[on.Builder].Name)
		}
	}
	return false
}

// isSpared finds a builder that has run the test often enough to show the flake, and never has.
// Without --builder, the tests may have run on such a builder.
func (q *question) isSpared(flake *flakeRecord, rate stats.Rate, flaky history.BuilderID) bool {
	if own := q.record.rateOn([]history.BuilderID{q.builder}); own.Flaky == 0 && own.Differs(rate) {
		q.wasRuledOut = true
		q.say(NewPlatform, "It flakes this way on %s, but it has not flaked in %s on %s",
			q.Builders[flaky].Name, plain.Count(own.Runs, "run"), q.Builders[q.builder].Name)
		return true
	}
	if q.builderName != "" {
		return false
	}
	expected := stats.Rate{Flaky: min(flake.Failures, rate.Flaky), Runs: rate.Runs}
	for _, on := range q.record.Builders {
		if _, hasFlaked := flake.Statuses[on.Builder]; !hasFlaked && (stats.Rate{Runs: on.Rate.Runs}).Differs(expected) {
			q.wasRuledOut, q.finding.needsBuilder = true, true
			q.say(NewPlatform, "It flakes this way on %s, but not on %s. Use --builder to say where the tests ran",
				q.Builders[flaky].Name, q.Builders[on.Builder].Name)
			return true
		}
	}
	return false
}

// isOfOtherBranch finds that the flake has occurred only on other branches, although this one has had its chance.
func (q *question) isOfOtherBranch(flake *flakeRecord) bool {
	// A branch with runs of its own speaks for itself, even if it is not a main line.
	name := q.branch
	for _, on := range q.record.Builders {
		if slices.ContainsFunc(on.Branches, func(b branchRate) bool { return q.branchName != "" && shortBranch(b.Branch) == q.branchName }) {
			name = q.branchName
		}
	}
	isHere := func(branch string) bool { return branch == "" || name == "" || shortBranch(branch) == name }
	if len(flake.Branches) == 0 || slices.ContainsFunc(flake.Branches, isHere) {
		return false
	}
	var here, there stats.Rate
	for _, on := range q.record.Builders {
		_, hasFlaked := flake.Statuses[on.Builder]
		for _, branch := range on.Branches {
			if isHere(branch.Branch) && q.isPeer(on.Builder) {
				here.Runs += branch.Runs
			} else if hasFlaked && slices.Contains(flake.Branches, branch.Branch) {
				there = there.Plus(branch.Rate)
			}
		}
	}
	if !here.Differs(there) {
		return false
	}
	q.wasRuledOut = true
	q.say(NewPlatform, "It flakes this way on the branch %s, but it has not in %s on %s", flake.Branches[0], plain.Count(here.Runs, "run"), name)
	return true
}
