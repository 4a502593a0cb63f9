package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"flakeboard/internal/config"
	"flakeboard/internal/report/backtest"
	"flakeboard/internal/text/plain"
	"flakeboard/internal/text/progress"
)

// maxMissedInText keeps the advice on the screen. The JSON lists every missed break.
const maxMissedInText = 20

func newBacktestCommand() *cobra.Command {
	var refreshes int
	command := &cobra.Command{
		Use:   "backtest",
		Short: "Replay the stored history through check, to see how far to trust it",
		Long: `Backtest gives each stored failed build to check, with a history that ends before
the build started. It counts the builds that check would have passed, and lists
those that later proved to have a break. It never changes the store, and exits
with 0 whatever it finds.`,
		Example: `  flakeboard backtest
  flakeboard backtest --refreshes 365 --format json`,
		Args: cobra.NoArgs,
	}
	format := addFormatFlag(command, "text", "json")
	command.Flags().IntVar(&refreshes, "refreshes", backtest.DefaultRefreshes,
		"refresh the history at most `N` times, and at most daily; fewer is faster")
	command.RunE = func(command *cobra.Command, _ []string) error {
		if refreshes < 1 {
			return usagef("--refreshes must be 1 or more")
		}
		site, err := config.Load(configPath(command))
		if err != nil {
			return err
		}
		result, err := backtest.Run(site, refreshes, progress.New(command.ErrOrStderr()))
		if err != nil {
			return err
		}
		if format.value == "json" {
			encoder := json.NewEncoder(command.OutOrStdout())
			encoder.SetIndent("", "  ")
			return encoder.Encode(result)
		}
		_, err = io.WriteString(command.OutOrStdout(), backtestText(&result))
		return err
	}
	return command
}

func backtestText(r *backtest.Result) string {
	var text strings.Builder
	if r.Simulated {
		text.WriteString("This history is simulated.\n\n")
	}
	if r.RedBuilds == 0 {
		return text.String() + "There are no failed builds to replay, so nothing is known about the gate. Run `flakeboard collect`.\n"
	}
	const row = "%-24s %8s %16s\n"
	fmt.Fprintf(&text, row, "", "Builds", "Passed by check")
	flakyPassed := r.FlakyBuilds - r.FlakyStopped
	addRow := func(label string, builds, passed int) {
		fmt.Fprintf(&text, row, label, plain.Number(builds), plain.Number(passed))
	}
	addRow("Builds with a failure", r.RedBuilds, r.Passed)
	addRow("  with a break", r.BrokenBuilds, r.WronglyPassed)
	addRow("  with only flakes", r.FlakyBuilds, flakyPassed)
	addRow("  other or undecided", r.RedBuilds-r.BrokenBuilds-r.FlakyBuilds, r.Passed-r.WronglyPassed-flakyPassed)
	text.WriteString(missedBreaksText(r.MissedBreaks))
	fmt.Fprintf(&text, "\n%s\n", backtestAdvice(r))
	if r.FlakyStopped > 0 {
		fmt.Fprintf(&text, "It would have stopped %s that had only flakes. A flake is not excused until it is known.\n",
			plain.Count(r.FlakyStopped, "build"))
	}
	fmt.Fprintf(&text, `To gate merges, use "flakeboard run". It passes a known flake only after a rerun has passed.

Limits of this replay:
- The history was refreshed %s, and was at most %s old.
- The store keeps one whole output a day for each test and error. Failures that
  were rebuilt from a similar output or from their error lines: %s of %s.
- The store has no time for a rerun, so a rerun counts from a day after its build.
- Missing tests and errors outside any test are mostly not replayed.
- Breaks and flakes are flakeboard's own verdicts on the whole history.
`, plain.Count(r.Refreshes, "time"), plain.Count(r.MaxAgeHours, "hour"), plain.Number(r.InexactFailures), plain.Number(r.Failures))
	return text.String()
}

func missedBreaksText(missed []backtest.MissedBreak) string {
	if len(missed) == 0 {
		return ""
	}
	var text strings.Builder
	text.WriteString("\nBreaks that check would have passed:\n")
	older := max(0, len(missed)-maxMissedInText)
	if older > 0 {
		fmt.Fprintf(&text, "  (%s left out; --format json lists all)\n", plain.Count(older, "older build"))
	}
	for _, build := range missed[older:] {
		fmt.Fprintf(&text, "  %s  %s, build %s\n", build.Date, plain.Line(build.Builder), plain.Line(build.Build))
		for _, test := range build.Tests {
			fmt.Fprintf(&text, "    %s\n", strings.TrimSpace(plain.Line(test.Test)+"  "+test.Page))
		}
	}
	return text.String()
}

func backtestAdvice(r *backtest.Result) string {
	broken := plain.Count(r.BrokenBuilds, "build")
	switch {
	case r.WronglyPassed > 0:
		return fmt.Sprintf("Do not trust check alone: it would have passed %s of %s with a break.", plain.Number(r.WronglyPassed), broken)
	case r.Breaks == 0:
		return "Too early to trust check: this history has no break to test it with."
	case r.Breaks < backtest.EnoughBreaks:
		return fmt.Sprintf("Too early to trust check: it passed no break, but this history has only %s.", plain.Count(r.Breaks, "separate break"))
	}
	return fmt.Sprintf("Check was safe on this history: it would have stopped all %s with a break.", broken)
}
