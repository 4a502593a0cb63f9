package view

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"flakeboard/internal/analysis/state"
	"flakeboard/internal/report"
	"flakeboard/internal/site/table"
	"flakeboard/internal/text/plain"
)

func quarterKind() kind {
	return kind{
		key: "quarter", find: (*View).findQuarter, pages: (*View).quarterPages,
		search: searchByName("Quarter", (*View).quarterPages),
		tables: tableSources{
			"quarters":          {"", false, (*query).quarterTable},
			"quarter_summary":   tableOf("quarter", (*query).quarterSummary),
			"quarter_platforms": tableOf("quarter", (*query).quarterPlatforms),
			"appeared":          tableOf("quarter", (*query).appeared),
			"fixed":             tableOf("quarter", (*query).fixed),
			"hidden":            tableOf("quarter", (*query).hidden),
		},
	}
}

type quarterSubject struct{ *report.Quarter }

func (q quarterSubject) identify() (key, name, page string) { return "quarter", q.Name, q.Path }

func (q quarterSubject) fill(v *View, _ Page, data *Data, _ Execute) error {
	data.Quarter = v.quarterData(q.Quarter)
	return nil
}

func (v *View) findQuarter(name string) (Subject, error) {
	if name == latest && len(v.Quarters) > 0 {
		return quarterSubject{v.Quarters[len(v.Quarters)-1]}, nil
	}
	quarter, err := findNamed(v.Quarters, "quarter", name, func(q *report.Quarter) string { return q.Name })
	return quarterSubject{quarter}, err
}

// Quarter is a calendar quarter, as templates see it.
type Quarter struct {
	// Name is like "2026-Q3", and Dates are the days of it that the history covers.
	Name, Dates, Path string
	// LastDay is the last of those days, and LastWeek names the newest week that ends by then or is in progress.
	LastDay  time.Time
	LastWeek string
	// Partial means that the history lacks some of its days, and Compared that it can be set against the one before.
	Partial, Compared bool
	Rate              Rate
	// Answer and Lead are as for a Week.
	Answer, Lead string
	// Change compares it with the quarter before, Harm is on its red builds, and TimeToFix on how long its
	// fixed flakes lasted. Each is sentences, or empty.
	Change, Harm, TimeToFix string
	Previous, Next          *Link
	Appeared, Fixed, Hidden int
}

func (v *View) quarterData(q *report.Quarter) *Quarter {
	quarter := &Quarter{
		Name: q.Name, Dates: daysOf(q.Covered), Path: "/" + q.Path, LastDay: q.Covered.End.AddDate(0, 0, -1),
		Partial: q.Covered != q.Span, Compared: q.Change.Direction != report.Incomparable, Rate: Rate(q.Rate),
		Answer: answerTo(q.Change), Lead: v.leadSentence(q.Lead), Change: v.changeSentences(q.Change, "The quarter before"),
		Harm: v.harmSentence(q.Counts), TimeToFix: v.timeToFixSentence(q),
		Appeared: len(q.Appeared), Fixed: len(q.Fixed), Hidden: len(q.Hidden),
	}
	for _, week := range v.Weeks {
		if week.End.After(q.Start) && (!week.End.After(q.End) || v.End.Before(q.End)) {
			quarter.LastWeek = week.Name
		}
	}
	if q.Index > 0 {
		quarter.Previous = new(linkTo(v.Quarters[q.Index-1].Name, v.Quarters[q.Index-1].Path))
	}
	if q.Index+1 < len(v.Quarters) {
		quarter.Next = new(linkTo(v.Quarters[q.Index+1].Name, v.Quarters[q.Index+1].Path))
	}
	return quarter
}

func daysOf(span report.Span) string {
	if span.Days() == 1 {
		return span.Start.Format("2 January 2006")
	}
	return dateRange(span.Start, span.End.AddDate(0, 0, -1))
}

// quarterName adds the days of a quarter that is not whole.
func quarterName(q *report.Quarter) string {
	return q.Name + when(q.Covered != q.Span, " (%s)", daysOf(q.Covered))
}

// progressSentences answer "Is it getting better?".
func (v *View) progressSentences() string {
	p := v.Progress()
	if p.Direction == report.Incomparable {
		return tooFew + ". A trend needs two weeks of builds on the same builders."
	}
	later, earlier := "from "+daysOf(p.Later), "From "+daysOf(p.Earlier)
	if p.Quarter != nil {
		later, earlier = "in "+quarterName(p.Quarter), "In "+quarterName(p.Quarter.Before)
	}
	return sentences(answerTo(p.Comparison)+".", fmt.Sprintf("%s %s: %s.", v.leadTitle(), later, v.leadText(v.TotalsIn(p.Later, v.Builders).Lead)),
		v.changeSentences(p.Comparison, earlier), when(p.LeftOut > 0, "The earlier period is %s.", daysOf(p.Earlier)))
}

func (v *View) timeToFixSentence(q *report.Quarter) string {
	took := v.timeToFix(q)
	return when(took != nothing && took != unknownTime, "Median time from a flake's first failure to its last: %s.", took)
}

func (v *View) timeToFix(q *report.Quarter) string {
	if len(q.Fixed) == 0 {
		return nothing
	}
	return daysTaken(q.TimeToFix())
}

const unknownTime = "unknown"

func daysTaken(took time.Duration, atLeast bool) string {
	const day = 24 * time.Hour
	switch {
	case took < day && atLeast:
		return unknownTime
	case took < day:
		return "under a day"
	}
	return when(atLeast, "at least ") + plain.Count(int(took/day), "day")
}

