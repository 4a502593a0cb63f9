package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

// dateFlag is a day in UTC. It is zero until it is set.
type dateFlag struct{ time.Time }

func (d *dateFlag) Type() string { return "DATE" }

func (d *dateFlag) String() string {
	if d.IsZero() {
		return ""
	}
	return d.Format(time.DateOnly)
}

func (d *dateFlag) Set(text string) (err error) {
	if d.Time, err = time.Parse(time.DateOnly, text); err != nil {
		return errors.New("write a date as year-month-day, such as 2026-09-14")
	}
	return nil
}

// formatFlag is one of a few words.
type formatFlag struct {
	value   string
	choices []string
}

// addFormatFlag gives a command --format. The first choice is the default.
func addFormatFlag(command *cobra.Command, choices ...string) *formatFlag {
	format := &formatFlag{value: choices[0], choices: choices}
	command.Flags().Var(format, "format", "how to write the result")
	complete := cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
	_ = command.RegisterFlagCompletionFunc("format", complete) // This fails only for a flag that does not exist.
	return format
}

func (f *formatFlag) Type() string   { return strings.Join(f.choices, "|") }
func (f *formatFlag) String() string { return f.value }

func (f *formatFlag) Set(text string) error {
	if text = strings.ToLower(text); !slices.Contains(f.choices, text) {
		return fmt.Errorf("choose one of %s", strings.Join(f.choices, ", "))
	}
	f.value = text
	return nil
}
