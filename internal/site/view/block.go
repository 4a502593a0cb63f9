package view

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"flakeboard/internal/report"
	"flakeboard/internal/site/markdown"
)

// selection holds the keys that name a block's subject.
type selection struct {
	Week      string `toml:"week"`
	Quarter   string `toml:"quarter"`
	Test      string `toml:"test"`
	Platform  string `toml:"platform"`
	Builder   string `toml:"builder"`
	Issue     int    `toml:"issue"`
	Signature string `toml:"signature"`
	Cause     string `toml:"cause"`
}

// blockSettings holds the keys that charts and tables share.
type blockSettings struct {
	Data string `toml:"data"`
	selection
	Weeks int `toml:"weeks"`
	Limit int `toml:"limit"`
}

// query is a block, with its subject found.
type query struct {
	*View
	Subject
	block markdown.Block
	// window is how many weeks it covers, and limit how many rows. Either may be zero, for the default.
	window, limit int
}

// source is one value of a block's data key.
type source[T any] struct {
	// subjects are the keys that it can be narrowed by. With required, one of them must be set.
	subjects string
	required bool
	answer   T
}

// MissingError means that a block is well formed, but this history has no
// such subject, as in a replay of an earlier day.
type MissingError struct{ error }

// decode reads each text of a block once, since a template gives the same to thousands of pages.
func decode[Settings any](v *View, block markdown.Block) (settings Settings, err error) {
	key := [2]string{block.Kind, block.String()}
	if known, ok := v.blocks.Load(key); ok {
		return known.(Settings), nil
	}
	if err = block.Decode(&settings); err == nil {
		v.blocks.Store(key, settings)
	}
	return settings, err
}

// resolve finds a block's source of data and its subject.
func resolve[T any](
	v *View, page Subject, block markdown.Block, settings blockSettings, sources map[string]source[T]) (*query, T, error,
) {
	from, known := sources[settings.Data]
	if !known {
		names := strings.Join(slices.Sorted(maps.Keys(sources)), ", ")
		if settings.Data == "" {
			return nil, from.answer, block.Errorf("data", `a %s needs a line such as data = "…", with one of %s`,
				block.Kind, names)
		}
		return nil, from.answer, block.Errorf("data", "there is no %s %q; data is one of %s", block.Kind,
			settings.Data, names)
	}
	if err := settings.check(block, strings.Fields(from.subjects)); err != nil {
		return nil, from.answer, err
	}
	page.owner = nil // Table passes it on to the blocks that have a use for it.
	subject, key, err := v.choose(page, settings.selection)
	if err != nil {
		return nil, from.answer, MissingError{block.Errorf(key, "%v", err)}
	}
	subject = subject.only(strings.Fields(from.subjects))
	if from.required && subject == (Subject{}) {
		return nil, from.answer, block.Errorf("data", "the %s %q needs one of these keys: %s", block.Kind, settings.Data,
			strings.ReplaceAll(from.subjects, " ", ", "))
	}
	return &query{v, subject, block, settings.Weeks, settings.Limit}, from.answer, nil
}

func (s blockSettings) check(block markdown.Block, subjects []string) error {
	given := s.keys()
	for _, key := range given {
		if !slices.Contains(subjects, key) {
			return block.Errorf(key, "the %s %q cannot be narrowed by %s", block.Kind, s.Data, key)
		}
	}
	switch {
	case len(given) > 1:
		return block.Errorf(given[1], "a block has one subject, but this has both %s and %s", given[0], given[1])
	case s.Week != "" && s.Week != latestWeek && !IsWeekName(s.Week):
		return block.Errorf("week", `week is an ISO week such as "2026-W07", or %q`, latestWeek)
	case s.Weeks < 0:
		return block.Errorf("weeks", "weeks is a number above zero")
	case s.Limit < 0:
		return block.Errorf("limit", "limit is a number above zero")
	}
	return nil
}

func (s selection) keys() []string {
	return present(when(s.Week != "", "week"), when(s.Test != "", "test"), when(s.Platform != "", "platform"),
		when(s.Builder != "", "builder"), when(s.Issue != 0, "issue"), when(s.Signature != "", "signature"),
		when(s.Quarter != "", "quarter"), when(s.Cause != "", "cause"))
}

const latestWeek = "latest"

// choose returns the subject that a selection names, with its key, or else the page's own.
func (v *View) choose(page Subject, s selection) (subject Subject, key string, err error) {
	switch {
	case s.Week != "":
		if s.Week == latestWeek && len(v.Weeks) > 0 {
			s.Week = v.newestWeek().Name
		}
		subject.week, err = find(v.Weeks, "week", s.Week, func(w *report.Week) string { return w.Name })
	case s.Quarter != "":
		if s.Quarter == latestWeek && len(v.Quarters) > 0 {
			s.Quarter = v.Quarters[len(v.Quarters)-1].Name
		}
		subject.quarter, err = find(v.Quarters, "quarter", s.Quarter, func(q *report.Quarter) string { return q.Name })
	case s.Test != "":
		subject.test, err = v.findTest(s.Test)
	case s.Platform != "":
		if platform := v.PlatformNamed(s.Platform); platform != nil {
			s.Platform = platform.Name
		}
		subject.platform, err = find(v.Platforms, "platform", s.Platform, func(p *report.Platform) string { return p.Name })
	case s.Builder != "":
		subject.builder, err = find(v.Builders, "builder", s.Builder, func(b *report.Builder) string { return b.Name })
	case s.Issue != 0:
		subject.issue, err = find(v.Issues, "issue", strconv.Itoa(s.Issue), (*report.Issue).Ref)
	case s.Cause != "":
		if subject.cause = v.CauseByKey(s.Cause); subject.cause == nil {
			err = fmt.Errorf("the history has no cause %q; `flakeboard export causes` lists them", s.Cause)
		}
	case s.Signature != "":
		subject.signature, err = find(v.Signatures, "signature", s.Signature, func(s *report.Signature) string {
			return s.Key
		})
	default:
		return page, "", nil
	}
	return subject, s.keys()[0], err
}

func find[T any](items []*T, kind, name string, nameOf func(*T) string) (*T, error) {
	if i := slices.IndexFunc(items, func(item *T) bool { return nameOf(item) == name }); i >= 0 {
		return items[i], nil
	}
	return nil, fmt.Errorf("the history has no %s %q%s", kind, name,
		when(len(items) > 0, "; it has %s", listed(transform(items, nameOf), 8)))
}

// builders are those of the subject's place, or else all.
func (q *query) builders() []*report.Builder {
	if place := q.place(); place != nil {
		return place.Builders
	}
	return q.Builders
}

// weeks are those that the block covers. They end with its week, or with the newest.
// Where it does not say how many, a week stands alone if alone is set, and otherwise all count.
func (q *query) weeks(alone bool) []*report.Week {
	weeks := q.Weeks
	if q.week != nil {
		weeks = weeks[:q.week.Index+1]
	}
	switch {
	case q.window > 0:
		return q.WeeksTo(len(weeks)-1, q.window)
	case q.week != nil && alone:
		return last(weeks, 1)
	}
	return weeks
}

// totalsIn returns the builds of the subject's place, or of the whole farm, in a week.
func (q *query) totalsIn(week *report.Week) report.Totals {
	if place := q.place(); place != nil {
		return place.Weeks[week.Index]
	}
	return week.Totals
}

// coveredPeriods are those within the block's weeks.
func (q *query) coveredPeriods() []report.Period {
	weeks := q.weeks(false)
	return keep(q.Periods, func(p report.Period) bool { return slices.Contains(weeks, p.Week) })
}
