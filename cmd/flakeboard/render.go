package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"flakeboard/internal/text/plain"
	"flakeboard/render"
)

func newRenderCommand() *cobra.Command {
	var asOf dateFlag
	var output string
	command := &cobra.Command{
		Use:   "render",
		Short: "Write the site from the store",
		Long: `Render writes the site from the store, and never touches the network. Only files
that changed are written, and only files that flakeboard wrote are ever removed.`,
		Example: `  flakeboard render
  flakeboard render --as-of 2026-09-14 --output september`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if !asOf.IsZero() && output == "" {
				return usagef("--as-of needs an --output DIR of its own, " +
					"so that a replay does not replace today's site")
			}
			return runRender(command, render.Options{Output: output, AsOf: asOf.Time})
		},
	}
	addAsOfFlag(command, &asOf)
	command.Flags().StringVar(&output, "output", "", "write the site to this `DIR`, not to the one in site.toml")
	return command
}

func addAsOfFlag(command *cobra.Command, asOf *dateFlag) {
	command.Flags().Var(asOf, "as-of", "use only what was known by the end of this day, in UTC")
}

func runRender(command *cobra.Command, options render.Options) error {
	options.Config = configPath(command)
	options.Log = command.ErrOrStderr()
	summary, err := render.Site(command.Context(), options)
	if err != nil {
		return err
	}
	var text strings.Builder
	if len(summary.Worst) > 0 {
		fmt.Fprintf(&text, "Top causes of flaky failures, last %d weeks of builds:\n", summary.RecentWeeks)
	}
	for _, flake := range summary.Worst {
		test := plain.Clip(plain.Line(flake.Test), 120)
		switch line := plain.Clip(plain.Line(flake.Error), 140); {
		case flake.OtherTests > 0 && line != "":
			test = line + " (" + plain.Count(flake.OtherTests+1, "test") + ")"
		case flake.OtherTests > 0:
			test += " and " + plain.Count(flake.OtherTests, "other test")
		case line != "" && strings.HasPrefix(flake.Page, "causes/"):
			test += ": " + line
		}
		platforms := plain.Clip(plain.Line(strings.Join(flake.Platforms, ", ")), 80)
		fmt.Fprintf(&text, "  %s\n    status: %s; flaked in %s of %s on %s since %s; builds failed: %s (%s by flakes alone)\n",
			test, flake.Status, plain.Number(flake.Flaky), plain.Count(flake.Runs, "run"), platforms, flake.From.Format(time.DateOnly),
			plain.Number(flake.FailedBuilds), plain.Number(flake.RedBuilds))
	}
	front := plain.Line(filepath.Join(summary.Output, "index.html"))
	fmt.Fprintf(&text, "The site is at %s (%s written, %s unchanged).\n",
		front, plain.Count(summary.Written, "file"), plain.Number(summary.Unchanged))
	_, err = fmt.Fprint(command.OutOrStdout(), text.String())
	return err
}
