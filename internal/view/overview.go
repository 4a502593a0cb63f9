package view

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"

	"flakeboard/internal/flake"
	"flakeboard/internal/history"
	"flakeboard/internal/plain"
	"flakeboard/internal/report"
)

// Data works out what a page's templates show.
func (v *View) Data(page Page) (*Data, error) {
	data := &Data{Site: v.Site, Path: "/" + page.Path}
	var err error
	switch s := page.Subject; {
	case s.week != nil:
		data.Week, data.Notes = v.weekData(s.week), v.notes[s.week.Path]
	case s.test != nil:
		data.Test, err = v.testData(s.test)
		data.Notes = v.notes[s.test.Path]
	case s.platform != nil:
		data.Place = v.placeData(&s.platform.Place, s.platform.Builders)
	case s.builder != nil:
		data.Place = v.builderData(s.builder)
	case s.issue != nil:
		data.Issue = v.issueData(s.issue)
	case s.signature != nil:
		data.Signature, err = v.signatureData(s.signature)
	}
	if data.Test != nil || data.Place != nil || data.Issue != nil {
		data.Badge = "/" + Sibling("badges", page.Path, ".svg")
	}
	return data, err
}

func (v *View) site() *Site {
	site := &Site{
		Title: plain.Line(v.Config.Title), BaseURL: v.Config.BaseURL, Simulated: v.History.Simulated, Replay: !v.AsOf.IsZero(),
		Rate: Rate(v.Rate), Builds: v.Builds, Builders: len(v.Builders), Platforms: len(v.Platforms), Issues: len(v.Issues),
		FlakyTests:    len(keep(v.Tests, hasFlaked)),
		ReportedTests: len(keep(v.Tests, isReportedFlaky)),
		LeftOut:       len(keep(v.Omissions, func(o history.Omission) bool { return !o.Harmless })),
		Caveats:       caveatsOf(v.Totals),
	}
	if v.Builds > 0 {
		site.Start, site.End = v.Start.UTC(), v.End.UTC()
	}
	for _, builder := range v.Builders {
		if builder.Silent {
			site.Silent = append(site.Silent, linkTo(builder.Name, builder.Path))
		}
	}
	return site
}

func linkTo(name, page string) Link { return Link{shortName(name), "/" + page} }

func hasFlaked(test *report.Test) bool { return test.Flaky+test.Try.Flaky > 0 }

func isReportedFlaky(test *report.Test) bool {
	return slices.ContainsFunc(test.Issues, func(issue *report.Issue) bool { return issue.Flaky })
}

// caveatsOf says what some builds' logs do not tell.
func caveatsOf(t report.Totals) []string {
	of := func(n int) string { return plain.Number(n) + " of " + plain.Count(t.Builds, "build") }
	return present(
		when(t.Assumed > 0, "In %s the log names only failures, so passes are assumed.", of(t.Assumed)),
		when(t.UnnamedRetries > 0, "In %s a test passed on retry and the log does not say which.", of(t.UnnamedRetries)),
		when(t.Pruned > 0, "In %s the log was deleted before it was read, so nothing counts as a run.", of(t.Pruned)),
		when(t.Incomplete > 0, "In %s the tests were cut short, so nothing counts as a run.", of(t.Incomplete)),
	)
}

func (v *View) weekData(w *report.Week) *Week {
	week := &Week{
		Name: w.Name, Dates: datesOf(w), Path: "/" + w.Path, Digest: "/" + Sibling("", w.Path, ".digest.md"), Start: w.Start, End: w.End,
		InProgress: w.InProgress, Rate: Rate(w.Rate),
		Change: changeSentence(w.Change, w.Rate), Harm: harmSentence(w.Tally),
		Regressions: len(w.Regressions), Outages: len(w.Outages), Broken: len(v.unended(w)),
	}
	if w.Index > 0 {
		week.Previous = new(linkTo(v.Weeks[w.Index-1].Name, v.Weeks[w.Index-1].Path))
	}
	if w.Index+1 < len(v.Weeks) {
		week.Next = new(linkTo(v.Weeks[w.Index+1].Name, v.Weeks[w.Index+1].Path))
	}
	return week
}

func datesOf(w *report.Week) string { return dateRange(w.Start, w.End.AddDate(0, 0, -1)) }

