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
		tables: tableSources{
			"owners":        {"", false, (*query).ownerTable},
			"owner_summary": {"", false, (*query).ownerSummary},
		},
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
		Verdict:       "There are no builds yet.",
	}
	if week == nil {
		return owner
	}
	owned := v.owned[o]()
	weeks, recent := owned.recentHarm(week)
	owner.Recent = days(v.Covered(weeks))
	owner.NewRegressions = len(owned.RegressionsIn([]*report.Week{week}))
	owner.Broken = len(owned.BrokenAt(week))
	owner.Verdict = ownerSentence(recent, v.periodOf(weeks))
	if own := owned.harm[week.Index]; len(weeks) > 1 && recent.Flaky > 0 {
		owner.Latest = fmt.Sprintf("In week %s, they flaked in %s of %s.", week.Name, plain.Number(own.Flaky), plain.Count(own.Runs, "build"))
	}
	return owner
}

func ownerSentence(counts report.Counts, period string) string {
	builds := plain.Count(counts.Runs, "build")
	switch {
	case counts.Runs == 0:
		return fmt.Sprintf("No build finished its tests %s.", period)
	case counts.Flaky == 0:
		return fmt.Sprintf("This owner's tests did not flake in %s %s.", builds, period)
	}
	return fmt.Sprintf("This owner's tests flaked in %s of %s %s.", plain.Number(counts.Flaky), builds, period)
}

// ownedTables are the tables that can be narrowed to an owner's tests.
var ownedTables = strings.Fields("causes flakes try_flakes changes untracked regressions broken suspects reported owner_summary")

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

func (v *View) ownerRow(o *report.Owner) ownerRow {
	row := ownerRow{Owner: o, ownedView: v.owned[o]()}
	if week := row.newestWeek(); week != nil {
		var weeks []*report.Week
		weeks, row.recent = row.recentHarm(week)
		row.flakes = row.FlakedIn(weeks)
	}
	return row
}

func (v *View) ownerFigures() []column[ownerRow] {
	return []column[ownerRow]{
		figure("tests", "Tests that flaked", func(r ownerRow) table.Cell { return numberCell(len(r.flakes)) }),
		figure("builds", "Builds with a flake", func(r ownerRow) table.Cell { return numberCell(r.recent.Flaky) }),
		figure("red", v.harmTitle(), func(r ownerRow) table.Cell { return numberCell(r.recent.Harm) }),
		figure("untracked", "Causes with no issue", func(r ownerRow) table.Cell { return numberCell(len(r.Untracked(r.newestWeek()))) }),
		figure("broken", "Breaks not fixed", func(r ownerRow) table.Cell { return numberCell(len(r.BrokenAt(r.newestWeek()))) }),
	}
}

// ownerSummary is one owner's row of the table of owners, as tiles.
func (q *query) ownerSummary() listing {
	var rows []ownerRow
	if q.owner != nil && len(q.Weeks) > 0 {
		rows = append(rows, q.ownerRow(q.owner))
	}
	return list(rows, "", q.ownerFigures()...).as(table.Tiles)
}

func (q *query) ownerTable() listing {
	rows := transform(q.Owners, q.ownerRow)
	if len(q.Unowned.Tests) > 0 {
		rows = append(rows, q.ownerRow(q.Unowned))
	}
	slices.SortStableFunc(rows, func(a, b ownerRow) int { return report.CompareHarm(a.recent, b.recent) })
	name := text("owner", "Owner", func(r ownerRow) table.Cell { return table.Of(q.ownerSpan(r.Name)) })
	l := list(rows, "No flaky test has an owner.", slices.Insert(q.ownerFigures(), 0, name)...)
	if len(q.Weeks) > 0 {
		l.legend = []table.Span{{Text: capitalised(q.recentPeriod()) + ". A test with several owners counts for each owner. "}}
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
