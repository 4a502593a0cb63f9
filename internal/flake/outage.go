package flake

import (
	"cmp"
	"regexp"
	"slices"

	"flakeboard/internal/history"
)

const (
	// manyTests make an outage, or half of a smaller suite, but never fewer than severalTests.
	manyTests    = 10
	severalTests = 5
	// timesUsual is how far an outage must stand out from a builder's usual number of stray failures.
	timesUsual = 4
	// A test that fails in one build in habitualShare on a builder, in recurrent spells, is no sign of an outage there.
	habitualShare = 5
	// blankOutput stands for all blank signatures, which differ from test to test.
	blankOutput history.SignatureID = -1
)

// machineTrouble matches what operating systems say when a machine runs out of something.
var machineTrouble = regexp.MustCompile(`(?i)no space left|not enough space|disk (is )?full|disk quota|` +
	`read-only file system|input/output error|cannot allocate memory|paging file is too small|too many open files`)

// toll counts one build's failures that no other builder shared, and that are no habit of their tests.
type toll struct {
	confined int32
	// stray ones are not in the builder's neighbouring builds either.
	stray int32
	// symptom is the output of most confined failures, if most agree, by Boyer and Moore's vote.
	symptom history.SignatureID
	lead    int32
	crashes int32
}

func (t *toll) add(symptom history.SignatureID, crash, stray bool) {
	t.confined++
	if stray {
		t.stray++
	}
	if crash {
		t.crashes++
	}
	if t.lead == 0 {
		t.symptom = symptom
	}
	if t.symptom == symptom {
		t.lead++
	} else {
		t.lead--
	}
}

// oneCrash reports whether the tests are related after all: they crash at one place in the code.
func (t *toll) oneCrash() bool { return t.crashes == t.confined && t.lead == t.confined }

// symptom is a signature as tests can share it.
func (f *farm) symptom(signature history.SignatureID) history.SignatureID {
	if f.Signatures[signature].Blank {
		return blankOutput
	}
	return signature
}

// findOutages returns the builds that an outage hit, each with its typical output.
func (f *farm) findOutages() map[history.BuildID]history.SignatureID {
	tolls := make([]toll, len(f.Builds))
	for first, end := range f.eachTest {
		f.addTolls(tolls, first, end)
	}
	outages, known := map[history.BuildID]history.SignatureID{}, map[history.SignatureID]bool{}
	var suspects []history.BuildID
	for _, builder := range f.Builders {
		usual := usualStrays(tolls[builder.First:builder.End])
		for build := builder.First; build < builder.End; build++ {
			t := &tolls[build]
			many := min(manyTests, max(severalTests, cmp.Or(f.Builds[build].Counts.Tests/2, manyTests))) + timesUsual*usual
			switch {
			case t.confined < many:
			case t.stray >= many && !t.oneCrash() && f.outlived(build, tolls):
				outages[build] = t.symptom
				known[t.symptom] = t.symptom != blankOutput && !f.Signatures[t.symptom].Weak && 2*t.lead > t.confined
			case !f.Builds[build].Try:
				suspects = append(suspects, build)
			}
		}
	}
	// The same tests failing again and again, or in the newest build, may as well be a break. It takes more to tell.
	for _, build := range suspects {
		t := &tolls[build]
		worded := t.symptom != blankOutput && machineTrouble.MatchString(f.Signatures[t.symptom].Title)
		if worded || known[t.symptom] && t.stray > 0 || f.wipedOut(build, t) {
			outages[build] = t.symptom
		}
	}
	return outages
}

func usualStrays(tolls []toll) int32 {
	strays := make([]int32, len(tolls))
	for i := range tolls {
		strays[i] = tolls[i].stray
	}
	// A lower quartile, since outages may fill half of a short history.
	median(strays)
	return median(strays[:len(strays)/2])
}

// outlived reports whether a build has shown that the code was not to blame for a mass failure. On a
// main line any build of the same or newer code does; an unlanded change must itself be built again.
func (f *farm) outlived(build history.BuildID, tolls []toll) bool {
	if f.Builds[build].Try {
		again := follow(f.next, build, f.Tested.Test)
		return f.sameCommit(build, again) && tolls[again].confined < severalTests
	}
	for _, step := range []int{1, -1} {
		for rank := int(f.rank[build]) + step; rank >= 0 && rank < len(f.builds); rank += step {
			other := f.builds[rank]
			if f.line[other] != f.line[build] || f.precedes(other, build) {
				break
			}
			if f.Tested.Test(uint(other)) {
				return true
			}
		}
	}
	return false
}

// wipedOut reports whether most of a suite failed on one builder alone, on a farm that has others.
func (f *farm) wipedOut(build history.BuildID, t *toll) bool {
	tests := f.Builds[build].Counts.Tests
	return len(f.Builders) > 1 && tests > 0 && 2*t.confined > tests && t.stray < t.confined && !t.oneCrash()
}

// addTolls adds one test's failures to the tolls of their builds.
func (f *farm) addTolls(tolls []toll, first, end int32) {
	var failures []int32
	habits := map[history.BuilderID]struct{ failures, spells int32 }{}
	for i := first; i < end; i++ {
		if f.Failures[i].Retried {
			continue
		}
		failures = append(failures, i)
		habit := habits[f.builderOf(f.buildOf(i))]
		habit.failures++
		if i == first || f.buildOf(i-1) != f.buildOf(i)-1 {
			habit.spells++
		}
		habits[f.builderOf(f.buildOf(i))] = habit
	}
	slices.SortFunc(failures, f.byCommit)
	for at, i := range failures {
		build := f.buildOf(i)
		builder, habit := &f.Builders[f.builderOf(build)], habits[f.builderOf(build)]
		if habit.spells >= recurrent && habit.failures*habitualShare >= int32(builder.End-builder.First) {
			continue
		}
		here, elsewhere := f.echoes(failures, at)
		if !elsewhere {
			crash := f.Failures[i].Kind == history.KindCrash && !f.Signatures[f.Failures[i].Signature].Weak
			tolls[build].add(f.symptom(f.Failures[i].Signature), crash, !here)
		}
	}
}

// echoes reports whether the test also failed between the builder's builds before and
// after a failure, on that builder or on another. The failures are in commit order.
func (f *farm) echoes(failures []int32, at int) (here, elsewhere bool) {
	build := f.buildOf(failures[at])
	from, to := follow(f.previous, build, f.Tested.Test), follow(f.next, build, f.Tested.Test)
	for _, near := range [...]int{at - 1, at + 1} {
		if near < 0 || near == len(failures) {
			continue
		}
		other := f.buildOf(failures[near])
		switch {
		case f.line[other] != f.line[build]:
		case other == from || other == to:
			here = true
		case f.builderOf(other) != f.builderOf(build) && f.precedes(from, other) && f.precedes(other, to):
			elsewhere = true
		}
	}
	return here, elsewhere
}
