package verdict

import (
	"slices"

	"flakeboard/internal/history"
)

// anyBlank stands for all blank signatures, which differ from test to test.
const anyBlank history.SignatureID = -1

// buildFailures counts the failures of one build that could be an outage's.
type buildFailures struct {
	// builderOnly are those that no other builder shared, in tests that do not fail here all the time.
	builderOnly int32
	// Of those, isolated ones are not in the builder's neighbouring builds either,
	// and rerun ones passed when the whole job was run again.
	isolated, rerun, crashes int32
	// common is the signature of most of them, if most agree, and lead its lead in Boyer and Moore's vote.
	common history.SignatureID
	lead   int32
}

func (b *buildFailures) vote(signature history.SignatureID) {
	if b.lead == 0 {
		b.common = signature
	}
	if b.common == signature {
		b.lead++
	} else {
		b.lead--
	}
}

// oneCrash reports whether the tests are related after all: they crash at one place in the code.
func (b *buildFailures) oneCrash() bool { return b.crashes == b.builderOnly && b.lead == b.builderOnly }

// shareable is a signature in the form in which tests can have it in common.
func (x *index) shareable(signature history.SignatureID) history.SignatureID {
	if signature != varyingOutput && x.Signatures[signature].Blank {
		return anyBlank
	}
	return signature
}

// countBuildFailures adds one test's failures to the counts of their builds.
func (x *index) countBuildFailures(counts []buildFailures, first, end int32) {
	var failures []int32
	records := map[history.BuilderID]struct{ failures, streaks int32 }{}
	for i := first; i < end; i++ {
		if x.Failures[i].Retried && !x.Failures[i].Rerun {
			continue
		}
		failures = append(failures, i)
		record := records[x.builderOf(x.buildOf(i))]
		record.failures++
		if i == first || x.buildOf(i-1) != x.buildOf(i)-1 {
			record.streaks++
		}
		records[x.builderOf(x.buildOf(i))] = record
	}
	slices.SortFunc(failures, x.byCommit)
	for at, i := range failures {
		f := &x.Failures[i]
		builder := &x.Builders[x.builderOf(f.Build)]
		record := records[x.builderOf(f.Build)]
		if record.streaks >= minRepeats && record.failures*frequentFailureOdds >= int32(builder.End-builder.First) {
			continue
		}
		here, elsewhere := x.failedNearby(failures, at)
		if elsewhere {
			continue
		}
		count := &counts[f.Build]
		count.builderOnly++
		count.vote(x.shareable(f.Signature))
		if !here {
			count.isolated++
		}
		if f.Rerun {
			count.rerun++
		}
		if f.Kind == history.KindCrash && !x.Signatures[f.Signature].Weak {
			count.crashes++
		}
	}
}

// failedNearby reports whether the test also failed between the builder's builds before and
// after a failure, on that builder or on another. The failures are in commit order.
func (x *index) failedNearby(failures []int32, at int) (here, elsewhere bool) {
	build := x.buildOf(failures[at])
	from, to := follow(x.previous, build, x.Tested.Test), follow(x.next, build, x.Tested.Test)
	for _, near := range [...]int{at - 1, at + 1} {
		if near < 0 || near == len(failures) {
			continue
		}
		other := x.buildOf(failures[near])
		switch {
		case x.branch[other] != x.branch[build]:
		case other == from || other == to:
			here = true
		case x.builderOf(other) != x.builderOf(build) && x.precedes(from, other) && x.precedes(other, to):
			elsewhere = true
		}
	}
	return here, elsewhere
}
