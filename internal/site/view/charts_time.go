package view

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/site/chart"
	"flakeboard/internal/text/plain"
)

func (d drawing) totals(p report.Period) report.Totals {
	if d.IsDaily() {
		return d.TotalsIn(p.Span, d.builders())
	}
	return d.totalsIn(p.Week)
}

func (d drawing) periodUnit() string { return cmp.Or(when(d.IsDaily(), "day"), "week") }

func (d drawing) periodName(p report.Period) string {
	if d.IsDaily() {
		return date(p.Start)
	}
	if weeks := d.WeeksOf(p); len(weeks) > 1 {
		return weeks[0].Name + " to " + p.Week.Name
	}
	return p.Week.Name
}

func (d drawing) daysOf(periods []report.Period) string {
	return d.periodOf(d.Weeks[periods[0].Week.Index : periods[len(periods)-1].Week.Index+1])
}

// step returns the axis label, the tooltip and the link of one period of a chart.
func (d drawing) step(p report.Period, figures string) chart.Period {
	layout := "2 Jan"
	if weeks := d.weeks(false); weeks[len(weeks)-1].End.Sub(weeks[0].Start) > 53*7*24*time.Hour {
		layout = "2 Jan ’06"
	}
	heading := d.periodName(p) + when(!d.IsDaily() && len(d.WeeksOf(p)) == 1, ", %s", d.weekDates[p.Week.Index])
	return chart.Period{Label: p.Start.Format(layout), Tip: heading + "\n" + figures, Link: d.href(p.Week.Path)}
}

func (d drawing) rate() *chart.Chart {
	if s, ok := d.subject.(ratedSubject); ok {
		return s.rateChart(d)
	}
	return d.lead()
}

func namedOrCounted(builders []*report.Builder) string {
	if len(builders) == 1 {
		return plain.Clip(builders[0].Name, 40)
	}
	return "the " + plain.Count(len(builders), "builder") + " where it flakes"
}

// pooledRate sums the runs of tests, each on its own builders.
func (d drawing) pooledRate(tests ...report.IssueTest) func(report.Period) stats.Rate {
	rates := make([]stats.Rate, len(d.Periods))
	for _, test := range tests {
		if test.ID == history.NoTest {
			continue
		}
		runs := d.RunsOf(test.ID)
		for i, p := range d.Periods {
			rates[i] = rates[i].Plus(runs.InPeriod(p, test.Builders...).Rate)
		}
	}
	return func(p report.Period) stats.Rate { return rates[p.Index] }
}

func (d drawing) rateChart(
	title, units, noun string, rateIn func(report.Period) stats.Rate, issue *report.Issue,
) *chart.Chart {
	periods := d.coveredPeriods()
	points, pooled := d.RatesOver(periods, rateIn)
	known := keep(points, func(p report.PeriodRate) bool { return p.Runs > 0 })
	if len(known) == 0 {
		return nil
	}
	plot := &chart.Rate{Marks: marksOf(issue, transform(points, func(p report.PeriodRate) report.Period { return p.Period }))}
	for _, p := range points {
		figures := cmp.Or(when(p.Runs > 0, "%s of %s\n95%% interval %s", Rate(p.Rate), noun, Rate(p.Rate).Interval()),
			"No "+noun)
		plot.Periods = append(plot.Periods, d.step(p.Period, figures))
		plot.Points = append(plot.Points, pointOf(p.Rate, d.End.Before(p.End)))
	}
	newest := known[len(known)-1]
	peak := slices.MaxFunc(known, func(a, b report.PeriodRate) int { return cmp.Compare(a.Value(), b.Value()) })
	return &chart.Chart{
		Title: title + ", by " + cmp.Or(when(pooled, "four weeks"), d.periodUnit()),
		Units: units + ", with 95% intervals", Plot: plot,
		Summary: fmt.Sprintf("Highest: %s in %s. Latest: %s in %s.", Rate(peak.Rate), d.periodName(peak.Period),
			Rate(newest.Rate), d.periodName(newest.Period)),
	}
}

