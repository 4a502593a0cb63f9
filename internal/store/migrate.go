package store

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"modernc.org/sqlite"
)

// A migration takes a store from one format to the next, with SQL or with Go code. It runs in a transaction on a
// copy, so it need not undo anything when it fails. The schema that a released migration gives never changes.
type migration func(db *session) error

// migrations lead from format 1, in order, to the format of schema.sql.
type migrations []migration

func allMigrations() migrations { return migrations{toFormat2, toFormat3} }

// newest is the format that the last migration gives. A store keeps its format in SQLite's user_version.
func (m migrations) newest() int { return len(m) + 1 }

// checkFormat refuses a format from which no migration leads to the newest.
func (m migrations) checkFormat(format int) error {
	switch {
	case format < 1:
		return damageError("it states no format")
	case format > m.newest():
		return fmt.Errorf("a newer flakeboard wrote this store (format %d; this one reads up to %d), "+
			"and it was left untouched; upgrade flakeboard", format, m.newest())
	}
	return nil
}

// formatOf asks SQLite, since the file's header lags behind a write-ahead log.
func (m migrations) formatOf(db *session) (format int, err error) {
	if _, err := db.one("PRAGMA user_version", columns{&format}); err != nil {
		return 0, err
	}
	return format, m.checkFormat(format)
}

// copyMigrated fills an empty database with the store at path, in the newest format.
func (m migrations) copyMigrated(path string, into *session) error {
	if err := into.restore(path); err != nil {
		return err
	}
	format, err := m.formatOf(into)
	if err != nil {
		return err
	}
	if err := into.exec("BEGIN"); err != nil {
		return err
	}
	for _, migrate := range m[format-1:] {
		if err := migrate(into); err != nil {
			return err
		}
	}
	return into.exec(fmt.Sprintf("PRAGMA user_version = %d; COMMIT", m.newest()))
}

// restore copies the store at path, with whatever its write-ahead log holds, into the session's database.
func (s *session) restore(path string) error {
	source, err := addressOf(path, "ro")
	if err != nil {
		return err
	}
	type restorer interface {
		NewRestore(source string) (*sqlite.Backup, error)
	}
	return s.conn.Raw(func(conn any) error {
		backup, err := conn.(restorer).NewRestore(source)
		if err != nil {
			return err
		}
		_, err = backup.Step(-1)
		return cmp.Or(backup.Finish(), err)
	})
}

// migrate replaces the Writer's file with a copy in the newest format, and opens that.
func (w *Writer) migrate(m migrations) error {
	// A write-ahead log that outlived the old file would be replayed into the new one, so it is folded in first.
	if err := w.db.exec("PRAGMA journal_mode = DELETE"); err != nil {
		return err
	}
	// Windows cannot replace a file that is open.
	err := w.db.close()
	w.db = nil
	if err != nil {
		return err
	}
	if err := replace(w.path, func(draft *session) error { return m.copyMigrated(w.path, draft) }); err != nil {
		return err
	}
	w.db, err = openSession(w.path, "rwc")
	return err
}

// openToRead gives the store in the newest format, and never changes the file.
func (m migrations) openToRead(path string) (*session, error) {
	for {
		before, _ := os.Stat(path)
		db, err := m.openOrCopy(path)
		if after, _ := os.Stat(path); before == nil || os.SameFile(before, after) {
			return db, err
		}
		// A Writer migrated the store meanwhile, and SQLite may have read the old file with the new one's log.
		if err == nil {
			_ = db.close() // Nothing was changed.
		}
	}
}

// openOrCopy opens the file itself or, if its format is older, a temporary migrated copy.
func (m migrations) openOrCopy(path string) (*session, error) {
	if err := checkHeader(path, m); err != nil {
		return nil, err
	}
	db, err := openSession(path, "ro")
	if err != nil {
		return nil, err
	}
	format, err := m.formatOf(db)
	if err == nil && format == m.newest() {
		return db, nil
	}
	if err := errors.Join(err, db.close()); err != nil {
		return nil, err
	}
	if db, err = openSession(temporary, ""); err != nil {
		return nil, err
	}
	if err := m.copyMigrated(path, db); err != nil {
		_ = db.close() // The first fault says more.
		return nil, fmt.Errorf("reading format %d needs a copy in the temporary folder (TMPDIR) "+
			"until `flakeboard collect` has migrated the store: %w", format, err)
	}
	return db, nil
}
