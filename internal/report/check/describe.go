package check

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/text/plain"
)

// describe adds what holds of a test whatever the answer: its page, its issue and its rate.
func (c *checker) describe(finding *Finding, test *report.Test) {
	if test == nil {
		return
	}
	finding.Page, finding.Issue = c.address(test.Path), c.issue(test.Tracker())
	if test.Flaky > 0 {
		finding.Flake = newFlake(test.Here.Rate, test.Status, test.FlakyBuilders())
	}
}

func newFlake(rate stats.Rate, status trend.Status, builders []*report.Builder) *Flake {
	low, high := rate.Interval()
	return &Flake{
		Platforms: platformNames(builders), Status: cmp.Or(status.String(), "none"),
		Runs: rate.Runs, Flaky: rate.Flaky, Rate: rate.Value(), Low: low, High: high,
	}
}

func (c *checker) address(path string) *string { return new(c.Config.BaseURL + path) }

func (c *checker) issue(issue *report.Issue) *Issue {
	if issue == nil {
		return nil
	}
	described := &Issue{Title: issue.Title, Closed: issue.IsClosed(), URL: cmp.Or(issue.URL, *c.address(issue.Path))}
	if issue.Number > 0 {
		described.Number = &issue.Number
	}
	return described
}

func platformNames(builders []*report.Builder) []string {
	var names []string
	for _, builder := range builders {
		names = append(names, builder.Platform.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func platformList(builders []*report.Builder) string {
	const most = 3
	names := platformNames(builders)
	if len(names) > most {
		return plain.Count(len(names), "platform")
	}
	return strings.Join(names, ", ")
}

func onBranch(branch string) string {
	if branch == "" {
		return ""
	}
	return " on " + branch
}

// when dates a build, and gives its commit if it has one.
func when(build *history.BuildRecord) string {
	date := build.Time().Format(time.DateOnly)
	if build.Revision == "" {
		return date
	}
	return date + " (" + plain.Revision(build.Revision) + ")"
}
