package gate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// Attempt is one run of a command. The caller closes it, which deletes its temporary files.
type Attempt struct {
	// ExitCode is the command's. If a signal ended the command, it is 128 plus the signal's number.
	ExitCode int
	// Interrupted means that flakeboard was told to stop while the command ran.
	Interrupted bool
	Start       time.Time
	Duration    time.Duration
	// Log is the path of a temporary file with the command's standard output and standard error.
	Log string
	// Reports are the report files that this attempt wrote. Older files are left out.
	Reports []Report

	folder string
	// patterns are the command's report patterns.
	patterns []string
}

// Run runs the command once, and ends every process that the command leaves behind.
// A command that fails is no error: see the attempt's ExitCode and Interrupted.
func (c Command) Run(ctx context.Context) (*Attempt, error) {
	folder, err := os.MkdirTemp("", "flakeboard-run-")
	if err != nil {
		return nil, err
	}
	a := &Attempt{folder: folder, Log: filepath.Join(folder, "output.log"), patterns: c.Reports}
	if err := a.run(ctx, c); err != nil {
		a.Close()
		return nil, err
	}
	return a, nil
}

func (a *Attempt) run(ctx context.Context, c Command) error {
	if ctx.Err() != nil {
		return ErrInterrupted
	}
	before, err := findReports(c.Reports)
	if err != nil {
		return err
	}
	if c, err = c.installPytestPlugin(a.folder); err != nil {
		return err
	}
	log, err := os.Create(a.Log)
	if err != nil {
		return err
	}
	defer log.Close()
	a.Start = time.Now()
	end, err := c.execute(ctx, log)
	if err != nil {
		return err
	}
	a.ExitCode, a.Interrupted, a.Duration = end.code, end.interrupted, time.Since(a.Start)
	if end.logErr != nil && a.ExitCode != 0 {
		return fmt.Errorf("cannot keep the command's output: %w", end.logErr)
	}
	a.Reports, err = copyFreshReports(c.Reports, before, a.folder)
	if a.ExitCode == 0 {
		// A command that passed stays green. A report that could not be copied is left out, and so proves nothing.
		return nil
	}
	return err
}

// Close deletes the log and the copies of the reports.
func (a *Attempt) Close() { os.RemoveAll(a.folder) }

// ErrInterrupted means that flakeboard was told to stop, as by Ctrl-C.
var ErrInterrupted = errors.New("interrupted before the tests had finished")