func (v *View) quarterPages() []Page {
	return transform(v.Quarters, func(q *report.Quarter) Page {
		return Page{Path: q.Path, Kind: "quarter", Section: trendsPath, Subject: quarterSubject{q}}
	})
}

func (q *query) quarterTable() listing {
	type row = *report.Quarter
	rows := slices.Clone(q.Quarters)
	slices.Reverse(rows)
	return list(rows, "No builds.",
		text("quarter", "Quarter", func(r row) table.Cell {
			return table.Of(linkSpan(linkTo(r.Name, r.Path))).Over(when(r.Covered != r.Span, "%s", daysOf(r.Covered)))
		}),
		figure("lead", q.leadTitle(), func(r row) table.Cell { return q.leadCell(r.Lead) }),
		figure("rate", "Builds with a flake", func(r row) table.Cell { return rateCell(r.Rate) }),
		text("change", "Change", func(r row) table.Cell { return changeCell(r.Change) }),
		figure("appeared", "New flakes", func(r row) table.Cell { return numberCell(len(r.Appeared)) }),
		figure("fixed", "Fixed", func(r row) table.Cell { return numberCell(len(r.Fixed)) }),
		figure("hidden", "Skipped or retried", func(r row) table.Cell { return numberCell(len(r.Hidden)) }),
		text("time_to_fix", "Median time to a fix", func(r row) table.Cell { return table.Text(q.timeToFix(r)) }),
	).hiding("rate")
}

func (q *query) quarterSummary(this quarterSubject) listing {
	// Counts are compared with the quarter before only if the history covers all of that quarter.
	against := func(figure func(*report.Quarter) int) table.Cell {
		cell := numberCell(figure(this.Quarter))
		if before := this.Before; before != nil && before.Covered == before.Span {
			return cell.Over(plain.Number(figure(before)) + " in " + when(this.InProgress(), "all of ") + before.Name)
		}
		return cell
	}
	return tiles(
		tile("lead", q.leadTitle(), q.leadCell(this.Lead)),
		tile("rate", "Builds with a flake", intervalCell(this.Rate)),
		tile("tests", "Flaky tests", against(func(q *report.Quarter) int { return q.FlakyTests })),
		tile("appeared", "New flakes", against(func(q *report.Quarter) int { return len(q.Appeared) })),
		tile("fixed", "Fixed", against(func(q *report.Quarter) int { return len(q.Fixed) })),
		tile("hidden", "Skipped or retried", against(func(q *report.Quarter) int { return len(q.Hidden) })),
	).hiding("rate")
}

func (q *query) quarterPlatforms(this quarterSubject) listing {
	type row struct {
		platform *report.Platform
		report.Comparison
	}
	rows := transform(q.Platforms, func(p *report.Platform) row { return row{p, q.CompareQuarter(p.Builders, this.Quarter)} })
	rows = keep(rows, func(r row) bool { return r.Direction != report.Incomparable })
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(b.This.Mean(), a.This.Mean()) })
	before := "Before"
	if this.Before != nil {
		before = this.Before.Name
	}
	return list(rows, "No platform has enough builds in both quarters.",
		text("platform", "Platform", func(r row) table.Cell { return table.Of(placeSpan(&r.platform.Place)) }),
		figure("before", before, func(r row) table.Cell { return q.leadCell(r.Last) }),
		figure("rate", this.Name, func(r row) table.Cell { return q.leadCell(r.This) }),
		text("change", "Change", func(r row) table.Cell { return changeCell(r.Comparison) }),
	)
}

type quarterFlake = report.QuarterFlake

// quarterFlakes lists some of a quarter's flakes, with the columns that are particular to them.
func quarterFlakes(flakes []quarterFlake, columns ...column[quarterFlake]) listing {
	return list(flakes, "None.", slices.Concat(
		[]column[quarterFlake]{text("test", "Test", func(f quarterFlake) table.Cell { return testCell(f.Test) })},
		columns,
		[]column[quarterFlake]{
			figure("red", "Red builds", func(f quarterFlake) table.Cell { return numberCell(f.Red) }),
			text("issue", "Issue", func(f quarterFlake) table.Cell {
				if f.Tracker == nil {
					return table.Text(nothing)
				}
				return table.Of(issueSpan(f.Tracker))
			}),
		},
	)...)
}

func (q *query) appeared(this quarterSubject) listing {
	return quarterFlakes(this.Appeared,
		text("first_seen", "Began", func(f quarterFlake) table.Cell {
			return q.seenCell(f.First).Over(when(f.Kind == state.CameBack, "came back"))
		}),
		text("status", "Status", func(f quarterFlake) table.Cell { return statusCell(f.StatusAtEnd) }),
		figure("rate", "Rate in this quarter", func(f quarterFlake) table.Cell { return rateCell(f.Rate) }),
	)
}

func (q *query) fixed(this quarterSubject) listing {
	return quarterFlakes(this.Fixed,
		text("last_seen", "Last flake", func(f quarterFlake) table.Cell { return q.seenCell(f.Last) }),
		figure("time_to_fix", "Time to fix", func(f quarterFlake) table.Cell {
			return table.Text(daysTaken(f.Lasted, f.Older)).SortedBy(f.Lasted.Hours())
		}),
	)
}

func (q *query) hidden(this quarterSubject) listing {
	return quarterFlakes(this.Hidden,
		text("status", "How", func(f quarterFlake) table.Cell {
			return statusCell(f.Status).Over(listed(q.PlatformsOf(f.Builders), 2))
		}),
		text("time", "Since", func(f quarterFlake) table.Cell { return q.seenCell(f.Window.By) }),
	)
}
