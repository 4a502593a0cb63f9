package view

import (
	"fmt"

	"flakeboard/internal/report"
	"flakeboard/internal/site/chart"
)

func builderKind() kind {
	return kind{
		key: "builder", find: (*View).findBuilder, pages: (*View).builderPages,
		search: searchByName("Builder", (*View).builderPages),
		tables: tableSources{
			"builders": {"platform", false, (*query).builderTable},
			"builds":   tableOf("builder", (*query).buildTable),
			"workers":  tableOf("builder", (*query).workers),
		},
	}
}

type builderSubject struct{ *report.Builder }

func (b builderSubject) identify() (key, name, page string) { return "builder", b.Name, b.Path }

func (b builderSubject) place() *report.Place { return &b.Place }

func (b builderSubject) badge(v *View) (label, message string, tone chart.Tone) {
	return v.placeBadge(&b.Place)
}

func (b builderSubject) fill(v *View, _ Page, data *Data, _ Execute) error {
	data.Place = v.placeData(&b.Place)
	data.Place.Platform = new(linkTo(b.Platform.Name, b.Platform.Path))
	data.Place.Worker = workerSentence(b.Builder, v.WorkersOf(b.Builder))
	if b.Silent {
		data.Place.Change = sentences(data.Place.Change, "This builder has stopped reporting. Its last build was on "+v.dateOf(b.Newest)+".")
	}
	return nil
}

func (v *View) findBuilder(name string) (Subject, error) {
	builder, err := findNamed(v.Builders, "builder", name, func(b *report.Builder) string { return b.Name })
	return builderSubject{builder}, err
}

func (v *View) builderPages() []Page {
	return transform(v.Builders, func(b *report.Builder) Page {
		return Page{Path: b.Path, Kind: "builder", Section: buildersPath, Snippet: "place", Subject: builderSubject{b}}
	})
}

func workerSentence(b *report.Builder, workers []report.Worker) string {
	switch {
	case len(workers) == 0 || b.Flaky == 0:
		return ""
	case len(workers) == 1:
		return "This builder has only one worker."
	}
	worst, standsOut := b.WorstWorker(workers)
	if !standsOut {
		return "No worker is clearly worse than the others."
	}
	return fmt.Sprintf("Worker %s is clearly worse: %s of its builds had a flake, compared with %s on other workers.",
		shortName(worst.Name), Rate(worst.Rate), Rate(b.Minus(worst.Rate)))
}
