package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"flakeboard/internal/config"
	"flakeboard/internal/scaffold"
)

func newInitCommand() *cobra.Command {
	var site scaffold.Site
	command := &cobra.Command{
		Use:   "init",
		Short: "Start a site in this folder",
		Long: `Init writes a site.toml that reads a Buildbot, a folder of result files or, with
neither, a simulated build farm. It overwrites nothing, and needs no network.

With --workflow it also writes a GitHub Actions workflow that publishes the site
every day. That works in a site that exists already, too.`,
		Example: `  flakeboard init
  flakeboard init --buildbot https://ci.example.org/buildbot/
  flakeboard init --files results
  flakeboard init --workflow`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			flags := command.Flags()
			switch {
			case flags.Changed("buildbot") && flags.Changed("files"):
				return usagef("give --buildbot or --files, not both; a second source can be added to site.toml later")
			case (flags.Changed("buildbot") || flags.Changed("files")) && site.Buildbot+site.Files == "":
				return usagef("--buildbot and --files must not be empty")
			}
			site.Path = configPath(command)
			return runInit(command.OutOrStdout(), site, flags.Changed("config"))
		},
	}
	command.Flags().StringVar(&site.Buildbot, "buildbot", "", "read the Buildbot at this `URL`")
	command.Flags().StringVar(&site.Files, "files", "", "read the result files under this `DIR`")
	command.Flags().BoolVar(&site.Scheduled, "workflow", false, "write a GitHub Actions workflow that publishes the site daily")
	return command
}

func runInit(out io.Writer, site scaffold.Site, hasConfigFlag bool) error {
	if _, err := os.Stat(site.Path); err == nil && site.Scheduled && site.Buildbot+site.Files == "" {
		return initWorkflow(out, site.Path)
	}
	written, err := site.Write()
	if mistake, ok := errors.AsType[*config.Error](err); ok {
		return usageError(mistake.Message)
	}
	for _, path := range written {
		fmt.Fprintf(out, "Wrote %s.\n", path)
	}
	if err != nil {
		return err
	}
	if _, err := os.Stat(site.Files); site.Files != "" && err != nil {
		fmt.Fprintf(out, "Put result files in %s, as BUILDER/BUILD/FILE or in one folder a run.\n", site.Files)
	}
	build := "flakeboard build"
	if hasConfigFlag {
		build += " --config " + site.Path
	}
	fmt.Fprintf(out, "Next, run `%s`, and open the page that it names.\n", build)
	if site.Scheduled {
		return initWorkflow(out, site.Path)
	}
	return nil
}

func initWorkflow(out io.Writer, configFile string) error {
	site, err := config.Load(configFile)
	if err != nil {
		return err
	}
	path, err := scaffold.WriteWorkflow(site)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Wrote %s. Push this folder as a repository, and follow the steps at the top of that file.\n", path)
	if export, isRead := scaffold.IssueExport(site); !isRead && !site.Simulated() {
		fmt.Fprintf(out, "To show issues, add a [[source]] with type = \"issues\" and paths = [%q] to %s.\n", export, configFile)
	}
	return nil
}
