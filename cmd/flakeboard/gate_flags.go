package main

import (
	"github.com/spf13/cobra"

	"flakeboard/internal/config"
	"flakeboard/internal/report/check"
)

// gateFlags are the flags that check, run and repeat share.
type gateFlags struct {
	given check.Origin
}

func addGateFlags(command *cobra.Command) *gateFlags {
	f := &gateFlags{}
	command.Flags().StringVar(&f.given.Builder, "builder", "", "the `NAME` of the builder that runs the tests")
	command.Flags().StringVar(&f.given.Branch, "branch", "",
		"the `NAME` of the branch that the change is based on (default: the commonest)")
	command.Flags().BoolVar(&f.given.Partial, "partial", false, "the job runs only some of the builder's tests on purpose")
	return f
}

// origin says where the tests run.
func (f *gateFlags) origin() check.Origin { return f.given }

// open reads the history. The caller closes it.
func (f *gateFlags) open(command *cobra.Command) (*check.Gate, error) {
	site, err := config.Load(configPath(command))
	if err != nil {
		return nil, err
	}
	return check.Open(site)
}
