package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"flakeboard/internal/report"
	"flakeboard/internal/site/markdown"
	"flakeboard/internal/site/table"
	"flakeboard/internal/text/plain"
)

// listing is a table before its columns are chosen and its rows are cut to length.
// Cells are worked out only for what is left.
type listing struct {
	layout  table.Layout
	rows    int
	columns []table.Column
	cell    func(row, column int) table.Cell
	// filters each return a filter for the rows that are shown, given their number.
	filters []func(rows int) table.Filter
	// byPlatform, if set, returns each platform's own figures for the rows that are shown, given their number.
	byPlatform func(rows int) []platformListing
	// hidden are the keys of columns that a block must ask for.
	hidden []string
	// title heads the page that holds all the rows, and period says what time they cover, as in "on 7 Sep 2026".
	title, period string
	// empty is the text that replaces a table without rows.
	empty string
	// command, if set, is a shell command that prints every row. It replaces the page with all the rows.
	command string
	// elsewhere, if set, links to another site that has the rows past the limit.
	elsewhere Link
	// legend follows the rows, to explain them or sum them up.
	legend []table.Span
	// marks, if set, draws one column as a grid of results.
	marks *table.Marks
}

// column is a column of a table, which sets cell, or a filter, which sets values.
type column[Row any] struct {
	table.Column
	cell   func(Row) table.Cell
	values func(Row) []string
}

func text[Row any](key, title string, cell func(Row) table.Cell) column[Row] {
	return column[Row]{Column: table.Column{Key: key, Title: title}, cell: cell}
}

func figure[Row any](key, title string, cell func(Row) table.Cell) column[Row] {
	return column[Row]{Column: table.Column{Key: key, Title: title, Numeric: true}, cell: cell}
}

// filter is a control above the table. A link chooses the rows that have a value with ?key=value.
func filter[Row any](key, title string, values func(Row) []string) column[Row] {
	return column[Row]{Column: table.Column{Key: key, Title: title}, values: values}
}

func list[Row any](rows []Row, empty string, columns ...column[Row]) listing {
	shown := keep(columns, func(c column[Row]) bool { return c.cell != nil })
	l := listing{
		rows: len(rows), empty: empty,
		columns: transform(shown, func(c column[Row]) table.Column { return c.Column }),
		cell:    func(row, column int) table.Cell { return shown[column].cell(rows[row]) },
	}
	for _, c := range keep(columns, func(c column[Row]) bool { return c.values != nil }) {
		values := func(row Row) []string { return transform(present(c.values(row)...), plain.Line) }
		l.filters = append(l.filters, func(most int) table.Filter {
			return table.Filter{Key: c.Key, Title: c.Title, Rows: transform(first(rows, most), values)}
		})
	}
	return l
}

func (l listing) as(layout table.Layout) listing { l.layout = layout; return l }

func (l listing) hiding(keys ...string) listing { l.hidden = append(l.hidden, keys...); return l }

func (l listing) titled(title, period string) listing { l.title, l.period = title, period; return l }

func (l listing) exportedBy(command string) listing { l.command = command; return l }

type tableSettings struct {
	blockSettings
	Columns []string `toml:"columns"`
	Owner   string   `toml:"owner"`
}

const (
	defaultRows = 50
	// A table with a limit of at most excerptRows is a glance at a list, and has no controls.
	excerptRows = 12
)

type tableSources = map[string]source[func(*query) listing]

// sharedTables are the tables that belong to no single kind of page.
func sharedTables() tableSources {
	return tableSources{
		"summary":            {"week platform builder", false, (*query).summary},
		"outages":            {"week platform builder", false, (*query).outages},
		"failures":           {"test cause signature", true, (*query).failures},
		"runs":               {"test cause builder", true, (*query).grid},
		"suspects":           {"week test cause", false, (*query).suspects},
		"sources":            {"", false, (*query).sources},
		"omissions":          {"", false, (*query).omissions},
		"downloads":          {"", false, (*query).downloads},
		"quarantine":         {"", false, (*query).quarantineTable},
		"quarantine_summary": {"", false, (*query).quarantineSummary},
		"release":            {"", false, (*query).releaseTable},
	}
}

