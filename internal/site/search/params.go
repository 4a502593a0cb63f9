package search

const (
	// MaxBuilds is how many of the newest builds are listed one by one, besides the builds that have a page.
	// They take about 300 kB. For older builds, the index has only each builder's lowest and highest number.
	MaxBuilds = 10_000
	// maxFormerNames bounds the entry of a test whose name changes with every run.
	maxFormerNames = 10
	// maxErrors and maxErrorLength bound the errors that a result can show. Search looks in all error lines anyway.
	maxErrors      = 3
	maxErrorLength = 120
)
