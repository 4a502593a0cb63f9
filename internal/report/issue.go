package report

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"flakeboard/internal/analysis/issuefacts"
	"flakeboard/internal/analysis/parallel"
	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/history"
)

// Issue is a report from the tracker, beside what the history says of it.
type Issue struct {
	history.Issue
	Path  string
	Facts issuefacts.Facts
	// Flaky is whether it reports a flake, after the corrections in site.toml. FlakyQuote is the evidence.
	Flaky      bool
	FlakyQuote string
	// Tests are those of the history that it is linked to, and then those that only it names.
	Tests []IssueTest
	// Builds are the builds of the history that it links to.
	Builds []history.BuildID
	// FixTime is when it was closed or, failing that, when its fix was named. It
	// is zero if it is open, or if the export does not say.
	FixTime time.Time
	Kind    IssueKind
	// Answer is the least favourable of its tests'.
	Answer Answer
	// Causes are those that it reports.
	Causes []*Cause

	links      issuefacts.Links
	historyEnd time.Time
	// platforms are those that its title names, other than by os and arch.
	platforms []*Platform
	// causeKeys are those of the drafts that it was made from, and lastUpdate the week of the last update posted on it.
	causeKeys  []string
	lastUpdate string
}

// IssueTest is a link from an issue to a test. In a Core, only the first three fields are set.
type IssueTest struct {
	*Test
	How   issuefacts.How
	Quote string
	// There is the test's state on the platforms that the issue names, and Rate is its headline rate there.
	There Stats
	Rate  Headline
	// Builders are the builders of those platforms on which the test has flaked.
	Builders []*Builder
	Answer   Answer
	// Fix is set if the issue was closed as fixed.
	Fix Fix
}

// Ref is the issue's number or, where it has none, its key.
func (i *Issue) Ref() string {
	if i.Number > 0 {
		return strconv.Itoa(i.Number)
	}
	return i.Key
}

// IsClosed reports whether it is closed or, where the export gives no state, names its fix.
func (i *Issue) IsClosed() bool {
	return i.State == "closed" || i.State == "" && len(i.Facts.FixedBy) > 0
}

// existedAt reports whether the issue had been opened by a moment, which is zero for the present.
func (i *Issue) existedAt(moment time.Time) bool { return moment.IsZero() || !i.Opened.After(moment) }

// ClosedAt is IsClosed at a moment, which is zero for the present.
func (i *Issue) ClosedAt(moment time.Time) bool {
	return i.IsClosed() && (moment.IsZero() || !i.FixTime.After(moment))
}

// readIssues reads the facts in each issue, and finds its tests in the history. It returns the newest issue first.
func readIssues(p *Past, stored []history.Issue) (issues []*Issue) {
	if len(stored) == 0 {
		return nil
	}
	options := issuefacts.Options{FlakyLabels: p.Config.Tracker.FlakyLabels}
	for _, builder := range p.History.Builders {
		options.Builders = append(options.Builders, issuefacts.KnownBuilder{Name: builder.Name, Platform: builder.RunsOn})
	}
	for _, issue := range stored {
		known := true
		if !p.asOf.IsZero() {
			issue, known = issuefacts.AsOf(issue, p.asOf)
		}
		// Comments whose issue was never exported have no title.
		if known && issue.Title != "" {
			issue = issue.Masked(p.masker.Mask) // Rules and patterns may have been added since it was collected.
			issues = append(issues, &Issue{Issue: issue, Path: pagePath("issues", issue.Key), historyEnd: p.End})
		}
	}
	linker := issuefacts.NewLinker(p.History)
	parallel.Each(len(issues), func(i int) {
		issue := issues[i]
		issue.readMarks()
		issue.Facts = issuefacts.Extract(issue.Issue, options)
		issue.Facts.Flaky = issue.Facts.Flaky || len(issue.causeKeys) > 0
		issue.links = linker.Link(issue.Facts, issuefacts.RuleFor(issue.Issue, p.Config.Issues))
		issue.Flaky, issue.FlakyQuote, issue.Builds = issue.links.Flaky, issue.links.FlakyQuote, issue.links.Builds
		if issue.IsClosed() {
			issue.FixTime = cmp.Or(issue.Closed, issue.Facts.FixedAt)
		}
		issue.Kind = kindOf(issue, p.Start)
	})
	slices.SortFunc(issues, func(a, b *Issue) int {
		return cmp.Or(b.Opened.Compare(a.Opened), cmp.Compare(b.Number, a.Number), cmp.Compare(a.Key, b.Key))
	})
	return issues
}

