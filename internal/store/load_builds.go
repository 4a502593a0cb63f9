package store

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

// builderRow is a builder of one source. A Snapshot joins those of the same
// name, since builders move between masters.
type builderRow struct {
	id                   int
	source, tags         string
	name, platform, host string
}

type revisionKey struct{ source, revision string }

// buildList is the builds of a store. So far a build's Builder is its place in builders.
type buildList struct {
	builders []builderRow
	builds   []history.BuildRecord
	// rows holds the row id of each build, and hasEpoch the builds that are known by their start too.
	rows     []int32
	hasEpoch bitset.BitSet
	// requests are keyed by row id.
	requests map[int32]history.Request
	// order holds the places of the builds that count, by builder and time.
	order []int32
}

func (l *loader) loadBuilds() error {
	b, err := l.listBuilds()
	if err != nil {
		return err
	}
	s := l.snapshot
	if !l.filter.Until.IsZero() {
		until := l.filter.Until.Unix()
		b.order = slices.DeleteFunc(b.order, func(i int32) bool { return finishOf(&b.builds[i]) > until })
	}
	l.rows.buildRows = make([]int32, len(b.order))
	s.Requests = map[history.BuildID]history.Request{}
	for id, i := range b.order {
		row := b.rows[i]
		l.rows.buildRows[id] = row
		l.rows.builds[row] = history.BuildID(id)
		if request, ok := b.requests[row]; ok {
			s.Requests[history.BuildID(id)] = request
		}
	}
	s.Builds = arrange(b.builds, b.order)
	l.joinBuilders(b.builders)
	for _, builder := range s.Builders {
		l.rows.builderEnds = append(l.rows.builderEnds, builder.End)
	}
	s.End = l.end()
	return nil
}

func finishOf(b *history.BuildRecord) int64 { return b.Start + int64(b.Seconds) }

// listBuilds reads every build, whatever Filter.Until, since each may tell of the time of another.
func (l *loader) listBuilds() (*buildList, error) {
	b := &buildList{requests: map[int32]history.Request{}}
	var err error
	b.builders, err = list(l.db,
		"SELECT id, source, name, platform, tags, host FROM builders ORDER BY name, platform, source",
		func(b *builderRow) columns { return columns{&b.id, &b.source, &b.name, &b.platform, &b.tags, &b.host} })
	if err != nil {
		return nil, err
	}
	if err := l.readBuilds(b); err != nil {
		return nil, err
	}
	b.sort()
	b.dropCopies(l.filter.Sources)
	future, err := l.db.futureStart()
	if err != nil {
		return nil, err
	}
	assumptions := b.settleTimes(future)
	if l.filter.Until.IsZero() {
		l.snapshot.Assumptions = assumptions
	}
	return b, nil
}

func (l *loader) readBuilds(into *buildList) error {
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
	places := make(map[int64]history.BuilderID, len(into.builders))
	for place, b := range into.builders {
		places[int64(b.id)] = history.BuilderID(place)
	}
	into.builds, into.rows = make([]history.BuildRecord, 0, lastRow), make([]int32, 0, lastRow)
	revisions := map[string]string{}
	var texts textBlock
	var b history.BuildRecord
	var requested string
	var row, builder, epoch, seconds, result, branch, worker, url, tests, failed, skipped, retried int64
	return l.db.each(`SELECT id, builder, number, epoch, start, seconds, result, branch, revision, change, worker, url,
			tests, failed, skipped, retried, guessed, requested FROM builds`,
		columns{&row, &builder, &b.Number, &epoch, &b.Start, &seconds, &result, &branch, &b.Revision, &b.Change,
			&worker, &url, &tests, &failed, &skipped, &retried, &b.Guessed, &requested},
		func() error {
			place, ok := places[builder]
			if !ok || min(branch, worker, url, result) < 0 || max(branch, worker, url) >= int64(len(labels)) ||
				result > int64(history.ResultCancelled) {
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
			b.Builder, b.Source = place, into.builders[place].source
			b.Seconds = int32(min(seconds, math.MaxInt32))
			b.Result = history.Result(result)
			b.Branch, b.Worker, b.URLPattern = labels[branch], labels[worker], labels[url]
			b.Position = positions[revisionKey{b.Source, b.Revision}]
			b.Counts = history.Counts{
				Tests: int32(tests), Failed: int32(failed), Skipped: int32(skipped), Retried: int32(retried),
			}
			if b.AsRequested = requested == sameRevision; !b.AsRequested && requested != "" {
				position := positions[revisionKey{b.Source, requested}]
				into.requests[int32(row)] = history.Request{Revision: requested, Position: position}
			}
			into.hasEpoch.SetTo(uint(len(into.builds)), epoch != 0)
			into.builds, into.rows = append(into.builds, b), append(into.rows, int32(row))
			return nil
		})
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

// joinBuilders lists the builders that have builds. Each has the hints of the source of its newest build.
func (l *loader) joinBuilders(rows []builderRow) {
	s := l.snapshot
	for id := range s.Builds {
		build := &s.Builds[id]
		row := &rows[build.Builder]
		if n := len(s.Builders); n == 0 || s.Builders[n-1].Name != row.name || s.Builders[n-1].Platform != row.platform {
			s.Builders = append(s.Builders, history.BuilderRecord{
				Builder: history.Builder{Name: row.name, Platform: row.platform}, First: history.BuildID(id),
			})
		}
		build.Builder = history.BuilderID(len(s.Builders) - 1)
		builder := &s.Builders[build.Builder]
		builder.End = history.BuildID(id + 1)
		if id+1 == len(s.Builds) || &rows[s.Builds[id+1].Builder] != row {
			builder.Tags, builder.Host = strings.FieldsFunc(row.tags, func(r rune) bool { return r == '\n' }), row.host
		}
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
