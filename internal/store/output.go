package store

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"flakeboard/internal/history"
)

// Many failures of one kind in a build are an outage or a wide regression, and a few outputs tell its story.
const (
	manyAlike   = 20
	keptOfAlike = 2
)

// keepOutputs stores each output that is its day's last for that test, variant and branch. The last by the build's
// end, not the last to arrive: so the choice is the same in any order of collection, and in a replay of any day.
func (c *cache) keepOutputs(build int64, row buildRow, steps []*stepRow) error {
	const day = 24 * 60 * 60
	finish, branch := row.start+row.seconds, int64(row.branch)
	if row.change != "" {
		branch = -1
	}
	for _, f := range outputsWorthKeeping(steps) {
		var later bool
		_, err := c.db.one(`SELECT o.finish > ?1
				OR o.finish = ?1 AND (old_builder.name, old.number) > (new_builder.name, new.number)
			FROM outputs o JOIN builds old ON old.id = o.build JOIN builders old_builder ON old_builder.id = old.builder,
				builds new JOIN builders new_builder ON new_builder.id = new.builder
			WHERE new.id = ?2 AND o.test = ?3 AND o.variant = ?4 AND o.day = ?5 AND o.branch = ?6`,
			columns{&later}, finish, build, f.test, f.variant, finish/day, branch)
		if err != nil {
			return err
		} else if later {
			continue
		}
		output, err := c.db.compress(joinShuffle(f.read))
		if err != nil {
			return err
		}
		err = c.db.exec(`INSERT OR REPLACE INTO outputs (test, variant, day, branch, build, finish, output)
			VALUES (?, ?, ?, ?, ?, ?, ?)`, f.test, f.variant, finish/day, branch, build, finish, output)
		if err != nil {
			return err
		}
	}
	return nil
}

// shuffleMark separates a kept output from the failure's Shuffle, if it has one. An output has no control codes.
const shuffleMark = "\x00"

func joinShuffle(f *history.Failure) string {
	if f.Shuffle == "" {
		return f.Output
	}
	return f.Output + shuffleMark + f.Shuffle
}

// unpackOutput reads a value of outputs.output.
func (s *session) unpackOutput(compressed []byte) (output, shuffle string, err error) {
	text, err := s.decompress(compressed)
	output, shuffle, _ = strings.Cut(text, shuffleMark)
	return output, shuffle, err
}

func outputsWorthKeeping(steps []*stepRow) []failureRow {
	var kept []failureRow
	for _, step := range steps {
		for _, f := range step.failures {
			if f.read != nil && f.read.Output != "" {
				kept = append(kept, f)
			}
		}
	}
	kind := func(f failureRow) string { return f.read.Signature.Title + f.read.Extract.Lines }
	alike, seen := map[string]int{}, map[string]int{}
	for _, f := range kept {
		alike[kind(f)]++
	}
	return slices.DeleteFunc(kept, func(f failureRow) bool {
		seen[kind(f)]++
		return alike[kind(f)] > manyAlike && seen[kind(f)] > keptOfAlike
	})
}

// dropOutputs removes a build's outputs for the failures that its new steps no longer hold.
func (c *cache) dropOutputs(build int64, steps []*stepRow) error {
	type key struct {
		test    uint32
		variant int64
	}
	remaining := map[key]bool{}
	for _, step := range steps {
		for _, f := range step.failures {
			remaining[key{f.test, f.variant}] = true
		}
	}
	stored, err := list(c.db, "SELECT test, variant FROM failures WHERE build = ?",
		func(k *key) columns { return columns{&k.test, &k.variant} }, build)
	for _, k := range stored {
		if err == nil && !remaining[k] {
			err = c.db.exec("DELETE FROM outputs WHERE test = ? AND variant = ? AND build = ?", k.test, k.variant, build)
		}
	}
	return err
}

// DropOldOutput removes failure output that is older than the newest build by
// more than the given age, and returns how many outputs went. Counts,
// variants and so verdicts stay.
func (w *Writer) DropOldOutput(age time.Duration, repair Repair) (dropped int, err error) {
	const old = "FROM outputs WHERE finish < ?"
	var limit int64
	err = w.read(func() error {
		// Try the stored times first, to avoid loading the builds. A repair never makes the newest time later.
		_, err := w.db.one("SELECT 1 FROM outputs WHERE finish < (SELECT max(start + seconds) FROM builds) - ?",
			columns{&dropped}, int64(age/time.Second))
		if err != nil || dropped == 0 {
			return err
		}
		snapshot, err := loadOnlyBuilds(w.db, repair)
		if err != nil {
			return err
		}
		limit = snapshot.End.Add(-age).Unix()
		_, err = w.db.one("SELECT count(*) "+old, columns{&dropped}, limit)
		return err
	})
	if err != nil || dropped == 0 {
		return 0, err
	}
	return dropped, w.write(func() error {
		if err := w.db.exec("PRAGMA secure_delete = ON"); err != nil {
			return err
		}
		if err := cmp.Or(w.db.exec("DELETE "+old, limit), w.db.dropPrepared()); err != nil {
			return err
		}
		// Each row of this pragma gives one page back to the disk.
		return w.db.each("PRAGMA incremental_vacuum", nil, func() error { return nil })
	})
}
