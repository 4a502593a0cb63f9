package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"flakeboard/internal/config"
	"flakeboard/internal/format/input"
	"flakeboard/internal/history"
	"flakeboard/internal/report/check"
	"flakeboard/internal/text/dates"
)

func newCheckCommand() *cobra.Command {
	var origin check.Origin
	command := &cobra.Command{
		Use:   "check [FILE...]",
		Short: "Say whether each failure in a fresh log is a known flake",
		Long: `Check sets each failure in a fresh log or report against the history, and says
that it is one of these:

  a known flake, with its rate, issue and page
  already broken on that branch
  a known flaky test, but failing in a new way or on a new platform
  nothing like it on record

It exits with 0 only if every failure is a known flake, and otherwise with 4.
Input without a finished test run exits with 1. With no file, or with -, it
reads standard input. It never changes the store.`,
		Example: `  flakeboard check test.log --builder flang-arm64-windows-msvc
  ninja check-all 2>&1 | flakeboard check
  flakeboard check reports/*.xml --format markdown > comment.md`,
	}
	format := addFormatFlag(command, "text", "markdown", "json")
	command.Flags().StringVar(&origin.Builder, "builder", "",
		"the `NAME` of the builder that ran the tests, which tells the platform (default: any)")
	command.Flags().StringVar(&origin.Branch, "branch", "",
		"the `NAME` of the branch that the change is based on (default: the commonest)")
	command.RunE = func(command *cobra.Command, files []string) error {
		if len(files) == 0 {
			if isTerminal(command.InOrStdin()) {
				return usagef("check needs a log or a report, as a FILE or on standard input")
			}
			files = []string{"-"}
		}
		return runCheck(command, files, origin, format.value)
	}
	return command
}

func isTerminal(stream io.Reader) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func runCheck(command *cobra.Command, files []string, origin check.Origin, format string) error {
	site, err := config.Load(configPath(command))
	if err != nil {
		return err
	}
	reader := input.NewReader(dates.Unsettled)
	var steps []history.Step
	for _, name := range files {
		read, err := readFinishedRuns(command, reader, name)
		if err != nil {
			return err
		}
		steps = append(steps, read...)
	}
	result, err := check.Steps(site, steps, origin)
	if err != nil {
		return err
	}
	var text string
	switch format {
	case "json":
		text, err = checkJSON(&result)
	case "markdown":
		text = checkMarkdown(&result)
	default:
		text = checkText(&result)
	}
	if err == nil {
		_, err = io.WriteString(command.OutOrStdout(), text)
	}
	if err == nil && !result.OK {
		return exitCode(exitNotAFlake)
	}
	return err
}

// readFinishedRuns refuses a file unless all its test runs ended: what did not run may have failed.
func readFinishedRuns(command *cobra.Command, reader *input.Reader, name string) ([]history.Step, error) {
	source, label := command.InOrStdin(), "standard input"
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		source, label = file, name
	}
	documents := reader.Read(name, source)
	for _, document := range documents {
		if len(document.Faults) > 0 {
			return nil, fmt.Errorf("%s: no finished test run, so nothing can be excused: %w", label,
				errors.Join(document.Faults...))
		}
	}
	steps := input.Steps(documents)
	unfinished := func(step history.Step) bool { return !step.Coverage.Finished() }
	ranTests := func(step history.Step) bool { return step.Counts.Tests > 0 || step.Coverage == history.Assumed }
	if slices.ContainsFunc(steps, unfinished) || !slices.ContainsFunc(steps, ranTests) {
		return nil, fmt.Errorf("%s: no finished test run; give the log or report of the step that ran the tests", label)
	}
	return steps, nil
}
