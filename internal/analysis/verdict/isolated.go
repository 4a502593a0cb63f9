package verdict

import "flakeboard/internal/history"

// anyBlank stands for all blank signatures, which differ from test to test.
const anyBlank history.SignatureID = -1

// buildFailures counts the failures of one build that an outage could have caused.
type buildFailures struct {
	// builderOnly counts the failures that no other builder had, in tests that do not often fail on this builder.
	builderOnly int32
	// These count subsets of builderOnly. An isolated failure is not in the builder's neighbouring builds either.
	// A rerun failure passed when the whole job was run again. A crash counts only if it has a strong signature.
	isolated, rerun, crashes int32
	// brief counts the failures that no other builder had and that soon ended, even in tests that often fail here.
	// trouble counts the failures that report machine trouble, such as a full disk.
	brief, trouble int32
	// common is the majority signature of builderOnly, if there is one, and lead is its lead in a Boyer–Moore vote.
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

// oneCrash reports whether all the tests crashed at the same place in the code, which points to a bug and not an outage.
func (b *buildFailures) oneCrash() bool {
	return b.crashes > 0 && b.crashes == b.builderOnly && b.lead == b.builderOnly
}

// shareable returns a signature that can be compared between tests: every blank signature becomes anyBlank.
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
	// lengths holds the length of each failure's streak. Build order is close enough to commit order here.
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
			x.brief.Set(uint(i))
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
