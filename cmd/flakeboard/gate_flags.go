package main

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"flakeboard/internal/cienv"
	"flakeboard/internal/config"
	"flakeboard/internal/report/check"
)

// gateFlags are the flags that check, run and repeat share.
type gateFlags struct {
	given check.Origin
	site  string
	// job is what the CI's variables say. Flags win over it.
	job cienv.Job
	// guessesBranch is false for check, whose answer a CI's variables change only if they name a known builder.
	guessesBranch bool
}

func addGateFlags(command *cobra.Command) *gateFlags {
	f := &gateFlags{job: cienv.Read(os.Getenv), guessesBranch: command.Name() != "check"}
	command.Flags().StringVar(&f.given.Builder, "builder", "", "the `NAME` of the builder that runs the tests (default: the CI job's)")
	command.Flags().StringVar(&f.given.Branch, "branch", "",
		"the `NAME` of the branch that the change is based on (default: the CI job's, or the commonest)")
	command.Flags().BoolVar(&f.given.Partial, "partial", false, "the job runs only some of the builder's tests on purpose")
	command.Flags().StringVar(&f.site, "site", "",
		"read the history from the published site at this `URL-OR-FOLDER`, without a store or site.toml")
	return f
}

// origin says where the tests run.
func (f *gateFlags) origin() check.Origin {
	origin := f.given
	origin.Guess = check.Guess{Builders: f.job.BuilderNames(), Branch: f.job.Branch}
	if f.guessesBranch {
		origin.Branch = cmp.Or(origin.Branch, f.job.Branch)
	}
	return origin
}

// open reads the history. The caller closes it.
func (f *gateFlags) open(command *cobra.Command) (*check.Gate, error) {
	if command.Flags().Changed("site") {
		return openPublishedSite(command, f.site)
	}
	site, err := config.Load(configPath(command))
	if err != nil {
		return nil, err
	}
	return check.Open(site)
}
