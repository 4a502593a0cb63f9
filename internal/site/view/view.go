// Package view words a report for readers. It lists a site's pages, gives each
// the data for its template, and answers their chart and table blocks.
package view

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/site/markdown"
	"flakeboard/internal/text/plain"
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
	// blocks holds decoded settings, and covered the dates of each week in words.
	blocks  *sync.Map
	covered []string
	// failuresByPeriod is indexed like Periods.
	failuresByPeriod []report.VerdictCounts
	drafts           map[*report.Draft]*drafted
	// These say whether any issue, and any build, has one.
	hasAssignees, hasRevisions bool
}

// New returns the view of a report.
func New(r *report.Report) (*View, error) {
	v := &View{Report: r, notes: map[string]markdown.Text{}, signatures: map[string]*report.Signature{}}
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
	v.blocks, v.covered = &sync.Map{}, transform(r.Weeks, v.datesCovered)
	v.failuresByPeriod = r.CountByPeriod(0, len(r.History.Failures))
	v.Site = v.site()
	v.addOwners()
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
	// successor is where a page that has moved leads.
	successor *Link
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
		{Path: "signatures/index.html", Kind: "signatures", Section: testsPath},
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

// Menu lists the generated pages that the menu leads to.
func (v *View) Menu() []Link {
	if len(v.Owners) == 0 {
		return v.usualMenu()
	}
	return slices.Insert(v.usualMenu(), 2, Link{"Owners", ownersPath})
}

func (v *View) usualMenu() []Link {
	if v.Builds == 0 {
		return []Link{{"Overview", FrontPath}, {"Tests", testsPath}, {"Platforms", platformsPath}, {"Issues", issuesPath}}
	}
	return append([]Link{
		{"Overview", FrontPath}, {"Causes", causesPath}, {"Tests", testsPath}, {"Platforms", platformsPath},
		{"Builders", buildersPath}, {"Issues", issuesPath}, {"Weeks", weeksPath}, {"Trends", trendsPath},
	}, v.quarantineMenu()...)
}

// Pages lists every generated page.
func (v *View) Pages() []Page {
	pages := fixedPages()
	if week := v.newestWeek(); week != nil {
		pages[0].Subject.week, pages[0].Snippet = week, "digest"
	}
	add := func(path, kind, section, snippet string, subject Subject) {
		pages = append(pages, Page{Path: path, Kind: kind, Section: section, Snippet: snippet, Subject: subject})
	}
	pages = append(pages, v.WeekPages()...)
	pages = append(pages, v.quarterPages()...)
	pages = append(pages, v.ownerPages()...)
	add(quarantinePath, "quarantine", quarantinePath, "", Subject{})
	for _, test := range v.Tests {
		add(test.Path, "test", testsPath, "test", Subject{test: test})
	}
	pages = append(pages, v.causePages()...)
	for _, platform := range v.Platforms {
		add(platform.Path, "platform", platformsPath, "place", Subject{platform: platform})
	}
	for _, builder := range v.Builders {
		add(builder.Path, "builder", buildersPath, "place", Subject{builder: builder})
	}
	for _, issue := range v.Issues {
		add(issue.Path, "issue", issuesPath, "issue", Subject{issue: issue})
	}
	for _, signature := range v.Signatures {
		add(signature.Path, "signature", testsPath, "", Subject{signature: signature})
	}
	for _, move := range v.Moves() {
		page := Page{Path: move.From, Kind: MovedKind, successor: new(linkTo(move.Name, move.To))}
		if page.Subject = (Subject{test: move.Test, platform: move.Platform}); move.Test != nil {
			page.Snippet = "test"
		}
		pages = append(pages, page)
	}
	return pages
}

// WeekPages lists the weeks' pages, oldest first.
func (v *View) WeekPages() []Page {
	return transform(v.Weeks, func(week *report.Week) Page {
		return Page{Path: week.Path, Kind: "week", Section: weeksPath, Snippet: "digest", Subject: Subject{week: week}}
	})
}

// IsGenerated reports whether a path lies in a part of the site that is not the content folder's to write.
func IsGenerated(file string) bool {
	file = strings.ToLower(file)
	if folder, _, nested := strings.Cut(file, "/"); nested {
		return slices.Contains(strings.Fields("tests signatures platforms builders issues weeks assets badges charts data"), folder)
	}
	return slices.ContainsFunc(fixedPages(), func(page Page) bool { return page.Path == file })
}

// Sibling returns the path of a file that goes with a page, in a folder that may be empty.
func Sibling(folder, page, ending string) string {
	return path.Join(folder, strings.TrimSuffix(page, ".html")+ending)
}

var weekName = regexp.MustCompile(`^\d{4}-W(0[1-9]|[1-4]\d|5[0-3])$`)

// IsWeekName reports whether a name is like 2026-W07.
func IsWeekName(name string) bool { return weekName.MatchString(name) }

// AddNote puts Markdown on the page of a week, or else of a test in any spelling. It fails if there is no such page.
func (v *View) AddNote(week, test string, note markdown.Text) error {
	subject, _, err := v.choose(Subject{}, selection{Week: week, Test: test})
	switch {
	case err != nil:
		return err
	case subject.week != nil:
		v.notes[subject.week.Path] += "\n" + note
	default:
		v.notes[subject.test.Path] += "\n" + note
	}
	return nil
}

func (v *View) newestWeek() *report.Week {
	if len(v.Weeks) == 0 {
		return nil
	}
	return v.Weeks[len(v.Weeks)-1]
}

func (v *View) findTest(spelling string) (*report.Test, error) {
	if i := slices.IndexFunc(v.Tests, func(test *report.Test) bool { return test.Name == spelling }); i >= 0 {
		return v.Tests[i], nil
	}
	if found := v.testNames.Find(spelling); len(found) > 0 {
		return v.Tests[found[0]], nil
	}
	if found := v.FindTests(spelling); len(found) == 1 && v.TestOf(found[0]) != nil {
		return v.TestOf(found[0]), nil
	}
	return nil, fmt.Errorf("no one test with a page is named %q; a test has a page once it has failed, or an issue names it", plain.Clip(spelling, 200))
}
