package view

import (
	"regexp"

	"flakeboard/internal/report"
)

func weekKind() kind {
	return kind{
		key: "week", find: (*View).findWeek, pages: (*View).weekPages,
		search: searchByName("Week", (*View).weekPages),
		tables: tableSources{
			"weeks":         {"platform builder", false, (*query).weekTable},
			"changes":       {"week", false, (*query).changes},
			"untracked":     {"week", false, (*query).untracked},
			"still_failing": {"week", false, (*query).stillFailing},
			"quiet":         {"week", false, (*query).quiet},
			"regressions":   {"week", false, (*query).regressions},
			"broken":        {"week", false, (*query).broken},
		},
		charts: chartSources{"heatmap": {"week", false, drawing.heatmap}},
	}
}

type weekSubject struct{ *report.Week }

func (w weekSubject) identify() (key, name, page string) { return "week", w.Name, w.Path }

func (w weekSubject) fill(v *View, page Page, data *Data, _ Execute) error {
	data.Week, data.Notes = v.weekData(w.Week), v.notes[w.Path]
	if before := v.wholeWeekBefore(w.Week); w.InProgress && before != nil {
		data.LastFullWeek = v.weekData(before)
	}
	if page.Path == FrontPath {
		data.Headline = v.headline()
	}
	return nil
}

func (v *View) findWeek(name string) (Subject, error) {
	if name == latest && len(v.Weeks) > 0 {
		return weekSubject{v.newestWeek()}, nil
	}
	week, err := findNamed(v.Weeks, "week", name, func(w *report.Week) string { return w.Name })
	return weekSubject{week}, err
}

func isMisspeltWeek(c choice) bool {
	return c.kind.key == "week" && c.name != latest && !IsWeekName(c.name)
}

// weekPages lists the weeks' pages, oldest first.
func (v *View) weekPages() []Page {
	return transform(v.Weeks, func(week *report.Week) Page {
		return Page{Path: week.Path, Kind: "week", Section: weeksPath, Snippet: "digest", Subject: weekSubject{week}}
	})
}

var weekName = regexp.MustCompile(`^\d{4}-W(0[1-9]|[1-4]\d|5[0-3])$`)

// IsWeekName reports whether a name is like 2026-W07.
func IsWeekName(name string) bool { return weekName.MatchString(name) }

func (v *View) newestWeek() *report.Week {
	if len(v.Weeks) == 0 {
		return nil
	}
	return v.Weeks[len(v.Weeks)-1]
}

func (v *View) weekData(w *report.Week) *Week {
	only := []*report.Week{w}
	week := &Week{
		Name: w.Name, Dates: datesOf(w), Path: "/" + w.Path, Digest: "/" + Sibling("", w.Path, ".digest.md"), Start: w.Start,
		End:    w.End,
		Period: v.periodOf(only), InProgress: w.InProgress, Rate: Rate(w.Rate),
		Answer: answerTo(v.Compare(v.Builders, w.Index)), Lead: v.leadSentence(w.Lead),
		Change: v.weekChange(v.Builders, w.Index), Harm: v.harmSentence(w.Counts),
		Regressions: len(v.RegressionsIn(only)), Outages: len(v.OutagesIn(only)), Broken: len(v.BrokenAt(w)),
	}
	week.Suspected = v.countSuspects(w)
	if w.Index > 0 {
		week.Previous = new(linkTo(v.Weeks[w.Index-1].Name, v.Weeks[w.Index-1].Path))
	}
	if w.Index+1 < len(v.Weeks) {
		week.Next = new(linkTo(v.Weeks[w.Index+1].Name, v.Weeks[w.Index+1].Path))
	}
	return week
}

func datesOf(w *report.Week) string { return dateRange(w.Start, w.End.AddDate(0, 0, -1)) }

// datesCovered returns a week's dates. If the history lacks some days, it returns the other days, followed by "only".
func (v *View) datesCovered(w *report.Week) string {
	covered := days(v.Covered([]*report.Week{w}))
	if covered == days(w.Start, w.End.AddDate(0, 0, -1)) {
		return datesOf(w)
	}
	return covered + " only"
}
