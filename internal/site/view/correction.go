package view

import (
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"

	"flakeboard/internal/config"
	"flakeboard/internal/report"
	"flakeboard/internal/text/plain"
)

// renameTable is the lines for site.toml that join a vanished test to its likely Successor, or empty.
func renameTable(test *report.Test) string {
	if test.NewName == "" {
		return ""
	}
	table, _ := toml.Marshal(struct { // Text always encodes.
		Name string   `toml:"name"`
		Was  []string `toml:"was"`
	}{test.NewName, []string{test.Name}})
	return "[[test]]\n" + string(table)
}

func (v *View) addCorrections(site *Site) {
	site.Unmatched = transform(v.Unmatched, func(remark *config.Error) string {
		return (&config.Error{Path: filepath.Base(remark.Path), Line: remark.Line, Message: remark.Message}).Error()
	})
	// A flake that vanished long ago has been looked into, or is of no more interest.
	recent := keep(v.Tests, func(test *report.Test) bool {
		return test.NewName != "" && v.TimeOf(test.LastSeen).After(v.End.AddDate(0, -3, 0))
	})
	site.Renames = strings.Join(transform(recent, renameTable), "\n")
	site.Joined = v.joined()
}

// reason says so where a verdict is a person's.
func (v *View) reason(failure int) string {
	return when(v.Verdicts.OverruleOf(failure) != nil, "Set in site.toml: ") + plain.Clip(v.Verdicts.Reason(failure), 400)
}
