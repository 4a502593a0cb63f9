package verdict

import (
	"maps"
	"slices"

	"flakeboard/internal/history"
)

// findMachineSignatures finds the errors that belong to a test machine or rig, such as a board that cannot be flashed.
// Such an error often fails many tests at once, and it does not care which: each time it picks different tests.
// A flaky fixture also fails many tests at once, but always the same tests.
func (x *index) findMachineSignatures() map[history.SignatureID]bool {
	type tally struct {
		tests    int
		lastTest history.TestID
		inBuild  map[history.BuildID]int
	}
	tallies := map[history.SignatureID]*tally{}
	for i := range x.brief.EachSet() {
		f := &x.Failures[i]
		// A crash or a failed assertion is in the code under test. On a farm of one builder, a vague error may as
		// well come from several short regressions.
		signature := &x.Signatures[f.Signature]
		isInCode := f.Kind == history.KindCrash || x.Variants[f.Variant].Basis == history.BasisCode && !signature.Weak
		if isInCode || signature.Blank || signature.Weak && len(x.Builders) == 1 || x.Builds[f.Build].Try {
			continue
		}
		t := tallies[f.Signature]
		if t == nil {
			t = &tally{lastTest: history.NoTest, inBuild: map[history.BuildID]int{}}
			tallies[f.Signature] = t
		}
		if t.inBuild[f.Build]++; t.lastTest != f.Test {
			t.tests, t.lastTest = t.tests+1, f.Test
		}
	}

	titles := map[string]bool{}
	for id, t := range tallies {
		sizes := slices.Collect(maps.Values(t.inBuild))
		bursts := slices.DeleteFunc(slices.Clone(sizes), func(n int) bool { return n < minOutageTests })
		comesInBursts := len(bursts) >= minRepeats && float64(len(bursts)) >= machineBurstShare*float64(len(sizes))
		// An error that only ever comes with an outage needs no rule of its own.
		isOnlyInOutages := slices.Min(sizes) >= outageTests
		if comesInBursts && !isOnlyInOutages && t.tests >= max(machineTests, machineTurnover*median(bursts)) {
			titles[x.Signatures[id].Title] = true
		}
	}
	// The lines around the error may give it several signatures.
	found := map[history.SignatureID]bool{}
	for id, signature := range x.Signatures {
		if titles[signature.Title] && !signature.Blank {
			found[history.SignatureID(id)] = true
		}
	}
	return found
}

// isMachineFault is false for a test that fails for long, or on several builders: then the test is to blame after all.
func (c *classifier) isMachineFault(failure int32) bool {
	return c.verdicts.machineSignatures[c.Failures[failure].Signature] && c.brief.Test(uint(failure))
}

// IsMachineFault reports whether a failure is infra, with an error that belongs to the machine. It may be in an outage.
func (v *Verdicts) IsMachineFault(failure int) bool {
	return v.Of(failure) == Infra && v.machineSignatures[v.Snapshot.Failures[failure].Signature]
}

// BelongsToMachine reports whether an error is, as a rule, a fault of the machine.
func (v *Verdicts) BelongsToMachine(signature history.SignatureID) bool {
	return v.machineSignatures[signature]
}
