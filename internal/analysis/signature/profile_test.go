package signature_test

import (
	"testing"

	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/history"
)

// A profile and Learn must agree on whether a message that was never seen before is the same failure.
func TestAProfileAgreesWithLearn(t *testing.T) {
	var stored []printed
	var samples []signature.Sample
	for _, volume := range []string{"alder", "birch", "hazel", "larch"} {
		f := history.Failure{Test: "a", Output: "error: cannot attach volume " + volume + " to the worker node"}
		signature.Sign(&f)
		stored = append(stored, printed{f.Test, f.Output})
		samples = append(samples, signature.Sample{Variant: &history.Variant{Signature: f.Signature, Extract: f.Extract}})
	}
	profile := signature.NewProfile(samples)
	for output, want := range map[string]bool{
		"error: cannot attach volume maple to the worker node":                        true,
		"error: cannot attach volume silver maple to the worker node":                 true,
		"error: cannot attach volume maple to the worker node: quota limit exhausted": false,
		"error: cannot attach volume maple":                                           false,
		"error: the lock was held":                                                    false,
	} {
		learned := learn(append(stored[:len(stored):len(stored)], printed{"a", output}))
		byLearn := learned[0].Key == learned[len(stored)].Key
		byProfile := profile.HasMessage(signature.NewFresh(&history.Failure{Test: "a", Output: output}))
		if byLearn != want || byProfile != want {
			t.Errorf("%q: same by Learn is %t and by the profile %t, want %t", output, byLearn, byProfile, want)
		}
	}
}

func TestOutputVariesFromSixRareFailures(t *testing.T) {
	variety := signature.Variety{MinRepeats: 3}
	for _, timesSeen := range []int{3, 3, 3, 2, 2, 1, 1, 1} {
		variety.Add(timesSeen)
	}
	if variety.Varies() {
		t.Errorf("%+v varies, with five rare failures", variety)
	}
	if !variety.Add(1) || !variety.Varies() {
		t.Errorf("%+v does not vary, with six rare failures", variety)
	}
}

func TestNewLinesAreAnEditOnlyIfTheRestShowsTheFlake(t *testing.T) {
	const lease = "error: the lease on the shared volume expired early"
	const length = "AssertionError: assert 2 == 1\n +  where 2 = len(['slow collection', 'large collection'])"
	for _, c := range []struct {
		flake, fresh string
		same         bool
	}{
		{lease, "connecting to the replica database\n" + lease, true},
		{"Unknown Error", "Unknown Error", true},
		{"Unknown Error", "Unknown Error\nwriting to the memory region\nchecking each block again", false},
		{"pod deleted\nerror: exit status 1", "pulling logs from the bootstrap machine\nerror: exit status 1", false},
		{"    a_test.go:9: got 1, want 2", "    a_test.go:7: connecting to the replica\n    a_test.go:9: got 1, want 2", true},
		{length, length, true},
		{length, "AssertionError: assert 2 == 1\n +  where 2 = len([<Worker running, memory limit reached>, <Worker paused>])", false},
	} {
		stored := history.Failure{Test: "a", Output: c.flake}
		signature.Sign(&stored)
		profile := signature.NewProfile([]signature.Sample{{
			Variant: &history.Variant{Signature: stored.Signature, Extract: stored.Extract}, Test: "a", Output: c.flake,
		}})
		if difference := profile.Difference(signature.NewFresh(&history.Failure{Test: "a", Output: c.fresh})); (difference == "") != c.same {
			t.Errorf("%q beside the flake %q: the difference is %q", c.fresh, c.flake, difference)
		}
	}
}
