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
	formerNames := map[history.TestID][]string{}
	for _, former := range x.History.FormerNames {
		formerNames[former.Test] = append(formerNames[former.Test], former.Name)
	}
	for _, test := range x.Tests {
		words := transform(test.Issues, (*report.Issue).Ref)
		for _, cause := range test.Causes {
			if !cause.Item.HasPage() {
				words = append(words, signatureKeys(cause.Item)...)
			}
		}
		entry := search.Entry{
			Name: test.Name, Status: test.Status.String(), Page: test.Path, FormerNames: test.FormerNames,
			Words: strings.Join(words, " "),
		}
		if test.ID == history.NoTest {
			x.Add(entry)
			continue
		}
		groups, err := x.FailureGroups(test.ID, x.outputsShown(test))
		if err != nil {
			return err
		}
		for _, group := range groups {
			// An error that a cause's result shows is not repeated for each of the cause's tests.
			if cause := x.CauseOf(int(group.Failures[0])); group.Output != "" && (cause == nil || !cause.HasPage()) {
				entry.Errors = append(entry.Errors, group.Title)
			}
		}
		x.addTest(test.ID, entry)
		for _, group := range groups {
			x.AddOutput(group.Output)
		}
	}
	for i, name := range x.History.Tests {
		if id := history.TestID(i); x.TestOf(id) == nil {
			x.addTest(id, search.Entry{Name: name, FormerNames: formerNames[id]})
		}
	}
	return nil
}

// addTest adds a test of the history, with its counts and its error lines.
func (x *indexer) addTest(id history.TestID, entry search.Entry) {
	summary := x.TestSummary(id)
	entry.Note = plain.Count(summary.Runs, "run") + ", no failure"
	if summary.LastFailure != history.NoBuild {
		entry.Note = plain.Count(summary.Runs, "run") + ", " + plain.Count(summary.Failures.Total(), "failure") +
			", last on " + x.dateOf(summary.LastFailure)
	}
	x.Add(entry)
	x.addErrorLines(x.failuresOfTest(id))
}
