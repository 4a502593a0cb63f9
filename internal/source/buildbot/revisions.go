package buildbot

import (
	"context"
	"errors"
	"math"
	"net/url"
	"slices"
	"strconv"

	api "flakeboard/internal/format/buildbotjson"
	"flakeboard/internal/source"
)

// The first release did not keep the revision that a build was asked for. A builder's mark holds the number below
// which its stored builds still lack that, or revisionsRead.
const (
	revisionsMarkPrefix = "revisions/"
	revisionsRead       = "1"
)

// mendRevisions reads again the properties, and no log, of the stored builds that checked out another revision than
// they were asked for.
func (c *collector) mendRevisions(ctx context.Context, listings []*listing) error {
	listings = slices.DeleteFunc(listings, func(l *listing) bool {
		return l.isNew || c.sink.Marks()[revisionsMarkPrefix+l.builder.Name] == revisionsRead
	})
	if len(listings) == 0 {
		return nil
	}
	task := c.sink.Progress().Start("Checking the revisions of "+c.config.Name, len(listings))
	return source.Each(ctx, task, listings, maxRequests, func() source.Worker[*listing] {
		return func(ctx context.Context, l *listing) error {
			if err := c.mendBuilder(ctx, l.builder); err != nil && ctx.Err() == nil {
				c.omitForNow("the revisions of "+l.builder.Name, err)
			}
			return ctx.Err()
		}
	})
}

func (c *collector) mendBuilder(ctx context.Context, builder api.Builder) error {
	// Each property costs the master a query a build, so a builder is left alone if so many show no difference.
	const sample = 20
	key := revisionsMarkPrefix + builder.Name
	stored, err := c.sink.StoredBuilds(builder.Name)
	if err != nil {
		return err
	}
	lowest := math.MaxInt
	for build := range stored {
		number, _ := strconv.Atoi(build.Number)
		lowest = min(lowest, number)
	}
	below, _ := strconv.ParseInt(c.sink.Marks()[key], 10, 64)
	differs, seen := below > 0, 0
	pages := c.buildPages(builder, url.Values{"property": api.UsedProperties()})
	pages.sizes = []int{sample, 100}
	err = pages.each(ctx, below, func(page []api.Build) (more bool, err error) {
		for _, described := range page {
			build := c.record(builder, described)
			if !stored[build.BuildKey] {
				continue
			}
			seen++
			if build.Requested != "" && build.Requested != build.Revision {
				differs = true
				if err := c.sink.Put(source.Update{Build: build}); err != nil {
					return false, err
				}
			}
		}
		reached := page[len(page)-1].Number
		if differs {
			err = c.sink.Put(source.Update{Marks: source.Marks{key: strconv.Itoa(max(1, reached))}})
		}
		return reached > lowest && (differs || seen < sample), err
	})
	if err != nil && !errors.Is(err, errUnlisted) {
		return err
	}
	return c.sink.Put(source.Update{Marks: source.Marks{key: revisionsRead}})
}
