package view

import (
	"fmt"

	"flakeboard/internal/report"
	"flakeboard/internal/site/chart"
	"flakeboard/internal/text/plain"
)

func platformKind() kind {
	return kind{
		key: "platform", find: (*View).findPlatform, pages: (*View).platformPages,
		search: searchByName("Platform", (*View).platformPages),
		tables: tableSources{"platforms": {"week", false, (*query).platformTable}},
	}
}

type platformSubject struct{ *report.Platform }

func (p platformSubject) identify() (key, name, page string) { return "platform", p.Name, p.Path }

func (p platformSubject) place() *report.Place { return &p.Place }

func (p platformSubject) badge(v *View) (label, message string, tone chart.Tone) {
	return v.placeBadge(&p.Place)
}

func (p platformSubject) fill(v *View, _ Page, data *Data, _ Execute) error {
	data.Place = v.placeData(&p.Place)
	return nil
}

func (v *View) findPlatform(name string) (Subject, error) {
	if platform := v.PlatformNamed(name); platform != nil {
		return platformSubject{platform}, nil
	}
	platform, err := findNamed(v.Platforms, "platform", name, func(p *report.Platform) string { return p.Name })
	return platformSubject{platform}, err
}

func (v *View) platformPages() []Page {
	return transform(v.Platforms, func(p *report.Platform) Page {
		return Page{Path: p.Path, Kind: "platform", Section: platformsPath, Snippet: "place", Subject: platformSubject{p}}
	})
}

func (v *View) placeBadge(p *report.Place) (label, message string, tone chart.Tone) {
	weeks := v.Recent()
	recent := p.In(weeks).Rate
	tone = chart.Flaky
	switch {
	case recent.Runs == 0:
		tone = chart.Undecided
	case recent.Flaky == 0:
		tone = chart.Good
	}
	return "builds with a flake", Rate(recent).String() + ", " + days(v.coveredUntil(weeks, v.newestAt(p))), tone
}

func (v *View) placeData(p *report.Place) *Place {
	place := &Place{
		Name: p.Name, Path: "/" + p.Path, Rate: Rate(p.Rate), FlakyTests: len(p.Flakes), Caveats: caveatsOf(p.Totals),
	}
	switch recent := p.In(v.FrontWeeks); {
	case p.Runs == 0:
		place.Verdict = "No build finished its tests, so there is no rate."
	case p.Flaky == 0:
		place.Verdict = fmt.Sprintf("No test flaked in %s %s.", plain.Count(p.Runs, "build"), v.periodAt(p))
	case recent.Runs > 0:
		from, to := v.coveredUntil(v.FrontWeeks, v.newestAt(p))
		place.Verdict = fmt.Sprintf("%s %s: %s.", v.leadTitle(), during(from, to), v.leadText(recent.Lead))
	default:
		place.Verdict = fmt.Sprintf("%s %s: %s.", v.leadTitle(), v.periodAt(p), v.leadText(p.Lead))
	}
	if week := v.newestWeek(); p.Flaky > 0 && len(v.Weeks) > 1 && p.Weeks[week.Index].Runs > 0 {
		place.Change = sentences(
			fmt.Sprintf("In %s: %s.", week.Name, v.leadText(p.Weeks[week.Index].Lead)),
			v.weekChange(p.Builders, week.Index))
	}
	return place
}
