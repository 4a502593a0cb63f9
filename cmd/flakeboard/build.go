package main

import (
	"time"

	"github.com/spf13/cobra"

	"flakeboard/render"
)

func newBuildCommand() *cobra.Command {
	var maxTime time.Duration
	command := &cobra.Command{
		Use:   "build",
		Short: "Collect, then render",
		Long: `Build brings the store up to date and then writes the site. If no source can be
read, it leaves the store and the last site as they were.`,
		Example: `  flakeboard build
  flakeboard build --config ci/site.toml --max-time 2h`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			summary, err := runCollect(command, maxTime)
			if err != nil {
				return err
			}
			if err := runRender(command, render.Options{}); err != nil {
				return err
			}
			return leftOutCode(summary)
		},
	}
	addMaxTimeFlag(command, &maxTime)
	return command
}
