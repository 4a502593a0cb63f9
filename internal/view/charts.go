package view

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"flakeboard/internal/chart"
	"flakeboard/internal/flake"
	"flakeboard/internal/markdown"
	"flakeboard/internal/plain"
	"flakeboard/internal/report"
)

type chartSettings struct {
	blockSettings
	Title string `toml:"title"`
}

// drawing is a chart block, and the page that its links start from.
type drawing struct {
	*query
	links markdown.Links
}

func chartSources() map[string]source[func(drawing) *chart.Chart] {
	return map[string]source[func(drawing) *chart.Chart]{
		"rate":     {"week platform builder test issue", false, drawing.rate},
		"failures": {"week test signature", false, drawing.failureChart},
		"builds":   {"week platform builder", false, drawing.buildChart},
		"harm":     {"week platform builder", false, drawing.harm},
		"heatmap":  {"week", false, drawing.heatmap},
	}
}

// Chart answers a chart block, and names its data. The chart is nil where there is nothing to draw.
func (v *View) Chart(page Subject, block markdown.Block, links markdown.Links) (c *chart.Chart, data string, err error) {
	var settings chartSettings
	if err := block.Decode(&settings); err != nil {
		return nil, "", err
	}
	q, answer, err := resolve(v, page, block, settings.blockSettings, chartSources())
	if err != nil || len(v.Weeks) == 0 {
		return nil, "", err
	}
	if c = answer(drawing{q, links}); c != nil {
		c.Title, c.Subject = cmp.Or(settings.Title, c.Title), q.subjectName()+when(v.Site.Simulated, " (simulated)")
	}
	return c, settings.Data, nil
}

func (q *query) subjectName() string {
	switch {
	case q.test != nil:
		return q.test.Name
	case q.place() != nil:
		return q.place().Name
	case q.issue != nil:
		return issueName(q.issue)
	case q.signature != nil:
		return "Signature " + q.signature.Key
	}
	return q.Site.Title
}

func (d drawing) href(page string) string { return d.links.Relative("/" + page) }

func (d drawing) period(week *report.Week, figures string) chart.Period {
	layout := "2 Jan"
	if len(d.weeks(false)) > 53 {
		layout = "Jan 2006"
	}
	heading := week.Name + ", " + datesOf(week) + when(week.InProgress, ", in progress")
	return chart.Period{Label: week.Start.Format(layout), Tip: heading + "\n" + figures, Link: d.href(week.Path)}
}

func (d drawing) rate() *chart.Chart {
	switch {
	case d.test != nil:
		rateIn := func(week *report.Week) flake.Rate { return d.test.Weeks[week.Index].Here }
		units := "Flaky runs, as a share of runs on " + namedOrCounted(d.test.FlakyBuilders())
		if d.test.Flaky == 0 {
			rateIn, units = func(week *report.Week) flake.Rate { return d.test.Weeks[week.Index].Rate }, "Flaky runs, as a share of all runs"
		}
		return d.rateChart("How often it flakes, by week", units, "runs", rateIn, d.test.Tracker())
	case d.issue != nil:
		rates := d.issueRates()
		return d.rateChart("How often the reported tests flake, by week", "Flaky runs, as a share of runs where they flake", "runs",
			func(week *report.Week) flake.Rate { return rates[week.Index] }, d.issue)
	}
	return d.rateChart("Builds that a flake hit, by week", "Share of tested builds", "builds", func(week *report.Week) flake.Rate { return d.totalsIn(week).Rate }, nil)
}

func namedOrCounted(builders []*report.Builder) string {
	if len(builders) == 1 {
		return plain.Clip(builders[0].Name, 40)
	}
	return "the " + plain.Count(len(builders), "builder") + " where it flakes"
}

// issueRates pools, by week, an issue's tests where they flake or, if none has, all their runs.
func (d drawing) issueRates() []flake.Rate {
	rates := make([]flake.Rate, len(d.Weeks))
	flaky := keep(d.issue.Tests, func(test report.IssueTest) bool { return len(test.Builders) > 0 })
	for _, test := range flaky {
		runs := d.RunsOf(test.ID)
		for i := range rates {
			rates[i] = rates[i].Plus(runs.InWeek(i, test.Builders...).Rate)
		}
	}
	if len(flaky) > 0 {
		return rates
	}
	for _, test := range d.issue.Tests {
		for i := range rates {
			rates[i] = rates[i].Plus(test.Weeks[i].Rate)
		}
	}
	return rates
}