// tableOf declares a table that needs a subject. The subjects of all the given kinds must be of type S.
func tableOf[S any](keys string, answer func(*query, S) listing) source[func(*query) listing] {
	return source[func(*query) listing]{keys, true, func(q *query) listing { return answer(q, q.subject.(S)) }}
}

// Table answers a table block on a page about a subject. If it is cut short, it links to whole, which holds every row.
func (v *View) Table(page Subject, block markdown.Block) (t *table.Table, whole *Page, err error) {
	d, err := decode[tableSettings](v, block)
	if err != nil {
		return nil, nil, err
	}
	settings := d.settings
	page, owner := withoutOwner(page)
	q, answer, err := resolve(v, page, block, settings.blockSettings, d.choices, v.tables)
	if err != nil {
		return nil, nil, err
	}
	if err := q.narrow(settings.Data, settings.Owner, owner); err != nil {
		return nil, nil, err
	}
	l := answer(q)
	keys := transform(l.columns, func(c table.Column) string { return c.Key })
	usual := keep(keys, func(key string) bool { return !slices.Contains(l.hidden, key) })
	if len(settings.Columns) == 0 {
		settings.Columns = usual
	}
	settings.Columns = keep(settings.Columns, func(key string) bool {
		return v.canFill(key) && (key != "issue" || v.HasIssues() || len(settings.Columns) == 1)
	})
	chosen := transform(settings.Columns, func(key string) int { return slices.Index(keys, key) })
	if i := slices.Index(chosen, -1); i >= 0 {
		return nil, nil, block.Errorf("columns", "the table %q has no column %q; it has %s", settings.Data, settings.Columns[i],
			strings.Join(keys, ", "))
	}
	limit := cmp.Or(q.limit, defaultRows)
	_, isFlake := q.subject.(flakeSubject)
	if q.owner != nil && !q.moment().IsZero() {
		l.elsewhere = q.ownerLink(q.owner.Name) // An owner's past weeks are only in its feed, and have no lists.
	}
	switch {
	case l.command != "" || l.elsewhere.Name != "":
	case l.rows > limit:
		whole = q.listPage(settings.Data, l.title, usual)
		return l.table(chosen, limit, whole), whole, nil
	case !isFlake && l.layout != table.Tiles:
		// The list may have been longer in an earlier site, and a posted digest may link to its page.
		list := q.listPage(settings.Data, l.title, usual)
		whole = &Page{Path: list.Path, Kind: MovedKind, Successor: cmp.Or(list.list.Subject, &Link{"the front page", "/" + FrontPath})}
	}
	return l.table(chosen, limit, nil), whole, nil
}

// listPage returns the page that holds every row of a table. Blocks that show the same list share this page.
func (q *query) listPage(data, title string, columns []string) *Page {
	list := &List{
		Title: cmp.Or(title, capitalised(strings.ReplaceAll(data, "_", " "))), Data: data, Weeks: q.window,
		Columns: keep(columns, func(key string) bool { return key != "trend" }),
	}
	_, name, page := identify(q.subject)
	if page != "" {
		list.Subject = new(linkTo(name, page))
	}
	// The front page moves on to the next week, so the paths of its lists must not name the week.
	if q.week != nil && q.moment().IsZero() && (q.window > 0 || data == "broken") {
		name, page = "", "latest"
	}
	subject := q.subject
	if q.owner != nil {
		subject = ownerSubject{q.owner, q.week}
		list.Subject = new(q.ownerLink(q.owner.Name))
		page = Sibling("", cmp.Or(q.owner.Path, "owners/none"), when(name != "", ".%s", name))
	}
	path := Sibling("lists", cmp.Or(page, "all"), "."+data+when(q.window > 0, "-%d", q.window)+".html")
	return &Page{Path: path, Kind: "list", Subject: subject, list: list}
}