// IssueKind is the state of an issue, as far as it matters for a flake.
type IssueKind uint8

// The kinds. All but the first are reports of a flake.
const (
	NotAFlake IssueKind = iota
	StillOpen
	ClosedAsFixed
	ClosedAsDuplicate
	ClosedAsNotPlanned
	ClosedUndated
	ClosedBeforeHistory
)

func kindOf(issue *Issue, historyStart time.Time) IssueKind {
	switch {
	case !issue.Flaky:
		return NotAFlake
	case !issue.IsClosed():
		return StillOpen
	case issue.StateReason == history.Duplicate:
		return ClosedAsDuplicate
	case issue.StateReason == history.NotPlanned:
		return ClosedAsNotPlanned
	case issue.FixTime.IsZero():
		return ClosedUndated
	case issue.FixTime.Before(historyStart):
		return ClosedBeforeHistory
	}
	return ClosedAsFixed
}

// reportedTogether returns the tests of each report of a flake. It leaves out the issues that flakeboard drafted,
// because they only repeat its own grouping.
func reportedTogether(issues []*Issue) (groups [][]history.TestID) {
	for _, issue := range filter(issues, func(i *Issue) bool { return i.Flaky && len(i.causeKeys) == 0 }) {
		var tests []history.TestID
		for _, link := range issue.links.Tests {
			tests = append(tests, link.Test)
		}
		groups = append(groups, tests)
	}
	return groups
}

// linksOf returns the tests of the history that an issue is about. If the issue names a file, a class or a short name
// that fits several tests, a report of a flake means the tests that have flaked. Otherwise the issue means a few tests
// that have failed, or else all the tests if they are few.
func linksOf(p *Past, issue *Issue) []issuefacts.Link {
	const few = 5
	links := slices.Clone(issue.links.Tests)
	for _, group := range issue.links.Groups {
		meant := filter(group, func(l issuefacts.Link) bool { return issue.Flaky && len(p.State.OfTest(l.Test).Flakes) > 0 })
		if len(meant) == 0 {
			meant = filter(group, func(l issuefacts.Link) bool {
				first, end := p.History.FailuresOf(l.Test)
				return first < end
			})
			if len(meant) == 0 {
				meant = group
			}
			if len(meant) > few {
				continue
			}
		}
		links = append(links, meant...)
	}
	slices.SortStableFunc(links, func(a, b issuefacts.Link) int { return cmp.Compare(a.Test, b.Test) })
	return slices.CompactFunc(links, func(a, b issuefacts.Link) bool { return a.Test == b.Test })
}

// linkIssues ties the issues to their tests, and gives those tests a page.
func linkIssues(c *Catalog, issues []*Issue) {
	// reported holds, by short name, the tests that only issues name. The oldest issue's spelling names the page.
	reported := map[string][]*Test{}
	for _, issue := range slices.Backward(issues) {
		issue.platforms = platformsInTitle(issue, c.places.Platforms)
		for _, link := range linksOf(c.past, issue) {
			issue.Tests = append(issue.Tests, IssueTest{Test: c.withPage(link.Test), How: link.How, Quote: link.Quote})
		}
		for _, mention := range issue.links.Missing {
			short := testname.Short(mention.Name)
			i := slices.IndexFunc(reported[short], func(test *Test) bool { return testname.Same(test.Name, mention.Name) })
			if i < 0 {
				i = len(reported[short])
				reported[short] = append(reported[short], c.newTest(history.NoTest, mention.Name))
			}
			issue.Tests = append(issue.Tests, IssueTest{Test: reported[short][i], How: issuefacts.ByName, Quote: mention.Quote})
		}
		for _, test := range issue.Tests {
			if !slices.Contains(test.Issues, issue) {
				test.Issues = slices.Insert(test.Issues, 0, issue)
			}
		}
	}
	for _, test := range c.Tests {
		slices.SortStableFunc(test.Issues, func(a, b *Issue) int {
			return cmp.Or(count(b.Flaky)-count(a.Flaky), count(a.IsClosed())-count(b.IsClosed()))
		})
	}
}
