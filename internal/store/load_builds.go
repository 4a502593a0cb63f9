package store

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

type revisionKey struct{ source, revision string }

// buildList is the builds of a store, with their row ids.
type buildList struct {
	history.StoredBuilds
	// rows is indexed like Builds.
	rows []int32
	// requests are keyed by row id.
	requests map[int32]history.Request
}

func (l *loader) loadBuilds() error {
	b, err := l.listBuilds()
	if err != nil {
		return err
	}
	s := l.snapshot
	if l.filter.Repair != nil {
		s.Assumptions = l.filter.Repair(&b.StoredBuilds)
	}
	if !l.filter.Until.IsZero() {
		s.Assumptions = nil // They may name builds that a replay does not show.
		until := l.filter.Until.Unix()
		b.Order = slices.DeleteFunc(b.Order, func(i int32) bool { return finishOf(&b.Builds[i]) > until })
	}
	l.rows.buildRows = make([]int32, len(b.Order))
	s.Requests = map[history.BuildID]history.Request{}
	for id, i := range b.Order {
		row := b.rows[i]
		l.rows.buildRows[id] = row
		l.rows.builds[row] = history.BuildID(id)
		if request, ok := b.requests[row]; ok {
			s.Requests[history.BuildID(id)] = request
		}
	}
	s.Builds = arrange(b.Builds, b.Order)
	l.joinBuilders(b.Builders)
	for _, builder := range s.Builders {
		l.rows.builderEnds = append(l.rows.builderEnds, builder.End)
	}
	s.End = l.end()
	return nil
}

func finishOf(b *history.BuildRecord) int64 { return b.Start + int64(b.Seconds) }

// Assumptions returns the notes that a Reader would get from repairing the builds.
func (w *Writer) Assumptions(repair Repair) (assumptions []history.Omission, err error) {
	err = w.read(func() error {
		snapshot, err := loadOnlyBuilds(w.db, repair)
		assumptions = snapshot.Assumptions
		return err
	})
	return assumptions, err
}

// loadOnlyBuilds returns a snapshot without tests.
func loadOnlyBuilds(db *session, repair Repair) (*history.Snapshot, error) {
	l := &loader{db: db, filter: Filter{Repair: repair}, snapshot: &history.Snapshot{}, rows: &rowIDs{}}
	return l.snapshot, l.loadBuilds()
}

// listBuilds reads every build, even with Filter.Until, since a later build may show that an earlier time is wrong.
func (l *loader) listBuilds() (b *buildList, err error) {
	b = &buildList{requests: map[int32]history.Request{}}
	indexes := map[int64]history.BuilderID{}
	var row int64
	var builder history.StoredBuilder
	var tags string
	err = l.db.each("SELECT id, source, name, platform, tags, host FROM builders ORDER BY name, platform, source",
		columns{&row, &builder.Source, &builder.Name, &builder.Platform, &tags, &builder.Host}, func() error {
			builder.Tags = strings.FieldsFunc(tags, func(r rune) bool { return r == '\n' })
			indexes[row] = history.BuilderID(len(b.Builders))
			b.Builders = append(b.Builders, builder)
			return nil
		})
	if err != nil {
		return nil, err
	}
	if err := l.readBuilds(b, indexes); err != nil {
		return nil, err
	}
	b.Sort()
	b.FutureStart, err = l.db.futureStart()
	return b, err
}