// marksOf marks an issue's opening and closing, where they fall within the periods.
func marksOf(issue *report.Issue, periods []report.Period) []chart.Mark {
	if issue == nil {
		return nil
	}
	placeOf := func(t time.Time) int {
		return slices.IndexFunc(periods, func(p report.Period) bool { return !t.Before(p.Start) && t.Before(p.End) })
	}
	name := cmp.Or(when(issue.Number > 0, "#%d", issue.Number), "issue")
	switch opened, closed := placeOf(issue.Opened), placeOf(issue.FixTime); {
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
	if group, ok := d.subject.(groupSubject); ok {
		_, failures := group.failures()
		counts := make([]int, len(d.Periods))
		for _, failure := range failures {
			counts[d.PeriodOf(d.History.Failures[failure].Build)]++
		}
		return d.stack("Failures with this cause", "Number of failures",
			layer{"failures", chart.Flaky, func(p report.Period) int { return counts[p.Index] }})
	}
	counts := d.failuresByPeriod
	if test := d.test(); test != nil {
		if test.ID == history.NoTest {
			return nil
		}
		counts = d.CountByPeriod(d.History.FailuresOf(test.ID))
	}
	verdicts := shownVerdicts()
	return d.stack("Failures by verdict", "Number of test failures",
		transform(verdicts, func(cause verdict.Verdict) layer {
			return layer{verdictLooks[cause].word, verdictLooks[cause].tone, func(p report.Period) int { return counts[p.Index][cause] }}
		})...)
}

func (d drawing) buildChart() *chart.Chart {
	return d.stack("Builds",
		"Outages and builds without tests are left out of rates",
		layer{"counted", chart.Quiet, func(p report.Period) int { return d.totals(p).Runs }},
		layer{"not counted", chart.Undecided, func(p report.Period) int { return d.totals(p).Builds - d.totals(p).Runs }})
}

type layer struct {
	name    string
	tone    chart.Tone
	countIn func(report.Period) int
}

func (d drawing) stack(title, units string, layers ...layer) *chart.Chart {
	periods, plot := d.coveredPeriods(), &chart.Stack{}
	var totals []string
	for _, l := range layers {
		series := chart.Series{Name: l.name, Tone: l.tone, Counts: transform(periods, l.countIn)}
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
	for i, p := range periods {
		builds := d.totals(p).Builds
		counts := transform(plot.Series, func(s chart.Series) string { return plain.Number(s.Counts[i]) + " " + s.Name })
		plot.Periods = append(plot.Periods, d.step(p, cmp.Or(when(builds == 0, "No builds"), listed(counts, len(counts)))))
	}
	return &chart.Chart{
		Title: title + ", by " + d.periodUnit(), Units: units, Plot: plot,
		Summary: listed(totals, len(totals)) + " " + d.daysOf(periods) + ".",
	}
}

// lead draws the lead figure.
func (d drawing) lead() *chart.Chart {
	points, pooled := d.RatesOver(d.coveredPeriods(), func(p report.Period) stats.Rate { return d.totals(p).Rate })
	plot, summary := &chart.Rate{IsCount: d.LeadsWithFailures}, ""
	for _, p := range points {
		sample, figures := d.TotalsIn(p.Span, d.builders()).Lead, "No builds"
		if sample.Builds > 0 {
			figures = d.leadText(sample)
			summary = fmt.Sprintf("Latest: %s in %s.", figures, d.periodName(p.Period))
		}
		plot.Periods = append(plot.Periods, d.step(p.Period, figures))
		plot.Points = append(plot.Points, d.leadPoint(sample, d.End.Before(p.End)))
	}
	if summary == "" {
		return nil
	}
	return &chart.Chart{
		Title: d.leadTitle() + ", by " + cmp.Or(when(pooled, "four weeks"), d.periodUnit()), Plot: plot, Summary: summary,
		Units: cmp.Or(when(d.LeadsWithFailures, "Average"), "Share of builds") + ", with 95% intervals",
	}
}
