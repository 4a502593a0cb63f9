package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"flakeboard/internal/config"
	"flakeboard/internal/report"
	"flakeboard/internal/report/export"
	"flakeboard/internal/text/progress"
	"flakeboard/render"
)

type exportOptions struct {
	format          *formatFlag
	output          string
	tests, builders []string
	since, asOf     dateFlag
}

func newExportCommand() *cobra.Command {
	var options exportOptions
	var tables strings.Builder
	for _, table := range exportTables() {
		fmt.Fprintf(&tables, "\n  %-12s%s", table.Name, table.Row)
	}
	command := &cobra.Command{
		Use:   "export TABLE",
		Short: "Write a table as CSV or JSON",
		Long:  "Export streams a table to standard output. The tables, and what a row of each is:\n" + tables.String(),
		Example: `  flakeboard export tests
  flakeboard export failures --since 2026-09-01 --format json --output failures.json
  flakeboard export results --test flang/test/Driver/emit.f90 --builder 'flang-*'`,
		ValidArgs: tableNames(),
		RunE:      func(command *cobra.Command, args []string) error { return runExport(command, args, &options) },
	}
	options.format = addFormatFlag(command, string(export.CSV), string(export.JSON))
	flags := command.Flags()
	flags.StringVar(&options.output, "output", "", "write to this `FILE`, not to standard output")
	flags.StringArrayVar(&options.tests, "test", nil,
		"only this test: a `NAME` in any spelling, or a glob; may be repeated")
	flags.StringArrayVar(&options.builders, "builder", nil, "only this builder: a `NAME` or a glob; may be repeated")
	flags.Var(&options.since, "since", "only from this day on, in UTC")
	addAsOfFlag(command, &options.asOf)
	return command
}

func exportTables() []export.Table { return append(export.Tables(), export.Drafts(nil)) }

func tableNames() []string {
	var names []string
	for _, table := range exportTables() {
		names = append(names, table.Name)
	}
	return names
}

func runExport(command *cobra.Command, args []string, options *exportOptions) (err error) {
	chosen := slices.Index(tableNames(), strings.Join(args, " "))
	if chosen < 0 {
		return usagef("export needs one of these tables: %s", strings.Join(tableNames(), ", "))
	}
	site, err := config.Load(configPath(command))
	if err != nil {
		return err
	}
	if isSameFile(options.output, site.Store) || isSameFile(options.output, site.Path) {
		return usagef("--output %s would overwrite the site's own store or configuration; choose another file",
			options.output)
	}
	table := exportTables()[chosen]
	if table.Name == "drafts" {
		return exportDrafts(command, options)
	}
	r, err := report.Open(site, report.Options{AsOf: options.asOf.Time})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Close()) }()

	filter := export.Filter{Tests: options.tests, Builders: options.builders, Since: options.since.Time}
	warnings := progress.New(command.ErrOrStderr())
	filter.Warn(r, warnings)
	if table.Name == "results" && len(filter.Tests)+len(filter.Builders) == 0 && filter.Since.IsZero() {
		warnings.Say("This is every result of every build, which can be billions of rows; narrow it with --test, --builder or --since.")
	}
	return writeTo(command, options.output, func(w io.Writer) error {
		return table.Write(w, r, export.Format(options.format.value), filter)
	})
}

func exportDrafts(command *cobra.Command, options *exportOptions) error {
	// A mistake in the theme must not empty the output file.
	var drafts bytes.Buffer
	if err := render.Drafts(&drafts, render.DraftOptions{
		Options: render.Options{Config: configPath(command), AsOf: options.asOf.Time, Log: command.ErrOrStderr()},
		JSON:    options.format.value == string(export.JSON),
		Tests:   options.tests, Builders: options.builders, Since: options.since.Time,
	}); err != nil {
		return err
	}
	return writeTo(command, options.output, func(w io.Writer) error {
		_, err := drafts.WriteTo(w)
		return err
	})
}

func isSameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// writeTo writes to a file or, given none, to standard output. Ctrl-C stops it.
func writeTo(command *cobra.Command, path string, write func(io.Writer) error) error {
	if path == "" || path == "-" {
		return write(stoppableWriter{command.Context().Err, command.OutOrStdout()})
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(write(stoppableWriter{command.Context().Err, file}), file.Close())
}

type stoppableWriter struct {
	stopped func() error
	out     io.Writer
}

func (w stoppableWriter) Write(p []byte) (int, error) {
	if err := w.stopped(); err != nil {
		return 0, err
	}
	return w.out.Write(p)
}
