package verdict

import (
	"regexp"
	"slices"

	"flakeboard/internal/history"
)

// machineTrouble matches what operating systems say when a machine runs out of something, or lacks a program.
var machineTrouble = regexp.MustCompile(`(?i)no space left|not enough space|disk (is )?full|disk quota|` +
	`read-only file system|input/output error|cannot allocate memory|paging file is too small|too many open files|` +
	`command not found|: not found$|executable (file )?not found|not found in (\$?PATH|<path>)|` +
	`not recognized as an internal or external|cannot run program|error while loading shared libraries|` +
	`no such file or directory: '[\w+-]+'|(could not|cannot|unable to) (find|locate) \W?[\w+-]+\W?( binary| executable| in PATH)`)

// findOutages maps each build in an outage to the build's commonest signature. params.go lists the cases.
func (x *index) findOutages() map[history.BuildID]history.SignatureID {
	counts := make([]buildFailures, len(x.Builds))
	for first, end := range x.eachTest {
		x.countBuildFailures(counts, first, end)
	}
	outages := map[history.BuildID]history.SignatureID{}
	outageSignatures := map[history.SignatureID]bool{}
	var suspects []history.BuildID
	for _, builder := range x.Builders {
		usual := usualCounts(counts[builder.First:builder.End])
		for build := builder.First; build < builder.End; build++ {
			n := &counts[build]
			many := x.outageSize(build) + outageTimesUsual*usual.isolated
			manyUnrelated := n.isolated >= many && !n.oneCrash()
			switch {
			case manyUnrelated && (n.rerun >= many || x.codeIsCleared(build, counts, many)):
				outages[build] = n.common
				if n.common != anyBlank && !x.Signatures[n.common].Weak && 2*n.lead > n.builderOnly {
					outageSignatures[n.common] = true
				}
			case x.Builds[build].Try:
				// The change cannot have caused failures that a rerun of the job did not have.
				if n.rerun >= many && !n.oneCrash() {
					outages[build] = n.common
				}
			case x.isMachineTrouble(build, n, usual), x.isBriefMassFailure(build, counts, usual):
				outages[build] = n.common
			case n.builderOnly >= many:
				suspects = append(suspects, build)
			}
		}
	}
	// A suspect's tests also failed in a neighbouring build, or no later build has run. That fits a regression too,
	// so an outage needs more evidence.
	for _, build := range suspects {
		n := &counts[build]
		likeAnOutage := outageSignatures[n.common] && (n.isolated > 0 || n.lead >= massFailure)
		suiteFailedHere := len(x.Builders) > 1 && !n.oneCrash() && x.mostTestsFailed(build, n)
		if likeAnOutage || suiteFailedHere {
			outages[build] = n.common
		}
	}
	return outages
}

// isMachineTrouble reports whether many tests print an error such as "no space left on device". More tests are needed
// if other builders fail too, because a commit may have removed a tool.
func (x *index) isMachineTrouble(build history.BuildID, n *buildFailures, usual buildFailures) bool {
	unusual := n.trouble - outageTimesUsual*usual.trouble
	return unusual >= massFailure || min(unusual, max(n.builderOnly, n.brief)) >= x.outageSize(build)
}

// isBriefMassFailure reports whether very many tests failed for a few builds on this builder alone, and recovered.
// On a farm with one builder that may be a regression, so only tests that often fail there count.
func (x *index) isBriefMassFailure(build history.BuildID, counts []buildFailures, usual buildFailures) bool {
	n := &counts[build]
	many := massFailure + outageTimesUsual*usual.brief
	mayBeRegression := n.oneCrash() || len(x.Builders) == 1 && n.brief-n.builderOnly < many
	if n.brief < many || mayBeRegression {
		return false
	}
	for build != history.NoBuild && counts[build].brief >= many {
		build = follow(x.next, build, x.Tested.Test)
	}
	return build != history.NoBuild
}

// outageSize is how many tests make an outage in a build.
func (x *index) outageSize(build history.BuildID) int32 {
	if tests := x.Builds[build].Counts.Tests; tests > 0 {
		return min(outageTests, max(minOutageTests, tests/2))
	}
	return outageTests
}

// usualCounts returns a builder's usual counts. It takes lower quartiles, since outages may fill half of a short history.
func usualCounts(counts []buildFailures) buildFailures {
	quartile := func(count func(*buildFailures) int32) int32 {
		values := make([]int32, len(counts))
		for i := range counts {
			values[i] = count(&counts[i])
		}
		slices.Sort(values)
		return values[len(values)/4]
	}
	return buildFailures{
		isolated: quartile(func(n *buildFailures) int32 { return n.isolated }),
		brief:    quartile(func(n *buildFailures) int32 { return n.brief }),
		trouble:  quartile(func(n *buildFailures) int32 { return n.trouble }),
	}
}

// codeIsCleared reports whether another build has shown that the code did not cause a mass failure. On a main line,
// any build of the same or newer code shows that. An unlanded change needs a build of the same revision, just before or
// after, that did not have many isolated failures of its own.
func (x *index) codeIsCleared(build history.BuildID, counts []buildFailures, many int32) bool {
	if x.Builds[build].Try {
		neighbours := []history.BuildID{follow(x.previous, build, x.Tested.Test), follow(x.next, build, x.Tested.Test)}
		return slices.ContainsFunc(neighbours, func(other history.BuildID) bool {
			return x.sameRevision(build, other) && counts[other].isolated < many
		})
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

// mostTestsFailed reports whether most of a suite failed, and some of the tests failed in a neighbouring build too.
func (x *index) mostTestsFailed(build history.BuildID, n *buildFailures) bool {
	tests := x.Builds[build].Counts.Tests
	return tests > 0 && 2*n.builderOnly > tests && n.isolated < n.builderOnly
}
