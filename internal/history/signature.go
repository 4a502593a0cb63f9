package history

// Signature is a failure without what varies from run to run.
type Signature struct {
	// Key is a short hash, safe in a path. Failures that are alike share it.
	Key string
	// Title is the line that a person would quote.
	Title string
	// Weak marks a signature that unrelated causes share, such as a timeout.
	// Alone it never links an issue or excuses another test's failure.
	Weak bool
	// Blank marks a failure without useful output. It is weak, and its key is the test's own.
	Blank bool
	// Version is that of the rules that made the key.
	Version int
}

// Extract is the part of an output that the rest of the history may tell more about.
type Extract struct {
	Basis Basis
	// Lines are the few that may say what went wrong, with their values masked.
	Lines string
}

// Basis says how much of a signature the rules could settle. The values are stored.
type Basis uint8

// The bases.
const (
	// BasisCode is a place in the code, as in a crash or a failed assertion. It is final.
	BasisCode Basis = iota
	// BasisMessage is a message that a rule found, such as an exception's. It is the first of the Lines.
	BasisMessage
	// BasisText is output of no known form, in which any of the Lines may be the message.
	BasisText
)

// Variant is what the store keeps of every failure's output. Many failures share one.
type Variant struct {
	// Signature is by the rules alone.
	Signature
	Extract
	// FormerKey is the key that it had in a store of format 1, and so may have a published page under.
	FormerKey string
	// Message is the index of the line that says what went wrong, or -1. It is filled in by package prepare.
	Message int
}

// LearnedSignature is a signature within a Snapshot: the variants that the history shows to be one failure.
type LearnedSignature struct {
	Signature
	// Aliases are other keys that its failures have had, or would have in a shorter history.
	Aliases []string
}
