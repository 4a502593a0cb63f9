package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"flakeboard/internal/format/input"
	"flakeboard/internal/format/results"
	"flakeboard/internal/format/tracker"
	"flakeboard/internal/text/plain"
	"flakeboard/internal/text/secret"
)

// inspection is what was read from one file. Its JSON is promised.
type inspection interface {
	writeText(w io.Writer)
}

func newInspectCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "inspect FILE",
		Short: "Show what is read from one result file or issue export",
		Long: `Inspect shows what flakeboard reads from a test report, a log, a CSV history, a
saved Buildbot reply, an archive of these, or an issue export. It tells the
format by content, and needs no site. FILE may be - for standard input.

It exits with 1 for a file in no known format, and with 3 for a damaged one,
after showing what could be read.`,
		Example: `  flakeboard inspect build/test-results.xml
  go test -json ./... | flakeboard inspect - --format json`,
		Args: cobra.ExactArgs(1),
	}
	format := addFormatFlag(command, "text", "json")
	command.RunE = func(command *cobra.Command, args []string) error {
		return runInspect(command, args[0], format.value)
	}
	return command
}

func runInspect(command *cobra.Command, name, format string) error {
	source := command.InOrStdin()
	if name == "-" {
		name = "standard input"
	} else if info, err := os.Stat(name); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder; name one file in it", name)
	} else {
		file, err := os.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		source = file
	}
	found, faults := inspect(name, source)
	for _, fault := range faults {
		message := secret.NewMasker(nil).Mask(plain.Line(name + ": " + fault.Error()))
		fmt.Fprintln(command.ErrOrStderr(), "flakeboard:", message)
	}
	if found == nil {
		return exitCode(exitFailed)
	}
	if err := writeInspection(command.OutOrStdout(), found, format); err != nil || len(faults) == 0 {
		return err
	}
	return exitCode(exitLeftOut)
}

// inspect returns nil if the file is of no use, and then always a fault.
func inspect(name string, source io.Reader) (inspection, []error) {
	// Issues go first, because they quote logs. To refuse a file, their reader takes only its start.
	var start bytes.Buffer
	export, err := tracker.Read(io.TeeReader(source, &start), "")
	if err == nil {
		return inspectIssues(export), nil
	}
	isEmpty := start.Len() == 0
	documents := input.NewReader("").Read(name, io.MultiReader(&start, source))
	found, faults := inspectResults(documents)
	switch {
	case found.Format != "":
		return found, faults
	case !errors.Is(err, tracker.ErrUnknownFormat) && len(faults) == 0:
		return inspectIssues(export), []error{err}
	case len(faults) == 0 && isEmpty:
		return nil, []error{errors.New("it is empty; the job that writes it may have ended early")}
	case len(faults) == 0:
		reason := "no test results or issues in a known format; docs/formats.md lists the formats"
		if len(documents) == 1 {
			reason = cmp.Or(documents[0].Hint, reason)
		}
		return nil, []error{errors.New(reason)}
	}
	if _, damaged := errors.AsType[*results.DamageError](faults[0]); damaged {
		return found, faults
	}
	return nil, faults
}

func writeInspection(w io.Writer, found inspection, format string) error {
	if format == "json" {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		return encoder.Encode(found)
	}
	var text bytes.Buffer
	found.writeText(&text)
	_, err := io.WriteString(w, plain.Text(text.String()))
	return err
}

// writeField writes one line of the text form, unless its value is empty.
func writeField(w io.Writer, label, value string) {
	if value != "" {
		fmt.Fprintf(w, "%-12s %s\n", label, value)
	}
}
