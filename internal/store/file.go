// Package store keeps a history in one SQLite file. All SQL lives here.
//
// A Writer adds to the file, one transaction a build, and a Reader loads it as
// a history.Snapshot. At rest the file stands alone, so that a copy of it is a
// whole backup; only while a Writer is at work does it have a write-ahead log.
package store

import (
	"bytes"
	"database/sql"
	_ "embed"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

//go:embed schema.sql
var schema string

const (
	// applicationID spells "flkb" in the file's header.
	applicationID = 0x666c6b62
	// busyMilliseconds outlasts the load of a very large store by another process.
	busyMilliseconds = 120_000
	// temporary is the path of a database that SQLite removes once it is closed, or its process is killed.
	temporary = ""
)

// ErrMissing means that nothing has been collected yet.
var ErrMissing = errors.New("there is no history yet; run `flakeboard collect` first")

// checkHeader refuses a foreign or newer file by its first bytes, before SQLite can touch it.
func checkHeader(path string, m migrations) error {
	file, err := os.Open(path)
	if errors.Is(err, os.ErrNotExist) {
		return ErrMissing
	} else if err != nil {
		return err
	}
	defer file.Close()
	var header [100]byte
	switch _, err := io.ReadFull(file, header[:]); {
	case errors.Is(err, io.EOF):
		return ErrMissing
	case err != nil && !errors.Is(err, io.ErrUnexpectedEOF):
		return err
	}
	isSQLite := bytes.HasPrefix(header[:], []byte("SQLite format 3\x00"))
	if !isSQLite || binary.BigEndian.Uint32(header[68:]) != applicationID {
		return errors.New("this is not a flakeboard store, or its start is damaged, and it was left untouched; " +
			"restore it from a copy, or set `store` in site.toml to another file")
	}
	return m.checkFormat(int(binary.BigEndian.Uint32(header[60:])))
}

// addressOf is how the driver opens a file in one of SQLite's modes: "ro" or "rwc".
func addressOf(path, mode string) (string, error) {
	if path == temporary {
		return temporary, nil
	}
	absolute, err := filepath.Abs(path)
	// A Windows path needs a slash before its drive letter.
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/")}
	return fmt.Sprintf("%s?mode=%s&_pragma=busy_timeout(%d)", &address, mode, busyMilliseconds), err
}

func connect(path, mode string) (*sql.DB, error) {
	address, err := addressOf(path, mode)
	if err != nil {
		return nil, err
	}
	return sql.Open("sqlite", address)
}

// replace fills a new database beside the path and moves it there once it is whole, so that a kill or a full disk
// leaves the path as it was. The caller holds the Writer's lock.
func replace(path string, fill func(draft *session) error) error {
	// A link keeps leading to the store, on whichever disk that lies.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	draftPath := path + "-new"
	_ = os.Remove(draftPath) // A killed run may have left one.
	defer os.Remove(draftPath)
	if err := createLike(draftPath, path); err != nil {
		return err
	}
	draft, err := openSession(draftPath, "rwc")
	if err != nil {
		return err
	}
	// A draft that fails is thrown away, and so needs no journal. Its commit still waits for the disk.
	if err = draft.exec("PRAGMA journal_mode = OFF"); err == nil {
		err = fill(draft)
	}
	if err := errors.Join(err, draft.close()); err != nil {
		return err
	}
	return os.Rename(draftPath, path)
}

// createLike makes an empty file with the permissions and owner of another, if that exists. It must be writable.
func createLike(path, other string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	defer file.Close()
	otherFile, err := os.OpenFile(other, os.O_WRONLY, 0)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer otherFile.Close()
	info, err := otherFile.Stat()
	if err != nil {
		return err
	}
	copyOwner(file, info)
	_ = file.Chmod(info.Mode()) // Some disks have no permissions.
	return nil
}

// damageError is a fault in the content that SQLite itself does not report as an error.
type damageError string

func (e damageError) Error() string { return string(e) }

// Error is a fault of the store file. No source can go on after one.
type Error struct {
	Path string
	Err  error
}

func (e *Error) Unwrap() error { return e.Err }

func (e *Error) Error() string {
	code := 0
	if sqliteErr, ok := errors.AsType[*sqlite.Error](e.Err); ok {
		code = sqliteErr.Code() & 0xff
	} else if _, ok := errors.AsType[damageError](e.Err); ok {
		code = sqlite3.SQLITE_CORRUPT
	}
	remedy := ""
	switch code {
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
		return fmt.Sprintf("%s: the store is damaged (%v), and was left as it is; "+
			"restore it from a copy, or move it away to start again", e.Path, e.Err)
	case sqlite3.SQLITE_BUSY:
		return e.Path + ": another program holds the store; close it and run again"
	case sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR:
		remedy = "; the disk may be full: free some space and run again, and what was stored is kept"
	case sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN:
		remedy = "; check that the file and its folder can be written, and run `flakeboard collect`"
	}
	return fmt.Sprintf("%s: %v%s", e.Path, e.Err, remedy)
}

// wrapErr names the file in an error, and passes nil on.
func wrapErr(path string, err error) error {
	if err == nil {
		return nil
	}
	return &Error{Path: path, Err: err}
}
