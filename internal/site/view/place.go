package view

import (
	"fmt"

	"flakeboard/internal/report"
	"flakeboard/internal/text/plain"
)

func (v *View) placeData(p *report.Place) *Place {
	place := &Place{
		Name: p.Name, Path: "/" + p.Path, Rate: Rate(p.Rate), FlakyTests: len(p.Flakes), Caveats: caveatsOf(p.Totals),
	}
	switch {
	case p.Runs == 0:
		place.Verdict = "No build here counts towards a rate: each was a try build, or finished no tests."
	case p.Flaky == 0:
		place.Verdict = fmt.Sprintf("No flake hit any of the %s here %s.", plain.Count(p.Runs, "tested build"), v.periodOf(v.Weeks))
	default:
		place.Verdict = sentences(fmt.Sprintf("Flakes hit %s of the builds here %s.", place.Rate, v.periodOf(v.Weeks)), v.harmSentence(p.Counts))
	}
	if week := v.newestWeek(); p.Flaky > 0 && len(v.Weeks) > 1 && p.Weeks[week.Index].Runs > 0 {
		place.Change = sentences(
			fmt.Sprintf("%s they hit %s.", capitalised(v.periodOf(last(v.Weeks, 1))), Rate(p.Weeks[week.Index].Rate)),
			changeSentence(v.Compare(p.Builders, week.Index)))
	}
	return place
}

func (v *View) builderData(b *report.Builder) *Place {
	place := v.placeData(&b.Place)
	place.Platform, place.Worker = new(linkTo(b.Platform.Name, b.Platform.Path)), workerSentence(b, v.WorkersOf(b))
	if b.Silent {
		place.Change = sentences(place.Change, "It has gone silent: its last build was on "+v.dateOf(b.Newest)+".")
	}
	return place
}

func workerSentence(b *report.Builder, workers []report.Worker) string {
	switch {
	case len(workers) == 0 || b.Flaky == 0:
		return ""
	case len(workers) == 1:
		return "It has had only one, so there is no other to compare."
	}
	worst, standsOut := b.WorstWorker(workers)
	if !standsOut {
		return "No worker stands out by more than chance explains."
	}
	return fmt.Sprintf("One worker stands out: flakes hit %s of the builds on %s, and %s elsewhere.", Rate(worst.Rate),
		shortName(worst.Name), Rate(b.Minus(worst.Rate)))
}
