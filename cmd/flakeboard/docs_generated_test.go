package main

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"flakeboard/internal/dev/testenv"
)

const commandsPage = "../../docs/commands.md"

var updateManual = flag.Bool("update", false, "rewrite the generated parts of the manual")

func TestGeneratedFlags(t *testing.T) {
	var text strings.Builder
	// A flag that several commands share is described only under the first of them.
	firstCommand := map[string]string{}
	list := func(command string, flags *pflag.FlagSet) {
		fmt.Fprintf(&text, "\n**%s**\n\n", command)
		flags.VisitAll(func(f *pflag.Flag) {
			if f.Hidden {
				return
			}
			value, usage := pflag.UnquoteUsage(f)
			if !slices.Contains([]string{"", "0", "0s", "false", "[]"}, f.DefValue) {
				usage += " (default: " + f.DefValue + ")"
			}
			name := strings.TrimSpace("--" + f.Name + " " + value)
			if first, seen := firstCommand[name+usage]; seen {
				usage = "as for `" + first + "`"
			} else {
				firstCommand[name+usage] = command
			}
			fmt.Fprintf(&text, "- `%s`: %s\n", name, usage)
		})
	}
	root := newRootCommand()
	list("Every command", root.PersistentFlags())
	for _, command := range root.Commands() {
		list(command.Name(), command.LocalFlags())
	}
	testenv.Generated(t, commandsPage, "flags", text.String(), *updateManual)
}

func TestGeneratedExportTables(t *testing.T) {
	site := newTestSite(t, "")
	site.write("results/linux/1/tests.tap", "1..1\nok 1 - pays\n")
	site.want(0, "init", "--files", "results")
	site.want(0, "collect")
	var text strings.Builder
	text.WriteString("| Table | A row is | Columns |\n|---|---|---|\n")
	for _, table := range exportTables() {
		header, _, _ := strings.Cut(site.want(0, "export", table.Name).stdout, "\n")
		columns := strings.ReplaceAll(strings.TrimSpace(header), ",", " ")
		fmt.Fprintf(&text, "| `%s` | %s | `%s` |\n", table.Name, table.Row, columns)
	}
	testenv.Generated(t, commandsPage, "tables", text.String(), *updateManual)
}