// readBuilds takes the index in Builders of each row of the builders table.
func (l *loader) readBuilds(into *buildList, builderIndexes map[int64]history.BuilderID) error {
	labels, err := l.db.texts("SELECT id, text FROM labels ORDER BY id")
	if err != nil {
		return err
	}
	positions, err := l.loadCommits()
	if err != nil {
		return err
	}
	var lastRow int
	if _, err := l.db.one("SELECT coalesce(max(id), 0) FROM builds", columns{&lastRow}); err != nil {
		return err
	}
	l.rows.builds = newTable[history.BuildID](lastRow + 1)
	into.Builds, into.rows = make([]history.BuildRecord, 0, lastRow), make([]int32, 0, lastRow)
	type labelRows struct{ builder, branch, worker, url int64 }
	revisions, sharedLabels := map[string]string{}, map[labelRows]*history.Labels{}
	var texts textBlock
	var b history.BuildRecord
	var requested string
	var row, builder, epoch, seconds, result, branch, worker, url, tests, failed, skipped, retried int64
	err = l.db.each(`SELECT id, builder, number, epoch, start, seconds, result, branch, revision, change, worker, url,
			tests, failed, skipped, retried, guessed, requested FROM builds ORDER BY id`,
		columns{&row, &builder, &b.Number, &epoch, &b.Start, &seconds, &result, &branch, &b.Revision, &b.Change,
			&worker, &url, &tests, &failed, &skipped, &retried, &b.Guessed, &requested},
		func() error {
			place, ok := builderIndexes[builder]
			hasLabels := min(branch, worker, url) >= 0 && max(branch, worker, url) < int64(len(labels))
			hasResult := result >= 0 && result <= int64(history.ResultCancelled)
			if !ok || !hasLabels || !hasResult {
				return damageError("a build refers to something that is missing")
			}
			// Every builder builds the same revisions: share their text.
			if shared, ok := revisions[b.Revision]; ok {
				b.Revision = shared
			} else {
				b.Revision = texts.keep(b.Revision)
				revisions[b.Revision] = b.Revision
			}
			b.Number = texts.keep(b.Number)
			b.Builder = place
			b.Seconds = int32(min(seconds, math.MaxInt32))
			b.Result = history.Result(result)
			key := labelRows{builder, branch, worker, url}
			if b.Labels = sharedLabels[key]; b.Labels == nil {
				b.Labels = &history.Labels{
					Source: into.Builders[place].Source, Branch: labels[branch], Worker: labels[worker], URLPattern: labels[url],
				}
				sharedLabels[key] = b.Labels
			}
			b.Position = positions[revisionKey{b.Source, b.Revision}]
			b.Counts = history.Counts{
				Tests: int32(tests), Failed: int32(failed), Skipped: int32(skipped), Retried: int32(retried),
			}
			if b.AsRequested = requested == sameRevision; !b.AsRequested && requested != "" {
				position := positions[revisionKey{b.Source, requested}]
				into.requests[int32(row)] = history.Request{Revision: requested, Position: position}
			}
			into.HasEpoch.SetTo(uint(len(into.Builds)), epoch != 0)
			into.Builds, into.rows = append(into.Builds, b), append(into.rows, int32(row))
			return nil
		})
	if err != nil {
		return err
	}
	return l.placeByClones(into)
}

// loadCommits returns the position of each commit.
func (l *loader) loadCommits() (map[revisionKey]int64, error) {
	positions := map[revisionKey]int64{}
	times := map[string][]int64{}
	l.snapshot.CommitTimes = times
	var key revisionKey
	var position, moment int64
	return positions, l.db.each("SELECT source, revision, position, time FROM commits ORDER BY time",
		columns{&key.source, &key.revision, &position, &moment},
		func() error {
			positions[key] = position
			times[key.source] = append(times[key.source], moment)
			return nil
		})
}

// joinBuilders lists the builders that have builds. Each has the tags and host from the source of its newest build.
func (l *loader) joinBuilders(stored []history.StoredBuilder) {
	s := l.snapshot
	for id := range s.Builds {
		build := &s.Builds[id]
		own := &stored[build.Builder]
		if n := len(s.Builders); n == 0 || s.Builders[n-1].Name != own.Name || s.Builders[n-1].Platform != own.Platform {
			s.Builders = append(s.Builders, history.BuilderRecord{First: history.BuildID(id)})
		}
		build.Builder = history.BuilderID(len(s.Builders) - 1)
		builder := &s.Builders[build.Builder]
		builder.Builder, builder.End = own.Builder, history.BuildID(id+1)
	}
}

// end is when the newest build finished.
func (l *loader) end() (end time.Time) {
	for i := range l.snapshot.Builds {
		b := &l.snapshot.Builds[i]
		if finish := time.Unix(finishOf(b), 0); finish.After(end) {
			end = finish.UTC()
		}
	}
	return end
}

// arrange returns the items at these indexes, in that order. It reuses the memory of both slices.
func arrange[T any](items []T, indexes []int32) []T {
	var wanted bitset.BitSet
	for _, i := range indexes {
		wanted.Set(uint(i))
	}
	order := indexes
	for i := range items {
		if !wanted.Test(uint(i)) {
			order = append(order, int32(i))
		}
	}
	permute(items, order)
	return items[:len(indexes)]
}

// permute moves items[order[i]] to i, in place, and uses up order.
func permute[T any](items []T, order []int32) {
	for start := range order {
		first, i := items[start], int32(start)
		for order[i] >= 0 {
			from := order[i]
			if order[i] = -1; int(from) == start {
				items[i] = first
				break
			}
			items[i], i = items[from], from
		}
	}
}
