package results

import (
	"bytes"

	"flakeboard/internal/history"
)

// End is what a few lines of a log tell about the whole.
type End struct {
	// Format is that of the last run that shows in the lines, or empty.
	Format string
	// Finished means that the lines hold that run's closing counts, and name all its failures.
	Finished bool
	// Clean means that those counts cover the whole run, and that nothing
	// in the lines failed or was retried. It says nothing of earlier runs: see Span.
	Clean bool
	// Counts are the closing counts. Their Skipped leaves out ExpectedFailures.
	Counts           history.Counts
	ExpectedFailures int
	// Span is the least number of lines from the run's first to the last one given,
	// or zero if that is unknown. An earlier run in the log can only end before them.
	Span int
	// Durations are those that the lines give, as lit does with --time-tests.
	Durations []history.TestDuration
	// start is where the run's first line is, or would be with one line a result above those given.
	start runStart
}

// runStart is a line's number, which is below one for a line above the text.
type runStart struct {
	line  int
	known bool
}

// note takes a line that has so many of the run's lines before it, at least.
func (s *runStart) note(line, before int) {
	if !s.known {
		*s = runStart{line - before, true}
	}
}

// ReadEnd looks at some whole lines of a log, such as its last, to save reading the rest.
func (r *Reader) ReadEnd(lines []byte) End {
	file := r.parse(bytes.NewReader(lines))
	whole, err := file.result()
	if len(whole.Steps) == 0 {
		return End{}
	}
	end := file.end
	last := whole.Steps[len(whole.Steps)-1]
	if end.Format != last.Format {
		end = End{}
	}
	end.Format = last.Format
	end.Counts = last.Counts
	end.Durations = last.Durations
	end.Finished = last.Coverage.Finished()
	if end.start.known {
		end.Span = file.line - end.start.line + 1
		end.start = runStart{}
	}
	total := Totals(whole.Steps)
	end.Clean = end.Clean && end.Finished && err == nil && total.Failed == 0 && total.Retried == 0
	return end
}