// unended lists the regressions that had begun and not ended by the end of a week, newest first.
func (v *View) unended(w *report.Week) []flake.Regression {
	end := w.End.Unix()
	open := keep(v.Judgement.Regressions, func(r flake.Regression) bool {
		return v.Build(r.FirstBad).Start < end && (!r.Ended() || v.Build(r.FirstGood).Start >= end)
	})
	slices.Reverse(open)
	return open
}

// changeSentence follows a sentence that gives the week's whole rate.
func changeSentence(c report.Comparison, whole flake.Rate) string {
	before := Rate(c.Last).String() + " the week before"
	if c.LeftOut > 0 {
		before += ", on the same " + plain.Count(c.Builders, "builder") + when(c.This != whole, ", which now have %s", Rate(c.This))
	}
	switch c.Direction {
	case report.Up:
		return "That is up from " + before + "."
	case report.Down:
		return "That is down from " + before + "."
	case report.Level:
		return "That is no real change from " + before + "."
	}
	return ""
}

func harmSentence(t report.Tally) string {
	switch {
	case t.Flaky == 0:
		return ""
	case t.Red == 0:
		return "No build turned red through flakes alone."
	}
	return "Flakes alone turned " + plain.Count(t.Red, "build") + " red" + when(t.Seconds > 0, ", which took %s", timeSpent(t.Seconds)) + "."
}

func (v *View) placeData(p *report.Place, builders []*report.Builder) *Place {
	place := &Place{Name: p.Name, Path: "/" + p.Path, Rate: Rate(p.Rate), FlakyTests: len(p.Flakes), Caveats: caveatsOf(p.Totals)}
	switch {
	case p.Runs == 0:
		place.Verdict = "No build here counts towards a rate: each was a try build, or finished no tests."
	case p.Flaky == 0:
		place.Verdict = fmt.Sprintf("No flake has hit any of the %s here.", plain.Count(p.Runs, "tested build"))
	default:
		place.Verdict = sentences(fmt.Sprintf("Flakes have hit %s of the builds here.", place.Rate), harmSentence(p.Tally))
	}
	if week := v.newestWeek(); p.Flaky > 0 && p.Weeks[week.Index].Runs > 0 {
		place.Change = sentences(
			fmt.Sprintf("In %s%s they hit %s.", week.Name, when(week.InProgress, " so far"), Rate(p.Weeks[week.Index].Rate)),
			changeSentence(v.Compare(builders, week.Index), p.Weeks[week.Index].Rate))
	}
	return place
}

func (v *View) builderData(b *report.Builder) *Place {
	place := v.placeData(&b.Place, []*report.Builder{b})
	place.Platform, place.Worker = new(linkTo(b.Platform.Name, b.Platform.Path)), workerSentence(b)
	if b.Silent {
		place.Change = sentences(place.Change, "It has gone silent: its last build was on "+v.dateOf(b.Newest)+".")
	}
	return place
}

// workerSentence blames a worker only if its interval lies wholly above that of
// the rest. That is stricter than a test at 5%, as picking the worst of many calls for.
func workerSentence(b *report.Builder) string {
	if len(b.Workers) < 2 || b.Flaky == 0 {
		return ""
	}
	floor := func(w report.Worker) float64 { low, _ := w.Interval(); return low }
	worst := slices.MaxFunc(b.Workers, func(x, y report.Worker) int { return cmp.Compare(floor(x), floor(y)) })
	rest := b.Minus(worst.Rate)
	if _, high := rest.Interval(); floor(worst) <= high {
		return "No worker stands out by more than chance explains."
	}
	return fmt.Sprintf("One worker stands out: flakes hit %s of the builds on %s, and %s elsewhere.", Rate(worst.Rate), shortName(worst.Name), Rate(rest))
}

func (v *View) dateOf(build history.BuildID) string {
	if build == flake.NoBuild {
		return ""
	}
	return date(v.Build(build).Time())
}

func (v *View) buildLink(id history.BuildID) Link {
	build := v.Build(id)
	return Link{shortName(v.BuilderOf(id).Name) + " " + shortName(build.Number), webAddress(build.URL())}
}

// webAddress drops what a source gave as an address but is none, so that it cannot pass for a path of the site.
func webAddress(address string) string {
	if parsed, err := url.Parse(address); err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return ""
	}
	return address
}
