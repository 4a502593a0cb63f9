package verdict

import (
	"regexp"

	"flakeboard/internal/history"
)

// machineTrouble matches what operating systems say when a machine runs out of something.
var machineTrouble = regexp.MustCompile(`(?i)no space left|not enough space|disk (is )?full|disk quota|` +
	`read-only file system|input/output error|cannot allocate memory|paging file is too small|too many open files`)

// findOutages returns the builds that an outage hit, each with its commonest signature.
func (x *index) findOutages() map[history.BuildID]history.SignatureID {
	counts := make([]buildFailures, len(x.Builds))
	for first, end := range x.eachTest {
		x.countBuildFailures(counts, first, end)
	}
	outages := map[history.BuildID]history.SignatureID{}
	outageSignatures := map[history.SignatureID]bool{}
	var suspects []history.BuildID
	for _, builder := range x.Builders {
		usual := usualIsolated(counts[builder.First:builder.End])
		for build := builder.First; build < builder.End; build++ {
			n := &counts[build]
			many := x.outageSize(build) + outageTimesUsual*usual
			switch {
			case n.builderOnly < many:
			case n.isolated >= many && !n.oneCrash() && (n.rerun >= many || x.laterBuildRan(build, counts)):
				outages[build] = n.common
				if n.common != anyBlank && !x.Signatures[n.common].Weak && 2*n.lead > n.builderOnly {
					outageSignatures[n.common] = true
				}
			case !x.Builds[build].Try:
				suspects = append(suspects, build)
			}
		}
	}
	// The same tests failing again and again, or in the newest build, may as well be a regression.
	for _, build := range suspects {
		n := &counts[build]
		saysSo := n.common != anyBlank && machineTrouble.MatchString(x.Signatures[n.common].Title)
		sparedOthers := len(x.Builders) > 1 && !n.oneCrash() &&
			(x.mostTestsFailed(build, n) || x.isShortMassFailure(build, counts))
		if saysSo || outageSignatures[n.common] && n.isolated > 0 || sparedOthers {
			outages[build] = n.common
		}
	}
	return outages
}

// outageSize is how many tests make an outage in a build.
func (x *index) outageSize(build history.BuildID) int32 {
	if tests := x.Builds[build].Counts.Tests; tests > 0 {
		return min(outageTests, max(minOutageTests, tests/2))
	}
	return outageTests
}

// usualIsolated is a lower quartile, since outages may fill half of a short history.
func usualIsolated(counts []buildFailures) int32 {
	isolated := make([]int32, len(counts))
	for i := range counts {
		isolated[i] = counts[i].isolated
	}
	median(isolated)
	return median(isolated[:len(isolated)/2])
}

// laterBuildRan reports whether a build has shown that the code was not to blame for a mass failure. On a
// main line any build of the same or newer code does; an unlanded change must itself be built again.
func (x *index) laterBuildRan(build history.BuildID, counts []buildFailures) bool {
	if x.Builds[build].Try {
		again := follow(x.next, build, x.Tested.Test)
		return x.sameCommit(build, again) && counts[again].builderOnly < minOutageTests
	}
	for _, step := range []int{1, -1} {
		for rank := int(x.rank[build]) + step; rank >= 0 && rank < len(x.builds); rank += step {
			other := x.builds[rank]
			if x.branch[other] != x.branch[build] || x.precedes(other, build) {
				break
			}
			if x.Tested.Test(uint(other)) {
				return true
			}
		}
	}
	return false
}

// mostTestsFailed reports whether most of a suite failed, and not for the first or only time.
func (x *index) mostTestsFailed(build history.BuildID, n *buildFailures) bool {
	tests := x.Builds[build].Counts.Tests
	return tests > 0 && 2*n.builderOnly > tests && n.isolated < n.builderOnly
}

// isShortMassFailure reports whether a build is one of a few in a row
// with very many failures, and has quiet builds on both sides.
func (x *index) isShortMassFailure(build history.BuildID, counts []buildFailures) bool {
	length := -1
	for _, links := range [][]history.BuildID{x.previous, x.next} {
		near := build
		for ; near != history.NoBuild && counts[near].builderOnly >= 2*outageTests && length <= maxShortOutage; length++ {
			near = follow(links, near, x.Tested.Test)
		}
		if near == history.NoBuild || near == build {
			return false
		}
	}
	return length <= maxShortOutage
}
