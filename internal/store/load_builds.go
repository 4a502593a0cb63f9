package store

import (
	"strings"
	"time"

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

func (l *loader) loadBuilds() error {
	builders, err := list(l.db, "SELECT id, source, name, platform, tags, host FROM builders ORDER BY name, platform, source",
		func(b *builderRow) columns { return columns{&b.id, &b.source, &b.name, &b.platform, &b.tags, &b.host} })
	if err != nil {
		return err
	}
	builds, rows, err := l.readBuilds(builders)
	if err != nil {
		return err
	}
	order, kept := l.orderBuilds(builds, builders)
	l.rows.buildRows = make([]int32, kept)
	for id, i := range order[:kept] {
		l.rows.buildRows[id], l.rows.builds[rows[i]] = rows[i], history.BuildID(id)
	}
	permute(builds, order)
	l.snapshot.Builds = builds[:kept]
	l.joinBuilders(builders)
	for _, builder := range l.snapshot.Builders {
		l.rows.builderEnds = append(l.rows.builderEnds, builder.End)
	}
	l.snapshot.End = l.end()
	return nil
}

// readBuilds returns the builds that pass the filter, and the row id of each.
func (l *loader) readBuilds(builders []builderRow) (builds []history.BuildRecord, rows []int32, err error) {
	labels, err := l.db.texts("SELECT id, text FROM labels ORDER BY id")
	if err != nil {
		return nil, nil, err
	}
	positions, err := l.commitPositions()
	if err != nil {
		return nil, nil, err
	}
	var lastRow int
	if _, err := l.db.one("SELECT coalesce(max(id), 0) FROM builds", columns{&lastRow}); err != nil {
		return nil, nil, err
	}
	l.rows.builds = newTable[history.BuildID](lastRow + 1)
	places := make(map[int64]history.BuilderID, len(builders))
	for place, b := range builders {
		places[int64(b.id)] = history.BuilderID(place)
	}
	builds, rows = make([]history.BuildRecord, 0, lastRow), make([]int32, 0, lastRow)
	until := int64(history.End)
	if !l.filter.Until.IsZero() {
		until = l.filter.Until.Unix()
	}
	revisions := map[string]string{}
	var b history.BuildRecord
	var row, builder, seconds, result, branch, worker, url, tests, failed, skipped, retried int64
	err = l.db.each(`SELECT id, builder, number, start, seconds, result, branch, revision, change, worker, url,
			tests, failed, skipped, retried, guessed FROM builds WHERE start + seconds <= ?`,
		columns{&row, &builder, &b.Number, &b.Start, &seconds, &result, &branch, &b.Revision, &b.Change, &worker, &url,
			&tests, &failed, &skipped, &retried, &b.Guessed},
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
				revisions[b.Revision] = b.Revision
			}
			b.Builder, b.Source, b.Seconds, b.Result = place, builders[place].source, int32(seconds), history.Result(result)
			b.Branch, b.Worker, b.URLPattern = labels[branch], labels[worker], labels[url]
			b.Position = positions[revisionKey{b.Source, b.Revision}]
			b.Counts = history.Counts{
				Tests: int32(tests), Failed: int32(failed), Skipped: int32(skipped), Retried: int32(retried),
			}
			builds, rows = append(builds, b), append(rows, int32(row))
			return nil
		}, until)
	return builds, rows, err
}

func (l *loader) commitPositions() (map[revisionKey]int64, error) {
	positions := map[revisionKey]int64{}
	var key revisionKey
	var position int64
	return positions, l.db.each("SELECT source, revision, position FROM commits",
		columns{&key.source, &key.revision, &position},
		func() error { positions[key] = position; return nil })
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
		if finish := time.Unix(b.Start+int64(b.Seconds), 0); finish.After(end) {
			end = finish.UTC()
		}
	}
	return end
}
