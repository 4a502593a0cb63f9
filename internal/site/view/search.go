package view

import (
	"cmp"
	"slices"
	"strings"

	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/site/search"
	"flakeboard/internal/text/plain"
)

const (
	// searchedOutputs bounds the work on a large store. The newest of each variant is read in any case.
	searchedOutputs = 20_000
	// relatedTests of a failure are listed under it.
	relatedTests = 5
)

// standingWords head the failures of each standing, and complete "This error is …".
var standingWords = [...]struct{ title, is string }{
	report.StandingBroken: {"Broken now", "on record from a real break that is still going on"},
	report.StandingMixed: {
		"Flakes in some tests, real breaks in others", "on record as a flake in some tests, and a real break in others",
	},
	report.StandingFlake:       {"Flakes", "a known flake"},
	report.StandingFormerFlake: {"Former flakes", "on record from a flake that has since been fixed or disabled"},
	report.StandingRegression:  {"Past breaks", "on record from a real break that is over, so it may be broken again"},
	report.StandingOutage:      {"Outages", "on record from an outage, in which many unrelated tests failed"},
	report.StandingRare:        {"Rare failures", "on record too seldom to be excused"},
	report.StandingUndecided:   {"Undecided failures", "on record, but no run has yet shown what it is"},
}

// indexer fills the search index.
type indexer struct {
	*View
	*search.Index
	standings report.Standings
	// signatureOrder and testOrder are as the index has them. The ids are those of their entries, or -1 without one.
	signatureOrder        []history.SignatureID
	testOrder             []history.TestID
	signatureIDs, testIDs []int
}

// SearchIndex gathers all that the search page can find.
func (v *View) SearchIndex() (*search.Index, error) {
	x := &indexer{View: v, standings: v.Standings()}
	x.order()
	x.Index = search.New(len(v.Tests) + len(x.testOrder) + len(x.signatureOrder) + len(v.Issues) +
		len(v.Platforms) + len(v.Builders) + len(v.Owners) + len(v.Weeks) + len(v.Quarters))
	x.addTests()
	if err := x.addFailures(); err != nil {
		return nil, err
	}
	x.addIssues()
	addPages(x, "Platforms", v.Platforms, func(p *report.Platform) search.Entry { return placeEntry(&p.Place) })
	addPages(x, "Builders", v.Builders, func(b *report.Builder) search.Entry { return placeEntry(&b.Place) })
	addPages(x, "Owners", v.Owners, func(o *report.Owner) search.Entry { return pageEntry(o.Name, o.Path) })
	addPages(x, "Weeks", v.Weeks, func(w *report.Week) search.Entry { return pageEntry(w.Name, w.Path) })
	addPages(x, "Quarters", v.Quarters, func(q *report.Quarter) search.Entry { return pageEntry(q.Name, q.Path) })
	return x.Index, nil
}

// addPages adds a kind of page, each found by the words of its name.
func addPages[T any](x *indexer, title string, subjects []T, entry func(T) search.Entry) {
	x.Begin(search.Group{Title: title, Kind: search.Pages})
	for _, subject := range subjects {
		x.add(entry(subject))
	}
}

func (x *indexer) add(entry search.Entry) {
	entry.Name = plain.Line(entry.Name)
	entry.Note = plain.Line(entry.Note)
	x.Add(entry)
}

// order gives out the ids by which tests and failures refer to each other: the tests with a page, the rest, and then
// the signatures by standing.
func (x *indexer) order() {
	x.testIDs = make([]int, len(x.History.Tests))
	for i, test := range x.Tests {
		if test.ID != history.NoTest {
			x.testIDs[test.ID] = i
		}
	}
	for id := range history.TestID(len(x.History.Tests)) {
		if x.TestOf(id) == nil {
			x.testIDs[id] = len(x.Tests) + len(x.testOrder)
			x.testOrder = append(x.testOrder, id)
		}
	}
	records := x.standings.Signatures
	x.signatureIDs = slices.Repeat([]int{-1}, len(records))
	for id, record := range records {
		if len(record.Tests) > 0 && (record.Page != nil || x.hasOutput(&record)) {
			x.signatureOrder = append(x.signatureOrder, history.SignatureID(id))
		}
	}
	slices.SortFunc(x.signatureOrder, func(i, j history.SignatureID) int {
		a, b := &records[i], &records[j]
		return cmp.Or(cmp.Compare(a.Standing, b.Standing), cmp.Compare(b.Counts.Total(), a.Counts.Total()),
			cmp.Compare(a.Key, b.Key))
	})
	for i, id := range x.signatureOrder {
		x.signatureIDs[id] = len(x.Tests) + len(x.testOrder) + i
	}
}

