package verdict

import (
	"cmp"
	"slices"

	"flakeboard/internal/history"
)

// A try build tests a change that has not landed, such as a pull request. The change itself may have broken the test,
// so a failure there is flaky only if one of these holds:
//
//   - The test passed on the same code (triage).
//   - The test flakes in the same way on a main line.
//   - The same failure comes and goes in several unrelated changes.
//
// A change can also bring a flake of its own. Such a failure is flaky, but it counts in no rate and no status.

// judgeUnlanded decides a test's failures in try builds, with first <= index < end. Its other failures must be decided.
func (c *classifier) judgeUnlanded(first, end int32) {
	v := c.verdicts
	groups := map[history.SignatureID][]int32{}
	for i := first; i < end; i++ {
		if v.Try.Test(uint(c.buildOf(i))) {
			groups[c.Failures[i].Signature] = nil
		}
	}
	for i := first; i < end && len(groups) > 0; i++ {
		if group, inTry := groups[c.Failures[i].Signature]; inTry {
			groups[c.Failures[i].Signature] = append(group, i)
		}
	}
	if len(groups) == 0 {
		return
	}
	repeated := c.repeatedInTheirChange(first, end)
	for _, failures := range groups {
		c.judgeAlike(failures, repeated)
	}
}

// judgeAlike decides the try failures among a test's failures with one signature.
func (c *classifier) judgeAlike(failures []int32, repeated map[int32]bool) {
	v := c.verdicts
	var confirmed, candidates []int32
	var brokenOnMain []int64
	mainFlakes, ownBreaks := 0, 0
	for _, i := range failures {
		switch inTry := v.Try.Test(uint(c.buildOf(i))); {
		case !inTry && v.Of(int(i)) == Regression:
			brokenOnMain = append(brokenOnMain, c.Builds[c.buildOf(i)].Start)
		case !inTry && v.Confirmed(int(i)):
			mainFlakes += 2 // One confirmed flake is as good as two that were inferred.
		case !inTry && v.Of(int(i)) == Flaky:
			mainFlakes++
		case v.Confirmed(int(i)):
			confirmed = append(confirmed, i)
		case v.decisions[i].kind != unlandedChange:
		case repeated[i]:
			ownBreaks++
		default:
			candidates = append(candidates, i)
		}
	}
	slices.Sort(brokenOnMain)
	candidates = slices.DeleteFunc(candidates, func(i int32) bool { return c.mayBeInherited(i, brokenOnMain) })

	// Some tests are broken by one change after another, as a check of the formatting is.
	seldomRepeats := ownBreaks <= len(confirmed)+len(candidates)
	isInManyChanges := v.Sightings(confirmed) >= minConfirmedChanges ||
		seldomRepeats && v.Sightings(slices.Concat(confirmed, candidates)) >= minUnconfirmedChanges
	for _, i := range candidates {
		if mainFlakes >= 2 {
			v.decisions[i] = decision{kind: likeMainLine, permille: unlandedPermille}
		} else if isInManyChanges {
			v.decisions[i] = decision{kind: inUnrelatedChanges, permille: unlandedPermille}
		}
	}
	for _, i := range confirmed {
		v.ownFlakes.SetTo(uint(i), mainFlakes == 0 && !isInManyChanges)
	}
}

// repeatedInTheirChange finds the try failures whose test also failed on another builder at the same revision, or in
// the builder's previous or next build of the same change. The change has then probably broken the test.
func (c *classifier) repeatedInTheirChange(first, end int32) map[int32]bool {
	byRevision, repeated := map[string][]int32{}, map[int32]bool{}
	isFinal := func(i int32) bool { return c.verdicts.decisions[i].kind == unlandedChange }
	for i := first; i < end; i++ {
		if !isFinal(i) {
			continue
		}
		build := c.buildOf(i)
		if revision := c.Builds[build].Revision; revision != "" {
			byRevision[revision] = append(byRevision[revision], i)
		}
		// Try builds without a change or a branch of their own are unrelated, although they share a branch here.
		if next := follow(c.next, build, c.Tested.Test); next != history.NoBuild && c.verdicts.changeOf(build) == c.verdicts.changeOf(next) {
			if again, failed := c.FailureIn(c.Failures[i].Test, next); failed && isFinal(int32(again)) {
				repeated[i], repeated[int32(again)] = true, true
			}
		}
	}
	for _, failures := range byRevision {
		for _, i := range failures {
			repeated[i] = repeated[i] || len(failures) > 1
		}
	}
	return repeated
}

// mayBeInherited reports whether a try failure may come from a break that the change shares with other code: the main
// line failed that way at about that time, the builder's other builds mostly failed too, or many tests failed at once.
func (c *classifier) mayBeInherited(failure int32, brokenOnMain []int64) bool {
	f := &c.Failures[failure]
	build := &c.Builds[f.Build]
	n, _ := slices.BinarySearch(brokenOnMain, build.Start-staleBaseSeconds)
	if n < len(brokenOnMain) && brokenOnMain[n] <= build.Start+sightingSeconds || build.Counts.Failed >= outageTests {
		return true
	}
	on := &c.Builders[build.Builder]
	runs, failures := 0, 0
	for near := max(on.First, f.Build-nearbyBuilds); near < min(on.End, f.Build+nearbyBuilds+1); near++ {
		if near == f.Build || !c.Ran(f.Test, near) {
			continue
		}
		runs++
		if other, failed := c.FailureIn(f.Test, near); failed && !c.Failures[other].Retried {
			failures++
		}
	}
	return 2*failures >= runs
}

// changeOf names the change that a try build tested.
func (v *Verdicts) changeOf(id history.BuildID) string {
	build := &v.Snapshot.Builds[id]
	if isTrunk := slices.Contains([]string{"", "main", "master", "trunk"}, build.Branch); build.Change == "" && !isTrunk {
		return build.Branch
	}
	return cmp.Or(build.Change, build.Revision, build.Number)
}

// Sightings counts the unrelated changes among some failures in try builds. CI does not say which changes build on
// each other, but a stack of changes is pushed at once. So changes that fail within hours of each other are one sighting.
func (v *Verdicts) Sightings(failures []int32) (sightings int) {
	startOf := func(i int32) int64 { return v.Order.Starts[v.Snapshot.Failures[i].Build] }
	seen, last := map[string]bool{}, int64(history.Beginning)
	for _, i := range slices.SortedFunc(slices.Values(failures), func(a, b int32) int { return cmp.Compare(startOf(a), startOf(b)) }) {
		change, isLater := v.changeOf(v.Snapshot.Failures[i].Build), startOf(i) >= last+sightingSeconds
		if isLater && !seen[change] {
			sightings++
		}
		if seen[change] = true; isLater {
			last = startOf(i)
		}
	}
	return sightings
}

// Counts reports whether a failure is a flake that counts in rates and statuses. A flake that only one change has
// had does not count.
func (v *Verdicts) Counts(failure int) bool {
	return v.Of(failure) == Flaky && !v.IsOfOneChange(failure)
}

// IsOfOneChange reports whether a failure is a flake that only one unlanded change has had.
func (v *Verdicts) IsOfOneChange(failure int) bool { return v.ownFlakes.Test(uint(failure)) }
