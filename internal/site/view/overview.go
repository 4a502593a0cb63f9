package view

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"flakeboard/internal/analysis/state"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/text/plain"
)

// Data works out what a page's templates show. It needs the theme for the draft of an issue.
func (v *View) Data(page Page, execute Execute) (*Data, error) {
	data := &Data{Site: v.Site, Path: "/" + page.Path, Successor: page.Successor, List: page.list}
	if page.list != nil {
		return data, nil
	}
	isMovedPlatform := page.Kind == MovedKind && strings.HasPrefix(page.Path, "platforms/")
	if _, hasBadge := page.Subject.(badgeSubject); hasBadge || isMovedPlatform {
		data.Badge = "/" + Sibling("badges", page.Path, ".svg")
	}
	if page.Path == weeksPath && len(v.Weeks) > 0 {
		data.Week = v.weekData(v.newestWeek())
	}
	if page.Subject == nil {
		return data, nil
	}
	return data, page.Subject.fill(v, page, data, execute)
}

func (v *View) headline() *Headline {
	weeks := v.FrontWeeks
	sum, change := v.In(weeks), v.CompareWeeks(v.Builders, weeks)
	h := &Headline{
		Period: v.periodOf(weeks), Weeks: len(weeks), Rate: Rate(sum.Rate), Harm: v.harmSentence(sum.Counts),
		Answer: answerTo(change), Lead: v.leadSentence(sum.Lead),
		Change: v.changeSentences(change, cmp.Or(when(len(weeks) > 1, "The %d weeks before", len(weeks)), "The week before")),
	}
	if worst := v.Worst(); len(worst) > 0 {
		h.Worst = new(causeLink(worst[0].Cause))
	}
	return h
}

func (v *View) site() *Site {
	site := &Site{
		Title: plain.Line(v.Config.Title), BaseURL: v.Config.BaseURL, Simulated: v.History.Simulated,
		Rate: Rate(v.Rate), Builds: v.Builds, Builders: len(v.Builders), Platforms: len(v.Platforms), Issues: len(v.Issues),
		FlakyTests:    len(keep(v.Tests, hasFlaked)),
		TryFlakes:     len(keep(v.Tests, hasFlakedInTry)),
		ReportedTests: len(keep(v.Tests, isReportedFlaky)),
		LeftOut:       len(keep(v.Omissions, func(o history.Omission) bool { return !o.Harmless })),
		Caveats:       caveatsOf(v.Totals),
		Uncounted:     uncountedOf(v.Totals), BrokenTests: len(keep(v.Tests, func(t *report.Test) bool { return t.Status == state.Broken })),
		Progress:   v.progressSentences(),
		Quarantine: v.quarantineData(),
	}
	site.RecentWeeks, site.HasIssues, site.Causes = v.RecentWeeks, v.HasIssues(), len(v.CausesIn(v.Weeks))
	site.Ranking = cmp.Or(when(v.RedAnyway, "the number of failed builds"), "the number of red builds")
	site.Summaries = transform(keep(v.Tests, func(t *report.Test) bool { return t.IsSummary }),
		func(t *report.Test) Link { return linkTo(t.Name, t.Path) })
	if v.Builds > 0 {
		site.Start, site.End = v.Start.UTC(), v.End.UTC()
	}
	silent := keep(v.Builders, func(b *report.Builder) bool { return b.Silent })
	slices.SortStableFunc(silent, func(a, b *report.Builder) int {
		return v.Build(b.Newest).Time().Compare(v.Build(a.Newest).Time())
	})
	site.Silent = transform(silent, func(b *report.Builder) Link { return linkTo(b.Name, b.Path) })
	v.addCorrections(site)
	return site
}

func linkTo(name, page string) Link { return Link{shortName(name), "/" + page} }

func hasFlaked(test *report.Test) bool { return test.Flaky > 0 }

func hasFlakedInTry(test *report.Test) bool { return test.Try.Flaky > 0 }

func isReportedFlaky(test *report.Test) bool {
	return slices.ContainsFunc(test.Issues, func(issue *report.Issue) bool { return issue.Flaky })
}

// caveatsOf lists what is missing from the logs of some builds, such as the names of the tests that passed.
func caveatsOf(t report.Totals) []string {
	of := func(n int) string { return plain.Number(n) + " of " + plain.Count(t.Builds, "build") }
	return present(
		when(t.Assumed > 0, "In %s, the log does not name the tests that passed. The tests that did not fail count as passes.", of(t.Assumed)),
		when(t.UnnamedRetries > 0, "In %s, a test passed on a retry, but the log does not say which test.", of(t.UnnamedRetries)),
		when(t.Pruned > 0, "In %s, the log was deleted before it was read. These builds are left out of rates.", of(t.Pruned)),
		when(t.Incomplete > 0, "In %s, the tests did not finish. These builds are left out of rates.", of(t.Incomplete)),
	)
}

func (v *View) harmSentence(t report.Counts) string {
	switch {
	case t.Flaky == 0:
		return ""
	case t.Failed == 0:
		return "Every flake passed on a retry."
	case t.Red == 0:
		return "Every build that a flake failed would have failed anyway."
	}
	return "Flakes turned " + plain.Count(t.Red, "build") + " red." + when(t.Seconds > 0, " Time lost: %s.", timeSpent(t.Seconds))
}

func (v *View) dateOf(build history.BuildID) string { return date(v.TimeOf(build)) }

// webAddress returns an http or https URL unchanged, and "" for anything else, which could pass for a path of the site.
func webAddress(address string) string {
	if parsed, err := url.Parse(address); err != nil || parsed.Host == "" || parsed.Scheme != "http" &&
		parsed.Scheme != "https" {
		return ""
	}
	return address
}

// uncountedOf lists the reasons why builds count towards no rate, such as "Cancelled: 3".
func uncountedOf(t report.Totals) []string {
	line := func(n int, why string) string { return when(n > 0, "%s: %s", why, plain.Number(n)) }
	return present(
		line(t.InOutage, "In an outage"), line(t.Interrupted, "Cancelled"),
		line(t.Incomplete, "Tests were cut short"), line(t.Pruned, "Log was deleted before it was read"),
		line(t.Untested, "Ran no tests"),
	)
}
