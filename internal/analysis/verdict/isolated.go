package verdict

import "flakeboard/internal/history"

// anyBlank stands for all blank signatures, which differ from test to test.
const anyBlank history.SignatureID = -1

// buildFailures counts the failures of one build that could be an outage's.
type buildFailures struct {
	// builderOnly are those that no other builder shared, in tests that do not fail here all the time.
	builderOnly int32
	// Of those, isolated ones are not in the builder's neighbouring builds either,
	// and rerun ones passed when the whole job was run again.
	isolated, rerun, crashes int32
	// brief ones are builder-only failures of any test in a short streak. trouble ones speak of the machine.
	brief, trouble int32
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
func (b *buildFailures) oneCrash() bool {
	return b.crashes > 0 && b.crashes == b.builderOnly && b.lead == b.builderOnly
}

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
	// lengths holds the length of each failure's streak, by build and not by commit, which is near enough here.
	lengths := make([]int32, end-first)
	for i, start := first, first; i < end; i++ {
		build := x.buildOf(i)
		record := records[x.builderOf(build)]
		if i == first || x.buildOf(i-1) != follow(x.previous, build, x.Tested.Test) {
			start = i
			record.streaks++
		}
		for k := max(start, i-maxShortOutage); k <= i; k++ {
			lengths[k-first] = i - start + 1
		}
		if !x.Failures[i].Retried || x.Failures[i].Rerun {
			failures = append(failures, i)
			record.failures++
			records[x.builderOf(build)] = record
		}
	}
	x.sortByCommit(failures)
	for at, i := range failures {
		f := &x.Failures[i]
		count := &counts[f.Build]
		if x.troubleSignatures.Test(uint(f.Signature)) {
			count.trouble++
		}
		here, elsewhere := x.failedNearby(failures, at)
		if elsewhere {
			continue
		}
		if lengths[i-first] <= maxShortOutage {
			count.brief++
		}
		builder := &x.Builders[x.builderOf(f.Build)]
		record := records[x.builderOf(f.Build)]
		if record.streaks < minRepeats || record.failures*frequentFailureOdds < int32(builder.End-builder.First) {
			count.add(x, f, !here)
		}
	}
}

func (b *buildFailures) add(x *index, f *history.FailureRecord, isolated bool) {
	b.builderOnly++
	b.vote(x.shareable(f.Signature))
	if isolated {
		b.isolated++
	}
	if f.Rerun {
		b.rerun++
	}
	if f.Kind == history.KindCrash && !x.Signatures[f.Signature].Weak {
		b.crashes++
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
