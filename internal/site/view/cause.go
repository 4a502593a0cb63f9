package view

import (
	"fmt"
	"slices"

	"flakeboard/internal/analysis/state"
	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/site/chart"
	"flakeboard/internal/site/table"
	"flakeboard/internal/text/plain"
)

func causeKind() kind {
	return kind{
		key: "cause", find: (*View).findCause, pages: (*View).causePages, search: (*indexer).addCauses,
		tables: tableSources{
			"causes": {"week test", false, (*query).causes},
			"alike":  tableOf("cause signature", (*query).alike),
		},
	}
}

type causeSubject struct{ *report.Cause }

func (c causeSubject) identify() (key, name, page string) { return "cause", causeName(c.Cause), c.Path }

func (c causeSubject) flake() (*report.Flake, *report.Draft) { return c.Flake, c.Draft }

func (c causeSubject) testIDs() []history.TestID { return c.TestIDs() }

func (c causeSubject) runs(v *View) *report.Runs { return v.RunsOfCause(c.Cause) }

func (c causeSubject) failures() (key string, failures []int32) { return c.Key, c.Failures }

func (c causeSubject) tests() []report.Counted[*report.Test] { return c.Tests }

func (c causeSubject) statusOf(test *report.Test) state.Status { return c.StatusOf(test) }

func (c causeSubject) fill(v *View, _ Page, data *Data, execute Execute) (err error) {
	if data.Cause, err = v.causeData(c.Cause); err == nil && c.Draft != nil {
		data.Cause.Report, _, err = v.draft(c.Draft, execute)
	}
	return err
}

func (c causeSubject) rateChart(d drawing) *chart.Chart {
	runs, builders := c.runs(d.View), c.FlakyBuilders()
	return d.rateChart("Rate of this cause", "Share of builds on "+namedOrCounted(builders), "builds",
		func(p report.Period) stats.Rate { return runs.InPeriod(p, builders...).Rate }, c.Tracker())
}

func (v *View) findCause(key string) (Subject, error) {
	if cause := v.CauseByKey(key); cause != nil {
		return causeSubject{cause}, nil
	}
	return nil, fmt.Errorf("the history has no cause %q; `flakeboard export causes` lists them", key)
}

func (v *View) causePages() []Page {
	pages := []Page{{Path: causesPath, Kind: "causes", Section: causesPath}}
	for _, cause := range keep(v.Causes, (*report.Cause).HasPage) {
		pages = append(pages, Page{
			Path: cause.Path, Kind: "cause", Section: causesPath, Snippet: "cause", Subject: causeSubject{cause},
		})
	}
	return pages
}

func otherTests(c *report.Cause) string {
	return when(len(c.Tests) > 1, " and %s", plain.Count(c.TestCount-1, "other test"))
}

// maxErrorInName is how much of an error fits in a heading or a table cell.
const maxErrorInName = 140

// causeName is a cause's title, shortened. A test's only cause has the test's page, and so the test's name.
// The error comes first, because it tells the causes of one test apart, and a long name is cut at its end.
func causeName(c *report.Cause) string {
	line := plain.Clip(c.Error, maxErrorInName)
	switch {
	case c.IsNamedByError():
		return line + " (" + plain.Count(c.TestCount, "test") + ")"
	case c.HasPage() && line != "":
		return line + inTest(c.Lead().Name)
	}
	return causeTests(c)
}

func inTest(name string) string { return " (in " + shortName(name) + ")" }

func causeTests(c *report.Cause) string { return shortName(c.Lead().Name) + otherTests(c) }

// causeNote is what the first line of a cause's row leaves out: its tests, or else its error.
func causeNote(c *report.Cause) string {
	if c.IsNamedByError() {
		return causeTests(c)
	}
	return plain.Clip(c.Error, maxErrorInName)
}

func causeLink(c *report.Cause) Link { return Link{causeName(c), "/" + c.Path} }

func (v *View) causeCell(c *report.Cause, detail ...string) table.Cell {
	if c.IsNamedByError() {
		return table.Of(linkSpan(causeLink(c))).Over(details(detail...))
	}
	cell := table.Of(nameSpan(c.Lead().Name, c.Path))
	if len(c.Tests) > 1 {
		cell.Spans = append(cell.Spans, table.Span{Text: otherTests(c)})
	}
	return cell.Over(details(detail...))
}

// bondSentence says why some tests are one cause, or one test is several.
func bondSentence(c *report.Cause) string {
	switch {
	case c.OfMachine:
		return "The error hits many tests at once, and different tests each time. Check the machine, and code that all tests use."
	case len(c.Tests) == 1:
		return fmt.Sprintf("The test has %s, and this is one of them.", plain.Count(len(c.Lead().Causes), "cause"))
	case c.Together && c.TestCount > c.Parts:
		return "These tests fail in the same builds, or with the same error."
	case c.Together:
		return "These tests fail in the same builds."
	}
	return "These tests fail with the same error."
}

