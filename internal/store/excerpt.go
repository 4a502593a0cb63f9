package store

import (
	"slices"
	"time"

	"github.com/klauspost/compress/zstd"

	"flakeboard/internal/history"
)

// A build with many failures is an outage or a wide break, and a few outputs tell its story.
const (
	manyFailures        = 20
	excerptsOfMany      = 8
	excerptsOfManyAlike = 2
)

// keepExcerpts stores each output that is its month's first for that test and
// signature. The first by the build's end, not the first to arrive: so the
// choice is the same in any order of collection, and in a replay of any day.
func (c *cache) keepExcerpts(build, finish int64, steps []*stepRow) error {
	day := time.Unix(finish, 0).UTC()
	month := day.Year()*100 + int(day.Month())
	for _, f := range excerptCandidates(steps) {
		var earlier bool
		_, err := c.db.one(`SELECT e.finish < ?1 OR e.finish = ?1 AND (old_builder.name, old.number) <= (new_builder.name, new.number)
			FROM excerpts e JOIN builds old ON old.id = e.build JOIN builders old_builder ON old_builder.id = old.builder,
				builds new JOIN builders new_builder ON new_builder.id = new.builder
			WHERE new.id = ?2 AND e.test = ?3 AND e.signature = ?4 AND e.month = ?5`,
			columns{&earlier}, finish, build, f.test, f.signature, month)
		if err != nil {
			return err
		} else if earlier {
			continue
		}
		output, err := c.compress(f.output)
		if err != nil {
			return err
		}
		if err := c.db.exec("INSERT OR REPLACE INTO excerpts VALUES (?, ?, ?, ?, ?, ?)", f.test, f.signature, month, build,
			finish, output); err != nil {
			return err
		}
	}
	return nil
}

func excerptCandidates(steps []*stepRow) []failureRow {
	var candidates []failureRow
	for _, step := range steps {
		for _, f := range step.failures {
			if f.output != "" {
				candidates = append(candidates, f)
			}
		}
	}
	if len(candidates) <= manyFailures {
		return candidates
	}
	alike := map[int64]int{}
	candidates = slices.DeleteFunc(candidates, func(f failureRow) bool {
		alike[f.signature]++
		return alike[f.signature] > excerptsOfManyAlike
	})
	return candidates[:min(len(candidates), excerptsOfMany)]
}

func (c *cache) compress(output string) (compressed []byte, err error) {
	if c.encoder == nil {
		c.encoder, err = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(2*history.MaxOutput))
		if err != nil {
			return nil, err
		}
	}
	return c.encoder.EncodeAll([]byte(output), nil), nil
}

// dropExcerpts removes a build's outputs for the failures that its new steps no longer hold.
func (c *cache) dropExcerpts(build int64, steps []*stepRow) error {
	type key struct {
		test      uint32
		signature int64
	}
	remaining := map[key]bool{}
	for _, step := range steps {
		for _, f := range step.failures {
			remaining[key{f.test, f.signature}] = true
		}
	}
	stored, err := list(c.db, "SELECT test, signature FROM failures WHERE build = ?",
		func(k *key) columns { return columns{&k.test, &k.signature} }, build)
	for _, k := range stored {
		if err == nil && !remaining[k] {
			err = c.db.exec("DELETE FROM excerpts WHERE test = ? AND signature = ? AND build = ?", k.test, k.signature, build)
		}
	}
	return err
}

// DropOldOutput removes failure output that is older than the newest build by
// more than the given age, and returns how many outputs went. Counts,
// signatures and so verdicts stay.
func (w *Writer) DropOldOutput(age time.Duration) (dropped int, err error) {
	const old = "FROM excerpts WHERE finish < (SELECT max(start + seconds) FROM builds) - ?"
	seconds := int64(age / time.Second)
	err = w.read(func() error {
		_, err := w.db.one("SELECT count(*) "+old, columns{&dropped}, seconds)
		return err
	})
	if err != nil || dropped == 0 {
		return 0, err
	}
	return dropped, w.write(func() error {
		if err := w.db.exec("PRAGMA secure_delete = ON"); err != nil {
			return err
		}
		if err := w.db.exec("DELETE "+old, seconds); err != nil {
			return err
		}
		// Each row of this pragma gives one page back to the disk.
		return w.db.each("PRAGMA incremental_vacuum", nil, func() error { return nil })
	})
}