func (d drawing) rateChart(title, units, noun string, rateIn func(*report.Week) flake.Rate, issue *report.Issue) *chart.Chart {
	weeks := d.weeks(false)
	known := keep(weeks, func(week *report.Week) bool { return rateIn(week).Runs > 0 })
	if len(known) == 0 {
		return nil
	}
	plot := &chart.Rate{Marks: marksOf(issue, weeks)}
	var all flake.Rate
	for _, week := range weeks {
		rate := rateIn(week)
		figures := cmp.Or(when(rate.Runs > 0, "%s of %s\n95%% interval %s", Rate(rate), noun, Rate(rate).Interval()), "No "+noun)
		plot.Periods, plot.Points, all = append(plot.Periods, d.period(week, figures)), append(plot.Points, pointOf(week, rate)), all.Plus(rate)
	}
	newest := known[len(known)-1]
	peak := slices.MaxFunc(known, func(a, b *report.Week) int { return cmp.Compare(rateIn(a).Value(), rateIn(b).Value()) })
	return &chart.Chart{
		Title: title, Units: units + ", with 95% intervals", Plot: plot,
		Summary: fmt.Sprintf("%s of %s over %s; highest in %s at %s; %s in %s.",
			Rate(all), noun, plain.Count(len(weeks), "week"), peak.Name, Rate(rateIn(peak)), Rate(rateIn(newest)), newest.Name),
	}
}

// marksOf marks an issue's opening and closing, where they fall within the weeks.
func marksOf(issue *report.Issue, weeks []*report.Week) []chart.Mark {
	if issue == nil {
		return nil
	}
	weekOf := func(t time.Time) int {
		return slices.IndexFunc(weeks, func(week *report.Week) bool { return !t.Before(week.Start) && t.Before(week.End) })
	}
	name := cmp.Or(when(issue.Number > 0, "#%d", issue.Number), "issue")
	switch opened, closed := weekOf(issue.Opened), weekOf(issue.FixTime); {
	case opened >= 0 && opened == closed:
		return []chart.Mark{{Period: opened, Label: name + " opened and closed"}}
	case opened >= 0 && closed >= 0:
		return []chart.Mark{{Period: opened, Label: "opened"}, {Period: closed, Label: name + " closed"}}
	case opened >= 0:
		return []chart.Mark{{Period: opened, Label: name + " opened"}}
	case closed >= 0:
		return []chart.Mark{{Period: closed, Label: name + " closed"}}
	}
	return nil
}

func (d drawing) failureChart() *chart.Chart {
	if d.signature != nil {
		return d.stack("Flaky failures with this signature, by week", "Number of failures",
			layer{"flaky", chart.Flaky, func(week *report.Week) int { return d.signature.Weeks[week.Index] }})
	}
	verdicts := transform(d.Weeks, func(week *report.Week) report.Verdicts { return week.Failures })
	if d.test != nil {
		verdicts = d.VerdictsByWeek(d.test.ID)
	}
	return d.stack("Failures by verdict, by week", "Number of failed tests, summed over builds",
		layer{"flaky", chart.Flaky, func(week *report.Week) int { return verdicts[week.Index].Flaky }},
		layer{"regression", chart.Regression, func(week *report.Week) int { return verdicts[week.Index].Regression }},
		layer{"infra", chart.Infra, func(week *report.Week) int { return verdicts[week.Index].Infra }},
		layer{"undecided", chart.Undecided, func(week *report.Week) int { return verdicts[week.Index].Undecided }})
}

func (d drawing) buildChart() *chart.Chart {
	return d.stack("The builds that the rate rests on, by week", "Number of builds; try builds, outages and builds without tests do not count",
		layer{"counted", chart.Quiet, func(week *report.Week) int { return d.totalsIn(week).Runs }},
		layer{"not counted", chart.Undecided, func(week *report.Week) int { return d.totalsIn(week).Builds - d.totalsIn(week).Runs }})
}

type layer struct {
	name    string
	tone    chart.Tone
	countIn func(*report.Week) int
}

func (d drawing) stack(title, units string, layers ...layer) *chart.Chart {
	weeks, plot := d.weeks(false), &chart.Stack{}
	var totals []string
	for _, l := range layers {
		series := chart.Series{Name: l.name, Tone: l.tone, Counts: transform(weeks, l.countIn)}
		sum := 0
		for _, count := range series.Counts {
			sum += count
		}
		if sum > 0 {
			plot.Series, totals = append(plot.Series, series), append(totals, plain.Number(sum)+" "+l.name)
		}
	}
	if len(totals) == 0 {
		return nil
	}
	for i, week := range weeks {
		counts := transform(plot.Series, func(s chart.Series) string { return plain.Number(s.Counts[i]) + " " + s.Name })
		plot.Periods = append(plot.Periods, d.period(week, cmp.Or(when(week.Builds == 0, "No builds"), listed(counts, len(counts)))))
	}
	return &chart.Chart{Title: title, Units: units, Plot: plot, Summary: listed(totals, len(totals)) + " over " + plain.Count(len(weeks), "week") + "."}
}
