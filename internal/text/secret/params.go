package secret

// What counts as a random string. With these numbers, over 99% of the keys of 32 letters and digits are masked.
const (
	// shortestRandom is the length of the shortest keys that services issue. Temporary names are shorter.
	shortestRandom = 20
	// shortestOneCase is for a string with only small letters or only capitals, as generated host names have.
	shortestOneCase = 24
	// leastRandomScore is the score from which a string is masked.
	leastRandomScore = 45
	// shortestHash is the length of an abbreviated commit hash.
	shortestHash = 7
	// longestContext is how much of a path or a symbol is read on each side of a random string.
	longestContext = 300
)

// The score of two neighbouring characters. It estimates how much likelier the pair is in a random string than in a
// name, as ten times the logarithm.
const (
	commonPairScore     = -14 // "er"
	rarePairScore       = 14  // "qz"
	commonCapitalsScore = -6  // "ER"
	rareCapitalsScore   = 8   // "QZ", which may be an abbreviation
	humpScore           = 11  // "rE"
	letterDigitScore    = 11  // "r3" and "3r"
	digitsScore         = -6  // "33"
	separatorScore      = -12 // "-", "_", "/" and "+"
)

// A secret that is found in one place is also masked wherever else the text repeats it.
const (
	// shortestRepeat keeps a short password from being masked inside other words.
	shortestRepeat = 8
	// mostRepeated limits the secrets that are searched for, so that the time grows in step with the text.
	mostRepeated = 16
)
