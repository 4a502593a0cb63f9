package store_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"flakeboard/internal/store"
)

// Each of these shows in the keys, so that a step that is left out, repeated or out of order shows too.
const (
	firstStep = "UPDATE variants SET key = key || ' 1'"
	lastStep  = "CREATE TABLE added (value); UPDATE variants SET key = key || ' 2'"
)

func twoFormatsLater() store.Later { return store.Today().Then(firstStep, nil).Then(lastStep, nil) }

// newOldStore has failures of the tests a and b.
func newOldStore(t *testing.T) *fixture {
	f := newFixture(t)
	f.put(build("linux", 1, f.named("!a !b c")), build("linux", 2, f.named("a b c")))
	return f
}

func (f *fixture) migrate(later store.Later) error {
	w, err := later.OpenWriter(f.t.Context(), f.path, false)
	if err != nil {
		return err
	}
	return w.Close()
}

// wantRead checks the signatures' keys and the number of builds, as a later flakeboard reads them.
func (f *fixture) wantRead(later store.Later, builds int, keys ...string) {
	f.t.Helper()
	r, err := later.Open(f.path)
	f.check(err)
	defer r.Close()
	var got []string
	for _, signature := range r.Snapshot.Variants {
		got = append(got, signature.Key)
	}
	if slices.Sort(got); !slices.Equal(got, keys) || len(r.Snapshot.Builds) != builds {
		f.t.Errorf("got %d builds and the keys %q, want %d and %q", len(r.Snapshot.Builds), got, builds, keys)
	}
}

// folder returns the files beside the store, and the store, by name.
func (f *fixture) folder() map[string]string {
	f.t.Helper()
	entries, err := os.ReadDir(filepath.Dir(f.path))
	f.check(err)
	files := map[string]string{}
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(filepath.Dir(f.path), entry.Name()))
		f.check(err)
		files[entry.Name()] = string(content)
	}
	return files
}

func (f *fixture) wantFolder(want map[string]string) {
	f.t.Helper()
	if got := f.folder(); !cmp.Equal(want, got) {
		f.t.Errorf("the store's folder changed: it had %d files, and has %d", len(want), len(got))
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(err), part) {
			t.Errorf("got %v, want an error with %q", err, part)
		}
	}
}

func TestAWriterMigratesOnceAndInOrder(t *testing.T) {
	f := newOldStore(t)
	files := len(f.folder())
	today := store.Today().Newest()
	f.check(f.migrate(store.Today().Then(firstStep, nil)))
	for _, wantOld := range []int{today + 1, today + 2} {
		w, err := twoFormatsLater().OpenWriter(t.Context(), f.path, false)
		f.check(err)
		if old, now := w.Formats(); old != wantOld || now != today+2 {
			t.Errorf("went from format %d to %d, want from %d to %d", old, now, wantOld, today+2)
		}
		_, err = w.Put(store.Entry{Source: "ci", Build: build("linux", 3, f.named("a b c"))})
		f.check(errors.Join(err, w.Close()))
		f.wantRead(twoFormatsLater(), 3, "key-a 1 2", "key-b 1 2")
	}
	if got := len(f.folder()); got != files {
		t.Errorf("the folder has %d files, want %d", got, files)
	}
	_, err := store.Open(f.path, store.Filter{})
	wantError(t, err, "a newer flakeboard")
}

func TestANewStoreNeedsNoMigration(t *testing.T) {
	f := newFixture(t)
	later := store.Today().Then("no SQL", nil)
	w, err := later.OpenWriter(t.Context(), f.path, false)
	f.check(err)
	defer w.Close()
	if old, now := w.Formats(); old != later.Newest() || now != old {
		t.Errorf("went from format %d to %d", old, now)
	}
}

func TestAReaderMigratesACopyAndLeavesTheFile(t *testing.T) {
	f := newOldStore(t)
	before := f.folder()
	later := store.Today().ThenSign(strings.ToUpper).Then(lastStep, nil)
	f.wantRead(later, 2, "OUTPUT OF A 2", "OUTPUT OF B 2")
	f.wantFolder(before)

	// Outputs are read only when they are asked for, and the copy outlasts a migration of the file.
	r, err := later.Open(f.path)
	f.check(err)
	defer r.Close()
	f.check(f.migrate(later))
	if got := f.outputsIn(r, "a"); !slices.Equal(got, []string{"1: output of a"}) {
		t.Errorf("got %q", got)
	}
}

func TestAReaderStartsAgainIfTheFileIsMigratedUnderIt(t *testing.T) {
	f := newOldStore(t)
	migrated := false
	collectMeanwhile := func() error {
		if migrated {
			return errors.New("the migrated file was migrated again")
		}
		migrated = true
		w, err := twoFormatsLater().OpenWriter(t.Context(), f.path, false)
		f.check(err)
		t.Cleanup(func() { f.check(w.Close()) })
		_, err = w.Put(store.Entry{Source: "ci", Build: build("linux", 3, f.named("a b c"))})
		return err
	}
	f.wantRead(store.Today().Then(firstStep, collectMeanwhile).Then(lastStep, nil), 3, "key-a 1 2", "key-b 1 2")
}

func TestAMigrationThatFailsOrIsRefusedChangesNothing(t *testing.T) {
	f := newOldStore(t)
	before := f.folder()
	failing := store.Today().Then(firstStep, nil).Then("DELETE FROM builds", func() error { return errors.New("a fault") })
	wantError(t, f.migrate(failing), f.path, "still whole", "a fault")
	_, err := failing.Open(f.path)
	wantError(t, err, f.path, "a fault")
	_, err = twoFormatsLater().OpenWriter(t.Context(), f.path, true)
	wantError(t, err, "holds real builds")
	f.wantFolder(before)
	f.check(f.migrate(twoFormatsLater()))
}

// leaveLog gives the store a third build that is only in its write-ahead log, as a killed collection does.
func (f *fixture) leaveLog() {
	var killed map[string]string
	f.write(func(w *store.Writer) {
		_, err := w.Put(store.Entry{Source: "ci", Build: build("linux", 3, f.named("a b !c"))})
		f.check(err)
		killed = f.folder()
	})
	for name, content := range killed {
		f.check(os.WriteFile(filepath.Join(filepath.Dir(f.path), name), []byte(content), 0o644))
	}
	if killed[filepath.Base(f.path)+"-wal"] == "" {
		f.t.Fatal("there is no log")
	}
}

func TestALeftoverLogIsMigratedAndNeverReplayed(t *testing.T) {
	f := newOldStore(t)
	f.leaveLog()
	keys := []string{"key-a 1 2", "key-b 1 2", "key-c 1 2"}
	f.wantRead(twoFormatsLater(), 3, keys...)

	// The log cannot be folded in while another program reads through it.
	r, err := store.Open(f.path, store.Filter{})
	f.check(err)
	wantError(t, f.migrate(twoFormatsLater()), "another program holds the store")
	f.check(r.Close())

	f.check(f.migrate(twoFormatsLater()))
	if _, err := os.Stat(f.path + "-wal"); err == nil {
		t.Error("the log is still there")
	}
	f.wantRead(twoFormatsLater(), 3, keys...)
}
