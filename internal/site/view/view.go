// Package view puts a report into words. It lists a site's pages, gives each page the data for its template, and
// answers the chart and table blocks. Each kind of page is declared in its own file, and listed in subject.go.
package view

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/site/markdown"
)

// View is a report, ready to be shown. After its notes have been added, it is safe for concurrent use.
type View struct {
	*report.Report
	Site *Site
	// notes are keyed by the path of their page.
	notes map[string]markdown.Text
	// testNames indexes Report.Tests.
	testNames  *testname.Index
	signatures map[string]*report.Signature
	owned      map[*report.Owner]func() ownedView
	quarantine report.Quarantine
	tables     tableSources
	charts     chartSources
	// blocks caches the decoded settings of blocks. weekDates holds the dates of each week, in words.
	blocks    *sync.Map
	weekDates []string
	// failuresByPeriod is indexed like Periods.
	failuresByPeriod []report.VerdictCounts
	drafts           map[*report.Draft]*drafted
	// These say whether any issue has an assignee, and whether any build has a revision.
	hasAssignees, hasRevisions bool
}

// New returns the view of a report.
func New(r *report.Report) (*View, error) {
	v := &View{Report: r, notes: map[string]markdown.Text{}, signatures: map[string]*report.Signature{}}
	v.tables, v.charts = sharedTables(), sharedCharts()
	for _, k := range kinds() {
		maps.Copy(v.tables, k.tables)
		maps.Copy(v.charts, k.charts)
	}
	names := transform(r.Tests, func(test *report.Test) string { return test.Name })
	v.testNames = testname.NewIndex(names)
	for _, signature := range r.Signatures {
		v.signatures[signature.Key] = signature
	}
	var err error
	if v.quarantine, err = r.Quarantine(report.QuarantineOptions{MinRate: report.DefaultMinRate}); err != nil {
		return nil, err
	}
	v.drafts = map[*report.Draft]*drafted{}
	for _, cause := range r.Causes {
		v.drafts[cause.Draft] = &drafted{}
	}
	v.hasAssignees = slices.ContainsFunc(r.Issues, func(issue *report.Issue) bool { return len(issue.Assignees) > 0 })
	v.hasRevisions = slices.ContainsFunc(r.History.Builds, func(b history.BuildRecord) bool { return b.Revision != "" })
	v.blocks, v.weekDates = &sync.Map{}, transform(r.Weeks, datesOf)
	v.failuresByPeriod = r.CountByPeriod(0, len(r.History.Failures))
	v.Site = v.site()
	v.addOwners()
	v.Site.Costliest = v.costliest()
	return v, nil
}

// Page is a generated page. Its data is worked out only when it is written.
type Page struct {
	Path string
	// Kind names its template, and Section is the path of its entry in the menu.
	Kind, Section string
	// Snippet, where it is set, names the template of the Markdown that the page offers for pasting.
	Snippet string
	Subject Subject
	// Successor is where a page that has moved leads.
	Successor *Link
	// HasMarkdown is set on a page that has moved if its Markdown file may have been published too.
	HasMarkdown bool
	// list is set on the page that holds the whole of a list.
	list *List
}

// MovedKind is the Kind of a page that only leads to another page.
const MovedKind = "redirect"

// The paths of the pages that every site has.
const (
	FrontPath     = "index.html"
	NotFoundPath  = "404.html"
	testsPath     = "tests/index.html"
	causesPath    = "causes/index.html"
	platformsPath = "platforms/index.html"
	buildersPath  = "builders/index.html"
	issuesPath    = "issues/index.html"
	weeksPath     = "weeks/index.html"
	trendsPath    = "trends.html"
)

func fixedPages() []Page {
	return []Page{
		{Path: FrontPath, Kind: "front", Section: FrontPath},
		{Path: testsPath, Kind: "tests", Section: testsPath},
		{Path: "signatures/index.html", Kind: MovedKind, HasMarkdown: true, Successor: &Link{"the list of causes", "/" + causesPath}},
		{Path: platformsPath, Kind: "platforms", Section: platformsPath},
		{Path: buildersPath, Kind: "builders", Section: buildersPath},
		{Path: issuesPath, Kind: "issues", Section: issuesPath},
		{Path: weeksPath, Kind: "weeks", Section: weeksPath},
		{Path: trendsPath, Kind: "trends", Section: trendsPath},
		{Path: "sources.html", Kind: "sources"},
		{Path: "search.html", Kind: "search"},
		{Path: NotFoundPath, Kind: "not-found"},
	}
}

// Pages lists every generated page.
func (v *View) Pages() []Page {
	pages := fixedPages()
	if week := v.newestWeek(); week != nil {
		pages[0].Subject, pages[0].Snippet = weekSubject{week}, "digest"
	}
	pages = append(pages, Page{Path: quarantinePath, Kind: "quarantine", Section: quarantinePath})
	for _, k := range kinds() {
		if k.pages != nil {
			pages = append(pages, k.pages(v)...)
		}
	}
	for _, move := range v.Moves() {
		page := Page{Path: move.From, HasMarkdown: move.HasMarkdown, Kind: MovedKind, Successor: new(linkTo(move.Name, move.To))}
		if move.Test != nil {
			page.Subject, page.Snippet = testSubject{move.Test}, "test"
		} else if move.Platform != nil {
			page.Subject = platformSubject{move.Platform}
		}
		pages = append(pages, page)
	}
	return pages
}

// IsGenerated reports whether a path is reserved for generated files, so that the content folder may not use it.
func IsGenerated(file string) bool {
	file = strings.ToLower(file)
	if folder, _, nested := strings.Cut(file, "/"); nested {
		return slices.Contains(strings.Fields("tests signatures platforms builders issues weeks assets badges charts data"), folder)
	}
	return slices.ContainsFunc(fixedPages(), func(page Page) bool { return page.Path == file })
}

// Sibling returns the path of a file that goes with a page.
// For example, Sibling("badges", "tests/a.html", ".svg") is "badges/tests/a.svg". The folder may be empty.
func Sibling(folder, page, ending string) string {
	return path.Join(folder, strings.TrimSuffix(page, ".html")+ending)
}

// AddNote puts Markdown on the page of a week, or else of a test in any spelling. It fails if there is no such page.
func (v *View) AddNote(week, test string, note markdown.Text) error {
	find, name := (*View).findWeek, week
	if week == "" {
		find, name = (*View).findTest, test
	}
	subject, err := find(v, name)
	if err != nil {
		return err
	}
	_, _, page := subject.identify()
	v.notes[page] += "\n" + note
	return nil
}
