package view

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"text/template"
	"time"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/report"
	"flakeboard/internal/site/markdown"
	"flakeboard/internal/text/plain"
)

// Functions are what a theme's Markdown templates may call.
func Functions() template.FuncMap {
	return template.FuncMap{
		"code":  markdown.Code,
		"fence": markdown.Fence,
		"link": func(label any, destination string) markdown.Text {
			return markdown.Link(markdown.Of(label), destination)
		},
		"image":  markdown.Image,
		"quote":  func(s string) markdown.Text { return markdown.Text(strconv.Quote(plain.Line(s))) },
		"clip":   func(limit int, s string) string { return plain.Clip(s, limit) },
		"list":   func(names []string) string { return listed(names, len(names)) },
		"first":  func(most int, links []Link) []Link { return first(links, most) },
		"count":  plain.Count[int],
		"number": plain.Number[int],
		"date":   date,
	}
}

func (r Rate) String() string { return plain.Rate(r.Flaky, r.Runs) }

// Percent is like "3.1%".
func (r Rate) Percent() string { return plain.Percent(stats.Rate(r).Value()) }

// Counts is like "12 of 387".
func (r Rate) Counts() string { return plain.Number(r.Flaky) + " of " + plain.Number(r.Runs) }

// Interval is the 95% interval, like "1.7–5.3%".
func (r Rate) Interval() string {
	low, high := stats.Rate(r).Interval()
	if plain.Percent(low) == plain.Percent(high) && high > 0.01 || strings.HasPrefix(plain.Percent(high), ">") {
		return fmt.Sprintf("%.1f–%.1f%%", math.Floor(1000*low)/10, math.Ceil(1000*high)/10)
	}
	return strings.TrimSuffix(plain.Percent(low), "%") + "–" + plain.Percent(high)
}

func hours(h float64) string {
	switch {
	case h > 0 && h < 0.05:
		return "<0.1"
	case h > 0 && h < 9.95:
		return strconv.FormatFloat(h, 'f', 1, 64)
	}
	return plain.Number(int(math.Round(h)))
}

// timeSpent words a duration in the unit that suits it.
func timeSpent(seconds int64) string {
	switch {
	case seconds < 90:
		return plain.Count(seconds, "second")
	case seconds < 5400:
		return plain.Count((seconds+30)/60, "minute")
	}
	return hours(float64(seconds)/3600) + " hours"
}

func date(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format("2 Jan 2006")
}

func moment(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04") }

// dateRange words the days from one to another, without repeating their month or year.
func dateRange(from, to time.Time) string {
	layout := "2"
	switch {
	case from.Year() != to.Year():
		layout = "2 January 2006"
	case from.Month() != to.Month():
		layout = "2 January"
	}
	return from.Format(layout) + " to " + to.Format("2 January 2006")
}

// days is like "30 Nov to 25 Dec 2026".
func days(from, to time.Time) string {
	switch from, to = from.UTC(), to.UTC(); {
	case date(from) == date(to):
		return date(to)
	case from.Year() != to.Year():
		return date(from) + " to " + date(to)
	case from.Month() != to.Month():
		return from.Format("2 Jan") + " to " + date(to)
	}
	return from.Format("2") + " to " + date(to)
}

// during names a period by its dates, which stay true whenever they are read.
func during(from, to time.Time) string {
	if date(from) == date(to) {
		return "on " + date(to)
	}
	return "from " + days(from, to)
}

// periodOf names the part of some weeks that the history covers, and is empty without any.
func (v *View) periodOf(weeks []*report.Week) string {
	if len(weeks) == 0 {
		return ""
	}
	return during(v.Covered(weeks))
}

func capitalised(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

// maxName is the longest that a name is shown anywhere but on its own page.
const maxName = 160

// shortName keeps both ends of a name that is too long: the suite and the case.
func shortName(name string) string {
	if len(name) <= maxName {
		return name
	}
	runes := []rune(name)
	if len(runes) <= maxName {
		return name
	}
	return string(runes[:maxName/2]) + "…" + string(runes[len(runes)-maxName/2:])
}

// listed words names as "a, b and c", or "a, b and 3 more". It never says "1 more", which takes the room of a name.
func listed(names []string, most int) string {
	if len(names) == most+1 {
		most++
	}
	shown := transform(first(names, most), shortName)
	if len(names) > most {
		shown = append(shown, plain.Number(len(names)-most)+" more")
	}
	if len(shown) < 2 {
		return strings.Join(shown, "")
	}
	return strings.Join(shown[:len(shown)-1], ", ") + " and " + shown[len(shown)-1]
}

// sentences joins those that are not empty.
func sentences(parts ...string) string { return strings.Join(present(parts...), " ") }

// details joins the parts of a cell's second line.
func details(parts ...string) string { return strings.Join(present(parts...), " · ") }

// present drops the texts that are empty.
func present(texts ...string) []string {
	return keep(texts, func(text string) bool { return text != "" })
}

// when returns a formatted text if the condition holds, and otherwise none.
func when(condition bool, format string, args ...any) string {
	if !condition {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

func shortRevision(revision string) string { return shortName(plain.Revision(revision)) }
