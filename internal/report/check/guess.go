package check

import (
	"cmp"
	"slices"
)

// Guess is what a CI's variables suggest about an Origin.
type Guess struct {
	// Builders are the names that the history may have for the job, the likeliest first.
	Builders []string
	Branch   string
}

// withGuess fills the empty fields of an origin from its Guess, but only if the history has the guessed builder.
// Any other guess is ignored. For example, an unknown job "test-linux" must not borrow the flakes of Linux builders.
func (f *farm) withGuess(origin Origin) Origin {
	for _, name := range origin.Guess.Builders {
		isOverruled := origin.Builder != "" && origin.Builder != name
		if !isOverruled && slices.ContainsFunc(f.Builders, func(b builder) bool { return b.Name == name }) {
			origin.Builder, origin.Branch = name, cmp.Or(origin.Branch, origin.Guess.Branch)
			break
		}
	}
	return origin
}
