package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"flakeboard/collect"
	"flakeboard/internal/text/plain"
	"flakeboard/render"
)

func newBuildCommand() *cobra.Command {
	return collecting(&cobra.Command{
		Use:   "build",
		Short: "Collect, then render",
		Long: `Build brings the store up to date and then writes the site. If no source can be
read, it leaves the store and the last site as they were.`,
		Example: `  flakeboard build
  flakeboard build --config ci/site.toml --max-time 2h`,
	}, true)
}

func newCollectCommand() *cobra.Command {
	return collecting(&cobra.Command{
		Use:   "collect",
		Short: "Bring the store up to date",
		Long: `Collect reads each source in site.toml into the store, newest builds first.
It is safe to stop and to repeat: a later run goes on from where this one stopped.`,
		Example: `  flakeboard collect
  flakeboard collect --max-time 30m`,
	}, false)
}

// collecting makes a command collect, and then perhaps render.
func collecting(command *cobra.Command, willRender bool) *cobra.Command {
	var maxTime time.Duration
	command.Flags().DurationVar(&maxTime, "max-time", 0,
		"stop collecting after this `TIME`, such as 30m, with exit code 3")
	command.Args = cobra.NoArgs
	command.RunE = func(command *cobra.Command, _ []string) error {
		if maxTime < 0 {
			return usagef("--max-time must not be negative")
		}
		options := collect.Options{Config: configPath(command), MaxTime: maxTime, Log: command.ErrOrStderr(), WillRender: willRender}
		summary, err := collect.Run(command.Context(), options)
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintln(command.OutOrStdout(), plain.Line(collectedLine(summary))); err != nil {
			return err
		}
		if willRender {
			err = runRender(command, render.Options{IndexTicket: summary.IndexTicket})
		}
		if err != nil || len(summary.LeftOut) == 0 {
			return err
		}
		return exitCode(exitLeftOut)
	}
	return command
}

func collectedLine(summary collect.Summary) string {
	builds := plain.Count(summary.Builds, "build") + " with " + plain.Count(summary.Failures, "failure")
	issues := plain.Count(summary.Issues, "issue")
	what := "nothing new"
	switch {
	case summary.Builds > 0 && summary.Issues > 0:
		what = builds + ", and " + issues + ","
	case summary.Builds > 0:
		what = builds
	case summary.Issues > 0:
		what = issues
	}
	line := fmt.Sprintf("Collected %s into %s.", what, summary.Store)
	if n := len(summary.LeftOut); n > 0 {
		line += fmt.Sprintf(" Left out %s.", plain.Count(n, "input"))
	}
	return line
}
