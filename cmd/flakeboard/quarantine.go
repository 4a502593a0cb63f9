package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/config"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/report/export"
	"flakeboard/internal/report/runfilter"
	"flakeboard/internal/text/plain"
	"flakeboard/internal/text/progress"
)

type quarantineOptions struct {
	format       *formatFlag
	builder, pkg string
	minRate      rateFlag
	only         bool
	asOf         dateFlag
}

func newQuarantineCommand() *cobra.Command {
	options := quarantineOptions{minRate: report.DefaultMinRate}
	command := &cobra.Command{
		Use:   "quarantine",
		Short: "Print the tests that a runner should leave out",
		Long: `Quarantine prints the flakes that fail builds, as a list or as a runner's filter.
Broken tests are not listed. A skipped test stays listed until it has passed
often enough to count as fixed.

  list, json  one name a line, or objects with the reason, date, issue and owner
  lit         a pattern for --filter-out   (with --only, for --filter)
  ctest       a pattern for -E             (with --only, for -R)
  go          a pattern for -skip          (with --only, for -run)
  gtest       a value for --gtest_filter
  pytest      a plugin module, for -p`,
		Example: `  flakeboard quarantine --builder linux-x86_64 --min-rate 5%
  skip=$(flakeboard quarantine --format go) && go test -skip "$skip" ./...`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return runQuarantine(command, &options) },
	}
	formats := []string{"list", "json"}
	for _, runner := range runfilter.Runners() {
		formats = append(formats, runner.Format)
	}
	options.format = addFormatFlag(command, formats...)
	flags := command.Flags()
	flags.StringVar(&options.builder, "builder", "", "only tests that flake on this builder, by its `NAME` in the history")
	flags.Var(&options.minRate, "min-rate", "only tests that flake at least this often, as 0.05 or 5%")
	flags.BoolVar(&options.only, "only", false, "print a filter that runs only these tests, for a job that blocks nothing")
	flags.StringVar(&options.pkg, "package", "", "only the tests of this Go package, by its import `PATH`")
	addAsOfFlag(command, &options.asOf)
	return command
}

func runQuarantine(command *cobra.Command, options *quarantineOptions) (err error) {
	site, err := config.Load(configPath(command))
	if err != nil {
		return err
	}
	r, err := report.Open(site, report.Options{AsOf: options.asOf.Time, WithoutOwners: options.format.value != "json"})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Close()) }()

	builders, err := buildersNamed(r, options.builder)
	if err != nil {
		return err
	}
	list, err := r.Quarantine(report.QuarantineOptions{Builders: builders, MinRate: float64(options.minRate)})
	if err != nil {
		return err
	}
	warnings := progress.New(command.ErrOrStderr())
	for _, remark := range r.Unmatched {
		warnings.Say("%v", remark)
	}
	if options.pkg != "" && !slices.ContainsFunc(r.History.Tests, options.inPackage) {
		warnings.Say("No collected test is in the package %q.", options.pkg)
	}
	entries := slices.DeleteFunc(list.Listed, func(e *report.QuarantineEntry) bool {
		return !options.inPackage(e.Test.Name)
	})
	if options.format.value == "json" {
		return export.WriteQuarantine(command.OutOrStdout(), entries)
	}
	isRun := r.TestsRunOn(builders)
	request := runfilter.Request{All: r.History.Tests, Only: options.only}
	request.IsRun = func(i int) bool { return options.inPackage(request.All[i]) && isRun(history.TestID(i)) }
	for _, e := range entries {
		request.Listed = append(request.Listed, e.Test.Name)
	}
	lines := request.Listed
	for _, runner := range runfilter.Runners() {
		if runner.Format == options.format.value {
			filter, remarks := runner.Filter(request)
			for _, remark := range remarks {
				warnings.Say("%s", remark)
			}
			lines = []string{filter}
		}
	}
	for _, line := range lines {
		if _, err := fmt.Fprintln(command.OutOrStdout(), line); err != nil {
			return err
		}
	}
	return nil
}

func (o *quarantineOptions) inPackage(test string) bool {
	if o.pkg == "" {
		return true
	}
	pkg, _, _ := testname.CutGoPackage(test)
	return pkg == o.pkg
}

// buildersNamed returns several for a name that stands on several platforms, and none for no name.
func buildersNamed(r *report.Report, name string) (builders []*report.Builder, err error) {
	var known []string
	for _, builder := range r.Builders {
		known = append(known, builder.Name)
		if builder.Name == name {
			builders = append(builders, builder)
		}
	}
	if name != "" && len(builders) == 0 {
		return nil, usagef("the history has no builder %q; leave out --builder, or give one of its %s: %s", name,
			plain.Count(len(slices.Compact(known)), "builder"), plain.Clip(strings.Join(slices.Compact(known), ", "), 400))
	}
	return builders, nil
}

// rateFlag is a fraction of 1.
type rateFlag float64

func (r *rateFlag) Type() string   { return "RATE" }
func (r *rateFlag) String() string { return strconv.FormatFloat(100*float64(*r), 'g', 6, 64) + "%" }

func (r *rateFlag) Set(text string) error {
	number, isPercent := strings.CutSuffix(strings.TrimSpace(text), "%")
	if isPercent {
		// To divide would put 7% a little off 0.07.
		number = strings.TrimSpace(number) + "e-2"
	}
	rate, err := strconv.ParseFloat(number, 64)
	if isInRange := 0 <= rate && rate <= 1; err != nil || !isInRange {
		return errors.New("write a rate as a fraction of 1, such as 0.05, or as a percentage, such as 5%")
	}
	*r = rateFlag(rate)
	return nil
}
