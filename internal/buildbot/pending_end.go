package buildbot

import "flakeboard/internal/history"

// End stands in for the reader of a log's end, which is not written yet.
type End struct {
	Format string
	Clean  bool
	Counts history.Counts
	Span   int
}

// readEnd vouches for nothing, so that every log is read whole.
func readEnd([]byte) End { return End{Format: "unknown"} }
