package view

import (
	"strings"

	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/site/search"
	"flakeboard/internal/text/plain"
)

// addTests adds the tests that have a page, with the outputs on that page, and then all other tests.
func (x *indexer) addTests() error {
	x.Begin("Test")
	for _, test := range x.Tests {
		words := append(transform(test.Issues, (*report.Issue).Ref), test.FormerNames...)
		entry := search.Entry{
			Name: test.Name, Status: test.Status.String(), Page: test.Path, Words: strings.Join(words, " "),
		}
		if test.ID == history.NoTest {
			x.Add(entry)
			continue
		}
		x.addTest(test.ID, entry)
		groups, err := x.FailureGroups(test.ID, maxOutputs)
		if err != nil {
			return err
		}
		for _, group := range groups {
			x.AddOutput(group.Output)
		}
	}
	for id, name := range x.History.Tests {
		if x.TestOf(history.TestID(id)) == nil {
			x.addTest(history.TestID(id), search.Entry{Name: name})
		}
	}
	return nil
}

// addTest adds a test of the history, with its counts and its error lines.
func (x *indexer) addTest(id history.TestID, entry search.Entry) {
	summary := x.TestSummary(id)
	entry.Note = plain.Count(summary.Runs, "run") + ", no failure."
	if summary.LastFailure != history.NoBuild {
		entry.Note = plain.Count(summary.Runs, "run") + ", " + plain.Count(summary.Failures.Total(), "failure") +
			", last on " + x.dateOf(summary.LastFailure) + "."
	}
	x.Add(entry)
	x.addErrorLines(x.failuresOfTest(id))
}
