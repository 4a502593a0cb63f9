package flake

import (
	"slices"

	"flakeboard/internal/history"
)

const (
	// A test that fails in one build in habitualShare on a builder, in recurrent spells, is no sign of an outage there.
	habitualShare = 5
	// blankOutput stands for all blank signatures, which differ from test to test.
	blankOutput history.SignatureID = -1
)

// toll counts one build's failures that no other builder shared, and that are no habit of their tests.
type toll struct {
	confined int32
	// stray ones are not in the builder's neighbouring builds either.
	stray int32
	// symptom is the output of most confined failures, if most agree, by Boyer and Moore's vote.
	symptom history.SignatureID
	lead    int32
	crashes int32
	// rerun ones passed when the whole job was run again.
	rerun int32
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
	if signature != variedOutput && f.Signatures[signature].Blank {
		return blankOutput
	}
	return signature
}

// addTolls adds one test's failures to the tolls of their builds.
func (f *farm) addTolls(tolls []toll, first, end int32) {
	var failures []int32
	habits := map[history.BuilderID]struct{ failures, spells int32 }{}
	for i := first; i < end; i++ {
		if f.Failures[i].Retried && !f.Failures[i].Rerun {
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
			if f.Failures[i].Rerun {
				tolls[build].rerun++
			}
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
