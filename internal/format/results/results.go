// Package results reads test reports and the logs of test runners, and tells
// their formats by content. It streams, so memory does not grow with a file's size.
//
// Each format has a line in formats.go, and files named after it. It reports
// each result to a run, which resolves repeats, bounds output and counts.
package results

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"time"

	"flakeboard/internal/history"
	"flakeboard/internal/text/dates"
	"flakeboard/internal/text/textfile"
)

// File is what one report or log holds.
type File struct {
	// Format is that of the first step.
	Format string
	// Steps holds a step for each run of a test runner. Their Origin and Name are left to the caller.
	Steps []history.Step
	// Start, Duration and Revision are set where the file states them.
	Start    time.Time
	Duration time.Duration
	Revision string
	// Allure is set for the formats of Allure.
	Allure *Allure
}

// ErrUnknownFormat means that a file is neither a test report nor a log with a test run in it.
var ErrUnknownFormat = errors.New("no test results in a known format")

// DamageError means that a file was cut off or is corrupt. It comes with what could be read.
type DamageError struct {
	// Line is where the damage showed, or zero.
	Line  int
	Fault string
}

func (e *DamageError) Error() string {
	const remedy = "it does not count as a finished run; if a whole copy exists, use that"
	if e.Line == 0 {
		return fmt.Sprintf("%s, so %s", e.Fault, remedy)
	}
	return fmt.Sprintf("line %d: %s, so %s", e.Line, e.Fault, remedy)
}

// Reader reads one file after another, and reuses its memory. It is not safe for concurrent use.
type Reader struct {
	names  *history.Names
	buffer []byte
}

// NewReader returns a Reader with a table of names of its own.
func NewReader() *Reader {
	return &Reader{names: history.NewNames(), buffer: make([]byte, windowSize)}
}

// Names is the table behind the test sets of every step that the Reader returns.
func (r *Reader) Names() *history.Names { return r.names }

// Read reads a report or a log. The error is ErrUnknownFormat, a *textfile.LimitError,
// an error of source as it is, or a *DamageError. Only the last comes with a
// File, whose damaged steps are Incomplete; it may have no step at all.
func (r *Reader) Read(source io.Reader) (File, error) {
	return r.parse(source).result()
}

func (r *Reader) parse(source io.Reader) *fileParser {
	file := r.open(source)
	if read := formatOf(file.in.head()); read != nil {
		read(file)
	}
	return file
}

func (r *Reader) open(source io.Reader) *fileParser {
	in := &input{source: textfile.OpenLines(source), buffer: r.buffer}
	return &fileParser{names: r.names, in: in, spent: &outputBytes{}}
}

// fileParser is the state of one call to Read.
type fileParser struct {
	File
	names *history.Names
	in    *input
	// line counts the lines of a log, and is zero for a report.
	line int
	// damage is the first that was met.
	damage *DamageError
	spent  *outputBytes
	signs  signs
	seeds  seeds
	// lastFailed holds the failures of the last step, once another run may be joined to it.
	lastFailed map[string]bool
	// end is filled in by the runners whose closing lines count a whole run.
	end End
	// fallback adds a doubtful run, and is called only if the file turns out to hold no other.
	fallback func()
}

// outputBytes counts what finalOutput and copyOutput have returned.
type outputBytes struct{ final, copied int }

// damaged notes a fault at the present place in the input.
func (f *fileParser) damaged(fault string) {
	if f.damage == nil {
		f.damage = &DamageError{Line: cmp.Or(f.line, f.in.lineNumber()), Fault: fault}
	}
}

// noteTime widens the file's span of time to include what began at a stamp. It reports whether that is a date.
func (f *fileParser) noteTime(stamp string, elapsed time.Duration) bool {
	start, err := dates.Parse(stamp, dates.Unsettled)
	if err != nil {
		return false
	}
	if f.Start.IsZero() {
		f.Start = start
	} else if start.Before(f.Start) {
		f.Duration += f.Start.Sub(start)
		f.Start = start
	}
	f.Duration = max(f.Duration, start.Add(elapsed).Sub(f.Start))
	return true
}

func (f *fileParser) result() (File, error) {
	if len(f.Steps) == 0 && f.fallback != nil {
		f.fallback()
	}
	if err := f.in.failure(); errors.Is(err, textfile.ErrDamaged) {
		f.damage = &DamageError{Fault: err.Error()}
		if len(f.Steps) > 0 {
			f.Steps[len(f.Steps)-1].Coverage = history.Incomplete
		}
	} else if err != nil {
		return File{}, err
	}
	f.seeds.giveTo(f.Steps)
	for i := range f.Steps {
		f.Steps[i].Durations = (&durations{all: f.Steps[i].Durations}).slowest(f.Steps[i].Failures)
	}
	if len(f.Steps) > 0 {
		f.Format = f.Steps[0].Format
		last := &f.Steps[len(f.Steps)-1]
		last.Problems = addProblems(last.Problems, f.signs.settle()...)
	}
	switch {
	case f.damage != nil:
		return f.File, f.damage
	case len(f.Steps) == 0:
		return File{}, ErrUnknownFormat
	}
	return f.File, nil
}
