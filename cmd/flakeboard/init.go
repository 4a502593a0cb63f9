package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"flakeboard/internal/config"
)

// initOptions say what a new site reads: a Buildbot, a folder of results or, with neither, the sample farm.
// The exported names are for the template of site.toml.
type initOptions struct {
	Buildbot, Files string
	workflow        bool
}

func (o initOptions) hasSource() bool { return o.Buildbot != "" || o.Files != "" }

// HasIssues reports whether the site gets a source for the issues that the workflow exports.
func (o initOptions) HasIssues() bool { return o.workflow && o.hasSource() }

func newInitCommand() *cobra.Command {
	var options initOptions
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
				return usagef("give --buildbot or --files, not both; " +
					"a second source can be added to site.toml later")
			case (flags.Changed("buildbot") || flags.Changed("files")) && !options.hasSource():
				return usagef("--buildbot and --files must not be empty")
			}
			return runInit(command.OutOrStdout(), options, configPath(command), flags.Changed("config"))
		},
	}
	command.Flags().StringVar(&options.Buildbot, "buildbot", "", "read the Buildbot at this `URL`")
	command.Flags().StringVar(&options.Files, "files", "", "read the result files under this `DIR`")
	command.Flags().BoolVar(&options.workflow, "workflow", false,
		"write a GitHub Actions workflow that publishes the site daily")
	return command
}

func runInit(out io.Writer, options initOptions, configFile string, hasConfigFlag bool) error {
	if _, err := os.Stat(configFile); err == nil && options.workflow && !options.hasSource() {
		return initWorkflow(out, configFile)
	}
	if err := initSite(out, options, configFile); err != nil {
		return err
	}
	if _, err := os.Stat(options.Files); options.Files != "" && err != nil {
		fmt.Fprintf(out, "Put result files in %s, as BUILDER/BUILD/FILE or in one folder a run.\n", options.Files)
	}
	build := "flakeboard build"
	if hasConfigFlag {
		build += " --config " + configFile
	}
	fmt.Fprintf(out, "Next, run `%s`, and open the page that it names.\n", build)
	if options.workflow {
		return initWorkflow(out, configFile)
	}
	return nil
}

// initSite writes a site.toml that is known to load, and those of the files beside it that do not exist yet.
func initSite(out io.Writer, options initOptions, configFile string) error {
	dir := filepath.Dir(configFile)
	if options.Files != "" && !filepath.IsAbs(options.Files) {
		options.Files = relativePath(dir, options.Files)
	}
	text, err := fillTemplate(siteTemplate, options)
	if err != nil {
		return err
	}
	if _, err := config.Parse(configFile, text); err != nil {
		if mistake, ok := errors.AsType[*config.Error](err); ok {
			return usageError(mistake.Message)
		}
		return err
	}
	files := []struct{ path, text string }{
		{configFile, text},
		{filepath.Join(dir, ".gitignore"), "/public/\n*.db\n*.db-*\n*.db.lock\n"},
		{filepath.Join(dir, defaultExport), "[]\n"},
	}
	if !options.HasIssues() {
		files = files[:2]
	}
	for _, file := range files {
		if err := createFile(file.path, file.text); err == nil {
			fmt.Fprintf(out, "Wrote %s.\n", file.path)
		} else if file.path == configFile || !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}
