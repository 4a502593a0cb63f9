package main

import (
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set by the linker in a release.
var version string

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "flakeboard",
		Short: "Find the flaky tests in a CI history, and publish them as a static site",
		Long: `Flakeboard reads test histories from CI servers and result files, works out
which failures are flakes and how often they hit each test and platform, and
writes a static site.

` + exitCodeHelp,
		Example: `  flakeboard init --buildbot https://ci.example.org/buildbot/
  flakeboard build
  flakeboard check test.log`,
		Version:       versionText(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("flakeboard {{.Version}}\n")
	root.PersistentFlags().String("config", "site.toml",
		"the site's configuration `FILE`; paths in it are relative to it")
	root.AddCommand(
		newBuildCommand(),
		newCollectCommand(),
		newRenderCommand(),
		newCheckCommand(),
		newRunCommand(),
		newBacktestCommand(),
		newRepeatCommand(),
		newExportCommand(),
		newQuarantineCommand(),
		newInspectCommand(),
		newServeCommand(),
		newInitCommand(),
	)
	return root
}

// configPath is the value of --config.
func configPath(command *cobra.Command) string { return command.Flag("config").Value.String() }

func versionText() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
