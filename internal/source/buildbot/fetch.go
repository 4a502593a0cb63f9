package buildbot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	api "flakeboard/internal/format/buildbotjson"
	"flakeboard/internal/format/results"
	"flakeboard/internal/history"
	"flakeboard/internal/source"
	"flakeboard/internal/source/httpclient"
	"flakeboard/internal/text/plain"
)

// prunedMarkPrefix marks a builder that has had pruned logs, so that each collection can list it.
const prunedMarkPrefix = "pruned/"

// readAgainKey returns the key that marks a stored build as not yet compared with the previous build.
func readAgainKey(key history.BuildKey) string {
	return fmt.Sprintf("again/%s/%s/%d", key.Builder, key.Number, key.Epoch)
}

// finishedBuild is a listed build that has a result.
type finishedBuild struct {
	api.Build
	builder api.Builder
	// done points into the listing.
	done *bool
	// previous is the finished build before it on the same builder and day (UTC), if there is one.
	previous *finishedBuild

	// The logs are scanned once, for this build or for a later one that is compared with it.
	scanOnce sync.Once
	steps    []scannedStep
	scanErr  error
}

func (b *finishedBuild) String() string {
	return fmt.Sprintf("build %d of %s", b.Number, b.builder.Name)
}

func (c *collector) fetchAll(ctx context.Context, listings []*listing) error {
	for key := range c.sink.Marks() {
		if builder, ok := strings.CutPrefix(key, prunedMarkPrefix); ok {
			c.omitPruned(builder)
		}
	}
	missing := c.plan(listings)
	task := c.sink.Progress().Start("Fetching builds from "+c.config.Name, len(missing))
	err := source.Each(ctx, task, missing, maxRequests, func() source.Worker[*finishedBuild] {
		return buildReader{collector: c, parser: results.NewReader()}.fetch
	})
	if count := int(c.unanswered.Load()); count > 0 {
		c.omitForNow(plain.Count(count, "further build"), httpclient.ErrDown)
	}
	marks := source.Marks{}
	for _, l := range listings {
		l.advanceMark(marks, c.today)
	}
	return cmp.Or(c.sink.Put(source.Update{Marks: marks}), err)
}

// plan returns the finished builds that the store lacks, newest first, and tells the user their number.
func (c *collector) plan(listings []*listing) (missing []*finishedBuild) {
	var listed, running int
	for _, l := range listings {
		listed += len(l.builds)
		oldestOfDay := map[time.Time]*finishedBuild{}
		for i, build := range l.builds {
			if build.Running() {
				running++
				continue
			}
			finished := &finishedBuild{Build: build, builder: l.builder, done: &l.done[i]}
			day := dayOf(build.StartedAt.Time())
			if later := oldestOfDay[day]; later != nil {
				later.previous = finished
			}
			oldestOfDay[day] = finished
			if !l.done[i] {
				missing = append(missing, finished)
			}
		}
	}
	slices.SortStableFunc(missing, func(a, b *finishedBuild) int { return cmp.Compare(b.StartedAt, a.StartedAt) })

	builders := plain.Count(len(listings), "builder")
	plan := fmt.Sprintf("fetching %s of %s", plain.Count(len(missing), "build"), builders)
	if listed == 0 {
		days := plain.Count(c.config.Days, "day")
		plan = fmt.Sprintf("no builds on %s in the last %s; raise days to reach further back", builders, days)
	} else if len(missing) == 0 {
		plan = "nothing new on " + builders
	}
	if running > 0 {
		plan += fmt.Sprintf("; %s still running", plain.Count(running, "build"))
	}
	c.sink.Progress().Say("%s: %s.", c.config.Name, plan)
	return missing
}

// fetch stores a build, or else lists it as left out. It fails only if the context ends or the sink fails.
// It takes its reader by value, so each build starts with a fresh one.
func (r buildReader) fetch(ctx context.Context, wanted *finishedBuild) error {
	r.build = wanted
	build, err := r.read(ctx)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, httpclient.ErrDown):
		r.unanswered.Add(1) // A line for each would make thousands.
		return nil
	case err != nil:
		r.omitForNow(wanted.String(), err)
		return nil
	}
	marks := source.Marks{readAgainKey(build.BuildKey): ""}
	if r.unreachable != nil {
		r.omitForNow(r.unreachable.String(), r.unreachable.scanErr)
		marks[readAgainKey(build.BuildKey)] = "yes"
	}
	if slices.ContainsFunc(build.Steps, func(step history.Step) bool { return step.Coverage == history.Pruned }) {
		r.omitPruned(build.Builder)
		marks[prunedMarkPrefix+build.Builder] = "yes"
	}
	err = r.sink.Put(source.Update{Build: build, Marks: marks})
	*wanted.done = err == nil && r.unreachable == nil
	return err
}

func (c *collector) omitPruned(builder string) {
	const reason = "the server had deleted the logs of some builds before they were read, so those builds do not count"
	c.sink.Omit(history.Omission{Subject: builder, Reason: reason, Harmless: true})
}
