package state

import (
	"slices"

	"flakeboard/internal/history"
)

// Evidence is how well the history shows that a test flakes with one signature.
type Evidence struct {
	// Separate counts the flaky failures that did not directly follow another failure on their builder.
	Separate int
	// Confirmed means that the test failed this way and then passed on the same code, or that site.toml calls it flaky.
	Confirmed bool
}

// IsKnown decides whether a flake is known, so that check may excuse it. status comes from StatusWith.
// One unconfirmed failure is not enough, because a commit that was reverted looks the same.
func IsKnown(evidence Evidence, status Status, minFlakes int) bool {
	return (evidence.Separate >= minFlakes || evidence.Confirmed) && status != Fixed && status != Broken
}

// Evidence returns the evidence for each signature with which the set has flaked. Anyone can open a pull request, so
// try builds add to the evidence only if several unrelated changes have had the flake.
func (s Set) Evidence() map[history.SignatureID]Evidence {
	all, inTry := map[history.SignatureID]Evidence{}, map[history.SignatureID][]int32{}
	for _, i := range s.Failures() {
		f := &s.state.Snapshot.Failures[i]
		evidence := all[f.Signature]
		evidence.Confirmed = evidence.Confirmed || s.state.OverruleOf(int(i)) != nil
		switch {
		case !s.state.Counts(int(i)):
		case s.state.Try.Test(uint(f.Build)):
			inTry[f.Signature] = append(inTry[f.Signature], i)
		case s.state.isSeparate(i):
			evidence.Separate++
			fallthrough
		default:
			evidence.Confirmed = evidence.Confirmed || s.state.Confirmed(int(i))
		}
		all[f.Signature] = evidence
	}
	for signature, failures := range inTry {
		if changes := s.state.Sightings(failures); changes > 1 {
			all[signature] = Evidence{all[signature].Separate + changes, all[signature].Confirmed}
		}
	}
	return all
}

// isSeparate is false if the same test also failed in the builder's previous build.
func (s *State) isSeparate(failure int32) bool {
	all := s.Snapshot.Failures
	if failure == 0 || all[failure-1].Test != all[failure].Test || all[failure-1].Build != all[failure].Build-1 {
		return true
	}
	return s.Snapshot.Builds[all[failure-1].Build].Builder != s.Snapshot.Builds[all[failure].Build].Builder
}

// StatusWith returns the status of a test's flakes with a signature, as it applies to a run on one builder: Broken if
// the test is broken on that builder's usual branch, and otherwise their status on the builder's platform. The set is
// the whole test.
func (s Set) StatusWith(signature history.SignatureID, builder history.BuilderID) Status {
	hasSignature := func(i int32) bool { return s.state.Snapshot.Failures[i].Signature == signature }
	return s.filter(func(f *Flake) bool {
		return s.state.platformOf(f.Record.Builder) == s.state.platformOf(builder) && slices.ContainsFunc(f.Failures, hasSignature)
	}, func(k *Streak) bool { return k.Builder == builder && s.state.OtherBranch(k) == "" }).Summary().Status
}

// IsKnownOn reports whether a test has a known flake on a builder where it has flaked. The set is the whole test.
func (s Set) IsKnownOn(builder history.BuilderID, minFlakes int) bool {
	here := s.where(func(r *Record) bool { return r.Builder == builder }).Evidence()
	if len(here) == 0 {
		return false
	}
	for signature, evidence := range s.Evidence() {
		if _, seen := here[signature]; seen && IsKnown(evidence, s.StatusWith(signature, builder), minFlakes) {
			return true
		}
	}
	return false
}