// causeSentence is the first line of a cause's page.
func (v *View) causeSentence(c *report.Cause) string {
	switch {
	case !c.HasPage():
		return v.flakeSentence(c.Flake, "run")
	case c.OfMachine && c.Status == state.Fixed:
		return "Fixed. It was a machine fault on " + v.placeOf(c.Flake) + ". " + rateSentence(c.Headline, "build")
	case c.OfMachine:
		return "A machine fault on " + v.placeOf(c.Flake) + v.notSeenSince(c.Flake) + ". " + rateSentence(c.Headline, "build")
	}
	return v.flakeSentence(c.Flake, "build")
}

func (v *View) causeFacts(c *report.Cause) []Fact {
	tests := newFact("Affects", plain.Count(c.TestCount, "test")+". "+bondSentence(c))
	if len(c.Tests) == 1 {
		tests = newFact("Test", "", linkTo(c.Lead().Name, c.Lead().Path))
	}
	return slices.Concat(whereFacts(c.Flake), v.courseFacts(c.Flake), facts(tests))
}

func (v *View) causeData(c *report.Cause) (*Cause, error) {
	cause := &Cause{
		Key: c.Key, Name: causeName(c), FailsWith: c.Error, Status: c.Status.String(), Tests: c.TestCount,
		Verdict: v.causeSentence(c), OfMachine: c.OfMachine, Rates: v.otherRates(c.Flake), Bond: bondSentence(c), Where: whereSentence(c.Flake),
		Course: v.courseSentences(c.Flake), Caveats: v.doubtSentences(&c.Stats), Rate: Rate(c.Rate),
		Tally: fmt.Sprintf("All time: %s in %s.", plain.Count(len(c.Failures), "failure"), plain.Count(c.InBuilds().Flaky, "build")),
	}
	cause.Owners, cause.Assignees = transform(c.Owners(), v.ownerLink), assigneesOf(c.Tracker())
	cause.Suspects, cause.Clues = v.suspectsData(c.Flake), v.cluesData(c.Flake)
	if tracker := c.Tracker(); tracker != nil {
		cause.Tracker = new(trackerLink(tracker))
	}
	cause.Facts = append(v.causeFacts(c), facts(newFact("Owner", "", cause.Owners...), newFact("Assigned to", listed(cause.Assignees, 3)),
		nextStep(c.Flake, c.Draft))...)
	// The errors come in the order of their newest failures.
	const mostShown = 3
	signatureOf := func(i int32) history.SignatureID { return v.History.Failures[i].Signature }
	for rest := c.Failures; len(rest) > 0 && len(cause.Outputs) < mostShown; {
		newest := signatureOf(rest[0])
		// If the newest build has several errors, the usual error comes first.
		for _, i := range rest {
			if v.History.Failures[i].Build == v.History.Failures[rest[0]].Build && c.Signature != nil && signatureOf(i) == c.Signature.ID {
				newest = c.Signature.ID
			}
		}
		failures := keep(rest, func(i int32) bool { return signatureOf(i) == newest })
		rest = keep(rest, func(i int32) bool { return signatureOf(i) != newest })
		group, err := v.NewestOutput(failures)
		if err != nil {
			return nil, err
		}
		cause.Outputs = append(cause.Outputs, v.output(group))
	}
	for i := range cause.Outputs {
		cause.Outputs[i].Signature.Path = "" // It would lead to this same page.
	}
	cause.Signatures = len(c.Signatures)
	return cause, nil
}

// causes ranks causes by harm. With a weeks key, it leaves out the causes that had ended before the last week.
func (q *query) causes() listing {
	type row = report.RankedCause
	rows := keep(q.CausesIn(q.weeks(true)), func(r row) bool {
		isOfTest := func(test report.Counted[*report.Test]) bool { return test.Item == q.test() }
		return (q.window == 0 || r.Hurts()) && (q.test() == nil || slices.ContainsFunc(r.Tests, isOfTest))
	})
	name := text("cause", "Cause", func(r row) table.Cell {
		// The front page has no room for a column of owners.
		owners := when(q.window > 0 && q.owner == nil, "%s", listed(r.Owners(), 1))
		return q.causeCell(r.Cause, when(r.OfMachine, "machine fault"), when(!r.OfMachine, "%s", causeNote(r.Cause)), listed(r.FlakyPlatformsBy(q.moment()), 1), owners)
	})
	of := func(r row) rankedFlake {
		return rankedFlake{r.Flake, r.Share, causeSubject{r.Cause}, r.Draft, r.Owners()}
	}
	trend := func(r row) table.Cell { return q.flakeTrend(r.Flake) }
	return ranking(q, rows, name, of, trend).titled("Causes", q.period())
}
