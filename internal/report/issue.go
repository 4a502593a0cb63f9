package report

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"flakeboard/internal/analysis/issuefacts"
	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/analysis/trend"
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

	historyEnd time.Time
	// platforms are those that its title names, other than by os and arch.
	platforms []*Platform
	// causeKeys are those of the drafts that it was made from, and lastUpdate the week of the last update posted on it.
	causeKeys  []string
	lastUpdate string
}

// IssueTest is a link from an issue to a test.
type IssueTest struct {
	*Test
	How   issuefacts.How
	Quote string
	// Builders are where the test has flaked, of the places that the issue speaks of.
	Builders []*Builder
	// There is its record on those or, without any, in all of those places.
	There  Stats
	State  FlakeState
	Answer Answer
	// Fix is set if the issue was closed as fixed.
	Fix trend.Fix

	// statuses is indexed by week, and nil without Builders.
	statuses []trend.Status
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

// existedAt takes a zero moment for the present. What has no date holds at all times.
func (i *Issue) existedAt(moment time.Time) bool { return moment.IsZero() || !i.Opened.After(moment) }

// ClosedAt is IsClosed at a moment, which is zero for the present.
func (i *Issue) ClosedAt(moment time.Time) bool {
	return i.IsClosed() && (moment.IsZero() || !i.FixTime.After(moment))
}

func (r *Report) addIssues(issues []history.Issue) {
	if len(issues) == 0 {
		return
	}
	options := issuefacts.Options{FlakyLabels: r.Config.Tracker.FlakyLabels}
	for _, builder := range r.History.Builders {
		options.Builders = append(options.Builders, issuefacts.KnownBuilder{Name: builder.Name, Platform: builder.RunsOn})
	}
	for _, stored := range issues {
		known := true
		if !r.asOf.IsZero() {
			stored, known = issuefacts.AsOf(stored, r.asOf)
		}
		// Comments whose issue was never exported have no title.
		if known && stored.Title != "" {
			stored = stored.Masked(r.masker.Mask) // Rules and patterns may have been added since it was collected.
			r.Issues = append(r.Issues, &Issue{Issue: stored, Path: pagePath("issues", stored.Key), historyEnd: r.End})
		}
	}
	linker := issuefacts.NewLinker(r.History)
	links := make([]issuefacts.Links, len(r.Issues))
	inParallel(len(r.Issues), func(i int) {
		issue := r.Issues[i]
		issue.readMarks()
		issue.Facts = issuefacts.Extract(issue.Issue, options)
		issue.Facts.Flaky = issue.Facts.Flaky || len(issue.causeKeys) > 0
		links[i] = linker.Link(issue.Facts, issuefacts.RuleFor(issue.Issue, r.Config.Issues))
	})
	reported := map[string][]*Test{}
	for i, issue := range r.Issues {
		r.link(issue, links[i], reported)
	}
	slices.SortFunc(r.Issues, newestFirst)
	for _, test := range r.Tests {
		slices.SortFunc(test.Issues, func(a, b *Issue) int {
			return cmp.Or(cmp.Compare(count(b.Flaky), count(a.Flaky)), cmp.Compare(count(a.IsClosed()), count(b.IsClosed())),
				newestFirst(a, b))
		})
	}
}

func newestFirst(a, b *Issue) int {
	return cmp.Or(b.Opened.Compare(a.Opened), cmp.Compare(b.Number, a.Number), cmp.Compare(a.Key, b.Key))
}

// link ties an issue to its tests. reported holds, by short name, the tests that only issues name.
func (r *Report) link(issue *Issue, links issuefacts.Links, reported map[string][]*Test) {
	issue.Flaky, issue.FlakyQuote, issue.Builds = links.Flaky, links.FlakyQuote, links.Builds
	if issue.IsClosed() {
		issue.FixTime = cmp.Or(issue.Closed, issue.Facts.FixedAt)
	}
	issue.Kind, issue.platforms = r.kindOf(issue), r.platformsInTitle(issue)
	for _, link := range links.Tests {
		issue.Tests = append(issue.Tests, IssueTest{Test: r.knownTest(link.Test), How: link.How, Quote: link.Quote})
	}
	for _, mention := range links.Missing {
		short := testname.Short(mention.Name)
		i := slices.IndexFunc(reported[short], func(test *Test) bool { return testname.Same(test.Name, mention.Name) })
		if i < 0 {
			i = len(reported[short])
			reported[short] = append(reported[short], r.newTest(history.NoTest, mention.Name))
		}
		issue.Tests = append(issue.Tests, IssueTest{Test: reported[short][i], How: issuefacts.ByName, Quote: mention.Quote})
	}
	for _, test := range issue.Tests {
		if !slices.Contains(test.Issues, issue) {
			test.Issues = append(test.Issues, issue)
		}
	}
}

// addAliases keeps alive the paths that a test had under an earlier name, or under an issue's spelling.
func (r *Report) addAliases() {
	taken := map[string]bool{}
	for _, test := range r.Tests {
		taken[test.Path] = true
	}
	for _, former := range r.History.FormerNames {
		if former.Test == history.NoTest || r.tests[former.Test] == nil {
			continue
		}
		test, path := r.tests[former.Test], pagePath("tests", former.Name)
		if !former.Varying {
			test.FormerNames = append(test.FormerNames, former.Name)
		}
		if !taken[path] {
			taken[path] = true
			test.Aliases = append(test.Aliases, path)
		}
	}
	for _, issue := range r.Issues {
		for _, mention := range issue.Facts.Tests {
			path := pagePath("tests", mention.Name)
			i := slices.IndexFunc(issue.Tests, func(test IssueTest) bool { return test.goesBy(mention.Name) })
			if i >= 0 && !taken[path] {
				taken[path] = true
				issue.Tests[i].Aliases = append(issue.Tests[i].Aliases, path)
			}
		}
	}
}
