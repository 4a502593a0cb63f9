package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"flakeboard/collect"
	"flakeboard/internal/text/plain"
)

func newCollectCommand() *cobra.Command {
	var maxTime time.Duration
	command := &cobra.Command{
		Use:   "collect",
		Short: "Bring the store up to date",
		Long: `Collect reads each source in site.toml into the store, newest builds first.
It is safe to stop and to repeat: a later run goes on from where this one stopped.`,
		Example: `  flakeboard collect
  flakeboard collect --max-time 30m`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			summary, err := runCollect(command, maxTime)
			if err != nil {
				return err
			}
			return leftOutCode(summary)
		},
	}
	addMaxTimeFlag(command, &maxTime)
	return command
}

func addMaxTimeFlag(command *cobra.Command, maxTime *time.Duration) {
	command.Flags().DurationVar(maxTime, "max-time", 0, "stop collecting after this `TIME`, such as 30m, with exit code 3")
}

func runCollect(command *cobra.Command, maxTime time.Duration) (collect.Summary, error) {
	if maxTime < 0 {
		return collect.Summary{}, usagef("--max-time must not be negative")
	}
	summary, err := collect.Run(command.Context(), collect.Options{Config: configPath(command), MaxTime: maxTime, Log: command.ErrOrStderr()})
	if err != nil {
		return summary, err
	}
	_, err = fmt.Fprintln(command.OutOrStdout(), plain.Line(collectedLine(summary)))
	return summary, err
}

func collectedLine(summary collect.Summary) string {
	builds := plain.Count(summary.Builds, "build") + " with " + plain.Count(summary.Failures, "failure")
	issues := plain.Count(summary.Issues, "issue")
	var line string
	switch {
	case summary.Builds > 0 && summary.Issues > 0:
		line = fmt.Sprintf("Collected %s, and %s, into %s.", builds, issues, summary.Store)
	case summary.Builds > 0:
		line = fmt.Sprintf("Collected %s into %s.", builds, summary.Store)
	case summary.Issues > 0:
		line = fmt.Sprintf("Collected %s into %s.", issues, summary.Store)
	default:
		line = fmt.Sprintf("Collected nothing new into %s.", summary.Store)
	}
	if n := len(summary.LeftOut); n > 0 {
		line += fmt.Sprintf(" Left out %s.", plain.Count(n, "input"))
	}
	return line
}

func leftOutCode(summary collect.Summary) error {
	if len(summary.LeftOut) > 0 {
		return exitCode(exitLeftOut)
	}
	return nil
}
