package signature

// Variety answers "does this test's output vary?". Set MinRepeats, then Add each of the test's failures.
type Variety struct {
	// MinRepeats is how often an output must have been seen to count as usual. Any other output is rare.
	MinRepeats int
	// Failures counts the failures added, and Rare counts the failures with a rare output.
	Failures, Rare int
}

// Add counts a failure whose output has been seen so many times in all, and reports whether that output is rare.
func (v *Variety) Add(timesSeen int) (isRare bool) {
	v.Failures++
	isRare = timesSeen < v.MinRepeats
	if isRare {
		v.Rare++
	}
	return isRare
}

// Varies reports whether so many failures had rare outputs that the test's output says little about the cause.
func (v *Variety) Varies() bool { return v.Rare >= minRareFailures }

// ChanceOfRareOutput is the chance that a failure prints something rare, judged by the test's other failures.
// It is Good and Turing's estimate, for a failure that has been added and is itself rare.
func (v *Variety) ChanceOfRareOutput() float64 {
	return (float64(v.Rare-1) + unseenOutputs) / float64(v.Failures)
}
