package signature

// The tuned numbers of this package. A number that only limits or describes one parser stays beside that parser.

// Signing one output. These decide what is stored, so a change to any of them must raise Version.
const (
	// keyFrames is how many stack frames identify a crash. Deeper frames vary with the input.
	keyFrames = 3
	// maxFrames is how much of a stack is read: the signal handler, and enough frames below it.
	maxFrames = 32
	// maxLine is how many bytes of a line are read. Frames of C++ templates come close to it.
	maxLine = 2000
	// maxMessage is how many words of a message count. The rest of a longer message is mostly data.
	maxMessage = 24
	// A message needs distinctiveWords specific words to name a cause. "expected true" has too few, and is weak.
	distinctiveWords = 3
	// An extract keeps the first and the last error lines: the cause tends to come first, and a summary last.
	firstErrorLines = 6
	lastErrorLines  = 2
	// maxLineWords is how many words of an extract's line are kept. A longer line loses its middle.
	maxLineWords = 40
	// maxLineNumbers is how many small numbers a line may have. A line with more holds data, and no status codes.
	maxLineNumbers = 4
	// maxDetailLines is how many lines under a heading are searched for its detail.
	maxDetailLines = 20
	// A line needs detailWords specific words to tell one problem from another. "db/0 is ready" has too few.
	detailWords = 2
	// titleRunes is the length of a title, which has to fit a table cell.
	titleRunes = 110
)

// Learning signatures from a history.
const (
	// A line that appears beside minCompanions different errors is boilerplate, such as "Test suite failed".
	minCompanions = 3
	// A value, such as a generated name, is at most maxValuesInARow words long. More new words are a new message.
	maxValuesInARow = 2
	// minVariants messages must differ only in words seen once before those words are taken for values.
	// Two such messages could still be two different errors.
	minVariants = 3
	// A line whose middle was cut out, and that has had minCutEndings different endings, ends in data such as a list of names.
	minCutEndings = 5
	// A distinctive message that comes from minPlaces places in the code has one cause, such as a locked database.
	minPlaces = 3
	// A number is a code, such as an HTTP status, if it changes in under one of minCodeRepeats of a test's failures.
	minCodeRepeats = 6
	// learnedTitleRunes is longer than titleRunes, because two learned titles may differ only at the end.
	learnedTitleRunes = 160
	// maxAliases limits the old keys that lead to a signature, since each needs a page that redirects.
	maxAliases = 12
)

// Deciding whether a test's output varies.
const (
	// minRareFailures failures with rare outputs are more than a test's regressions usually explain.
	minRareFailures = 6
	// unseenOutputs is the number of rare outputs that a test is credited with before it has printed any.
	unseenOutputs = 0.5
)

// Comparing a fresh failure with a profile.
const (
	// An output is a different failure if maxNewWords of its words are new to the test, whatever its message.
	maxNewWords = 0.45
	// A line is new if at least minNewWords of its words are new, and at least one in newWordOdds.
	// A single new word is more often a name or an id.
	minNewWords = 2
	newWordOdds = 3
	// If under minNewLines of the stored outputs had a new line, a new line is a sign of a different failure.
	minNewLines = 0.15
	// A number or a line must be the same in minCodeSightings failures before a change in it means anything.
	minCodeSightings = 3
	// A small edit of a test adds at most maxAddedLines lines of source or logging. More new lines count as new output.
	maxAddedLines = 6
	// Errors or actual values vary only if minUniqueOutputs outputs each had one of their own. A single odd output is common.
	minUniqueOutputs = 2
	// maxItems limits the errors, actual values and ranges in a profile, which the site publishes.
	maxItems = 200
	// A value is far from a range if it is further away than minSpreads times the range's width. A range of few
	// values is too narrow, so for a range of n values the factor is at least spreadsOfOneValue/n.
	minSpreads        = 2
	spreadsOfOneValue = 15
	// The value must also differ from the range's nearest end by farShare of that end: 90 is not far from 97.
	farShare = 0.4
	// A duration or a size must differ by the factor farMeasurement, since machines differ in speed.
	farMeasurement = 10
	// A whole number under maxCode that has never varied is a code, such as an HTTP status. Any other value differs.
	maxCode = 1000
)

// When a number turns out to be a code, the keys of up to maxRecheckedFailures earlier failures are noted too.
const maxRecheckedFailures = 200
