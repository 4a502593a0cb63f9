package view

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"flakeboard/internal/report"
	"flakeboard/internal/site/markdown"
	"flakeboard/internal/text/tomlfile"
)

// choice is a key that names a block's subject, with its value.
type choice struct {
	kind kind
	name string
}

// blockSettings holds the keys that charts and tables share.
type blockSettings struct {
	Data  string `toml:"data"`
	Weeks int    `toml:"weeks"`
	Limit int    `toml:"limit"`
}

// query is a block, with its subject found.
type query struct {
	*View
	// subject is nil for a block about the whole site.
	subject Subject
	// week is set if the subject is a week, and owner if the block lists only that owner's tests.
	week  *report.Week
	owner *report.Owner
	block markdown.Block
	// window is how many weeks the block covers, and limit how many rows. Either may be zero, for the default.
	window, limit int
}

// source is one value of a block's data key.
type source[T any] struct {
	// subjects are the keys of the kinds that the block accepts, such as "test cause". With required, it needs a subject.
	subjects string
	required bool
	answer   T
}

// MissingError means that a block is well formed, but this history has no
// such subject, as in a replay of an earlier day.
type MissingError struct{ error }

// decoded is a block's settings, and the keys with which the block names a subject.
type decoded[Settings any] struct {
	settings Settings
	choices  []choice
}

// decode reads a block's TOML. It caches the result, since a template puts the same block on thousands of pages.
func decode[Settings any](v *View, block markdown.Block) (d decoded[Settings], err error) {
	key := [2]string{block.Kind, block.String()}
	if known, ok := v.blocks.Load(key); ok {
		return known.(decoded[Settings]), nil
	}
	nameable := keep(kinds(), func(k kind) bool { return k.key != "" })
	names, numbers := make([]string, len(nameable)), make([]int, len(nameable))
	targets := []any{&d.settings}
	for i, k := range nameable {
		field := tomlfile.Field{Key: k.key, Pointer: &names[i]}
		if k.isNumbered {
			field.Pointer = &numbers[i]
		}
		targets = append(targets, field)
	}
	if err := block.Decode(targets...); err != nil {
		return d, err
	}
	for i, k := range nameable {
		if name := cmp.Or(names[i], when(numbers[i] != 0, "%d", numbers[i])); name != "" {
			d.choices = append(d.choices, choice{k, name})
		}
	}
	v.blocks.Store(key, d)
	return d, nil
}

// resolve finds a block's source of data and its subject.
func resolve[T any](
	v *View, page Subject, block markdown.Block, settings blockSettings, choices []choice, sources map[string]source[T],
) (*query, T, error) {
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
	accepted := strings.Fields(from.subjects)
	if err := settings.check(block, choices, accepted); err != nil {
		return nil, from.answer, err
	}
	q := &query{View: v, block: block, window: settings.Weeks, limit: settings.Limit}
	if key, _, _ := identify(page); slices.Contains(accepted, key) {
		q.subject = page
	}
	for _, c := range choices {
		var err error
		if q.subject, err = c.kind.find(v, c.name); err != nil {
			return nil, from.answer, MissingError{block.Errorf(c.kind.key, "%v", err)}
		}
	}
	if from.required && q.subject == nil {
		return nil, from.answer, block.Errorf("data", "the %s %q needs one of these keys: %s", block.Kind, settings.Data,
			strings.Join(accepted, ", "))
	}
	if week, ok := q.subject.(weekSubject); ok {
		q.week = week.Week
	}
	return q, from.answer, nil
}

func (s blockSettings) check(block markdown.Block, choices []choice, accepted []string) error {
	given := transform(choices, func(c choice) string { return c.kind.key })
	for _, key := range given {
		if !slices.Contains(accepted, key) {
			return block.Errorf(key, "the %s %q cannot be narrowed by %s", block.Kind, s.Data, key)
		}
	}
	switch {
	case len(given) > 1:
		return block.Errorf(given[1], "a block has one subject, but this has both %s and %s", given[0], given[1])
	case slices.ContainsFunc(choices, isMisspeltWeek):
		return block.Errorf("week", `week is an ISO week such as "2026-W07", or %q`, latest)
	case s.Weeks < 0:
		return block.Errorf("weeks", "weeks is a number above zero")
	case s.Limit < 0:
		return block.Errorf("limit", "limit is a number above zero")
	}
	return nil
}

// latest stands for the name of the newest week or quarter.
const latest = "latest"

// place returns the subject if it is a platform or a builder, or else nil.
func (q *query) place() *report.Place {
	if s, ok := q.subject.(placeSubject); ok {
		return s.place()
	}
	return nil
}

// flake returns the subject if it is a test or a cause, or else nil.
func (q *query) flake() (flake *report.Flake) {
	if s, ok := q.subject.(flakeSubject); ok {
		flake, _ = s.flake()
	}
	return flake
}

// moment is the time that the block describes: the end of a past week, or zero for the present.
func (q *query) moment() time.Time { return q.MomentOf(q.week) }

// period names the days that the block covers, such as "from 7 to 11 Sep 2026".
func (q *query) period() string { return q.periodOf(q.weeks(true)) }

// builders returns the builders of the block's platform or builder, or else all builders.
func (q *query) builders() []*report.Builder {
	if place := q.place(); place != nil {
		return place.Builders
	}
	return q.Builders
}

// weeks returns the weeks that the block covers. They end with the block's week, or with the newest week.
// Without a weeks key they start at the first week, unless alone is set and the block's subject is a week.
func (q *query) weeks(alone bool) []*report.Week {
	weeks := q.weeksSoFar()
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

// coveredPeriods returns the steps of a chart that lie within the block's weeks.
func (q *query) coveredPeriods() []report.Period {
	weeks := q.weeks(false)
	return keep(q.Periods, func(p report.Period) bool { return slices.Contains(weeks, p.Week) })
}
