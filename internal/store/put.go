package store

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"flakeboard/internal/history"
)

// Entry is one build to store, and what must change with it in the same transaction.
type Entry struct {
	Source string
	// Build's fields replace the stored ones. Its steps replace the stored steps
	// of the same origins, and join the others.
	Build *history.Build
	// Drop names further origins whose steps are removed.
	Drop []string
	// Marks are set as by SetMarks.
	Marks map[string]string
}

// buildRow is a row of the builds table, without its key.
type buildRow struct {
	start, seconds      int64
	result              history.Result
	branch, worker, url uint32
	revision, change    string
	guessed             bool
	requested           string
}

// sameRevision stands in the column requested for the build's own revision.
const sameRevision = "="

// Put stores a build, whole or not at all. Storing the same build again changes nothing.
func (w *Writer) Put(entry Entry) (changed bool, err error) {
	err = w.writeCached(func(c *cache) error {
		if changed, err = c.put(entry); err == nil && changed {
			err = w.db.dropPrepared()
		}
		if err != nil {
			return err
		}
		return setMarks(w.db, entry.Source, entry.Marks)
	})
	return changed, err
}

// Retract removes the steps of these origins from a build, when they turn out
// to belong to another. A build that is left without steps is removed too.
func (w *Writer) Retract(source, platform string, key history.BuildKey, origins []string) error {
	return w.writeCached(func(c *cache) error {
		builder, err := c.builderID(builderKey{source, key.Builder, platform})
		if err != nil {
			return err
		}
		id, _, err := findBuild(c.db, builder, key)
		if err != nil || id == 0 {
			return err
		}
		steps, changed, err := c.mergeSteps(id, nil, origins)
		if err := cmp.Or(err, w.db.dropPrepared()); err != nil {
			return err
		}
		if changed {
			err = c.replaceSteps(id, steps)
		}
		if err != nil || len(steps) > 0 {
			return err
		}
		return c.db.exec("DELETE FROM builds WHERE id = ?", id)
	})
}

func (w *Writer) writeCached(changes func(*cache) error) error {
	return w.write(func() error {
		c, err := w.loadCache()
		if err != nil {
			return err
		}
		if err := changes(c); err != nil {
			return err
		}
		return c.flush()
	})
}

func (c *cache) put(entry Entry) (bool, error) {
	build := entry.Build
	builder, err := c.builderID(builderKey{entry.Source, build.Builder, build.Platform})
	if err != nil {
		return false, err
	}
	steps, err := c.stepRows(builder, build.Steps)
	if err != nil {
		return false, err
	}
	id, stored, err := findBuild(c.db, builder, build.BuildKey)
	if err != nil {
		return false, err
	}
	row := c.buildRow(build)
	if id == 0 {
		return true, c.addBuild(builder, build.BuildKey, row, steps)
	}
	steps, changed, err := c.mergeSteps(id, steps, entry.Drop)
	if err != nil || !changed && row == stored {
		return false, err
	}
	err = c.db.exec(`UPDATE builds SET start = ?, seconds = ?, result = ?, branch = ?, revision = ?, change = ?,
		worker = ?, url = ?, guessed = ?, requested = ? WHERE id = ?`, append(row.values(), id)...)
	if err == nil && changed {
		err = c.replaceSteps(id, steps)
	}
	if err != nil {
		return false, err
	}
	return true, c.keepOutputs(id, row, steps)
}

func (c *cache) buildRow(b *history.Build) buildRow {
	url := b.URL
	if prefix, ok := strings.CutSuffix(url, b.Number); ok && b.Number != "" {
		url = prefix + history.NumberMark
	}
	requested := b.Requested
	if requested != "" && requested == b.Revision {
		requested = sameRevision
	}
	return buildRow{
		start: b.Start.Unix(), seconds: int64(max(b.Duration, 0).Round(time.Second) / time.Second), result: b.Result,
		branch: c.labels.id(b.Branch), worker: c.labels.id(b.Worker), url: c.labels.id(url),
		revision: b.Revision, change: b.Change, guessed: b.Guessed, requested: requested,
	}
}

