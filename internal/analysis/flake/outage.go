package flake

import (
	"regexp"

	"flakeboard/internal/history"
)

const (
	// manyTests make an outage, or half of a smaller suite, but never fewer than severalTests.
	manyTests    = 10
	severalTests = 5
	// timesUsual is how far an outage must stand out from a builder's usual number of stray failures.
	timesUsual = 4
	// shortOutage is the most builds in a row in which the same tests failing is taken for an outage by that alone.
	shortOutage = 4
)

// machineTrouble matches what operating systems say when a machine runs out of something.
var machineTrouble = regexp.MustCompile(`(?i)no space left|not enough space|disk (is )?full|disk quota|` +
	`read-only file system|input/output error|cannot allocate memory|paging file is too small|too many open files`)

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
			t, many := &tolls[build], f.many(build)+timesUsual*usual
			switch {
			case t.confined < many:
			case t.stray >= many && !t.oneCrash() && (t.rerun >= many || f.outlived(build, tolls)):
				outages[build] = t.symptom
				if t.symptom != blankOutput && !f.Signatures[t.symptom].Weak && 2*t.lead > t.confined {
					known[t.symptom] = true
				}
			case !f.Builds[build].Try:
				suspects = append(suspects, build)
			}
		}
	}
	// The same tests failing again and again, or in the newest build, may as well be a break. It takes more to tell.
	for _, build := range suspects {
		t := &tolls[build]
		worded := t.symptom != blankOutput && machineTrouble.MatchString(f.Signatures[t.symptom].Title)
		sparedOthers := len(f.Builders) > 1 && !t.oneCrash() && (f.wipedOut(build, t) || f.blewOver(build, tolls))
		if worded || known[t.symptom] && t.stray > 0 || sparedOthers {
			outages[build] = t.symptom
		}
	}
	return outages
}

// many is how many tests make an outage in a build.
func (f *farm) many(build history.BuildID) int32 {
	if tests := f.Builds[build].Counts.Tests; tests > 0 {
		return min(manyTests, max(severalTests, tests/2))
	}
	return manyTests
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

// wipedOut reports whether most of a suite failed, and not for the first or only time.
func (f *farm) wipedOut(build history.BuildID, t *toll) bool {
	tests := f.Builds[build].Counts.Tests
	return tests > 0 && 2*t.confined > tests && t.stray < t.confined
}

// blewOver reports whether a build is in a short stretch of very many failures, with quiet builds on both sides.
func (f *farm) blewOver(build history.BuildID, tolls []toll) bool {
	length := -1
	for _, links := range [][]history.BuildID{f.previous, f.next} {
		near := build
		for ; near != NoBuild && tolls[near].confined >= 2*manyTests && length <= shortOutage; length++ {
			near = follow(links, near, f.Tested.Test)
		}
		if near == NoBuild || near == build {
			return false
		}
	}
	return length <= shortOutage
}
