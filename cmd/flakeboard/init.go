package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"flakeboard/internal/config"
)

// initOptions say what a new site reads: a Buildbot, a repository, a folder or, with none, the sample farm.
// The exported names are for the template of site.toml.
type initOptions struct {
	Buildbot, GitHub, Files string
	GitLab, Buildkite       string
	Jenkins                 string
	workflow                bool
}

func (o initOptions) hasSource() bool {
	return o.Buildbot != "" || o.GitHub != "" || o.Files != "" || o.GitLab != "" || o.Buildkite != "" || o.Jenkins != ""
}

// HasIssues reports whether the site gets a source for the issues that the workflow or the user exports.
func (o initOptions) HasIssues() bool {
	return o.workflow && o.hasSource() && o.GitLab == "" || o.GitHub != ""
}

func newInitCommand() *cobra.Command {
	var options initOptions
	command := &cobra.Command{
		Use:   "init",
		Short: "Start a site in this folder",
		Long: `Init writes a site.toml that reads a CI service, a folder of result files or,
with neither, a simulated build farm. It overwrites nothing, and needs no
network.

With --workflow it also writes a job that publishes the site every day: for
GitLab CI if the site reads GitLab, and otherwise for GitHub Actions. That works
in a site that exists already, too.`,
		Example: `  flakeboard init
  flakeboard init --buildbot https://ci.example.org/buildbot/
  flakeboard init --github OWNER/REPO --workflow
  flakeboard init --jenkins https://ci.example.org/job/shop/
  flakeboard init --gitlab GROUP/NAME
  flakeboard init --buildkite ORGANIZATION/SLUG
  flakeboard init --files results
  flakeboard init --workflow`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			flags := command.Flags()
			given := slices.DeleteFunc([]string{"buildbot", "github", "jenkins", "gitlab", "buildkite", "files"}, func(name string) bool {
				return !flags.Changed(name)
			})
			switch {
			case len(given) > 1:
				return usagef("give --%s or --%s, not both; a second source can be added to site.toml later",
					given[0], given[1])
			case len(given) == 1 && !options.hasSource():
				return usagef("--%s must not be empty", given[0])
			}
			return runInit(command.OutOrStdout(), options, configPath(command), flags.Changed("config"))
		},
	}
	command.Flags().StringVar(&options.Buildbot, "buildbot", "", "read the Buildbot at this `URL`")
	command.Flags().StringVar(&options.GitHub, "github", "", "read the GitHub Actions and issues of `OWNER/REPO`")
	command.Flags().StringVar(&options.Jenkins, "jenkins", "", "read the Jenkins server, folder or job at this `URL`")
	command.Flags().StringVar(&options.GitLab, "gitlab", "", "read the GitLab CI of this `PROJECT`: GROUP/NAME, or its address")
	command.Flags().StringVar(&options.Buildkite, "buildkite", "", "read this Buildkite `PIPELINE`: ORGANIZATION/SLUG")
	command.Flags().StringVar(&options.Files, "files", "", "read the result files under this `DIR`, or one CSV history")
	command.Flags().BoolVar(&options.workflow, "workflow", false,
		"write a job for GitHub Actions or GitLab CI that publishes the site daily")
	return command
}

func runInit(out io.Writer, options initOptions, configFile string, hasConfigFlag bool) error {
	if _, err := os.Stat(configFile); err == nil && options.workflow && !options.hasSource() {
		return initWorkflow(out, configFile)
	}
	if repo, ok := config.RepositoryOf(options.GitHub); ok {
		options.GitHub = repo
	} else if options.GitHub != "" {
		return usagef("--github needs a repository and its owner, as in --github llvm/llvm-project")
	}
	if err := initSite(out, options, configFile); err != nil {
		return err
	}
	if options.GitHub != "" {
		fmt.Fprintln(out, "Put a token that may read the repository's Actions in the variable GITHUB_TOKEN, "+
			"such as that of `gh auth token`.")
	}
	if options.GitLab != "" {
		fmt.Fprintln(out, "Put a token with the scope read_api in the variable GITLAB_TOKEN.")
	} else if options.Buildkite != "" {
		fmt.Fprintln(out, "Put a token with the scopes read_builds, read_build_logs and read_artifacts in the variable BUILDKITE_API_TOKEN.")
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
