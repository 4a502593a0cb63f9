package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"time"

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

It exits with 0 only if the run was whole and every failure is a known flake.
Otherwise it says why it stopped, and exits with 4, or with 1 if the run did not
finish. With no file, or with -, it reads standard input. It never changes the
store.`,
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
	var runs []check.Run
	for _, name := range files {
		read, err := readRuns(command, reader, name)
		if err != nil {
			return err
		}
		runs = append(runs, read...)
	}
	result, err := check.Runs(site, runs, origin, time.Now())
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

// readRuns gives a file that holds no test run, or none that can be read, as one that did not finish.
func readRuns(command *cobra.Command, reader *input.Reader, name string) (runs []check.Run, err error) {
	source, label := command.InOrStdin(), "standard input"
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		source, label = file, name
	}
	unfinished := func(problem string) check.Run {
		return check.Run{File: label, Step: history.Step{Coverage: history.Incomplete, Problems: []string{problem}}}
	}
	documents := reader.Read(name, source)
	for _, document := range documents {
		for _, fault := range document.Faults {
			runs = append(runs, unfinished(fault.Error()))
		}
	}
	ranTests := len(runs) > 0
	for _, step := range input.Steps(documents) {
		runs = append(runs, check.Run{File: label, Step: step})
		ranTests = ranTests || step.Counts.Tests > 0 || step.Coverage != history.Named
	}
	if !ranTests {
		runs = append(runs, unfinished("it holds no test run; give the log or report of the step that ran the tests"))
	}
	return runs, nil
}
