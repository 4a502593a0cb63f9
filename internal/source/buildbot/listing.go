package buildbot

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"time"

	api "flakeboard/internal/format/buildbotjson"
	"flakeboard/internal/source"
)

// builderMark says which of a builder's builds need not be listed again. It goes by time, since numbers start again
// when a master is reset.
type builderMark struct {
	// Every build that started from From up to, but not at, To is in the store. Both are the start of a day.
	From, To time.Time
	// Lowest is the number of the first build from To on.
	Lowest int
	// The newest build that was seen. A master that no longer has it was reset.
	Number int
	Start  api.Seconds
}

const builderMarkPrefix = "builder/"

// listing is a builder's builds since its mark.
type listing struct {
	builder api.Builder
	mark    builderMark
	// builds are newest first. done says of each whether it is in the store, and need not be read again.
	builds []api.Build
	done   []bool
	err    error
}

// listAll leaves out the builders that cannot be listed, and fails if that is all of them.
func (c *collector) listAll(ctx context.Context, builders []api.Builder) ([]*listing, error) {
	listings := make([]*listing, len(builders))
	for i, builder := range builders {
		listings[i] = &listing{builder: builder}
	}
	task := c.sink.Progress().Start("Listing the builds of "+c.config.Name, len(builders))
	newWorker := func() source.Worker[*listing] { return c.fillListing }
	if err := source.Each(ctx, task, slices.Clone(listings), maxRequests, newWorker); err != nil {
		return nil, err
	}
	listed := slices.DeleteFunc(slices.Clone(listings), func(l *listing) bool { return l.err != nil })
	if len(listed) == 0 && len(listings) > 0 {
		return nil, fmt.Errorf("%s lists the builds of no builder (%w); try again later", c.base, listings[0].err)
	}
	for _, l := range listings {
		if l.err != nil {
			c.omitForNow("the builds of "+l.builder.Name, l.err)
		}
	}
	return listed, nil
}

// fillListing keeps a fault of the server in the listing.
func (c *collector) fillListing(ctx context.Context, l *listing) error {
	marks := c.sink.Marks()
	marks.Decode(builderMarkPrefix+l.builder.Name, &l.mark)
	if c.since.Before(l.mark.From) || c.since.After(l.mark.To) {
		l.mark = builderMark{From: c.since, To: c.since, Number: l.mark.Number, Start: l.mark.Start}
	}
	l.builds, l.err = c.builds(ctx, l.builder, l.mark)
	if l.err == nil && l.showsReset() {
		c.sink.Progress().Say("%s: the master no longer has build %d of %s, so it was reset; "+
			"the stored builds stay beside the new ones.", c.config.Name, l.mark.Number, l.builder.Name)
		l.mark = builderMark{From: c.since, To: c.since}
		l.builds, l.err = c.builds(ctx, l.builder, l.mark)
	}
	if l.err != nil {
		return ctx.Err()
	}
	stored, err := c.sink.StoredBuilds(l.builder.Name)
	for _, build := range l.builds {
		key := build.Key(l.builder.Name)
		l.done = append(l.done, stored[key] && marks[readAgainKey(key)] == "")
	}
	return err
}

// builds returns a builder's builds since its mark, newest first, without properties.
func (c *client) builds(ctx context.Context, builder api.Builder, mark builderMark) ([]api.Build, error) {
	const perPage = 1000
	query := url.Values{
		"order":          {"-number"},
		"limit":          {strconv.Itoa(perPage)},
		"started_at__ge": {strconv.FormatInt(max(0, mark.To.Unix()), 10)},
	}
	var builds []api.Build
	// Paging is by number, since offsets shift as builds start. meta.total is no help: it is the page's length.
	// Nor need a short page be the last, as a server may cap the limit.
	for below := math.MaxInt; ; query.Set("number__lt", strconv.Itoa(below)) {
		page, err := list(ctx, c, fmt.Sprintf("builders/%d/builds", builder.ID), query, func(r *api.Reply) []api.Build {
			return ownedBy(builder.ID, r.Builds, func(b api.Build) int { return b.BuilderID })
		})
		if err != nil {
			return nil, err
		}
		slices.SortFunc(page, func(a, b api.Build) int { return cmp.Compare(b.Number, a.Number) })
		switch {
		case len(page) == perPage && page[0].Number >= below:
			return nil, errRepeats
		case len(page) == 0 || page[0].Number >= below: // A server that ignores the query has sent all that it has.
			return builds, nil
		}
		for _, build := range page {
			if build.Number < below && !build.StartedAt.Time().Before(mark.To) {
				builds = append(builds, build)
			}
			below = build.Number
		}
		// Knowing the lowest number saves the request for an empty page.
		if below <= max(1, mark.Lowest) || page[len(page)-1].StartedAt.Time().Before(mark.To) {
			return builds, nil
		}
	}
}

func (l *listing) showsReset() bool {
	if l.mark.Start == 0 {
		return false
	}
	if l.mark.Start.Time().Before(l.mark.To) {
		return slices.ContainsFunc(l.builds, func(b api.Build) bool { return b.Number <= l.mark.Number })
	}
	isNewestSeen := func(b api.Build) bool { return b.Number == l.mark.Number && b.StartedAt == l.mark.Start }
	return !slices.ContainsFunc(l.builds, isNewestSeen)
}

// advanceMark moves the mark up to the day of the oldest build that is still running or missing or, with none, to
// that of the newest.
func (l *listing) advanceMark(marks source.Marks, today time.Time) {
	key := builderMarkPrefix + l.builder.Name
	if len(l.builds) == 0 {
		marks[key] = ""
		return
	}
	newest := l.builds[0]
	upTo := min(newest.StartedAt, api.Seconds(today.Unix())) // The master's clock may have been wrong.
	for i, build := range l.builds {
		if !l.done[i] {
			upTo = min(upTo, build.StartedAt)
		}
	}
	mark := builderMark{From: l.mark.From, To: dayOf(upTo.Time()), Number: newest.Number, Start: newest.StartedAt}
	for _, build := range l.builds {
		if !build.StartedAt.Time().Before(mark.To) {
			mark.Lowest = build.Number
		}
	}
	marks.Encode(key, mark)
}
