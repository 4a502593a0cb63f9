package view

import (
	"strings"

	"al.essio.dev/pkg/shellescape"

	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/report"
	"flakeboard/internal/text/secret"
)

// maxRepeatedName is in bytes. A longer name would crowd everything else out of a draft's link.
const maxRepeatedName = 400

// repeatCommand is the shell command that reproduces a test's flake, or "" if the test cannot be run by its name.
func (v *View) repeatCommand(t *report.Test) (string, error) {
	isNameUsable := len(t.Name) <= maxRepeatedName && !strings.Contains(t.Name, secret.Mark) && !strings.HasPrefix(t.Name, "-")
	if t.Flaky == 0 || t.IsSummary || !isNameUsable {
		return "", nil
	}
	shuffle, err := v.ShuffleOf(t.ID)
	words := []string{"flakeboard", "repeat", t.Name}
	if v.Site.BaseURL != "" {
		words = append(words, "--site", v.Site.BaseURL)
	}
	if shuffle != "" {
		// A seed gives the same order only for the same tests.
		words = append(words, "--whole")
	}
	words = append(append(words, "--"), testCommand(t.Name)...)
	return shellescape.QuoteCommand(append(words, strings.Fields(shuffle)...)), err
}

// testCommand is the usual command for a test whose name shows its runner. For other tests it is a placeholder.
func testCommand(test string) []string {
	if pkg, _, ok := testname.CutGoPackage(test); ok && !strings.HasPrefix(pkg, "-") {
		return []string{"go", "test", "-v", "-count=1", pkg}
	}
	if strings.Contains(test, ".py::") {
		return []string{"pytest", "-v"}
	}
	return []string{"YOUR_TEST_COMMAND"}
}
