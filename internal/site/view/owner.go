package view

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"

	"flakeboard/internal/report"
	"flakeboard/internal/site/table"
	"flakeboard/internal/text/plain"
)

const ownersPath = "owners/index.html"

// ownerKind has no key, because a block's owner key narrows a table and may be combined with a week. See narrow.
func ownerKind() kind {
	return kind{
		pages: (*View).ownerPages, search: searchByName("Owner", (*View).ownerPages),
		tables: tableSources{"owners": {"", false, (*query).ownerTable}},
	}
}

// ownerSubject is an owner at the end of a week. A nil week means the present.
type ownerSubject struct {
	*report.Owner
	week *report.Week
}

func (o ownerSubject) identify() (key, name, page string) { return "owner", o.Name, o.Path }

func (o ownerSubject) fill(v *View, _ Page, data *Data, _ Execute) error {
	week := cmp.Or(o.week, v.newestWeek())
	if data.Owner = v.ownerData(o.Owner, week); week != nil {
		data.Week = v.weekData(week)
	}
	return nil
}

// withoutOwner splits a page's subject into the subject of its blocks and an owner. Either may be nil.
func withoutOwner(page Subject) (Subject, *report.Owner) {
	o, isOwner := page.(ownerSubject)
	switch {
	case !isOwner:
		return page, nil
	case o.week == nil:
		return nil, o.Owner
	}
	return weekSubject{o.week}, o.Owner
}

// Owner is a team or a person that owns tests.
type Owner struct {
	Name, Path string
	// Digest and Feed are paths.
	Digest, Feed string
	// Recent is the dates of the recent weeks, up to the page's Week.
	Recent string
	// Verdict is sentences on what its flakes did in those weeks, and Latest on the Week alone.
	Verdict, Latest string
	// FlakyTests and Regressions cover the whole history.
	FlakyTests, Regressions int
	// NewRegressions began in the Week, and Broken counts those that had not ended by its end.
	NewRegressions, Broken int
	// ReportedTests counts those that an issue calls flaky, and that have not been seen to flake.
	ReportedTests int
}

// ownedView is the view of one owner's tests.
type ownedView struct {
	*View
	// harm is indexed as the weeks are.
	harm []report.Counts
}

// addOwners prepares each owner's view, which is worked out when it is first wanted.
func (v *View) addOwners() {
	v.owned = map[*report.Owner]func() ownedView{}
	for _, o := range append(slices.Clone(v.Owners), v.Unowned) {
		v.owned[o] = sync.OnceValue(func() ownedView {
			narrowed := *v
			narrowed.Report = v.OwnedBy(o)
			return ownedView{&narrowed, v.HarmOf(o)}
		})
	}
}

func (v *View) ownerPages() (pages []Page) {
	if len(v.Owners) > 0 {
		pages = append(pages, Page{Path: ownersPath, Kind: "owners", Section: ownersPath})
	}
	for _, o := range v.Owners {
		pages = append(pages, ownerPage(o, nil))
	}
	return pages
}

// ownerPage returns an owner's page as of the end of a week. A nil week means the present.
func ownerPage(o *report.Owner, week *report.Week) Page {
	return Page{Path: o.Path, Kind: "owner", Section: ownersPath, Snippet: "owner", Subject: ownerSubject{o, week}}
}

// recentHarm returns the recent weeks up to the given week, and the harm that the owner's flakes did in them.
func (v ownedView) recentHarm(week *report.Week) (weeks []*report.Week, sum report.Counts) {
	weeks = v.RecentTo(week.Index)
	for _, w := range weeks {
		sum = sum.Plus(v.harm[w.Index])
	}
	return weeks, sum
}

func (v *View) ownerData(o *report.Owner, week *report.Week) *Owner {
	owner := &Owner{
		Name: shortName(o.Name), Path: "/" + o.Path, Digest: "/" + Sibling("", o.Path, ".digest.md"),
		Feed: "/" + ownerFeedPath(o), FlakyTests: len(keep(o.Tests, hasFlaked)), Regressions: len(v.owned[o]().Regressions),
		ReportedTests: len(keep(o.Tests, func(t *report.Test) bool { return isReportedFlaky(t) && !hasFlaked(t) })),
		Verdict:       "No builds are on record, so no flake has been measured.",
	}
	if week == nil {
		return owner
	}
	owned := v.owned[o]()
	weeks, recent := owned.recentHarm(week)
	owner.Recent = days(v.Covered(weeks))
	owner.NewRegressions = len(owned.RegressionsIn([]*report.Week{week}))
	owner.Broken = len(owned.BrokenAt(week))
	owner.Verdict = owner.Recent + ": " + ownerHarmSentence(recent)
	if own := owned.harm[week.Index]; len(weeks) > 1 && recent.Flaky > 0 {
		owner.Latest = fmt.Sprintf("In %s alone (%s), it was %s of %s%s.", week.Name, days(v.Covered(last(weeks, 1))),
			plain.Number(own.Flaky), plain.Number(own.Runs), when(own.Red > 0, ", with %s red", plain.Number(own.Red)))
	}
	return owner
}

