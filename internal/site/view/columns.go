package view

import (
	"cmp"
	"slices"
	"strings"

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
	// filters give the values of the first so many rows.
	filters []func(rows int) table.Filter
	// hidden are the keys of columns that a block must ask for.
	hidden []string
	// empty stands for a table without rows, and all leads to the rows past the limit.
	empty string
	all   Link
	// legend follows the rows, to explain them or sum them up.
	legend []table.Span
}

// column has cells or, if it is a filter, values.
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

func (l listing) fullIn(name, page string) listing { l.all = linkTo(name, page); return l }

func (l listing) fullInData() listing { return l.fullIn("the full data", "sources.html#data") }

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

func tableSources() map[string]source[func(*query) listing] {
	const places, anywhere = "platform builder", "week platform builder"
	return map[string]source[func(*query) listing]{
		"summary":        {anywhere, false, (*query).summary},
		"test_summary":   {"test", true, (*query).testSummary},
		"flakes":         {anywhere, false, (*query).flakes},
		"try_flakes":     {"", false, (*query).tryFlakes},
		"changes":        {"week", false, (*query).changes},
		"untracked":      {"week", false, (*query).untracked},
		"still_failing":  {"week", false, (*query).stillFailing},
		"quiet":          {"week", false, (*query).quiet},
		"regressions":    {"week", false, (*query).regressions},
		"broken":         {"week", false, (*query).broken},
		"outages":        {anywhere, false, (*query).outages},
		"weeks":          {places, false, (*query).weekTable},
		"platforms":      {"week", false, (*query).platformTable},
		"builders":       {"platform", false, (*query).builderTable},
		"workers":        {"builder", true, (*query).workers},
		"test_platforms": {"test", true, (*query).testPlatforms},
		"runs":           {"test", true, (*query).strips},
		"failures":       {"test signature", true, (*query).failures},
		"signatures":     {"", false, (*query).signatureTable},
		"alike":          {"signature", true, (*query).alike},
		"issues":         {"test", false, (*query).issueTable},
		"reported":       {"", false, (*query).reported},
		"issue_tests":    {"issue", true, (*query).issueTests},
		"facts":          {"issue", true, (*query).facts},
		"omissions":      {"", false, (*query).omissions},
		"downloads":      {"", false, (*query).downloads},

		"owners":            {"", false, (*query).ownerTable},
		"suspects":          {"week test", false, (*query).suspects},
		"quarters":          {"", false, (*query).quarterTable},
		"quarter_summary":   {"quarter", true, (*query).quarterSummary},
		"quarter_platforms": {"quarter", true, (*query).quarterPlatforms},
		"appeared":          {"quarter", true, (*query).appeared},
		"fixed":             {"quarter", true, (*query).fixed},
		"hidden":            {"quarter", true, (*query).hidden},
		"quarantine":        {"", false, (*query).quarantineTable},
		"release":           {"", false, (*query).releaseTable},
	}
}

// Table answers a table block on a page about a subject.
func (v *View) Table(page Subject, block markdown.Block) (*table.Table, error) {
	var settings tableSettings
	if err := block.Decode(&settings); err != nil {
		return nil, err
	}
	q, answer, err := resolve(v, page, block, settings.blockSettings, tableSources())
	if err != nil {
		return nil, err
	}
	if err := q.narrow(settings.Data, settings.Owner, page.owner); err != nil {
		return nil, err
	}
	l := answer(q)
	if q.owner != nil {
		l.all = q.restOf(settings.Data)
	}
	keys := transform(l.columns, func(c table.Column) string { return c.Key })
	if len(settings.Columns) == 0 {
		settings.Columns = keep(keys, func(key string) bool { return !slices.Contains(l.hidden, key) })
	}
	settings.Columns = keep(settings.Columns, v.canFill)
	chosen := transform(settings.Columns, func(key string) int { return slices.Index(keys, key) })
	if i := slices.Index(chosen, -1); i >= 0 {
		return nil, block.Errorf("columns", "the table %q has no column %q; it has %s", settings.Data, settings.Columns[i],
			strings.Join(keys, ", "))
	}
	return l.table(chosen, cmp.Or(q.limit, defaultRows)), nil
}

// canFill is false for a column that this history would leave without meaning.
func (v *View) canFill(column string) bool {
	switch column {
	case "trend":
		return !v.IsDaily()
	case "owner":
		return len(v.Owners) > 0
	case "hours":
		return v.Seconds > 0 || v.Red == 0
	}
	return true
}

func (l listing) table(columns []int, limit int) *table.Table {
	t := &table.Table{
		Layout: l.layout, Empty: l.empty, Columns: transform(columns, func(i int) table.Column { return l.columns[i] }),
	}
	for row := range min(l.rows, limit) {
		t.Rows = append(t.Rows, transform(columns, func(column int) table.Cell { return l.cell(row, column) }))
	}
	t.TellNamesApart()
	if limit > excerptRows {
		t.Filters = transform(l.filters, func(of func(int) table.Filter) table.Filter { return of(limit) })
	}
	if l.rows > 0 {
		t.Footer = l.legend
	}
	if l.rows > limit {
		t.Footer = append(t.Footer, table.Span{Text: "The first " + plain.Number(limit) + " of " +
			plain.Number(l.rows) + "."})
		if l.all.Path != "" {
			t.Footer = append(t.Footer, table.Span{Text: " See "}, table.Span{Text: l.all.Name, Link: l.all.Path},
				table.Span{Text: "."})
		}
	}
	return t
}
