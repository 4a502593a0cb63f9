package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"flakeboard/internal/gate"
	"flakeboard/internal/site/markdown"
	"flakeboard/internal/text/plain"
	"flakeboard/internal/text/secret"
)

// answerFile is hidden, so that a files source skips it.
const answerFile = ".answer.md"

// runRecorder writes what run leaves behind: the files of --save, and the job's summary.
// Once the tests have started, a file that cannot be written is only a warning, so that it never changes the answer.
type runRecorder struct {
	// saver is nil without --save.
	saver       *gate.Saver
	summaryFile string
	secrets     *strings.Replacer
	warnings    io.Writer
}

func newRunRecorder(options runOptions, warnings io.Writer) (*runRecorder, error) {
	job := options.job
	r := &runRecorder{summaryFile: job.SummaryFile, secrets: secret.HideVariables(os.Environ()), warnings: warnings}
	if options.save == "" {
		return r, nil
	}
	if err := os.MkdirAll(options.save, 0o755); err != nil {
		return nil, fmt.Errorf("--save: %w; name a folder that this job can write to", err)
	}
	job.Builder, job.Branch = cmp.Or(options.given.Builder, job.Builder), cmp.Or(options.given.Branch, job.Branch)
	r.saver = &gate.Saver{Dir: options.save, Job: job, Secrets: r.secrets}
	return r, nil
}

func (r *runRecorder) saveAttempt(number int, attempt *gate.Attempt) {
	if r.saver != nil {
		r.warn(fmt.Sprint("attempt ", number), r.saver.Save(attempt))
	}
}

// writeAnswer takes the results of gate.Rerunner.Run.
func (r *runRecorder) writeAnswer(outcome *gate.Outcome, runErr error) {
	answer := r.secrets.Replace(runMarkdown(outcome, runErr))
	if r.saver != nil {
		r.warn("the answer", os.WriteFile(filepath.Join(r.saver.Dir, answerFile), []byte(answer), 0o644))
	}
	if r.summaryFile != "" {
		r.warn("the job's summary", appendToFile(r.summaryFile, "\n"+answer))
	}
}

func (r *runRecorder) warn(what string, err error) {
	if err != nil {
		fmt.Fprintf(r.warnings, "flakeboard: cannot save %s: %s\n", what, plain.Text(err.Error()))
	}
}

func appendToFile(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

// runMarkdown is the answer for a job's summary or a comment.
func runMarkdown(outcome *gate.Outcome, err error) string {
	switch {
	case err != nil:
		return "**flakeboard stopped this run:** " + string(markdown.Quiet(markdown.Escape(plain.Line(err.Error())))) + "\n"
	case !outcome.OK:
		return checkMarkdown(&outcome.Result)
	case outcome.Overlooked > 0:
		return overlookedWarning(outcome)
	case outcome.Attempts == 1:
		return "**The tests passed.**\n"
	}
	return checkMarkdown(&outcome.Result) + "\nPassed: each failed test then passed in a rerun.\n"
}
