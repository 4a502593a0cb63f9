package main

import (
	"fmt"
	"io"
	"strings"

	"flakeboard/internal/analysis/issuefacts"
	"flakeboard/internal/format/tracker"
	"flakeboard/internal/text/plain"
	"flakeboard/internal/text/secret"
)

type inspectedExport struct {
	Format string           `json:"format"`
	Issues []inspectedIssue `json:"issues"`
}

type inspectedIssue struct {
	// Number is nil where the export gives none.
	Number    *int     `json:"number"`
	Title     string   `json:"title"`
	Flaky     bool     `json:"flaky"`
	Tests     []string `json:"tests"`
	Builders  []string `json:"builders"`
	Platforms []string `json:"platforms"`
	FixedBy   []string `json:"fixed_by"`
}

func inspectIssues(export tracker.Export) *inspectedExport {
	masker := secret.NewMasker(nil)
	found := &inspectedExport{Format: export.Format, Issues: []inspectedIssue{}}
	// JSON gets an empty list, never null.
	list := func(names []string) []string { return append([]string{}, names...) }
	for _, issue := range export.Issues {
		issue = issue.Masked(masker.Mask)
		facts := issuefacts.Extract(issue, issuefacts.Options{})
		shown := inspectedIssue{
			Title: issue.Title, Flaky: facts.Flaky,
			Tests: list(issuefacts.Names(facts.Tests)), Builders: list(issuefacts.Names(facts.Builders)),
			Platforms: list(facts.PlatformNames()), FixedBy: list(issuefacts.Names(facts.FixedBy)),
		}
		if issue.Number != 0 {
			shown.Number = &issue.Number
		}
		found.Issues = append(found.Issues, shown)
	}
	return found
}

func (e *inspectedExport) writeText(w io.Writer) {
	writeField(w, "Format", e.Format)
	writeField(w, "Issues", plain.Number(len(e.Issues)))
	for _, issue := range e.Issues {
		label := "Issue"
		if issue.Number != nil {
			label = fmt.Sprintf("#%d", *issue.Number)
		}
		flaky := "no"
		if issue.Flaky {
			flaky = "yes"
		}
		fmt.Fprintln(w)
		writeField(w, label, issue.Title)
		writeField(w, "  Flaky", flaky)
		writeField(w, "  Tests", strings.Join(issue.Tests, ", "))
		writeField(w, "  Builders", strings.Join(issue.Builders, ", "))
		writeField(w, "  Platforms", strings.Join(issue.Platforms, ", "))
		writeField(w, "  Fixed by", strings.Join(issue.FixedBy, ", "))
	}
}
