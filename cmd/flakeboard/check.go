package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"flakeboard/internal/format/input"
	"flakeboard/internal/gate"
	"flakeboard/internal/report/check"
	"flakeboard/internal/text/dates"
)

func newCheckCommand() *cobra.Command {
	var status int
	command := &cobra.Command{
		Use:   "check [FILE...]",
		Short: "Say whether each failure in a fresh log is a known flake",
		Long: `Check sets each failure in a fresh log or report against the history, and says
that it is one of these:

  a known flake, with its rate, issue and page
  already broken on that branch
  a known flaky test, but failing in a new way or on a new platform
  nothing like it on record

It exits with 0 only if the run was whole and every failure is a known flake.
Otherwise it says why it stopped, and exits with 4, or with 1 if the run did not
finish. With no file, or with -, it reads standard input. It never changes the
store.`,
		Example: `  flakeboard check test.log --builder flang-arm64-windows-msvc
  ninja check-all >test.log 2>&1; flakeboard check test.log --exit-code $?
  flakeboard check reports/*.xml --format markdown > comment.md`,
	}
	format := addFormatFlag(command, "text", "markdown", "json")
	flags := addGateFlags(command)
	command.Flags().IntVar(&status, "exit-code", 0,
		"the `CODE` with which the tests' command exited; one that no failed test explains stops the run")
	command.RunE = func(command *cobra.Command, files []string) error {
		if len(files) == 0 {
			if isTerminal(command.InOrStdin()) {
				return usagef("check needs a log or a report, as a FILE or on standard input")
			}
			files = []string{"-"}
		}
		return runCheck(command, files, flags, status, format.value)
	}
	return command
}

func isTerminal(stream io.Reader) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func runCheck(command *cobra.Command, files []string, flags *gateFlags, status int, format string) error {
	gate, err := flags.open(command)
	if err != nil {
		return err
	}
	defer gate.Close()
	runs, err := readRuns(command, files, status)
	if err != nil {
		return err
	}
	result, err := gate.Check(runs, flags.origin(), time.Now())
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
	if err != nil || result.OK {
		return err
	}
	if i := slices.IndexFunc(runs, func(run check.Run) bool { return !run.Coverage.Finished() }); i >= 0 {
		return fmt.Errorf("%s: no finished test run, so nothing can be excused", runs[i].File)
	}
	return exitCode(exitNotAFlake)
}

// readRuns reads the files of one job. status is their command's exit code.
func readRuns(command *cobra.Command, names []string, status int) ([]check.Run, error) {
	reader := input.NewReader(dates.Unsettled)
	files := make([]gate.File, len(names))
	for i, name := range names {
		documents, err := readDocuments(command, reader, name)
		if err != nil {
			return nil, err
		}
		if name == "-" {
			name = "standard input"
		}
		files[i] = gate.File{Name: name, Documents: documents}
	}
	runs := gate.RunsOf(files)
	gate.AddExitProblem(runs, status)
	return runs, nil
}

func readDocuments(command *cobra.Command, reader *input.Reader, name string) ([]input.Document, error) {
	if name == "-" {
		return reader.Read(name, command.InOrStdin()), nil
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return reader.Read(name, file), nil
}