// FormerLists returns pages that lead on from the other paths that a list of the front page may have had.
// The path has the number of weeks, as in lists/latest.causes-3.html, and that number changes as the history grows.
func FormerLists(list Page) (former []Page) {
	at := strings.LastIndex(list.Path, "-")
	if at < 0 || !strings.HasPrefix(list.Path, "lists/latest.") {
		return nil
	}
	for weeks := 1; weeks <= report.MostRecentWeeks; weeks++ {
		path := fmt.Sprintf("%s-%d.html", list.Path[:at], weeks)
		former = append(former, Page{Path: path, Kind: MovedKind, Successor: &Link{"the front page", "/" + FrontPath}})
	}
	return former
}

// OccasionalLists returns pages that lead on from the lists that a page leaves out while they are empty.
// For example, an owner's digest lists the week's breaks only if there are some.
func OccasionalLists(page Page) []Page {
	var path, name string
	switch owner, isOwner := page.Subject.(ownerSubject); {
	case isOwner && page.Kind == "owner":
		path, name = Sibling("lists", owner.Path, ".regressions-1.html"), owner.Name
	case page.Path == quarantinePath:
		path, name = "lists/all.release.html", "the quarantine list"
	default:
		return nil
	}
	return []Page{{Path: path, Kind: MovedKind, Successor: new(linkTo(name, page.Path))}}
}

// canFill reports whether the history has data for a column. For example, "owner" needs a CODEOWNERS file.
func (v *View) canFill(column string) bool {
	switch column {
	case "trend":
		return !v.IsDaily()
	case "owner":
		return len(v.Owners) > 0
	case "commits":
		return v.hasRevisions
	case "assignee":
		return v.hasAssignees
	case "hours":
		return v.Seconds > 0 && !v.RedAnyway || v.Failed == 0
	case "untracked":
		return v.HasIssues()
	}
	return true
}

func (l listing) table(columns []int, limit int, whole *Page) *table.Table {
	t := &table.Table{
		Layout: l.layout, Marks: l.marks, Empty: l.empty,
		Columns: transform(columns, func(i int) table.Column { return l.columns[i] }),
	}
	for row := range min(l.rows, limit) {
		t.Rows = append(t.Rows, transform(columns, func(column int) table.Cell { return l.cell(row, column) }))
	}
	t.ShortenNames()
	if limit > excerptRows {
		t.Filters = transform(l.filters, func(of func(int) table.Filter) table.Filter { return of(limit) })
		t.Breakdown = l.breakdown(t)
	}
	if l.rows == 0 {
		t.Empty = cmp.Or(when(l.period != "", "%s %s.", strings.TrimSuffix(l.empty, "."), l.period), l.empty)
		return t
	}
	t.Footer = slices.Concat(l.legend, l.extent(limit, whole))
	return t
}

// extent says what period the rows cover, and where to find the rows past the limit.
func (l listing) extent(limit int, whole *Page) []table.Span {
	shown := "The first " + plain.Number(limit) + " of " + plain.Number(l.rows) + when(l.period != "", ", %s", l.period) + ". "
	switch {
	case whole != nil:
		return []table.Span{{Text: shown}, {Text: "See all " + plain.Number(l.rows), Link: "/" + whole.Path}, {Text: "."}}
	case l.rows > limit && l.command == "":
		return []table.Span{{Text: shown + when(l.elsewhere.Path != "", "See ")}, {
			Text: when(l.elsewhere.Path != "", "%s", l.elsewhere.Name), Link: l.elsewhere.Path,
		}}
	case l.rows > limit:
		return []table.Span{{Text: shown + "For all, run "}, {Text: l.command, Name: true}, {Text: "."}}
	case l.period != "":
		return []table.Span{{Text: capitalised(l.period) + "."}}
	}
	return nil
}
