package store

import (
	"errors"
	"maps"
	"slices"
)

// A store with fewer rows than these is analysed in about the time that it takes to start.
const (
	smallHistory = 50_000
	fewFailures  = 200
	fewIssues    = 100
)

// Prepared reads what was worked out from a store's history. Any change to the history removes it.
type Prepared struct {
	path string
	db   *session
}

// OpenPrepared returns nil unless the store has a value of this key. The values stay as they are until Close.
func OpenPrepared(path, key string) (*Prepared, error) {
	m := allMigrations()
	if err := checkHeader(path, m); err != nil {
		return nil, wrapErr(path, err)
	}
	db, err := openSession(path, "ro")
	if err != nil {
		return nil, wrapErr(path, err)
	}
	format, err := m.formatOf(db)
	found := false
	if err == nil && format == m.newest() {
		if err = db.exec("BEGIN"); err == nil {
			found, err = db.one("SELECT 1 FROM prepared WHERE key = ?", columns{new(int)}, key)
		}
	}
	if !found {
		return nil, wrapErr(path, errors.Join(err, db.close()))
	}
	return &Prepared{path, db}, nil
}

// Get returns nil for a key without a value.
func (p *Prepared) Get(key string) ([]byte, error) {
	var compressed []byte
	found, err := p.db.one("SELECT value FROM prepared WHERE key = ?", columns{&compressed}, key)
	if !found {
		return nil, wrapErr(p.path, err)
	}
	value, err := p.db.decompress(compressed)
	return []byte(value), wrapErr(p.path, err)
}

// Close lets go of the file.
func (p *Prepared) Close() error { return wrapErr(p.path, p.db.close()) }

// NeedsPreparing reports whether the store is not tiny, and has no prepared value of this key.
func (w *Writer) NeedsPreparing(key string) (needs bool, err error) {
	err = w.read(func() error {
		_, err := w.db.one(`SELECT NOT EXISTS (SELECT 1 FROM prepared WHERE key = ?1) AND (
			EXISTS (SELECT 1 FROM failures LIMIT 1 OFFSET ?4) OR EXISTS (SELECT 1 FROM builds LIMIT 1 OFFSET ?2) OR
			EXISTS (SELECT 1 FROM issues LIMIT 1 OFFSET ?3))`, columns{&needs}, key, smallHistory, fewIssues, fewFailures)
		return err
	})
	return needs, err
}

// SetPrepared replaces all the prepared values.
func (w *Writer) SetPrepared(values map[string][]byte) error {
	return w.write(func() error {
		if err := w.db.dropPrepared(); err != nil {
			return err
		}
		for _, key := range slices.Sorted(maps.Keys(values)) {
			compressed, err := w.db.compress(string(values[key]))
			if err == nil {
				err = w.db.exec("INSERT INTO prepared (key, value) VALUES (?, ?)", key, compressed)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *session) dropPrepared() error { return s.exec("DELETE FROM prepared") }
