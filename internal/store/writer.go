package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// Writer adds to a store. One process at a time holds it, and its methods are safe for concurrent use.
type Writer struct {
	path string
	lock *flock.Flock

	mu sync.Mutex
	db *session
	// created and written let a collection that read nothing leave no trace.
	created, written bool
	// accepted means that the file passed every check, and so may be touched.
	accepted          bool
	searchedForDamage bool
	cache             *cache
	// oldFormat is the file's format when it was opened, and format the one that it has now.
	oldFormat, format int
	// logPages is the size at which the write-ahead log is folded into the file.
	logPages int
}

// OpenWriter opens, creates or migrates the store. If another process is writing, it
// calls waiting and waits for its turn. A store is simulated or real, never both.
func OpenWriter(ctx context.Context, path string, simulated bool, waiting func()) (*Writer, error) {
	return openWriter(ctx, path, simulated, waiting, allMigrations())
}

// ReopenWriter is OpenWriter for a store that this process has just opened for writing. It does not search the file
// for damage again, which takes seconds in a large store.
func ReopenWriter(ctx context.Context, path string, simulated bool) (*Writer, error) {
	w := &Writer{path: path, searchedForDamage: true}
	return w.start(ctx, simulated, func() {}, allMigrations())
}

func openWriter(ctx context.Context, path string, simulated bool, waiting func(), m migrations) (*Writer, error) {
	return (&Writer{path: path}).start(ctx, simulated, waiting, m)
}

func (w *Writer) start(ctx context.Context, simulated bool, waiting func(), m migrations) (*Writer, error) {
	w.format, w.lock = m.newest(), flock.New(w.path+".lock", flock.SetPermissions(0o644))
	if err := w.waitForLock(ctx, waiting); err != nil {
		return nil, wrapErr(w.path, err)
	}
	if err := w.open(simulated, m); err != nil {
		_ = w.Close() // The first fault says more.
		return nil, wrapErr(w.path, err)
	}
	w.accepted = true
	return w, nil
}

func (w *Writer) waitForLock(ctx context.Context, waiting func()) error {
	if err := os.MkdirAll(filepath.Dir(w.path), 0o755); err != nil {
		return err
	}
	if locked, err := w.lock.TryLock(); locked || err != nil {
		return err
	}
	waiting()
	if _, err := w.lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return fmt.Errorf("another flakeboard is still collecting into this store: %w", err)
	}
	return nil
}

func (w *Writer) open(simulated bool, m migrations) error {
	err := checkHeader(w.path, m)
	if errors.Is(err, ErrMissing) {
		w.created = true
		err = w.create(simulated)
	}
	if err != nil {
		return err
	}
	if w.db, err = openSession(w.path, "rwc"); err != nil {
		return err
	}
	if w.oldFormat, err = m.formatOf(w.db); err != nil {
		return err
	}
	if err := w.searchForDamage(); err != nil {
		return err
	}
	if err := checkKind(w.db, simulated); err != nil || w.oldFormat == w.format {
		return err
	}
	if err := w.migrate(m); err != nil {
		return fmt.Errorf("migrating to format %d failed, and the store is still whole in format %d: %w",
			w.format, w.oldFormat, err)
	}
	return nil
}

func (w *Writer) searchForDamage() error {
	if w.searchedForDamage {
		return nil
	}
	var finding string
	if _, err := w.db.one("PRAGMA quick_check(1)", columns{&finding}); err != nil || finding == "ok" {
		return err
	}
	return damageError("it fails SQLite's quick_check")
}

// Formats returns the format in which the store was found, and the one that it has now.
func (w *Writer) Formats() (old, now int) { return w.oldFormat, w.format }

func (w *Writer) create(simulated bool) error {
	// A log that outlived its store would be replayed into the new one.
	for _, suffix := range []string{"-wal", "-shm", "-journal"} {
		if err := os.Remove(w.path + suffix); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	return replace(w.path, func(draft *session) error {
		return draft.exec(fmt.Sprintf(`PRAGMA auto_vacuum = INCREMENTAL; BEGIN; %s
			INSERT INTO settings (key, value) VALUES ('simulated', '%t');
			PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT`, schema, simulated, applicationID, w.format))
	})
}

func checkKind(db *session, wantSimulated bool) error {
	simulated, err := db.simulated()
	switch {
	case err != nil || simulated == wantSimulated:
		return err
	case simulated:
		return errors.New("this store holds simulated builds, and real ones never join them; " +
			"set `store` in site.toml to another file")
	default:
		return errors.New("this store holds real builds, and simulated ones never join them; " +
			"set `store` in site.toml to another file, such as \"sample.db\"")
	}
}

// Keep makes a new store stay after Close, even if it is still empty.
func (w *Writer) Keep() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.created = false
}

// Close folds the write-ahead log into the file, and lets the next writer in.
// A store that was created but neither written nor kept is removed.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	var errs []error
	if w.db != nil {
		if w.accepted {
			// This fails while a reader is at work, or on a full disk; the log then stays, and is read with the file.
			_ = w.db.exec("PRAGMA busy_timeout = 2000")
			_ = w.db.exec("PRAGMA journal_mode = DELETE")
		}
		errs = append(errs, w.db.close())
		if w.created && !w.written {
			errs = append(errs, os.Remove(w.path))
		}
	}
	return wrapErr(w.path, errors.Join(append(errs, w.lock.Unlock())...))
}

// read runs queries that change nothing.
func (w *Writer) read(queries func() error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return wrapErr(w.path, queries())
}

// write runs changes as one transaction.
func (w *Writer) write(changes func() error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.startWriting(); err != nil {
		return wrapErr(w.path, err)
	}
	err := w.db.exec("BEGIN IMMEDIATE")
	if err == nil {
		err = changes()
	}
	if err == nil {
		err = w.limitLog()
	}
	if err == nil {
		err = w.db.exec("COMMIT")
	}
	if err != nil {
		_ = w.db.exec("ROLLBACK") // After some faults SQLite has already rolled back.
		w.cache = nil
	}
	return wrapErr(w.path, err)
}

// startWriting waits for the first change, so that a collection with nothing new leaves the file's bytes alone.
func (w *Writer) startWriting() error {
	if w.written {
		return nil
	}
	err := w.db.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -32768")
	w.written = err == nil
	return err
}

// limitLog makes SQLite fold the write-ahead log into the file once the log is half as large as the store.
// So a small store needs little free space, and a large store seldom waits for the disk.
func (w *Writer) limitLog() error {
	// Each fold waits for the disk, so a log may always reach 256 KiB. Beyond 32 MiB, a larger log saves no time.
	const leastPages, mostPages = 64, 8192
	if w.logPages == mostPages {
		return nil
	}
	var storePages int
	if _, err := w.db.one("SELECT page_count FROM pragma_page_count", columns{&storePages}); err != nil {
		return err
	}
	pages := min(max(storePages/2/leastPages*leastPages, leastPages), mostPages)
	if pages == w.logPages {
		return nil
	}
	w.logPages = pages
	return w.db.exec(fmt.Sprint("PRAGMA wal_autocheckpoint = ", pages))
}

// Changed reports whether this Writer has written to the store or migrated it.
func (w *Writer) Changed() bool { return w.written || w.oldFormat != w.format }
