package buildbot

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"time"

	api "flakeboard/internal/format/buildbotjson"
	"flakeboard/internal/history"
	"flakeboard/internal/source"
)

// builderMark says which of a builder's builds need not be listed again.
type builderMark struct {
	// The store has every build that started at or after From, and before To. Both times are the start of a day.
	From, To time.Time
	// Lowest is the number of the first build at or after To. Builds with higher numbers are listed, whatever their
	// times.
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
	// builds are newest first. done[i] means that builds[i] is in the store, and need not be read again.
	builds []api.Build
	done   []bool
	// partial means that the master has older builds that it does not list.
	partial bool
	err     error
}

// listAll lists every builder's builds, and skips builders that cannot be listed. It fails if no builder can be listed.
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

// fillListing lists one builder's builds. An error from the server goes into l.err, so that the other builders go on.
func (c *collector) fillListing(ctx context.Context, l *listing) error {
	marks := c.sink.Marks()
	marks.Decode(builderMarkPrefix+l.builder.Name, &l.mark)
	if c.since.Before(l.mark.From) || c.since.After(l.mark.To) {
		l.mark = builderMark{From: c.since, To: c.since, Number: l.mark.Number, Start: l.mark.Start}
	}
	l.err = c.listBuilds(ctx, l)
	if l.err == nil && l.showsReset() {
		c.sink.Progress().Say("%s: the master no longer has build %d of %s, so it was reset or renumbered; "+
			"the stored builds stay, and none counts twice.", c.config.Name, l.mark.Number, l.builder.Name)
		l.mark = builderMark{From: c.since, To: c.since}
		l.err = c.listBuilds(ctx, l)
	}
	if l.err != nil {
		return ctx.Err()
	}
	l.dropOld()
	stored, err := c.sink.StoredBuilds(l.builder.Name)
	for _, build := range l.builds {
		key := build.Key(l.builder.Name)
		l.done = append(l.done, stored[key] && marks[readAgainKey(key)] == "")
	}
	return err
}

// listBuilds lists a builder's builds since its mark, without properties. It may list some older builds too. It uses
// build numbers, because build times are wrong if the master's clock was wrong.
func (c *collector) listBuilds(ctx context.Context, l *listing) error {
	const oldInARow = 5
	pages := c.buildPages(l.builder, url.Values{})
	if l.mark.Lowest > 0 {
		pages.query.Set("number__gt", strconv.Itoa(l.mark.Lowest-1))
		pages.sizes = []int{maxBuildsPerPage}
	}
	l.builds = nil
	old := 0
	err := pages.each(ctx, 0, func(page []api.Build) (more bool, err error) {
		l.builds = append(l.builds, page...)
		for _, build := range page {
			if old++; !build.StartedAt.Time().Before(l.mark.To) {
				old = 0
			}
		}
		if l.mark.Lowest > 0 {
			return page[len(page)-1].Number > l.mark.Lowest, nil
		}
		return old < oldInARow, nil
	})
	if l.partial = errors.Is(err, errUnlisted); l.partial {
		subject := fmt.Sprintf("the builds of %s before %d", l.builder.Name, l.builds[len(l.builds)-1].Number)
		c.sink.Omit(history.Omission{Subject: subject, Reason: err.Error()})
		return nil
	}
	return err
}

const maxBuildsPerPage = 1000

func (c *client) buildPages(builder api.Builder, query url.Values) pager[api.Build] {
	return pager[api.Build]{
		client: c, path: fmt.Sprintf("builders/%d/builds", builder.ID), key: "number", query: query,
		sizes: []int{20, 200, maxBuildsPerPage},
		id:    func(b api.Build) int64 { return int64(b.Number) },
		pick: func(r *api.Reply) []api.Build {
			return ownedBy(builder.ID, r.Builds, func(b api.Build) int { return b.BuilderID })
		},
	}
}

// dropOld removes the builds that come before the mark from the end of the listing.
func (l *listing) dropOld() {
	for len(l.builds) > 0 {
		last := l.builds[len(l.builds)-1]
		isWanted := last.Number >= l.mark.Lowest
		if l.mark.Lowest == 0 {
			isWanted = !last.StartedAt.Time().Before(l.mark.To)
		}
		if isWanted {
			return
		}
		l.builds = l.builds[:len(l.builds)-1]
	}
}

// showsReset reports whether the master has lost or renumbered the newest build that the mark names.
func (l *listing) showsReset() bool {
	if l.mark.Start == 0 {
		return false
	}
	isAnother := func(b api.Build) bool { return b.Number == l.mark.Number && b.StartedAt != l.mark.Start }
	isRenumbered := func(b api.Build) bool { return b.StartedAt == l.mark.Start }
	isSeen := func(b api.Build) bool { return b.Number == l.mark.Number }
	wentBack := len(l.builds) == 0 || l.builds[0].Number < l.mark.Number
	hasNewNumber := slices.ContainsFunc(l.builds, isRenumbered) && !slices.ContainsFunc(l.builds, isSeen)
	return wentBack || hasNewNumber || slices.ContainsFunc(l.builds, isAnother)
}

// advanceMark moves the mark to the day of the oldest build that is still running or missing. If every build is
// stored, it moves the mark to the day of the newest build.
func (l *listing) advanceMark(marks source.Marks, today time.Time) {
	key := builderMarkPrefix + l.builder.Name
	if len(l.builds) == 0 || l.partial {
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
	upTo = max(upTo, api.Seconds(l.mark.To.Unix()))
	mark := builderMark{From: l.mark.From, To: dayOf(upTo.Time()), Number: newest.Number, Start: newest.StartedAt}
	for i, build := range l.builds {
		if i == 0 || !l.done[i] || !build.StartedAt.Time().Before(mark.To) {
			mark.Lowest = build.Number
		}
	}
	marks.Encode(key, mark)
}
