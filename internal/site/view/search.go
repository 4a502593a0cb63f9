package view

import (
	"strings"

	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/site/search"
	"flakeboard/internal/text/plain"
)

// indexer fills the search index. It judges nothing: a status is copied from the subject of the page.
type indexer struct {
	*View
	*search.Index
}

// SearchIndex gathers everything that the search page can find. Of two equally good matches, the one that was added
// first is listed first.
func (v *View) SearchIndex() (*search.Index, error) {
	x := &indexer{v, search.New(v.Config.FailureOutput.Publish)}
	x.addCauses()
	if err := x.addSignatures(); err != nil {
		return nil, err
	}
	if err := x.addTests(); err != nil {
		return nil, err
	}
	x.addIssues()
	addPages(x, "Platform", v.Platforms, func(p *report.Platform) (string, string) { return p.Name, p.Path })
	addPages(x, "Builder", v.Builders, func(b *report.Builder) (string, string) { return b.Name, b.Path })
	addPages(x, "Owner", v.Owners, func(o *report.Owner) (string, string) { return o.Name, o.Path })
	addPages(x, "Week", v.Weeks, func(w *report.Week) (string, string) { return w.Name, w.Path })
	addPages(x, "Quarter", v.Quarters, func(q *report.Quarter) (string, string) { return q.Name, q.Path })
	return x.Index, nil
}

// addPages adds a kind of page that is found by its name alone.
func addPages[T any](x *indexer, kind string, subjects []T, link func(T) (name, path string)) {
	x.Begin(kind)
	for _, subject := range subjects {
		name, path := link(subject)
		x.Add(search.Entry{Name: name, Page: path})
	}
}

func (x *indexer) addCauses() {
	x.Begin("Cause")
	for _, cause := range keep(x.Causes, (*report.Cause).HasPage) {
		x.Add(search.Entry{
			Name: causeName(cause), Status: cause.Status.String(), Note: x.FailsWith(cause), Page: cause.Path,
		})
		x.addErrorLines(cause.Failures)
	}
}

func (x *indexer) addSignatures() error {
	x.Begin("Error")
	for _, signature := range x.Signatures {
		tests := transform(signature.Tests, func(test report.Counted[*report.Test]) string {
			return shortName(test.Item.Name)
		})
		x.Add(search.Entry{
			Name: x.signatureLink(signature.Signature).Name, Note: "In " + listed(tests, 1), Page: signature.Path,
			Words: signature.Key,
		})
		x.addErrorLines(signature.Failures)
		shown, err := x.NewestOutput(signature.Failures)
		if err != nil {
			return err
		}
		x.AddOutput(shown.Output)
	}
	return nil
}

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
	var failures []int32
	for i, end := x.History.FailuresOf(id); i < end; i++ {
		failures = append(failures, int32(i))
	}
	x.addErrorLines(failures)
}

// addErrorLines adds the error lines of some failures to the newest entry. Failures of one variant share their lines.
func (x *indexer) addErrorLines(failures []int32) {
	added := map[history.VariantID]bool{}
	for _, i := range failures {
		if variant := x.History.Failures[i].Variant; !added[variant] {
			added[variant] = true
			x.AddErrorLines(x.ErrorLines(int(i)))
		}
	}
}

func (x *indexer) addIssues() {
	x.Begin("Issue")
	for _, issue := range x.Issues {
		tests := transform(first(issue.Tests, maxReportedTests), func(test report.IssueTest) string { return test.Name })
		x.Add(search.Entry{Name: issueTitle(issue), Page: issue.Path, Words: strings.Join(tests, " ")})
		for _, output := range x.pastedOutputs(issue) {
			x.AddOutput(output.Text)
		}
	}
}