func ownerHarmSentence(harm report.Counts) string {
	builds := plain.Count(harm.Runs, "tested build")
	switch {
	case harm.Runs == 0:
		return "no build finished its tests."
	case harm.Flaky == 0:
		return "none of their tests flaked, in " + builds + "."
	}
	return fmt.Sprintf("their tests flaked in %s of the farm's %s%s.", plain.Number(harm.Flaky), builds,
		when(harm.Red > 0, ", and helped to turn %s red", plain.Number(harm.Red)))
}

// ownedTables are the tables that can be narrowed to an owner's tests.
var ownedTables = strings.Fields("causes flakes try_flakes changes untracked regressions broken suspects reported")

// narrow limits a table to one owner's tests: the owner that the block names, or else the owner of the page.
func (q *query) narrow(data, name string, owner *report.Owner) error {
	if !slices.Contains(ownedTables, data) {
		if name != "" {
			return q.block.Errorf("owner", "the table %q cannot be narrowed by owner", data)
		}
		return nil
	}
	if name != "" {
		if q.place() != nil || q.test() != nil {
			return q.block.Errorf("owner", "owner goes with week, and with no other subject")
		}
		if owner = q.OwnerNamed(name); owner == nil {
			return MissingError{q.block.Errorf("owner", "no flaky or broken test has the owner %q", name)}
		}
	}
	if owner != nil && q.place() == nil && q.test() == nil {
		q.owner = owner
		q.View = q.owned[owner]().View
	}
	return nil
}

// ownerRow is an owner, and what its tests did in the recent weeks.
type ownerRow struct {
	*report.Owner
	ownedView
	recent report.Counts
	flakes []report.Ranked
}

func (q *query) ownerTable() listing {
	var rows []ownerRow
	for _, o := range append(slices.Clone(q.Owners), q.Unowned) {
		row := ownerRow{Owner: o, ownedView: q.owned[o]()}
		if week := q.newestWeek(); week != nil {
			var weeks []*report.Week
			weeks, row.recent = row.recentHarm(week)
			row.flakes = row.FlakedIn(weeks)
		}
		if o != q.Unowned || len(o.Tests) > 0 {
			rows = append(rows, row)
		}
	}
	slices.SortStableFunc(rows, func(a, b ownerRow) int { return report.CompareHarm(a.recent, b.recent) })
	l := list(rows, "No flaky test has an owner.",
		text("owner", "Owner", func(r ownerRow) table.Cell { return table.Of(q.ownerSpan(r.Name)) }),
		figure("tests", "Tests that flaked", func(r ownerRow) table.Cell { return numberCell(len(r.flakes)) }),
		figure("builds", "Builds hit", func(r ownerRow) table.Cell { return numberCell(r.recent.Flaky) }),
		figure("red", q.harmTitle(), func(r ownerRow) table.Cell { return numberCell(r.recent.Harm) }),
		figure("untracked", "With no issue", func(r ownerRow) table.Cell { return numberCell(len(r.Untracked(r.newestWeek()))) }),
		figure("broken", "Open regressions", func(r ownerRow) table.Cell { return numberCell(len(r.BrokenAt(r.newestWeek()))) }),
	)
	if len(q.Weeks) > 0 {
		l.legend = []table.Span{{Text: capitalised(q.recentPeriod()) +
			". A test with several owners counts for each. "}}
	}
	return l
}

// ownerLink has a path if the owner has a page.
func (v *View) ownerLink(name string) Link {
	switch o := v.OwnerNamed(name); o {
	case nil:
		return Link{Name: shortName(name)}
	case v.Unowned:
		return linkTo(name, testsPath+"?owner="+url.QueryEscape(name))
	default:
		return linkTo(o.Name, o.Path)
	}
}

func (v *View) ownerSpan(name string) table.Span {
	span := linkSpan(v.ownerLink(name))
	// Markdown shows the name as code, so that pasting @name into an issue notifies nobody.
	span.Name = name != report.NoOwner
	return span
}

// ownerCell shows some owners, with the assignees of an issue on a second line. The issue may be nil.
func (v *View) ownerCell(owners []string, issue *report.Issue) table.Cell {
	cell := table.Text(nothing)
	if len(owners) > 0 {
		cell = table.Of(table.Join(transform(owners, v.ownerSpan), 3)...)
	}
	return cell.Over(when(len(assigneesOf(issue)) > 0, "assigned to %s", listed(assigneesOf(issue), 2)))
}

func assigneeCell(issue *report.Issue) table.Cell {
	return table.Text(cmp.Or(listed(assigneesOf(issue), 2), nothing))
}

// assigneesOf is empty once an issue is closed, when nobody is at work on it.
func assigneesOf(issue *report.Issue) []string {
	if issue == nil || issue.IsClosed() {
		return nil
	}
	return issue.Assignees
}

// ownerValues returns a test's values for the owner filter.
func (v *View) ownerValues(owners []string) []string {
	if len(owners) == 0 && len(v.Owners) > 0 {
		return []string{report.NoOwner}
	}
	return owners
}
