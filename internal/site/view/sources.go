package view

import (
	"cmp"
	"slices"
	"time"

	"flakeboard/internal/config"
	"flakeboard/internal/history"
	"flakeboard/internal/report/export"
	"flakeboard/internal/site/table"
	"flakeboard/internal/text/plain"
)

func (q *query) omissions() listing {
	type row = history.Omission
	rows := slices.Concat(keep(q.Omissions, func(o row) bool {
		return !o.Harmless
	}), keep(q.Omissions, func(o row) bool {
		return o.Harmless
	}))
	return list(rows, "There were no problems.",
		text("status", "Effect", func(o row) table.Cell {
			if o.Assumed {
				return labelCell("assumed", labelPlain)
			} else if o.Harmless {
				return labelCell("noted", labelPlain)
			}
			return labelCell("left out", labelBad)
		}),
		text("source", "Source", func(o row) table.Cell { return table.Text(shortName(o.Source)) }),
		text("subject", "Input", func(o row) table.Cell {
			return table.Of(nameSpan(cmp.Or(o.Subject, "the whole source"), ""))
		}),
		text("reason", "Reason", func(o row) table.Cell { return table.Text(plain.Clip(o.Reason, 500)) }),
	).titled("Left out", "")
}

// origin is the builds of one source.
type origin struct {
	config.Source
	builds      int
	first, last time.Time
}

// sources says where the data came from. It names no folder, since a path may be private.
func (q *query) sources() listing {
	rows := transform(q.Config.Sources, func(source config.Source) *origin { return &origin{Source: source} })
	for i := range q.History.Builds {
		build := &q.History.Builds[i]
		if n := slices.IndexFunc(rows, func(o *origin) bool { return o.Name == build.Source }); n >= 0 {
			o := rows[n]
			if o.builds++; o.builds == 1 || build.Time().Before(o.first) {
				o.first = build.Time()
			}
			if build.Time().After(o.last) {
				o.last = build.Time()
			}
		}
	}
	return list(rows, "site.toml names no source.",
		text("source", "Source", func(o *origin) table.Cell {
			return table.Of(table.Span{Text: shortName(o.Name), Link: o.URL}).Over(o.Repo)
		}),
		text("kind", "Type", func(o *origin) table.Cell { return table.Text(string(o.Type)) }),
		figure("builds", "Builds", func(o *origin) table.Cell {
			if o.Type == config.IssuesSource || o.Type == config.GitSource {
				return table.Text(nothing)
			}
			return numberCell(o.builds)
		}),
		text("time", "Dates", func(o *origin) table.Cell { return table.Text(cmp.Or(days(o.first, o.last), nothing)) }),
	)
}

// Download is an exported table that the site publishes.
type Download struct {
	export.Table
	// Formats is empty for a table that is too long to publish.
	Formats []export.Format
}

// Path is where the table is published in a format.
func (d Download) Path(format export.Format) string { return "data/" + d.Name + "." + string(format) }

// maxDownloadRows keeps each file to some tens of megabytes.
const maxDownloadRows = 100_000

// An event lists its builders. With buildersPerRow of them, its row is about as long as the row of a build.
const buildersPerRow = 10

// Downloads lists the exported tables.
func (v *View) Downloads() []Download {
	// These grow with the history, and are published once at most. The rest stay small.
	rows := map[string]int{
		"builds":     v.Builds,
		"failures":   len(v.History.Failures),
		"test_weeks": len(v.Tests) * len(v.Builders) * len(v.Weeks),
		"events":     len(v.Events) * max(1, len(v.Builders)/buildersPerRow),
		"results":    maxDownloadRows + 1,
	}
	return transform(export.Tables(), func(t export.Table) Download {
		switch n, grows := rows[t.Name]; {
		case !grows:
			return Download{t, []export.Format{export.CSV, export.JSON}}
		case n <= maxDownloadRows:
			return Download{t, []export.Format{export.CSV}}
		}
		return Download{Table: t}
	})
}

func (q *query) downloads() listing {
	return list(q.Downloads(), "",
		text("table", "Table", func(d Download) table.Cell { return table.Text(d.Name) }),
		text("reason", "Each row is", func(d Download) table.Cell { return table.Text(d.Row) }),
		text("name", "Download", func(d Download) table.Cell {
			if len(d.Formats) == 0 {
				return table.Of(table.Span{Text: "Too large. Run "}, nameSpan("flakeboard export "+d.Name, ""))
			}
			return table.Of(table.Join(transform(d.Formats, func(format export.Format) table.Span {
				return linkSpan(linkTo(d.Name+"."+string(format), d.Path(format)))
			}), len(d.Formats))...)
		}),
	)
}
