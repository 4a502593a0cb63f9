package main

import (
	"fmt"
	"math/bits"

	"github.com/spf13/cobra"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/gate"
	"flakeboard/internal/text/plain"
)

// assumedRate stands in for the rate of a test that has no flakes in the history.
const assumedRate = 0.05

func newRepeatCommand() *cobra.Command {
	var repeat gate.Repeat
	command := &cobra.Command{
		Use:   "repeat TEST [flags] -- COMMAND...",
		Short: "Run one test many times, to reproduce a flake or to prove a fix",
		Long: `Repeat runs one test until it fails, or until a flake at the test's recorded rate
would have appeared 95 times in 100. It prints the output of the run that failed.

It runs only that test with go test, pytest, lit, ctest, GoogleTest and cargo.
Any other command runs whole.

It exits with 0 if the test ran and never failed, with 4 if it failed, and with
1 if it did not run.`,
		Example: `  flakeboard repeat shop.TestDial --site https://flakes.example.org/ -- go test ./...
  flakeboard repeat tests/test_cart.py::test_total --times 200 -- pytest`,
	}
	flags := addGateFlags(command)
	command.Flags().IntVar(&repeat.Times, "times", 0, "run the test at most `N` times (default: from its recorded rate)")
	command.Flags().BoolVar(&repeat.Whole, "whole", false,
		"run all of the command each time, for a flake that depends on other tests")
	command.Flags().StringArrayVar(&repeat.Command.Reports, "report", nil,
		"a `GLOB` for the reports that the command writes, if its output does not name the tests")
	command.RunE = func(command *cobra.Command, args []string) error {
		if command.ArgsLenAtDash() != 1 || len(args) < 2 || args[0] == "" {
			return usagef("repeat needs one test and a command, as in: flakeboard repeat TestDial -- go test ./shop")
		}
		if command.Flags().Changed("times") && repeat.Times < 1 {
			return usagef("--times must be 1 or more")
		}
		repeat.Test, repeat.Command.Args = args[0], args[1:]
		return runRepeat(command, flags, repeat)
	}
	return command
}

func runRepeat(command *cobra.Command, flags *gateFlags, repeat gate.Repeat) error {
	out, progress := command.OutOrStdout(), command.ErrOrStderr()
	meaning := ""
	if repeat.Times == 0 {
		repeat.Test, repeat.Times, meaning = planRepeat(command, flags, repeat.Test)
	}
	name := plain.Line(repeat.Test)
	fmt.Fprintf(progress, "Running %s up to %s.\n", name, plain.Count(repeat.Times, "time"))
	repeat.LastLog = out
	repeat.OnPass = func(passes int) {
		// Report after 1, 2, 4, 8… passes, so that a long wait shows progress in few lines.
		if bits.OnesCount(uint(passes)) == 1 && passes < repeat.Times {
			fmt.Fprintf(progress, "Passed %d of %d.\n", passes, repeat.Times)
		}
	}
	passes, failed, err := repeat.Run(command.Context())
	switch {
	case err != nil:
		return fmt.Errorf("run %d of %d: %w", passes+1, repeat.Times, err)
	case failed:
		fmt.Fprintf(out, "\n%s failed in run %d of %d. That run's output is above.\n", name, passes+1, repeat.Times)
		return exitCode(exitNotAFlake)
	}
	_, err = fmt.Fprintf(out, "%s passed %s and never failed.\n%s"+
		"Passes prove little unless the unfixed code fails on this machine.\n", name, plain.Count(passes, "time"), meaning)
	return err
}

// planRepeat returns the test's name in the history, how often to run the test, and a line on what so many passes mean.
func planRepeat(command *cobra.Command, flags *gateFlags, test string) (name string, times int, meaning string) {
	name, recorded := test, stats.Rate{}
	history, err := flags.open(command)
	if err == nil {
		defer history.Close()
		name, recorded, err = history.Rate(test, flags.origin())
	}
	if err != nil {
		fmt.Fprintf(command.ErrOrStderr(), "The test's history cannot be read, so its rate is assumed to be %g%%. Give --site or --times to change that.\nThe cause: %s\n",
			100*assumedRate, plain.Text(err.Error()))
	}
	if recorded.Flaky == 0 {
		return name, gate.RunsToShow(assumedRate), fmt.Sprintf(
			"No rate was found for the test. A flake in %g%% of runs would have appeared 95 times in 100.\n", 100*assumedRate)
	}
	return name, gate.RunsToShow(recorded.Value()), fmt.Sprintf(
		"At its recorded rate, %s in %s, the flake would have appeared 95 times in 100.\n",
		plain.Count(recorded.Flaky, "failure"), plain.Count(recorded.Runs, "run"))
}
