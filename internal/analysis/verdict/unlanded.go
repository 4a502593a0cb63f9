package verdict

import (
	"cmp"
	"slices"

	"flakeboard/internal/analysis/signature"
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
	for _, failures := range groups {
		c.judgeAlike(c.sortAlike(failures))
	}
}

// alike is a test's failures with one signature, sorted by what is known of each.
type alike struct {
	// confirmedOnMain and inferredOnMain are the flakes of the main lines.
	confirmedOnMain, inferredOnMain []int32
	// brokenOnMain holds the start times of the regressions' builds.
	brokenOnMain []int64
	// confirmed try failures passed on the same code. Those that did not are lone, or repeated within their change.
	confirmed, lone, repeated []int32
}

func (c *classifier) sortAlike(failures []int32) (a alike) {
	v := c.verdicts
	builders := c.buildersOf(failures)
	for _, i := range failures {
		switch inTry := v.Try.Test(uint(c.buildOf(i))); {
		case !inTry && v.Of(int(i)) == Regression:
			a.brokenOnMain = append(a.brokenOnMain, c.Builds[c.buildOf(i)].Start)
		case !inTry && v.Confirmed(int(i)):
			a.confirmedOnMain = append(a.confirmedOnMain, i)
		case !inTry && v.Of(int(i)) == Flaky:
			a.inferredOnMain = append(a.inferredOnMain, i)
		case v.Confirmed(int(i)):
			a.confirmed = append(a.confirmed, i)
		case v.decisions[i].kind != unlandedChange:
		case c.isRepeatedInItsChange(i, builders):
			a.repeated = append(a.repeated, i)
		default:
			a.lone = append(a.lone, i)
		}
	}
	return a
}

// judgeAlike decides the try failures among a test's failures with one signature.
func (c *classifier) judgeAlike(a alike) {
	v := c.verdicts
	isOftenConfirmed := v.Sightings(a.confirmed) >= minConfirmedChanges
	if !isOftenConfirmed && c.changesShowABreak(&a) {
		for _, i := range a.inferredOnMain {
			v.decisions[i].kind, a.brokenOnMain = sharedWithChanges, append(a.brokenOnMain, c.Builds[c.buildOf(i)].Start)
		}
		a.inferredOnMain = nil
	}
	slices.Sort(a.brokenOnMain)
	a.lone = slices.DeleteFunc(a.lone, func(i int32) bool { return c.mayBeInherited(i, a.brokenOnMain) })

	// One confirmed flake is as good as two that were inferred.
	flakesOnMain := len(a.confirmedOnMain) > 0 || len(a.inferredOnMain) >= 2
	// Some tests are broken by one change after another, as a check of the formatting is.
	seldomRepeats := len(a.repeated) <= len(a.confirmed)+len(a.lone)
	recurring := c.recurringErrors(slices.Concat(a.confirmed, a.lone))
	isInManyChanges := isOftenConfirmed || seldomRepeats && len(recurring) > 0
	for _, i := range slices.Concat(a.confirmedOnMain, a.inferredOnMain, a.confirmed) {
		recurring[c.errorOf(i)] = true
	}
	for _, i := range a.lone {
		switch {
		case signature.Varies(c.Signatures[c.Failures[i].Signature].Title) && !recurring[c.errorOf(i)]:
			// The signature holds all the test's rare errors, so sharing it shows nothing.
		case flakesOnMain:
			v.decisions[i] = decision{kind: likeMainLine, permille: unlandedPermille}
		case isInManyChanges:
			v.decisions[i] = decision{kind: inUnrelatedChanges, permille: unlandedPermille}
		}
	}
	for _, i := range a.confirmed {
		v.ownFlakes.SetTo(uint(i), len(a.confirmedOnMain)+len(a.inferredOnMain) == 0 && !isInManyChanges)
	}
}

// errorOf is the key that a failure had before similar errors were joined into its signature.
func (c *classifier) errorOf(failure int32) string {
	return c.Variants[c.Failures[failure].Variant].Key
}

// recurringErrors returns the errors that many unrelated changes have had. Similar errors are not enough, because the
// mistakes of different changes are often similar, such as "object has no attribute X".
func (c *classifier) recurringErrors(failures []int32) map[string]bool {
	byError, recurring := map[string][]int32{}, map[string]bool{}
	for _, i := range failures {
		byError[c.errorOf(i)] = append(byError[c.errorOf(i)], i)
	}
	for key, same := range byError {
		if c.verdicts.Sightings(same) >= minUnconfirmedChanges {
			recurring[key] = true
		}
	}
	return recurring
}

// changesShowABreak reports whether a few lone failures on a main line were probably breaks. A nightly build sees a
// short break only once, but several changes fail with it too. They fail that way at hardly any other time.
func (c *classifier) changesShowABreak(a *alike) bool {
	if len(a.inferredOnMain) == 0 || len(a.confirmedOnMain) > 0 || c.verdicts.Sightings(a.inferredOnMain) > minRepeats {
		return false
	}
	all, near, changes := slices.Concat(a.lone, a.repeated), 0, map[string]bool{}
	for _, i := range all {
		start := c.Builds[c.buildOf(i)].Start
		if slices.ContainsFunc(a.inferredOnMain, func(onMain int32) bool {
			later := start - c.Builds[c.buildOf(onMain)].Start
			return -nightSeconds <= later && later <= staleBaseSeconds
		}) {
			near++
			changes[c.verdicts.changeOf(c.buildOf(i))] = true
		}
	}
	return len(changes) >= 2 && float64(near) >= inheritedShare*float64(len(all)+len(a.confirmed))
}

// isRepeatedInItsChange reports whether the change has probably broken the test: the test failed again in a rerun of the
// job, in the builder's previous or next build of the change, or on all the other builders that have had its error.
func (c *classifier) isRepeatedInItsChange(failure int32, builders []history.BuilderID) bool {
	f := &c.Failures[failure]
	failedIn := func(build history.BuildID) bool {
		other, failed := c.FailureIn(f.Test, build)
		return failed && c.verdicts.decisions[other].isUnconfirmedInTry()
	}
	for _, links := range [][]history.BuildID{c.previous, c.next} {
		// Try builds without a change or a branch of their own are unrelated, although they share a branch here.
		near := follow(links, f.Build, c.Tested.Test)
		if near != history.NoBuild && c.verdicts.changeOf(near) == c.verdicts.changeOf(f.Build) && failedIn(near) {
			return true
		}
	}
	failedElsewhere, passedElsewhere := false, false
	for _, other := range c.tryBuilds[c.Builds[f.Build].Revision] {
		switch {
		case other == f.Build:
		case failedIn(other):
			failedElsewhere = true
		case slices.Contains(builders, c.builderOf(other)) && c.Ran(f.Test, other):
			passedElsewhere = true
		}
	}
	return f.FailedAgain > 0 || failedElsewhere && !passedElsewhere
}

// isUnconfirmedInTry holds before and after judgeAlike, so the order of a test's signatures does not matter.
func (d decision) isUnconfirmedInTry() bool {
	return d.kind == unlandedChange || d.kind == likeMainLine || d.kind == inUnrelatedChanges
}

// tryBuildsByRevision leaves out the builds that name no revision.
func tryBuildsByRevision(s *history.Snapshot) map[string][]history.BuildID {
	builds := map[string][]history.BuildID{}
	for id := range s.Builds {
		if build := &s.Builds[id]; build.Try && build.Revision != "" {
			builds[build.Revision] = append(builds[build.Revision], history.BuildID(id))
		}
	}
	return builds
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