// hasOutput is false for most failures without useful output: an outage gives one to each test that it strikes.
func (x *indexer) hasOutput(record *report.SignatureRecord) bool {
	return x.Config.FailureOutput.Publish && !signature.IsUnrecorded(record.Signature) &&
		(!record.Blank || record.Standing <= report.StandingRegression)
}

func (x *indexer) addTests() {
	x.Begin(search.Group{Title: "Flaky and reported tests", Kind: search.Tests})
	for _, test := range x.Tests {
		words := strings.Join(transform(test.Issues, (*report.Issue).Ref), " ")
		x.addTest(test.ID, search.Entry{Name: test.Name, Note: x.verdictSentence(test), Page: test.Path, Words: words})
	}
	x.Begin(search.Group{Title: "Tests that have never flaked", Kind: search.Tests})
	// Most have the same record as many others.
	notes := map[report.TestSummary]string{}
	for _, id := range x.testOrder {
		record := x.TestSummary(id)
		if notes[record] == "" {
			notes[record] = x.recordSentence(record)
		}
		x.addTest(id, search.Entry{Name: x.History.Tests[id], Note: notes[record]})
	}
}

func (x *indexer) addTest(id history.TestID, entry search.Entry) {
	if suite := testname.Family(entry.Name); suite != "" && !slices.Contains(x.Facts.Suites, suite) {
		x.Facts.Suites = append(x.Facts.Suites, suite)
	}
	if id != history.NoTest {
		for _, way := range x.standings.Tests[id] {
			entry.Related = append(entry.Related, x.signatureIDs[way.Signature], int(way.Standing))
		}
	}
	x.add(entry)
}

func (v *View) recordSentence(record report.TestSummary) string {
	switch {
	case record.LastFailure != history.NoBuild:
		return plain.Count(record.Runs, "run") + "; " + verdictCounts(record.Failures) + ", last on " +
			v.dateOf(record.LastFailure) + "."
	case record.Runs == 0:
		return "No run is on record."
	}
	return plain.Count(record.Runs, "run") + ", no failure."
}

func (x *indexer) addFailures() error {
	printed, err := x.Printed(searchedOutputs)
	if err != nil {
		return err
	}
	x.Facts.Withheld = !x.Config.FailureOutput.Publish
	x.Facts.Sampled = printed.Sampled
	rest := x.signatureOrder
	for standing, words := range standingWords {
		x.Facts.Standings = append(x.Facts.Standings, words.is)
		x.Begin(search.Group{Title: words.title, Kind: search.Failures, Standing: standing})
		for ; len(rest) > 0 && int(x.standings.Signatures[rest[0]].Standing) == standing; rest = rest[1:] {
			record := &x.standings.Signatures[rest[0]]
			x.add(x.failureEntry(record))
			if err := printed.Each(rest[0], record, x.AddOutput); err != nil {
				return err
			}
		}
	}
	return nil
}

// failureEntry leads to the signature's page or, if it has none, to the week that lists its regression or outage.
func (x *indexer) failureEntry(record *report.SignatureRecord) search.Entry {
	entry := search.Entry{
		Name: x.signatureLink(record.Signature).Name, Words: record.Key,
		Note: verdictCounts(record.Counts) + " in " + plain.Count(len(record.Tests), "test") + ", last on " +
			x.dateOf(record.Newest) + ".",
		Related: transform(first(record.Tests, relatedTests), func(test history.TestID) int { return x.testIDs[test] }),
	}
	if len(record.Tests) == 1 {
		entry.Note = shortName(x.History.Tests[record.Tests[0]]) + ": " + verdictCounts(record.Counts) + ", last on " +
			x.dateOf(record.Newest) + "."
	}
	switch {
	case record.Page != nil:
		entry.Page = record.Page.Path
	case record.Onset != history.NoBuild:
		entry.Page = x.WeekOf(record.Onset).Path
	case record.Standing == report.StandingOutage:
		entry.Page = x.WeekOf(record.Newest).Path
	}
	return entry
}

func (x *indexer) addIssues() {
	x.Begin(search.Group{Title: "Issues", Kind: search.Pages})
	for _, issue := range x.Issues {
		tests := transform(first(issue.Tests, maxReportedTests), func(test report.IssueTest) string { return test.Name })
		x.add(search.Entry{
			Name: issueTitle(issue), Note: answerWords(issue, issue.Answer) + ".", Page: issue.Path,
			Words: strings.Join(tests, " "),
		})
		for _, output := range x.pastedOutputs(issue) {
			x.AddOutput(output.Text)
		}
	}
}

func pageEntry(name, page string) search.Entry { return search.Entry{Name: name, Page: page} }

func placeEntry(place *report.Place) search.Entry {
	note := "Builds that a flake hit: " + Rate(place.Rate).String() + "."
	return search.Entry{Name: place.Name, Note: note, Page: place.Path}
}
