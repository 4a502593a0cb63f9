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
	accepted bool
	cache    *cache
}

// OpenWriter opens or creates the store. If another process is writing, it
// calls waiting and waits for its turn. A store is simulated or real, never both.
func OpenWriter(ctx context.Context, path string, simulated bool, waiting func()) (*Writer, error) {
	w := &Writer{path: path, lock: flock.New(path+".lock", flock.SetPermissions(0o644))}
	if err := w.takeTurn(ctx, waiting); err != nil {
		return nil, fault(path, err)
	}
	if err := w.open(simulated); err != nil {
		_ = w.Close() // The first fault says more.
		return nil, fault(path, err)
	}
	w.accepted = true
	return w, nil
}

func (w *Writer) takeTurn(ctx context.Context, waiting func()) error {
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

func (w *Writer) open(simulated bool) error {
	err := checkHeader(w.path)
	if errors.Is(err, errMissing) {
		w.created, err = true, create(w.path, simulated)
	}
	if err != nil {
		return err
	}
	if w.db, err = openSession(w.path, "rwc"); err != nil {
		return err
	}
	if err := w.db.checkFormat(); err != nil {
		return err
	}
	var finding string
	if _, err := w.db.one("PRAGMA quick_check(1)", columns{&finding}); err != nil {
		return err
	} else if finding != "ok" {
		return damageError("it fails SQLite's quick_check")
	}
	return checkKind(w.db, simulated)
}

// create makes an empty store beside the path and then moves it there, so that a kill leaves none half made.
func create(path string, simulated bool) error {
	draft := path + "-new"
	// A log that outlived its store would be replayed into the new one.
	for _, stale := range []string{draft, path + "-wal", path + "-shm", path + "-journal"} {
		if err := os.Remove(stale); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	db, err := connect(draft, "rwc")
	if err != nil {
		return err
	}
	_, err = db.Exec(fmt.Sprintf(`PRAGMA journal_mode = MEMORY; PRAGMA auto_vacuum = INCREMENTAL; BEGIN; %s
		INSERT INTO settings VALUES ('simulated', '%t');
		PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT`, schema, simulated, applicationID, formatVersion))
	if err := errors.Join(err, db.Close()); err != nil {
		return errors.Join(err, os.Remove(draft))
	}
	return os.Rename(draft, path)
}

func checkKind(db *session, wantSimulated bool) error {
	simulated, err := db.simulated()
	switch {
	case err != nil || simulated == wantSimulated:
		return err
	case simulated:
		return errors.New("this store holds simulated builds, and real ones never join them; set `store` in site.toml to another file")
	default:
		return errors.New("this store holds real builds, and simulated ones never join them; set `store` in site.toml to another file, such as \"sample.db\"")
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
	return fault(w.path, errors.Join(append(errs, w.lock.Unlock())...))
}

// read runs queries that change nothing.
func (w *Writer) read(queries func() error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return fault(w.path, queries())
}

// write runs changes as one transaction.
func (w *Writer) write(changes func() error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.startWriting(); err != nil {
		return fault(w.path, err)
	}
	err := w.db.exec("BEGIN IMMEDIATE")
	if err == nil {
		err = changes()
	}
	if err == nil {
		err = w.db.exec("COMMIT")
	}
	if err != nil {
		_ = w.db.exec("ROLLBACK") // After some faults SQLite has already rolled back.
		w.cache = nil
	}
	return fault(w.path, err)
}

// startWriting waits for the first change, so that a collection with nothing new leaves the file's bytes alone.
func (w *Writer) startWriting() error {
	if w.written {
		return nil
	}
	for _, pragma := range []string{"journal_mode = WAL", "synchronous = NORMAL", "cache_size = -32768", "wal_autocheckpoint = 8192"} {
		if err := w.db.exec("PRAGMA " + pragma); err != nil {
			return err
		}
	}
	w.written = true
	return nil
}