func (r buildRow) values() []any {
	return []any{
		r.start, r.seconds, int64(r.result), r.branch, r.revision, r.change, r.worker, r.url, r.guessed, r.requested,
	}
}

// findBuild returns id 0 for a build that is not stored.
func findBuild(db *session, builder int64, key history.BuildKey) (id int64, r buildRow, err error) {
	_, err = db.one(`SELECT id, start, seconds, result, branch, revision, change, worker, url, guessed, requested
		FROM builds WHERE builder = ? AND number = ? AND epoch = ?`,
		columns{&id, &r.start, &r.seconds, &r.result, &r.branch, &r.revision, &r.change, &r.worker, &r.url,
			&r.guessed, &r.requested},
		builder, key.Number, key.Epoch)
	return id, r, err
}

func (c *cache) addBuild(builder int64, key history.BuildKey, row buildRow, steps []*stepRow) error {
	counts := sortAndCount(steps)
	id, err := c.db.insert(`INSERT INTO builds (start, seconds, result, branch, revision, change, worker, url, guessed,
		requested, builder, number, epoch, tests, failed, skipped, retried)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		append(row.values(), builder, key.Number, key.Epoch, counts.Tests, counts.Failed, counts.Skipped, counts.Retried)...)
	if err != nil {
		return err
	}
	if err := c.saveSteps(id, steps); err != nil {
		return err
	}
	return c.keepOutputs(id, row, steps)
}

// mergeSteps joins steps that were just read to the stored ones that they do not replace.
func (c *cache) mergeSteps(build int64, read []*stepRow, drop []string) (steps []*stepRow, changed bool, err error) {
	stored, err := storedSteps(c.db, build)
	if err != nil {
		return nil, false, err
	}
	replaced, byDigest := map[string]bool{}, map[int64]*stepRow{}
	for _, origin := range drop {
		replaced[origin] = true
	}
	for _, step := range read {
		replaced[step.origin], byDigest[step.digest] = true, step
	}
	var kept []int
	for place, old := range stored {
		if same := byDigest[old.digest]; same != nil {
			same.tested.number, same.stored = old.tested.number, true
		} else if replaced[old.origin] {
			changed = true
		} else {
			kept = append(kept, place)
		}
	}
	changed = changed || slices.ContainsFunc(read, func(step *stepRow) bool { return !step.stored })
	steps = read
	for _, place := range kept {
		if changed {
			if err := stored[place].loadTests(c.db, build, place); err != nil {
				return nil, false, err
			}
		}
		steps = append(steps, stored[place])
	}
	return steps, changed, nil
}

func (c *cache) replaceSteps(build int64, steps []*stepRow) error {
	if err := c.dropOutputs(build, steps); err != nil {
		return err
	}
	for _, table := range []string{"failures", "durations", "repetitions", "steps"} {
		if err := c.db.exec("DELETE FROM "+table+" WHERE build = ?", build); err != nil {
			return err
		}
	}
	counts := sortAndCount(steps)
	err := c.db.exec("UPDATE builds SET tests = ?, failed = ?, skipped = ?, retried = ? WHERE id = ?",
		counts.Tests, counts.Failed, counts.Skipped, counts.Retried, build)
	if err != nil {
		return err
	}
	return c.saveSteps(build, steps)
}

// sortAndCount puts a build's steps in an order that does not depend on when each was read, and counts their tests.
func sortAndCount(steps []*stepRow) history.Counts {
	slices.SortStableFunc(steps, func(a, b *stepRow) int {
		return cmp.Or(cmp.Compare(a.attempt, b.attempt), history.NaturalOrder(a.origin, b.origin))
	})
	markLaterPasses(steps)
	return countTests(steps)
}

func (c *cache) saveSteps(build int64, steps []*stepRow) error {
	for place, step := range steps {
		if err := c.saveStep(build, place, step); err != nil {
			return err
		}
	}
	return nil
}
