package results

// The limits are stated in docs/formats.md.
const (
	// maxFileSize applies after unpacking.
	maxFileSize = 8 << 30
	// maxLine also bounds an XML tag and one test of a JSON report.
	maxLine = 32 << 20
	// maxNesting is for XML elements.
	maxNesting = 200
	// maxTests is for one run, and maxRuns for one file.
	maxTests = 2_000_000
	maxRuns  = 10_000
	// maxLater bounds the failed attempts that are kept of one test.
	maxLater = 100
	// A longer name is shortened, in characters.
	maxName = 4000
)

// When every test fails, the first failures keep history.MaxOutput each, until
// they add up to fullOutputs. Later ones keep shortOutput, and past allOutputs nothing.
const (
	fullOutputs = 8 << 20
	shortOutput = 256
	allOutputs  = 36 << 20
)
