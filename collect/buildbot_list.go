package collect

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"flakeboard/internal/history"
	"flakeboard/internal/source/buildbot"
)

// builderMark says which of a builder's builds need not be listed again. It
// goes by time, since numbers start again when a master is reset.
type builderMark struct {
	// Every build that started from From up to, but not at, To is in the store. Both are the start of a day.
	From, To time.Time
	// Lowest is the number of the first build from To on.
	Lowest int
	// The newest build that was seen. A master that no longer has it was reset.
	Number int
	Start  buildbot.Seconds
}

func builderMarkKey(builder string) string { return "builder/" + builder }

// listing is a builder's builds since its mark.
type listing struct {
	builder buildbot.Builder
	mark    builderMark
	// builds are newest first.
	builds []buildbot.Build
	// settled holds the builds that are in the store for good.
	settled map[history.BuildKey]bool
}

// listAll leaves out the builders that cannot be listed, and fails if that is all of them.
func (s *buildbotSource) listAll(ctx context.Context, builders []buildbot.Builder) ([]*listing, error) {
	listings, errs := make([]*listing, len(builders)), make([]error, len(builders))
	var group errgroup.Group
	group.SetLimit(buildbot.MaxRequests)
	task := s.progress.Start("Listing the builds of "+s.source.Name, len(builders))
	for i, builder := range builders {
		group.Go(func() error {
			defer task.Add(1)
			if listings[i], errs[i] = s.list(ctx, builder); errs[i] != nil {
				return ctx.Err()
			}
			return s.findSettled(listings[i])
		})
	}
	err := group.Wait()
	task.Done()
	if err != nil {
		return nil, err
	}
	if len(builders) > 0 && !slices.Contains(errs, nil) {
		return nil, fmt.Errorf("%s lists the builds of no builder (%w); try again later", s.source.URL, errs[0])
	}
	for i, err := range errs {
		if err != nil {
			s.omitForNow("the builds of "+builders[i].Name, err)
		}
	}
	return slices.DeleteFunc(listings, func(l *listing) bool { return l == nil }), nil
}

func (s *buildbotSource) list(ctx context.Context, builder buildbot.Builder) (_ *listing, err error) {
	l := &listing{builder: builder}
	// Without a mark that can be read, the listing is only longer.
	_ = json.Unmarshal([]byte(s.marks[builderMarkKey(builder.Name)]), &l.mark)
	if s.since.Before(l.mark.From) || s.since.After(l.mark.To) {
		l.mark.From, l.mark.To, l.mark.Lowest = s.since, s.since, 0
	}
	if l.builds, err = s.client.Builds(ctx, builder, l.mark.To, l.mark.Lowest); err != nil {
		return nil, err
	}
	if l.showsReset() {
		s.progress.Say("%s: the master no longer has build %d of %s, so it was reset; the stored builds stay beside the new ones.",
			s.source.Name, l.mark.Number, builder.Name)
		l.mark = builderMark{From: s.since, To: s.since}
		if l.builds, err = s.client.Builds(ctx, builder, s.since, 0); err != nil {
			return nil, err
		}
	}
	return l, nil
}

func (l *listing) showsReset() bool {
	if l.mark.Start == 0 {
		return false
	}
	if l.mark.Start.Time().Before(l.mark.To) {
		return slices.ContainsFunc(l.builds, func(b buildbot.Build) bool { return b.Number <= l.mark.Number })
	}
	return !slices.ContainsFunc(l.builds, func(b buildbot.Build) bool { return b.Number == l.mark.Number && b.StartedAt == l.mark.Start })
}

func (s *buildbotSource) findSettled(l *listing) error {
	stored, err := s.store.StoredBuilds(s.source.Name, l.builder.Name)
	l.settled = map[history.BuildKey]bool{}
	for _, build := range l.builds {
		if key := build.Key(l.builder.Name); stored[key] && s.marks[readAgainKey(key)] == "" {
			l.settled[key] = true
		}
	}
	return err
}

// nextMark moves the mark up to the day of the oldest build that is still
// running or missing or, with none, to that of the newest.
func (l *listing) nextMark(today time.Time) (key, value string) {
	key = builderMarkKey(l.builder.Name)
	if len(l.builds) == 0 {
		return key, ""
	}
	newest := l.builds[0]
	upTo := min(newest.StartedAt, buildbot.Seconds(today.Unix())) // The master's clock may have been wrong.
	for _, build := range l.builds {
		if !l.settled[build.Key(l.builder.Name)] {
			upTo = min(upTo, build.StartedAt)
		}
	}
	mark := builderMark{From: l.mark.From, To: buildbot.DayOf(upTo.Time()), Number: newest.Number, Start: newest.StartedAt}
	for _, build := range l.builds {
		if !build.StartedAt.Time().Before(mark.To) {
			mark.Lowest = build.Number
		}
	}
	return key, encodeMark(mark)
}

func encodeMark[M builderMark | commitsMark](mark M) string {
	encoded, _ := json.Marshal(mark) // A mark that cannot be written is left empty, which is safe.
	return string(encoded)
}
