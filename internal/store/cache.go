package store

import (
	"crypto/sha256"
	"encoding/binary"

	"flakeboard/internal/history"
)

// maxCached bounds the caches that would otherwise grow with the history.
const maxCached = 4096

// cache turns names into ids, and adds the rows that are new. It is dropped when a transaction fails.
type cache struct {
	db       *session
	tests    *dictionary
	labels   *dictionary
	readers  map[*history.Names]*translator
	builders map[builderKey]int64
	series   map[seriesKey]int64
	variants map[int64]int64
	heads    map[int64]*testSet
}

type builderKey struct{ source, name, platform string }

type seriesKey struct {
	builder int64
	name    string
	ordinal int
	named   bool
}

func (w *Writer) loadCache() (*cache, error) {
	if w.cache != nil {
		return w.cache, nil
	}
	tests, err := loadDictionary(w.db, "tests")
	if err != nil {
		return nil, err
	}
	labels, err := loadDictionary(w.db, "labels")
	if err != nil {
		return nil, err
	}
	w.cache = &cache{
		db: w.db, tests: tests, labels: labels,
		readers:  map[*history.Names]*translator{},
		builders: map[builderKey]int64{},
		series:   map[seriesKey]int64{},
		variants: map[int64]int64{},
		heads:    map[int64]*testSet{},
	}
	return w.cache, nil
}

// flush stores the names that were given ids since the last call.
func (c *cache) flush() error {
	if err := c.tests.flush(c.db); err != nil {
		return err
	}
	return c.labels.flush(c.db)
}

func (c *cache) builderID(key builderKey) (int64, error) {
	return findOrAdd(c.db, c.builders, key,
		"SELECT id FROM builders WHERE source = ? AND name = ? AND platform = ?",
		"INSERT INTO builders (source, name, platform) VALUES (?, ?, ?)",
		[]any{key.source, key.name, key.platform})
}

func (c *cache) seriesID(key seriesKey) (int64, error) {
	return findOrAdd(c.db, c.series, key,
		"SELECT id FROM series WHERE builder = ? AND name = ? AND ordinal = ? AND named = ?",
		"INSERT INTO series (builder, name, ordinal, named) VALUES (?, ?, ?, ?)",
		[]any{key.builder, key.name, key.ordinal, key.named})
}

func (c *cache) variantID(f *history.Failure) (int64, error) {
	s, digest := f.Signature, digestOf([]byte(f.Signature.Key+f.Extract.Lines))
	return findOrAdd(c.db, c.variants, digest,
		"SELECT id FROM variants WHERE digest = ?",
		`INSERT INTO variants (digest, key, version, title, weak, blank, basis, lines, former_key)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, '')`,
		[]any{digest}, s.Key, s.Version, s.Title, s.Weak, s.Blank, int64(f.Extract.Basis), f.Extract.Lines)
}

func digestOf(content []byte) int64 {
	sum := sha256.Sum256(content)
	return int64(binary.LittleEndian.Uint64(sum[:]))
}

// findOrAdd returns the id of the row with these unique values, which it adds, with the rest, if there is none.
func findOrAdd[K comparable](
	db *session, known map[K]int64, key K, find, add string, unique []any, rest ...any) (int64, error,
) {
	id, found := known[key]
	if found {
		return id, nil
	}
	found, err := db.one(find, columns{&id}, unique...)
	if err == nil && !found {
		id, err = db.insert(add, append(unique, rest...)...)
	}
	if err != nil {
		return 0, err
	}
	if len(known) >= maxCached {
		clear(known)
	}
	known[key] = id
	return id, nil
}

// dictionary is a table of dense ids and their text, held whole.
type dictionary struct {
	table string
	ids   *history.Names
	// unsaved holds id and text of each row that is still to be inserted.
	unsaved []any
}

func loadDictionary(db *session, table string) (*dictionary, error) {
	texts, err := db.texts("SELECT * FROM " + table + " ORDER BY id")
	d := &dictionary{table: table, ids: history.NewNames()}
	for id, text := range texts {
		if d.ids.Number([]byte(text)) != uint32(id) {
			return nil, damageError("the table " + table + " holds one text twice")
		}
	}
	return d, err
}

func (d *dictionary) id(text string) uint32 {
	known := d.ids.Len()
	id := d.ids.Number([]byte(text))
	if int(id) == known {
		d.unsaved = append(d.unsaved, int64(id), text)
	}
	return id
}

func (d *dictionary) flush(db *session) error {
	rows := d.unsaved
	d.unsaved = nil
	return db.insertRows(d.table, 2, rows)
}
