package view

import (
	"cmp"
	"fmt"
	"slices"

	"flakeboard/internal/report"
	"flakeboard/internal/text/plain"
)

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
			fmt.Sprintf("In %s%s, flakes hit %s.", week.Name, when(week.InProgress, " so far"), Rate(p.Weeks[week.Index].Rate)),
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
	switch {
	case len(b.Workers) == 0 || b.Flaky == 0:
		return ""
	case len(b.Workers) == 1:
		return "It has had only one, so there is no other to compare."
	}
	floor := func(w report.Worker) float64 { low, _ := w.Interval(); return low }
	worst := slices.MaxFunc(b.Workers, func(x, y report.Worker) int { return cmp.Compare(floor(x), floor(y)) })
	rest := b.Minus(worst.Rate)
	if _, high := rest.Interval(); floor(worst) <= high {
		return "No worker stands out by more than chance explains."
	}
	return fmt.Sprintf("One worker stands out: flakes hit %s of the builds on %s, and %s elsewhere.", Rate(worst.Rate), shortName(worst.Name), Rate(rest))
}
